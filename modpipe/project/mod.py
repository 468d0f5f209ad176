"""A mod as it lies on disk: its folder, and the game that it is for or the lock that stands in for that."""

import os
import posixpath
import time
from functools import cached_property
from itertools import chain

from msgspec.structs import replace

from modpipe.files.disk import Disk, is_inside
from modpipe.games import find_game
from modpipe.games.protocol import Game
from modpipe.images.channels import Encoding
from modpipe.problems.diagnostics import Diagnostic, tidy
from modpipe.problems.errors import BadData, ModpipeError
from modpipe.project import lock_file, mappings, settings
from modpipe.project.game_memo import GameMemo
from modpipe.project.lock_file import RUN_LOCK, Lock, read_lock
from modpipe.project.mod_folder import ModFolder
from modpipe.project.palettes import Palettes
from modpipe.project.paths import existing_folder, mod_folder
from modpipe.project.places import Places
from modpipe.project.settings import Options, StrPath, check_options
from modpipe.project.trust import Trust


class Mod(ModFolder):
    """One reading of a mod. `previous` is an earlier one, whose game is kept if its files are unchanged.

    `bases` are filled in by `packs.stack`, since a base may be a pack. While `locking`, an earlier lock
    gives only the mod's name.
    """

    def __init__(
        self,
        folder: StrPath,
        options: Options,
        disk: Disk | None = None,
        previous: "Mod | None" = None,
        *,
        locking: bool = False,
    ) -> None:
        check_options(options)
        started = time.time_ns()
        path = mod_folder(folder)
        parent = os.path.dirname(path)
        self.mods_folder = parent if os.path.basename(parent).lower() == "mods" else None
        allowed = map(os.path.abspath, options.get("allow", ()))
        super().__init__(path, disk or Disk(), Trust([path, self.mods_folder or path, *allowed]))
        self.options = options
        self.encoding: Encoding = options.get("encoding") or self.settings.encoding
        self.bases: list[Base] = []
        self.lock_path = self.disk.file(path, lock_file.FILE_NAME)
        may_lack_game = bool(self.lock_path) and not locking
        self.game_folder = self._searched = self._find_game_folder(may_lack_game)

        self.game_disk: Disk
        self.found_game: Game  # from the files at hand, which may be only the mod's own
        self.lock: Lock | None = None
        self.lock_error = ""
        if previous and self._is_like(previous):
            self.game_disk, self.found_game = previous.game_disk, previous.found_game
            self.lock, self.lock_error = previous.lock, previous.lock_error
        else:
            previous, self.game_disk = None, Disk()
            self._read_lock()
            chosen = options.get("game") or self.settings.game
            chosen = chosen or (self.lock.game if self.lock and not locking else None)
            self.found_game = find_game(self.game_disk, self.game_folder, path, chosen)
        self.lacks_game = may_lack_game and not self.found_game.installed  # although it has a lock
        self.is_locked = self.lacks_game and not (self.lock and self.lock.has_only_the_mods_data)
        self.places = self._find_places(portable=bool(self.lock) or locking)
        if self.is_locked:
            self.game = previous.game if previous else self._locked_game()
        else:
            self.game = self.found_game
            self._trust_game()
        self.memo: GameMemo = previous.memo if previous else GameMemo(self.game, self.game_disk, started)
        self.read_mappings()

    def _is_like(self, previous: "Mod") -> bool:
        """Whether its game would be the same."""
        ours, theirs = ((one.settings.game, one._searched, one.lock_path) for one in (self, previous))
        return ours == theirs and not previous.game_disk.changed()

    @property
    def lies_in_game(self) -> bool:
        """Whether the mod's place alone tells the game folder."""
        return self.mods_folder is not None and os.path.dirname(self.mods_folder) == self.game_folder

    @property
    def knows_game(self) -> bool:
        """If nothing says which game the mod is for, `game` is only the default."""
        chosen = self.options.get("game") or self.settings.game or self.lock
        return bool(chosen or self.game.assets or self.game.levels)

    def game_level(self, level: str) -> str | None:
        """A level as the game's methods take it: None for the mission, or for one that the data lacks."""
        return level if level != mappings.MISSION and level in self.game.levels else None

    def report(self, *groups: list[Diagnostic]) -> list[Diagnostic]:
        """These diagnostics, with those from reading the mod and its game, ready to show."""
        found = [self.relative(problem) for problem in self.game.problems]
        syntax = (one.mappings.diagnostics for one in (self, *self.bases))
        damage = (base.damage for base in self.bases)
        problems = tidy(chain(found, *syntax, *damage, *groups), self.settings.ignore)
        # A base is somebody else's work, so only its errors are reported.
        return [one for one in problems if one.severity == "error" or not self.is_in_base(one.file)]

    def is_in_base(self, shown: str) -> bool:
        return any(f"{shown}/".startswith(base.prefix) for base in self.bases)

    def relative(self, problem: Diagnostic) -> Diagnostic:
        """With its file as messages show it. Games report absolute paths."""
        return replace(problem, file=self.shown(problem.file))

    @cached_property
    def palettes(self) -> Palettes:
        file = self.options.get("palette") or self.setting_path("palette", self.settings.palette)
        return Palettes(
            self.game, self.disk, file, self.options.get("fullbright") or self.settings.fullbright
        )

    def _trust_game(self) -> None:
        """A mod's settings can call any folder the game's, so they open up only its hi-res folder."""
        chosen_by_mod = self.settings.game_dir and not self.lies_in_game
        if self.options.get("game_dir") or (self.game.installed and not chosen_by_mod):
            self.trust.add(self.game_folder)
        elif self.game.installed and self.game.hires_folder:
            self.trust.add(self.game.hires_folder)

    def _find_game_folder(self, may_be_absent: bool) -> str:
        if given := self.options.get("game_dir"):
            return existing_folder(given, "game folder")
        path = self.setting_path("game_dir", self.settings.game_dir)
        if path and (self.disk.stamp(path) or not may_be_absent):
            return existing_folder(path, f"game_dir in {settings.FILE_NAME},")
        return os.path.dirname(self.mods_folder) if self.mods_folder else self.folder

    def _read_lock(self) -> None:
        try:
            if self.lock_path and not self.trust.may_read(self.lock_path):
                raise BadData("it is a link to a file outside the trusted folders")
            self.lock = read_lock(self.game_disk, self.lock_path) if self.lock_path else None
        except BadData as error:
            self.lock_error = str(error)

    def _find_places(self, portable: bool) -> Places:
        """With a lock, a mod that does not lie in its game counts as lying where it was locked."""
        if not portable or (not self.lacks_game and is_inside(self.folder, self.game_folder)):
            return Places(self.game_folder)
        self.name, place = (self.lock.mod, self.lock.place) if self.lock else (self.name, f"mods/{self.name}")
        if place == "." and self.folder != self.game_folder and not self.lacks_game:
            place = f"mods/{self.name}"  # it has left the game's own folder
        if self.lacks_game:  # no folder here is the game's, unless the mod's own was
            nowhere = os.path.join(self.folder, lock_file.FILE_NAME, "game")  # nothing lies below a file
            self.game_folder = self.folder if place == "." else nowhere
        places = Places(self.game_folder)
        if above := posixpath.dirname(place):
            places.add(os.path.dirname(self.folder), above)
        places.add(self.folder, place)
        return places

    def _locked_game(self) -> Game:
        from modpipe.games.locked import LockedGame

        try:
            if not self.lock:
                raise BadData(self.lock_error)
            if self.lock.game != self.found_game.traits.id:
                raise BadData(f"it is for another game than {self.found_game.title}")
            return LockedGame(self.found_game.traits, self.lock.data, self.places.local)
        except (BadData, ValueError, LookupError) as error:
            reason = error if isinstance(error, BadData) else "it is damaged"
            raise ModpipeError(f"{self.lock_path} cannot be used: {reason}.", RUN_LOCK) from None


class Base(ModFolder):
    """A mod beneath another, whose game it shares. `path` is its folder, or the pack that it came from."""

    def __init__(self, mod: Mod, path: str, folder: str) -> None:
        super().__init__(folder, mod.disk, mod.trust)
        self.path, self.name = path, os.path.basename(path)
        self.game, self.places = mod.game, mod.places
        self.prefix = f"{self.shown(folder)}/"
        self.damage: list[Diagnostic] = []  # the files of its pack that could not be unpacked
        self.unpacked_from: dict[str, str] = {}  # by each picture's path in the folder, that in its pack
        if any(self.name == other.name for other in (mod, *mod.bases)):
            self.name = self.shown(path)
        self.read_mappings()
