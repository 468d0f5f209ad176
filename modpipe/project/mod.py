"""A mod as it lies on disk: its folder, settings, game and mapping file, read together."""

import os
import re
from functools import cached_property
from itertools import chain

from msgspec.structs import replace

from modpipe.files.disk import Disk, is_inside
from modpipe.files.text import read_lines
from modpipe.games import find_game
from modpipe.games.protocol import Game
from modpipe.images.channels import Encoding
from modpipe.problems.diagnostics import Diagnostic, diagnose, tidy
from modpipe.problems.errors import BadData, ModpipeError
from modpipe.problems.wording import listed
from modpipe.project import mappings, settings
from modpipe.project.mappings import Mappings
from modpipe.project.palettes import Palettes
from modpipe.project.paths import existing_folder, mod_folder
from modpipe.project.settings import Options, Settings, StrPath, check_options, read_settings
from modpipe.project.trust import Trust

_LIKE_MAPPINGS = re.compile(r"(?i)texture[-_ ]mapping.*")
_BESIDE_MAPPINGS = re.compile(r"(?i)texture[-_ ]mappings?(\.(txt|rtf|docx?))*")  # but not a backup


class Mod:
    """One reading of a mod. `previous` is an earlier one, whose game is kept if its files are unchanged."""

    def __init__(
        self, folder: StrPath, options: Options, disk: Disk | None = None, previous: "Mod | None" = None
    ) -> None:
        check_options(options)
        self.disk = disk or Disk()
        self.options = options
        self.folder = mod_folder(folder)
        self.name = os.path.basename(self.folder)
        parent = os.path.dirname(self.folder)
        self.mods_folder = parent if os.path.basename(parent).lower() == "mods" else None
        allowed = map(os.path.abspath, options.get("allow", ()))
        self.trust = Trust([self.folder, self.mods_folder or self.folder, *allowed])
        if error := self.disk.listing(self.folder).error:
            raise ModpipeError(
                f"Cannot read the mod folder {self.folder}: {error}.", "Check its permissions."
            )
        self.settings_path = self.disk.file(self.folder, settings.FILE_NAME)
        self.settings = read_settings(self.disk, self.settings_path) if self.settings_path else Settings()
        self.encoding: Encoding = options.get("encoding") or self.settings.encoding
        self.game_folder = self._find_game_folder()
        self._prefix = self.game_folder.rstrip(os.sep) + os.sep

        self.game_disk: Disk
        self.game: Game
        # A new emissive rule, as from the preview's slider, is no reason to read the game again.
        is_alike = previous and replace(previous.settings, emissive=self.settings.emissive) == self.settings
        if previous and is_alike and not previous.game_disk.changed():
            self.game_disk, self.game = previous.game_disk, previous.game
        else:
            self.game_disk = Disk()
            chosen = options.get("game") or self.settings.game
            self.game = find_game(self.game_disk, self.game_folder, self.folder, chosen)
        self._trust_game()

        self.mappings_path = self.disk.file(self.folder, mappings.FILE_NAME)
        self.mappings_file = self.shown(self.mappings_path or os.path.join(self.folder, mappings.FILE_NAME))
        self.mappings_readable = True
        self.mappings = self._read_mappings()

    @property
    def lies_in_game(self) -> bool:
        """Whether the mod's place alone tells the game folder."""
        return self.mods_folder is not None and os.path.dirname(self.mods_folder) == self.game_folder

    def shown(self, path: str) -> str:
        """A path as JSON and messages have it: with `/`, and relative to the game folder if inside it."""
        if is_inside(path, self.game_folder):
            path = path[len(self._prefix) :] or "."
        return path.replace(os.sep, "/")

    def game_level(self, level: str) -> str | None:
        """A level as the game's methods take it: None for the mission, or for one that the data lacks."""
        return level if level != mappings.MISSION and level in self.game.levels else None

    def report(self, *groups: list[Diagnostic]) -> list[Diagnostic]:
        """These diagnostics, with those from reading the mod and its game, ready to show."""
        found = [self.relative(problem) for problem in self.game.problems]
        return tidy(chain(found, self.mappings.diagnostics, *groups), self.settings.ignore)

    def relative(self, problem: Diagnostic) -> Diagnostic:
        """Games name their files by absolute path."""
        return replace(problem, file=self.shown(problem.file))

    @cached_property
    def palettes(self) -> Palettes:
        file = self.options.get("palette") or self._setting_path("palette", self.settings.palette)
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

    def _setting_path(self, key: str, value: str | None) -> str | None:
        """A path from the settings: relative to the mod, with either slash and in any letter case."""
        if not value:
            return None
        if not self.trust.may_touch(value) or "\0" in value:
            message = f"{self.settings_path}: {key} is a network path or no path, so it is not followed."
            raise ModpipeError(message, f"If you trust it, give it as --{key.replace('_', '-')}.")
        path = os.path.normpath(os.path.join(self.folder, value.replace("\\", "/")))
        parts = value.replace("\\", "/").split("/")
        if os.path.isabs(value) or os.path.exists(path):
            return path
        return self.disk.file(self.folder, *parts) or self.disk.folder(self.folder, *parts) or path

    def _find_game_folder(self) -> str:
        if given := self.options.get("game_dir"):
            return existing_folder(given, "game folder")
        if path := self._setting_path("game_dir", self.settings.game_dir):
            self.disk.stamp(path)
            return existing_folder(path, f"game_dir in {settings.FILE_NAME},")
        return os.path.dirname(self.mods_folder) if self.mods_folder else self.folder

    def _read_mappings(self) -> Mappings:
        file = self.mappings_file
        if not self.mappings_path:
            return Mappings(diagnostics=[self._no_mappings()])
        try:
            if not self.trust.may_read(self.mappings_path):
                raise BadData("it is a link to a file outside the trusted folders (see --allow)")
            lines = read_lines(self.disk.read(self.mappings_path, mappings.MAX_BYTES))
        except BadData as error:
            self.mappings_readable = False
            message = f"The mapping file cannot be used: {error}."
            hint = "Check that it is the right file, and save it as plain text in UTF-8."
            return Mappings(diagnostics=[diagnose("unreadable-mappings", file, message, hint)])
        parsed = mappings.parse(lines, file, self.game)
        parsed.diagnostics += self.misnamed_mappings()
        if not file.endswith(mappings.FILE_NAME):
            message = "The mapping file's name differs in letter case, so the game may miss it on Linux."
            parsed.diagnostics.append(
                diagnose("case-mismatch", file, message, f"Name it {mappings.FILE_NAME}.")
            )
        return parsed

    def misnamed_mappings(self) -> list[Diagnostic]:
        """Windows hides extensions, so `texture-mappings.txt.txt` is an easy mistake."""
        pattern = _BESIDE_MAPPINGS if self.mappings_path else _LIKE_MAPPINGS
        paths = [
            os.path.join(self.folder, n) for n in self.disk.listing(self.folder).files if pattern.fullmatch(n)
        ]
        advice = "Move its lines into" if self.mappings_path else "Rename it to"
        return [
            diagnose(
                "misnamed-mappings",
                self.shown(path),
                f"{os.path.basename(path)} is not read, because its name is not {mappings.FILE_NAME}.",
                f"{advice} {mappings.FILE_NAME}.",
            )
            for path in paths
            if path != self.mappings_path
        ]

    def _no_mappings(self) -> Diagnostic:
        if misnamed := self.misnamed_mappings():
            return misnamed[0]
        if not self.disk.folder(self.folder, "textures"):
            mods = self.disk.folder(self.folder, "mods")
            inside = [f"mods/{name}" for name in self.disk.listing(mods).folders] if mods else []
            message = f"{self.name} is no mod: it has neither {mappings.FILE_NAME} nor a textures folder."
            hint = (
                f"Did you mean {listed(inside, 4)}?"
                if inside
                else "Give the mod's folder, or run `modpipe init`."
            )
            return diagnose("not-a-mod", self.mappings_file, message, hint)
        message = "There is no mapping file, so only files named like a game texture apply."
        return diagnose("no-mappings", self.mappings_file, message, "`modpipe init` writes one.")
