"""The game beneath a mission: its bitmaps, texture table and palettes."""

from collections.abc import Container

from msgspec import Struct

from modpipe.files.blob import Blob
from modpipe.files.text import fold
from modpipe.games.descent import stem
from modpipe.games.descent.bitmap import Bitmap
from modpipe.games.descent.ham import read_d1_table, read_ham
from modpipe.games.descent.hog import hog_entries
from modpipe.games.descent.mission import Mission, built_in_mission, read_mission
from modpipe.games.descent.palette import read_palette
from modpipe.games.descent.pig import d1_directory_start, read_pig
from modpipe.games.descent.table import TextureTable
from modpipe.games.mounts import GameFile, Mounts
from modpipe.images.palette import Palette
from modpipe.problems.diagnostics import diagnose


class Release(Struct, frozen=True):
    """The names of the files of one release of a game."""

    generation: int
    hog: str
    pig: str
    ham: str
    palette: str

    def is_among(self, files: Container[str]) -> bool:
        return self.pig in files or self.hog in files


D2 = Release(2, "descent2.hog", "groupa.pig", "descent2.ham", "groupa.256")
D2_DEMO = Release(2, "d2demo.hog", "d2demo.pig", "d2demo.ham", "groupa.256")
D1 = Release(1, "descent.hog", "descent.pig", "", "palette.256")
RELEASES = (D2, D2_DEMO, D1)  # in order of preference

# By generation, the texture numbers below which the shareware or demo agrees with the retail game.
_SHARED_NUMBERS = {1: 372, 2: 348}


class BaseGame:
    """Any file may be absent. `pig` is one to read in place of all the game's own."""

    def __init__(self, release: Release, files: Mounts, pig: GameFile | None = None) -> None:
        self.release = release
        self.generation = release.generation
        self.problems = files.problems
        self.files = files
        if hog := files.get(release.hog):
            files.mount_archive(hog, hog_entries)
        self.trial = release is D2_DEMO or (release is D1 and "level01.sdl" in self.files)
        self.shared_numbers = _SHARED_NUMBERS[self.generation]
        self.pig = pig or self.files.get(release.pig)
        self.palette_name = f"{stem(pig.name)}.256" if pig and release is D2 else release.palette
        self._has_other_pigs = release is D2 and pig is None
        self._palettes: dict[str, Palette | None] = {}
        self._by_colours: dict[bytes, dict[int, Bitmap]] = {}
        self.bitmaps = (self.pig and self.pig.read(read_pig, self.problems)) or {}
        self.numbers = {fold(bitmap.full_name): number for number, bitmap in reversed(self.bitmaps.items())}
        self.table = self._read_table(self.pig) if self.pig and self.bitmaps else None

    @property
    def title(self) -> str:
        trial = " shareware" if self.generation == 1 else " demo"
        return f"Descent {self.generation}{trial if self.trial else ''}"

    def campaign(self) -> Mission:
        mission = self.files.read("d2.mn2", read_mission) if self.release is D2 else None
        return mission or built_in_mission(self.generation, self.files)

    def palette(self, name: str) -> Palette | None:
        if name not in self._palettes:
            self._palettes[name] = self.files.read(name, read_palette)
        return self._palettes[name]

    def palette_names(self) -> list[str]:
        """Those for which there are bitmaps, the main one first."""
        others = [name for name in self.files if self._has_other_pigs and name.endswith(".256")]
        paired = sorted(name for name in others if f"{stem(name)}.pig" in self.files)
        return list(dict.fromkeys([self.palette_name, *paired]))

    def bitmaps_in(self, colours: bytes) -> dict[int, Bitmap]:
        """Retail Descent 2 has all its bitmaps once for each palette."""
        if colours not in self._by_colours:
            names = (
                name for name in self.palette_names() if (p := self.palette(name)) and p.colours == colours
            )
            name = next(names, self.palette_name)
            own = name == self.palette_name
            self._by_colours[colours] = (
                self.bitmaps if own else read_pig(self.files[f"{stem(name)}.pig"].open())
            )
        return self._by_colours[colours]

    def _read_table(self, pig: GameFile) -> TextureTable | None:
        if self.generation == 1 and (pig.read(d1_directory_start, self.problems) or 0) > 0:
            return pig.read(read_d1_table, self.problems)
        names = ("bitmaps.tbl", "bitmaps.bin") if self.generation == 1 else (self.release.ham,)
        for name in names:
            if name in self.files:
                return self.files.read(name, read_ham if self.generation == 2 else self._read_tbl)
        message = f"There is no texture table for {pig.name}, so its lights and what levels use are unknown."
        hint = f"Put {self.release.ham or self.release.hog} from the same edition beside it."
        self.problems.append(diagnose("odd-data", pig.path, message, hint))
        return None

    def _read_tbl(self, file: Blob) -> TextureTable:
        from modpipe.games.descent.tbl import read_tbl

        return read_tbl(file, self.numbers, self.trial)
