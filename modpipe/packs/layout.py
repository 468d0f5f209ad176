"""What goes where in a pack. A target names the places; the work to fill them is planned here."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from modpipe.files.ownership import PACK_RECORD
from modpipe.files.text import fold
from modpipe.images.picture import Header, Rect, Size
from modpipe.materials.library import Library
from modpipe.materials.loader import InputFile
from modpipe.materials.material import FileMaterial
from modpipe.materials.steps import Step
from modpipe.packs.installed_bases import InstalledBases
from modpipe.packs.jobs import Job, Member
from modpipe.packs.names import is_portable
from modpipe.packs.options import PackOptions
from modpipe.packs.stock_copies import stock_copies
from modpipe.problems.diagnostics import diagnose
from modpipe.project.mappings import MISSION
from modpipe.resolution.choice import Pick
from modpipe.resolution.texture import Texture


class Placement(Struct, frozen=True, gc=False):
    """Where one frame lies in the pack. `map` is the `file` itself if the glow has no file of its own."""

    file: str
    rect: Rect | None = None
    map: str | None = None  # it is not written if nothing glows
    other_maps: Mapping[str, str] = {}  # by channel
    is_part: bool = False  # the file is another texture's, which is made from this one


class Layout:
    """`scopes` has the textures to pack, by level; `placements` has each one's frames once it is placed."""

    def __init__(self, library: Library, options: PackOptions) -> None:
        self.library = library
        self.resolution = resolution = library.resolution
        self.mod = resolution.mod
        self.options = options
        self.target = options.target
        self.mod_name = options.name
        self.root = f"mods/{self.mod_name}/" if self.target.in_mods_folder else ""
        self.scopes = (
            {MISSION: resolution.replacements(options.level)} if options.level else resolution.scopes
        )
        self.map_encoding = self.target.map_encoding or self.mod.encoding
        self.bases = InstalledBases(resolution, options.merge)
        self._rivalled = self.bases.level_rivals() if self.target.has_levels and not options.level else set()
        for level, key in sorted(self._rivalled):  # the level gets a copy of the mod's texture
            self.scopes = {**self.scopes, level: {**self.scopes[level], key: self.scopes[MISSION][key]}}
        self.stock, self.problems = stock_copies(library, self.scopes, options)
        self.superseded: set[str] = set()  # the sources of the files that `supersede` took out
        self.composed: dict[str, Texture] = {}  # textures that are made from the mod's, by key
        self.jobs: list[Job] = []
        self.placements: dict[tuple[str, str], Sequence[Placement]] = {}
        self._owners: dict[str, tuple[str, Texture]] = {}  # by folded stem

    def textures(self) -> Iterator[tuple[str, Texture]]:
        """The mod's own replacements that can be packed: the mission's, then what differs in each level."""
        for level, scope in self.scopes.items():
            for texture in scope.values():
                if not self.options.ships(texture) or (level, texture.key) in self.stock:
                    continue
                everywhere = self.placements.get((MISSION, texture.key))
                if everywhere and not self.differs(texture.key, level):
                    self.placements[level, texture.key] = everywhere
                elif self._is_packable(texture, level):
                    yield level, texture

    def differs(self, key: str, level: str) -> bool:
        """Whether a level gets other files for a texture than the mission does."""
        own = self.scopes.get(level, {}).get(key)
        return (level, key) in self._rivalled or (
            own is not None and _paths(own) != _paths(self.scopes[MISSION][key])
        )

    def name(self, texture: Texture) -> str:
        """As the engine knows it."""
        return texture.asset.name if texture.asset else texture.key

    def sizes(self, texture: Texture) -> list[Size]:
        """Each frame's size in the pack."""
        sizes = self.source_sizes(texture)
        if not self.options.max_size:
            return sizes
        format = self.options.format or self._header(texture.picks[0]).format
        return [self.options.fitted(size, format) for size in sizes]

    def shrinks(self, texture: Texture) -> bool:
        return bool(self.options.max_size) and self.sizes(texture) != self.source_sizes(texture)

    def source_sizes(self, texture: Texture) -> list[Size]:
        if texture.rects:
            return [rect[2:] for rect in texture.rects]
        return [self._header(pick).size for pick in texture.picks]

    def likeness(self, texture: Texture, level: str) -> object:
        """Equal for textures that can share their files in the pack."""
        material = self.material(texture, level)
        return _paths(texture), material.recipe, material.comparisons, self.options.look and material.sprite

    def material(self, texture: Texture, level: str) -> FileMaterial:
        """It glows only if the pack is to have its emissive maps."""
        material = self.library.replacement(texture, self.options.level or level)
        assert material  # a broken texture is refused before it is placed
        return material if self.options.emissive or texture.has_maps else material.without_maps()

    def claim(self, texture: Texture, level: str, stem: str) -> bool:
        """Reserves a name for the texture. False if its files are there already, or if it is refused."""
        other_level, other = self._owners.setdefault(fold(stem), (level, texture))
        if not is_portable(f"{stem}.x"):
            self.refuse(texture, f"{stem} is not a legal path on Windows", "Check the name.")
        elif other is texture and other_level == level:
            return True
        elif _paths(other) != _paths(texture):
            reason = f"the engine cannot tell it from {other.key}, which has another replacement"
            self.refuse(texture, reason, "Give both the same replacement.")
        else:
            self.placements[level, texture.key] = self.placements.get((other_level, other.key), ())
        return False

    def add(self, members: tuple[Member, ...], content: Step | InputFile) -> None:
        weight = content.material.weight if isinstance(content, Step) else 4 * content.pixels
        self.jobs.append(Job(members, content, weight))

    def add_text(self, name: str, text: str, source: str, why: str) -> None:
        self.jobs.append(Job((Member(self.root + name, source, why),), text.encode("ascii")))

    def other_files(self) -> dict[str, Job]:
        """By name, the copies of files that are no textures."""
        copies = (job for job in self.jobs if isinstance(job.content, InputFile))
        return {job.members[0].name: job for job in copies if not job.members[0].format}

    def move(self, names: Mapping[str, str]) -> None:
        """Gives some of the other files new names."""
        for number, job in enumerate(self.jobs):
            if name := names.get(job.members[0].name):
                self.jobs[number] = replace(job, members=(replace(job.members[0], name=name),))

    def refuse(self, texture: Texture, reason: str, hint: str) -> None:
        self._report(
            "cannot-pack", texture, f"{texture.key} cannot be packed for {self.target.name}: {reason}.", hint
        )

    def note(self, texture: Texture, message: str, hint: str) -> None:
        self._report("pack-note", texture, message, hint)

    def report(self, rule: str, file: str | None, message: str, hint: str) -> None:
        """A problem that is no single texture's."""
        self.problems.append(diagnose(rule, file or self.mod.mappings_file, message, hint))

    def supersede(self, names: Collection[str]) -> None:
        """Takes out other files, because a texture takes their place."""
        self.superseded.update(
            job.members[0].source
            for job in self.jobs
            if job.members[0].name in names and not job.members[0].format
        )
        self.jobs = [job for job in self.jobs if job.members[0].format or job.members[0].name not in names]

    def check_names(self) -> None:
        """Reports each member that Windows could not unpack."""
        members = [member for job in self.jobs for member in job.members]
        names = [fold(member.name) for member in members]
        paths = {name.rpartition("/")[0] for name in names}
        folders = {path[:end] for path in paths for end, sign in enumerate(path + "/") if sign == "/"}
        taken = {fold(self.root + PACK_RECORD): "the pack's record", **dict.fromkeys(folders, "a folder")}
        for name, member in zip(names, members, strict=True):
            if not is_portable(member.name):
                message = f"{member.name} is not a legal path on Windows, or has an invisible character."
                self.report("cannot-pack", member.source, message, "Rename or exclude it.")
            elif other := taken.get(name):
                message = f"{member.name} would have the same name as {other}, letter case aside."
                self.report("cannot-pack", member.source, message, "Rename or exclude one of the two.")
            taken[name] = f"the file from {member.source}"

    def _report(self, rule: str, texture: Texture, message: str, hint: str) -> None:
        self.problems.append(texture.problem(rule, self.mod.mappings_file, message, hint))

    def _is_packable(self, texture: Texture, level: str) -> bool:
        if untrusted := [file for file in texture.files if not file.trusted]:
            folder = os.path.dirname(os.path.realpath(untrusted[0].path))
            reason = f"{untrusted[0].shown} lies outside the trusted folders"
            self.refuse(texture, reason, f'If you trust it, add --allow "{folder}".')
        elif texture.status != "replaced":  # the settings have silenced the error that says why
            self.refuse(
                texture, f"its replacement is {texture.status}", f"See `modpipe explain MOD {texture.key}`."
            )
        elif level != MISSION and not self.target.has_levels:
            reason = f"it differs in {level}, and this engine has no textures for one level alone"
            hint = f"Pack that level's look with --level {level}, or leave levels out with --level mission."
            self.refuse(texture, reason, hint)
        elif "/" in self.name(texture) and not self.target.has_paths:
            self.refuse(texture, "its name has a slash", "Check the name.")
        elif texture.animated and not self.target.has_frames:
            hint = "Map each frame under its own name in the game."
            self.refuse(texture, "this engine does not read frames numbered #0, #1 and so on", hint)
        else:
            return True
        return False

    def _header(self, pick: Pick) -> Header:
        header = self.resolution.infos[pick.file.path].header
        assert header  # a broken texture is refused before it is placed
        return header


def _paths(texture: Texture) -> tuple[str, ...]:
    return tuple(file.path for file in texture.files)
