"""The game beneath a mission: its bitmaps, texture table and palettes."""

from msgspec import Struct

from modpipe.files.blob import Blob
from modpipe.files.text import fold
from modpipe.games.descent.bitmap import Bitmap
from modpipe.games.descent.files import File, Files, hog_files, stem
from modpipe.games.descent.ham import read_d1_table, read_ham
from modpipe.games.descent.mission import Mission, built_in_mission, read_mission
from modpipe.games.descent.palette import read_palette
from modpipe.games.descent.pig import d1_directory_start, read_pig
from modpipe.games.descent.table import Table
from modpipe.images.palette import Palette
from modpipe.problems.diagnostics import Diagnostic, diagnose


class Layout(Struct, frozen=True):
    """The names of an edition's files."""

    generation: int
    hog: str
    pig: str
    ham: str
    palette: str

    def is_among(self, files: Files) -> bool:
        return self.pig in files or self.hog in files


D2 = Layout(2, "descent2.hog", "groupa.pig", "descent2.ham", "groupa.256")
D2_DEMO = Layout(2, "d2demo.hog", "d2demo.pig", "d2demo.ham", "groupa.256")
D1 = Layout(1, "descent.hog", "descent.pig", "", "palette.256")
LAYOUTS = (D2, D2_DEMO, D1)  # in order of preference

# By generation, the texture numbers below which the shareware or demo agrees with the retail game.
_SHARED_NUMBERS = {1: 372, 2: 348}


class Edition:
    """Any file may be absent. `pig` is one to read in place of all the game's own."""

    def __init__(
        self, layout: Layout, loose: Files, problems: list[Diagnostic], pig: File | None = None
    ) -> None:
        self.layout = layout
        self.generation = layout.generation
        self.problems = problems
        self.files = hog_files(loose.get(layout.hog), problems) | loose
        self.trial = layout is D2_DEMO or (layout is D1 and "level01.sdl" in self.files)
        self.shared_numbers = _SHARED_NUMBERS[self.generation]
        self.pig = pig or self.files.get(layout.pig)
        self.palette_name = f"{stem(pig.name)}.256" if pig and layout is D2 else layout.palette
        self._has_other_pigs = layout is D2 and pig is None
        self._palettes: dict[str, Palette | None] = {}
        self._by_colours: dict[bytes, dict[int, Bitmap]] = {}
        self.bitmaps = (self.pig and self.pig.read(read_pig, problems)) or {}
        self.numbers = {fold(bitmap.full_name): number for number, bitmap in reversed(self.bitmaps.items())}
        self.table = self._read_table(self.pig) if self.pig and self.bitmaps else None

    @property
    def title(self) -> str:
        trial = " shareware" if self.generation == 1 else " demo"
        return f"Descent {self.generation}{trial if self.trial else ''}"

    def campaign(self) -> Mission:
        listed = self.files.get("d2.mn2") if self.layout is D2 else None
        mission = listed and listed.read(read_mission, self.problems)
        return mission or built_in_mission(self.generation, self.files)

    def palette(self, name: str) -> Palette | None:
        if name not in self._palettes:
            file = self.files.get(name)
            self._palettes[name] = file.read(read_palette, self.problems) if file else None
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

    def _read_table(self, pig: File) -> Table | None:
        if self.generation == 1 and (pig.read(d1_directory_start, self.problems) or 0) > 0:
            return pig.read(read_d1_table, self.problems)
        names = ("bitmaps.tbl", "bitmaps.bin") if self.generation == 1 else (self.layout.ham,)
        for name in names:
            if name in self.files:
                return self.files[name].read(
                    read_ham if self.generation == 2 else self._read_tbl, self.problems
                )
        message = f"There is no texture table for {pig.name}, so its lights and what levels use are unknown."
        hint = f"Put {self.layout.ham or self.layout.hog} from the same edition beside it."
        self.problems.append(diagnose("odd-data", pig.path, message, hint))
        return None

    def _read_tbl(self, file: Blob) -> Table:
        from modpipe.games.descent.tbl import read_tbl

        return read_tbl(file, self.numbers, self.trial)
