"""The files in a mod's folder that are not its textures: which come along, and why the rest stay out."""

import os

from msgspec import Struct

from modpipe.files.disk import is_inside
from modpipe.images.info import ImageInfo
from modpipe.images.read import EXTENSIONS
from modpipe.materials.loader import InputFile
from modpipe.packs.exclusions import is_game_data, is_junk, is_output, output_files
from modpipe.packs.globs import Globs
from modpipe.packs.jobs import Job, Member
from modpipe.packs.layout import Layout
from modpipe.packs.names import composed
from modpipe.problems.diagnostics import diagnose

MAX_DEPTH = 64

_EXCLUDED = "excluded in the settings"
_OUTPUT = "modpipe's output"
_GAMES = "the game's own"


class LeftOut(Struct, frozen=True, gc=False):
    """A file, or a folder with `/` at its end."""

    file: str
    why: str


class ExtraFiles:
    """Adds the other files to a layout whose textures are placed. `out` is never packed into itself."""

    def __init__(self, layout: Layout, out: str) -> None:
        self._layout, self._mod = layout, layout.mod
        self._out = os.path.realpath(out)
        self._include = Globs(self._mod.settings.pack.include)
        self._exclude = Globs(self._mod.settings.pack.exclude)
        self._used = {file.path for job in layout.jobs for file in job.inputs}
        self._textures = self._mod.disk.folder(self._mod.folder, "textures")
        self._output = output_files(self._mod.folder)
        if self._textures:  # any other folder that a command wrote to is left out whole
            self._output |= output_files(self._textures)
        self._stock = {file.path for texture in layout.stock.values() for file in texture.files}
        self._followed: set[str] = set()
        self.left_out: list[LeftOut] = []
        self._walk(self._mod.folder, "", None)
        for glob in sorted(self._include.unused):
            message = f"The include pattern {glob} fits no file."
            self._report("pack-note", self._mod.settings_path or "", message, "Start it at the mod's folder.")

    def _walk(self, folder: str, prefix: str, inherited: str | None) -> None:
        listing = self._mod.disk.listing(folder)
        if listing.error and not inherited:
            message = f"The folder cannot be read: {listing.error}."
            self._report("cannot-pack", folder, message, "Check its permissions, or exclude it.")
        for name in listing.files:
            self._add_file(os.path.join(folder, name), prefix + name, inherited, name in listing.links)
        for name in listing.folders:
            self._add_folder(os.path.join(folder, name), prefix + name, inherited, name in listing.links)
        for name in sorted(listing.links.difference(listing.files, listing.folders)):
            self._leave(os.path.join(folder, name), "a link that leads nowhere")

    def _add_folder(self, path: str, relative: str, inherited: str | None, is_link: bool) -> None:
        real = os.path.realpath(path)
        parent = os.path.realpath(os.path.dirname(path))
        is_link = is_link or os.path.dirname(real) != parent  # a junction on Windows
        why = inherited or is_junk(os.path.basename(path))
        if path == self._mod.game.hires_folder or is_game_data(path):
            why = why or _GAMES
        if self._exclude.match(relative):
            self._refuse_excluded(path)
            self._leave(path, _EXCLUDED, "/")
        elif why and not self._mod.settings.pack.include:
            self._leave(path, why, "/")
        elif is_link and (is_inside(parent, real) or real in self._followed):
            self._leave(path, "a link to a folder that is already dealt with", "/")
        elif is_link and not self._mod.trust.may_read(path):
            self._leave(path, why, "/") if why else self._refuse_foreign(path, real)
        elif real == self._out or path in self._output or (path != self._textures and is_output(path)):
            self._leave(path, _OUTPUT, "/")
        elif relative.count("/") >= MAX_DEPTH:
            message = f"The folder lies deeper than the limit of {MAX_DEPTH}."
            self._report("cannot-pack", path, message, "Move or exclude it.")
        else:
            self._followed.update([real] if is_link else [])
            before = len(self._layout.jobs), len(self.left_out)
            self._walk(path, relative + "/", why)
            if why and len(self._layout.jobs) == before[0]:  # nothing in it is included, so one line will do
                del self.left_out[before[1] :]
                self._leave(path, why, "/")

    def _add_file(self, path: str, relative: str, inherited: str | None, is_link: bool) -> None:
        excluded, included = self._exclude.match(relative), self._include.match(relative)
        if path in self._used:
            if excluded:
                self._refuse_excluded(path)
        elif path == self._mod.mappings_path:
            if not any(job.members[0].source == self._mod.mappings_file for job in self._layout.jobs):
                self._leave(path, "baked into the layout")
        elif excluded:
            self._leave(path, _EXCLUDED)
        elif (path in self._output and path not in self._stock) or is_output(path):
            self._leave(path, _OUTPUT)
        elif not included and (why := inherited or self._reason(path)):
            self._leave(path, why)
        elif is_link and not self._mod.trust.may_read(path):
            self._refuse_foreign(path, os.path.dirname(os.path.realpath(path)))
        else:
            name = self._layout.root + composed(relative)
            member = Member(
                name, self._mod.shown(path), "included in the settings" if included else "comes along"
            )
            stamp = self._mod.disk.stamp(path)
            self._layout.jobs.append(
                Job((member,), InputFile(path, member.source, "", ImageInfo(None)), stamp[0] if stamp else 0)
            )

    def _reason(self, path: str) -> str | None:
        if path == self._mod.settings_path:
            return "modpipe's settings"
        if junk := is_junk(os.path.basename(path)):
            return junk
        if is_game_data(path) or path in self._stock:
            return _GAMES
        if path in self._layout.resolution.files and self._layout.options.level:
            return f"not used in {self._layout.options.level}"
        if path.lower().endswith(EXTENSIONS) and self._textures and is_inside(path, self._textures):
            return "shadowed or unused"
        return None

    def _leave(self, path: str, why: str, end: str = "") -> None:
        self.left_out.append(LeftOut(self._mod.shown(path) + end, why))

    def _refuse_excluded(self, path: str) -> None:
        for used in [path] if path in self._used else [one for one in self._used if is_inside(one, path)]:
            message = f"{os.path.basename(used)} is excluded in the settings, but a texture needs it."
            self._report("cannot-pack", used, message, "Narrow the exclude pattern, or move the file away.")

    def _refuse_foreign(self, path: str, folder: str) -> None:
        message = f"{os.path.basename(path)} is a link to a place outside the trusted folders."
        hint = f'If you trust it, add --allow "{folder}". Otherwise remove or exclude it.'
        self._report("cannot-pack", path, message, hint)

    def _report(self, rule: str, path: str, message: str, hint: str) -> None:
        self._layout.problems.append(diagnose(rule, self._mod.shown(path), message, hint))
