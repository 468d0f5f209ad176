"""One folder's settings and mapping file, be it the mod's own or that of a base."""

import os
import re
from typing import get_args

from modpipe.files.disk import Disk
from modpipe.files.text import read_lines
from modpipe.games.asset import Kind
from modpipe.games.protocol import Game
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.errors import BadData, ModpipeError
from modpipe.problems.wording import listed
from modpipe.project import mappings, settings
from modpipe.project.mappings import Mappings
from modpipe.project.places import Places
from modpipe.project.settings import Settings, read_settings
from modpipe.project.trust import Trust

_LIKE_MAPPINGS = re.compile(r"(?i)texture[-_ ]mapping.*")
_BESIDE_MAPPINGS = re.compile(r"(?i)texture[-_ ]mappings?(\.(txt|rtf|docx?))*")  # but not a backup


class ModFolder:
    """The mapping file is read by `read_mappings`, once `game` and `places` are set."""

    game: Game
    places: Places

    def __init__(self, folder: str, disk: Disk, trust: Trust) -> None:
        self.folder = folder
        self.name = os.path.basename(folder)
        self.disk = disk
        self.trust = trust
        if error := disk.listing(folder).error:
            raise ModpipeError(f"Cannot read the mod folder {folder}: {error}.", "Check its permissions.")
        self.settings_path = disk.file(folder, settings.FILE_NAME)
        self.settings = read_settings(disk, self.settings_path) if self.settings_path else Settings()

    def read_mappings(self) -> None:
        self.mappings_path = self.disk.file(self.folder, mappings.FILE_NAME)
        self.mappings_file = self.shown(self.mappings_path or os.path.join(self.folder, mappings.FILE_NAME))
        self.mappings_readable = True
        self.mappings = self._parsed_mappings()

    def shown(self, path: str) -> str:
        return self.places.shown(path)

    def setting_path(self, key: str, value: str | None) -> str | None:
        """A path from the settings: relative to the mod, with either slash and in any letter case."""
        if not value:
            return None
        if re.search(r"[\0-\x1f]", value):  # TOML reads the \t of "..\textures" as a tab
            hint = "Write paths with / or in single quotes: 'C:\\Games\\Descent'."
            raise ModpipeError(f"{self.settings_path}: {key} is no path.", hint)
        if not self.trust.may_touch(value):
            message = f"{self.settings_path}: {key} is a network path, so it is not followed."
            raise ModpipeError(message, "If you trust it, allow its folder with --allow.")
        path = os.path.normpath(os.path.join(self.folder, value.replace("\\", "/")))
        parts = value.replace("\\", "/").split("/")
        if os.path.isabs(value):
            return path
        # It gets the disk's letter case even on Windows, so that every system shows the same name.
        file = None if os.path.isdir(path) else self.disk.file(self.folder, *parts)
        return file or self.disk.folder(self.folder, *parts) or path

    def _parsed_mappings(self) -> Mappings:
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
        if not (self.settings.base or any(self.disk.folder(self.folder, kind) for kind in get_args(Kind))):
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
