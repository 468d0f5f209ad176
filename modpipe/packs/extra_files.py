"""The files in a mod's folder that are not its textures: which ship, and why the rest stay out."""

import hashlib
import os
from collections.abc import Collection, Mapping

from msgspec import Struct

from modpipe.files.disk import is_inside
from modpipe.files.ownership import ARCHIVES, is_pack
from modpipe.images.read import EXTENSIONS, OTHER_EXTENSIONS
from modpipe.packs.exclusions import is_junk, output_files
from modpipe.packs.globs import Globs, literal_glob
from modpipe.packs.names import composed
from modpipe.packs.useful_files import UsefulFiles
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.project import lock_file
from modpipe.project.mod_folder import ModFolder

MAX_DEPTH = 64

GAMES = "the game's own"
UNUSED = "shadowed or unused"
_EXCLUDED = "excluded in the settings"
_OUTPUT = "modpipe's output"
_SETTINGS = "modpipe's settings"
_NO_USE = "of no known use to the game or a player"


class Extra(Struct, frozen=True, gc=False):
    """A file that ships. `name` is its path from the mod's folder, with `/`."""

    path: str
    name: str
    why: str

    def sha256(self) -> str:
        """Empty if it cannot be read."""
        try:
            with open(self.path, "rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        except OSError:
            return ""


class LeftOut(Struct, frozen=True, gc=False):
    """A file, or a folder with `/` at its end."""

    file: str
    why: str


class ExtraFiles:
    """`used` are the paths that the textures take. `reasons` says why some other paths stay out."""

    def __init__(self, mod: ModFolder, used: Collection[str], reasons: Mapping[str, str] = {}) -> None:
        self._mod = mod
        self._useful = UsefulFiles(mod)
        self._used = used
        self._reasons = reasons
        self._include = Globs(mod.settings.pack.include)
        self._exclude = Globs(mod.settings.pack.exclude)
        self._textures = mod.disk.folder(mod.folder, "textures")
        self._output: set[str] = set()
        self._followed: set[str] = set()
        self._kept = 0  # files that are in the pack, as textures or otherwise
        self.shipped: list[Extra] = []
        self.left_out: list[LeftOut] = []
        self.problems: list[Diagnostic] = []
        self._walk(mod.folder, "", None)
        self._warn_of_unknown_files()
        for glob in sorted(self._include.unused):
            message = f"The include pattern {glob} fits no file."
            self._report("pack-note", mod.settings_path or "", message, "Start it at the mod's folder.")

    def _walk(self, folder: str, prefix: str, inherited: str | None) -> None:
        listing = self._mod.disk.listing(folder)
        if listing.error and not inherited:
            message = f"The folder cannot be read: {listing.error}."
            self._report("cannot-pack", folder, message, "Check its permissions, or exclude it.")
        # The mod may itself be an unzipped pack, whose files are then its sources.
        self._output |= output_files(self._mod.disk, folder, with_pack=bool(prefix))
        for name in listing.files:
            self._add_file(os.path.join(folder, name), prefix + name, inherited, name in listing.links)
        for name in listing.folders:
            self._add_folder(os.path.join(folder, name), prefix + name, inherited, name in listing.links)
        for name in sorted(listing.links.difference(listing.files, listing.folders)):
            self._leave(os.path.join(folder, name), "a link that leads nowhere")

    def _add_folder(self, path: str, relative: str, inherited: str | None, is_link: bool) -> None:
        real, parent = os.path.realpath(path), os.path.realpath(os.path.dirname(path))
        why = inherited or is_junk(os.path.basename(path)) or self._reasons.get(path)
        why = why or (GAMES if self._useful.is_games_own(path, relative) else None)
        if self._exclude.match(relative):
            self._refuse_excluded(path)
            self._leave(path, _EXCLUDED, "/")
        elif why and not self._mod.settings.pack.include:
            self._leave(path, why, "/")
        elif is_link and (is_inside(parent, real) or real in self._followed):
            self._leave(path, "a link to a folder that is already dealt with", "/")
        elif is_link and not self._mod.trust.may_read(path):
            self._leave(path, why, "/") if why else self._refuse_foreign(path, real)
        elif path in self._output:
            self._leave(path, _OUTPUT, "/")
        elif relative.count("/") >= MAX_DEPTH:
            message = f"The folder lies deeper than the limit of {MAX_DEPTH}."
            self._report("cannot-pack", path, message, "Move or exclude it.")
        else:
            self._followed.update([real] if is_link else [])
            kept, first = self._kept, len(self.left_out)
            self._walk(path, relative + "/", why)
            reasons = {left.why for left in self.left_out[first:] if not left.file.endswith("/.modpipe/")}
            if self._kept == kept and len(reasons) == 1 and len(self.left_out) > first + (not why):
                del self.left_out[first:]  # all of it stays out for one reason, so one line will do
                self._leave(path, reasons.pop(), "/")

    def _add_file(self, path: str, relative: str, inherited: str | None, is_link: bool) -> None:
        mod = self._mod
        excluded, included = self._exclude.match(relative), self._include.match(relative)
        if path in self._used and path not in self._useful.needed:
            self._kept += 1
            if excluded and path != mod.mappings_path:
                self._refuse_excluded(path)
        elif excluded:
            self._leave(path, _EXCLUDED)
        elif (path in self._output and path not in self._reasons) or (
            path.lower().endswith(ARCHIVES) and is_pack(mod.disk, path)
        ):
            self._leave(path, _OUTPUT)
        elif not included and (why := inherited or self._reason(path, relative)):
            self._leave(path, why)
        elif not (use := "included in the settings" if included else self._useful.use_of(path, relative)):
            is_palette = path == mod.setting_path("palette", mod.settings.palette)
            self._leave(path, _SETTINGS if is_palette else _NO_USE)
        elif is_link and not mod.trust.may_read(path):
            self._refuse_foreign(path, os.path.dirname(os.path.realpath(path)))
        else:
            self._kept += 1
            self.shipped.append(Extra(path, composed(relative), use))

    def _reason(self, path: str, relative: str) -> str | None:
        mod = self._mod
        if path in (mod.settings_path, mod.disk.file(mod.folder, lock_file.FILE_NAME)):
            return _SETTINGS
        if path == mod.mappings_path:
            return "baked into the layout"
        if path in self._useful.needed:
            return None
        if why := self._reasons.get(path) or is_junk(os.path.basename(path)):
            return why
        if (
            path.lower().endswith(EXTENSIONS + OTHER_EXTENSIONS)
            and self._textures
            and is_inside(path, self._textures)
        ):
            return UNUSED
        return GAMES if self._useful.is_games_own(path, relative) else None

    def _leave(self, path: str, why: str, end: str = "") -> None:
        self.left_out.append(LeftOut(self._mod.shown(path) + end, why))

    def _warn_of_unknown_files(self) -> None:
        home = self._mod.shown(os.path.join(self._mod.folder, "x"))[:-1]
        for left in self.left_out:
            if left.why == _NO_USE:
                name = left.file.removeprefix(home)
                message = f"{name} is not in the pack: it is {_NO_USE}."
                hint = (
                    f"To ship it, put `include = [{literal_glob(name)}]` below [pack] in modpipe.toml. "
                    "To keep it out quietly, write `exclude` instead."
                )
                self.problems.append(diagnose("left-out", left.file, message, hint))

    def _refuse_excluded(self, path: str) -> None:
        for used in [path] if path in self._used else [one for one in self._used if is_inside(one, path)]:
            message = f"{os.path.basename(used)} is excluded in the settings, but a texture needs it."
            self._report("cannot-pack", used, message, "Narrow the exclude pattern, or move the file away.")

    def _refuse_foreign(self, path: str, folder: str) -> None:
        message = f"{os.path.basename(path)} is a link to a place outside the trusted folders."
        hint = f'If you trust it, add --allow "{folder}". Otherwise remove or exclude it.'
        self._report("cannot-pack", path, message, hint)

    def _report(self, rule: str, path: str, message: str, hint: str) -> None:
        self.problems.append(diagnose(rule, self._mod.shown(path), message, hint))
