"""What goes where in a pack. A target names the places; the work to fill them is planned here."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from modpipe.files.text import fold
from modpipe.images.channels import EMISSIVE, SUFFIX_OF_ENCODING, channel_of, split_suffix
from modpipe.images.picture import Format, Header, Rect
from modpipe.materials.library import Library
from modpipe.materials.loader import InputFile
from modpipe.materials.material import FileMaterial
from modpipe.materials.steps import MapFile, Size, Step, ToEmissiveMaps, ToFrames, ToImage
from modpipe.packs.jobs import Job, Member
from modpipe.packs.names import is_portable
from modpipe.packs.options import PackOptions
from modpipe.packs.other_maps import add_other_maps
from modpipe.packs.stock import stock_copies
from modpipe.problems.diagnostics import diagnose
from modpipe.project.mappings import MISSION
from modpipe.resolution.choice import Pick
from modpipe.resolution.texture import Texture

# From a plain conversion and its material, the step that the engine needs, or None if a copy would do too.
Adapt = Callable[[ToImage, FileMaterial], Step | None]


class Placement(Struct, frozen=True, gc=False):
    """Where one frame lies in the pack, and where its map does if it turns out to have one."""

    file: str
    rect: Rect | None = None
    map: str | None = None
    other_maps: Mapping[str, str] = {}  # by channel


class Style(Struct, frozen=True, kw_only=True):
    """How one texture is written."""

    format: Format | None = None  # in place of the pack's
    strip: bool = False  # all frames share one file
    glows: bool = True  # the engine reads its emissive map
    map_stem: str | None = None  # where its maps go, if not beside it
    other_maps_stem: str | None = None
    adapt: Adapt | None = None


_PLAIN = Style()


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
        self._over_bases = bool(self.mod.bases) and not options.merge  # the player installs those
        self._contested = self._find_contested() if self._over_bases and not options.level else set()
        for level, key in sorted(self._contested):
            self.scopes = {**self.scopes, level: {**self.scopes[level], key: self.scopes[MISSION][key]}}
        self.stock, self.problems = stock_copies(library, self.scopes, options)
        self.superseded: set[str] = set()  # the other files that a texture takes the place of, by source
        self.jobs: list[Job] = []
        self.placements: dict[tuple[str, str], Sequence[Placement]] = {}
        self._owners: dict[str, tuple[str, Texture]] = {}  # by folded stem
        self._map_encoding = self.target.map_encoding or self.mod.encoding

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

    def is_borrowed(self, texture: Texture, its_map: InputFile) -> bool:
        """Whether the map is a base's, which the player gets by installing that."""
        return self._over_bases and any(
            its_map.path == one.path for pick in texture.picks for one in pick.borrowed
        )

    def maps_beneath(self, texture: Texture) -> set[str]:
        """The channels in which an installed base has a map of this name."""
        found = self.resolution.beneath.get(texture.picks[0].file.path) if self._over_bases else None
        return {channel_of(file.stem).name for pick in found[1] for file in pick.maps} if found else set()

    def covers_base(self, texture: Texture, level: str) -> bool:
        """Engines find maps by name, so there the base's would show unless the pack has its own."""
        return self._over_bases and self.resolution.sources.is_in_base(texture.key, level)

    def differs(self, key: str, level: str) -> bool:
        """Whether a level gets other files for a texture than the mission does."""
        own = self.scopes.get(level, {}).get(key)
        return (level, key) in self._contested or (
            own is not None and _paths(own) != _paths(self.scopes[MISSION][key])
        )

    def name(self, texture: Texture) -> str:
        """As the engine knows it."""
        return texture.asset.name if texture.asset else texture.key

    def sizes(self, texture: Texture) -> list[Size]:
        """Each frame's size in the pack."""
        format = self.options.format or self._header(texture.picks[0]).format
        return [self.fitted(size, format) for size in self.source_sizes(texture)]

    def fitted(self, size: Size, format: Format) -> Size:
        """Shrunk to `max_size`, and then to whole blocks of 4x4 pixels if it is to be a DDS."""
        limit = self.options.max_size
        if not limit or max(size) <= limit:
            return size
        block = 4 if format == "dds" and limit >= 4 else 1
        width, height = (max(1, round(side / max(size) * (limit // block))) * block for side in size)
        return width, height

    def source_sizes(self, texture: Texture) -> list[Size]:
        headers = [self._header(pick) for pick in texture.picks]
        return [rect[2:] for rect in texture.rects] or [(header.width, header.height) for header in headers]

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
        """Whether the texture is still to be added under this name. It may be there already, or refused."""
        other_level, other = self._owners.setdefault(fold(stem), (level, texture))
        if not is_portable(f"{stem}.x"):
            self.refuse(texture, f"{stem} is not a legal path on Windows", "Check the name.")
        elif other is texture:
            return True
        elif _paths(other) != _paths(texture):
            reason = f"the engine cannot tell it from {other.key}, which has another replacement"
            self.refuse(texture, reason, "Give both the same replacement.")
        else:
            self.placements[level, texture.key] = self.placements.get((other_level, other.key), ())
        return False

    def place(self, texture: Texture, level: str, stem: str, style: Style = _PLAIN) -> bool:
        """Adds its images as `stem` or `stem#N`, and their maps. Returns whether that was still to do."""
        if is_new := self.claim(texture, level, stem + "#0" * texture.animated):
            self.placements[level, texture.key] = self.add_frames(texture, level, stem, style)
        return is_new

    def add_frames(self, texture: Texture, level: str, stem: str, style: Style) -> list[Placement]:
        """As `place`, but also for a second copy of a texture."""
        material, sizes = self.material(texture, level), self.sizes(texture)
        is_cut = len(texture.rects) > 1 and not style.strip
        parts = (
            [material] if style.strip or texture.rects else [material.part(n, 1) for n in range(len(sizes))]
        )
        files = self._cut(texture, material, stem, sizes) if is_cut else []
        placements: list[Placement] = []
        maps: dict[Member, MapFile] = {}
        count = len(sizes) if style.strip else 1  # of frames in one file
        for number in range(0, len(sizes), count):
            frame, (width, height), part = (
                f"#{number}" * texture.animated,
                sizes[number],
                parts[number % len(parts)],
            )
            own_sizes = sizes[number : number + count]
            file = files[number] if is_cut else self._add_image(texture, part, stem + frame, own_sizes, style)
            always = bool(self.target.map_encoding) and self.covers_base(texture, level)
            wanted = MapFile(number, count, (width, height), always=always)
            its_map = style.glows and self._map(
                texture, part, (style.map_stem or stem) + frame, wanted, style
            )
            if its_map:
                maps[its_map[0]] = its_map[1]
            rects = [(0, row * height, width, height) for row in range(count)] if count > 1 else [None]
            placements += [Placement(file, rect, its_map[0].name if its_map else None) for rect in rects]
        if maps:
            step = ToEmissiveMaps(material, tuple(maps.values()), self._map_encoding, self.map_format(style))
            self.add(tuple(maps), step)
        # No engine that reads other maps has numbered frames.
        if self.target.map_paths and (texture.other_maps or self.maps_beneath(texture)):
            placements = [replace(placements[0], other_maps=add_other_maps(self, texture, stem, style))]
        return placements

    def map_format(self, style: Style = _PLAIN) -> Format:
        """Never a lossy one."""
        return "tga" if (style.format or self.options.format) == "tga" else "png"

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
        """Takes other files out again."""
        self.superseded.update(
            job.members[0].source
            for job in self.jobs
            if job.members[0].name in names and not job.members[0].format
        )
        self.jobs = [job for job in self.jobs if job.members[0].format or job.members[0].name not in names]

    def _find_contested(self) -> set[tuple[str, str]]:
        """In the engine, a base's texture for one level would beat the mod's for the whole game."""
        mission = self.scopes[MISSION]
        return {
            (level, key)
            for level in (self.resolution.levels if self.target.has_levels else ())
            for base in self.resolution.sources.indexes[1:]
            for key in base.affected(level)
            if key in mission and mission[key].is_own and key not in self.scopes[level]
        }

    def _report(self, rule: str, texture: Texture, message: str, hint: str) -> None:
        self.problems.append(texture.problem(rule, self.mod.mappings_file, message, hint))

    def _is_packable(self, texture: Texture, level: str) -> bool:
        if foreign := next((file for file in texture.files if not file.trusted), None):
            folder = os.path.dirname(os.path.realpath(foreign.path))
            reason = f"{foreign.shown} lies outside the trusted folders"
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

    def _add_image(
        self, texture: Texture, part: FileMaterial, stem: str, sizes: Sequence[Size], style: Style
    ) -> str:
        file, options = part.images[0].file, self.options
        header = file.info.header
        assert header
        format = style.format or options.format or header.format
        size = sizes[0][0], sizes[0][1] * len(sizes)
        plain = ToImage(part.without_maps(), tuple(sizes), options.look, format, options.bc7)
        adapted = style.adapt and style.adapt(plain, part)
        unchanged = (header.format, (header.width, header.height)) == (format, size) and len(part.images) == 1
        copied = (
            unchanged and not part.is_mended and not (adapted or options.look) and self._is_readable(header)
        )
        why = f"replaces {texture.key}" + ("" if copied else ", converted")
        member = Member(f"{self.root}{stem}.{format}", file.shown, why, format, size)
        self.add((member,), file if copied else adapted or plain)
        return member.name

    def _cut(self, texture: Texture, strip: FileMaterial, stem: str, sizes: Sequence[Size]) -> list[str]:
        """One step makes all the frames of a film strip, so that it is decoded only once."""
        options, why = self.options, f"replaces {texture.key}, converted"
        source, format = texture.picks[0].file.shown, options.format or self._header(texture.picks[0]).format
        members = [
            Member(f"{self.root}{stem}#{number}.{format}", source, why, format, size)
            for number, size in enumerate(sizes)
        ]
        self.add(
            tuple(members), ToFrames(strip.without_maps(), tuple(sizes), options.look, format, options.bc7)
        )
        return [member.name for member in members]

    def _is_readable(self, header: Header) -> bool:
        """Whether the engine is sure to read such a file as we do."""
        if header.format == "dds" and (header.width % 4 or header.height % 4):
            return False  # Direct3D takes only whole blocks
        return not (header.flaw or (header.format == "tga" and self.target.plain_tga))

    def _map(
        self, texture: Texture, part: FileMaterial, stem: str, wanted: MapFile, style: Style
    ) -> tuple[Member, MapFile] | None:
        painted = next(filter(None, (image.maps.get(EMISSIVE.name) for image in part.images)), None)
        if painted and self.is_borrowed(texture, painted):
            return None
        if not wanted.always and (not part.recipe or not (painted or self.options.emissive)):
            return None
        format, size = self.map_format(style), (wanted.size[0], wanted.size[1] * wanted.count)
        suffix = SUFFIX_OF_ENCODING[self._map_encoding]
        header = painted and painted.info.header
        shrunk = self.sizes(texture) != self.source_sizes(texture)
        cut = len(texture.rects) > wanted.count
        if painted and header and len(part.images) == 1 and not (shrunk or cut or self.options.emissive):
            suffix, format, size = split_suffix(painted.stem)[1], header.format, (header.width, header.height)
            wanted = MapFile(wanted.first, wanted.count, wanted.size, copied=True)
        suffix = "" if self.target.maps_apart else suffix
        name, why = f"{self.root}{stem}{suffix}.{format}", f"emissive map of {texture.key}"
        return Member(name, (painted or part.images[0].file).shown, why, format, size), wanted

    def _header(self, pick: Pick) -> Header:
        header = self.resolution.infos[pick.file.path].header
        assert header  # a broken texture is refused before it is placed
        return header


def _paths(texture: Texture) -> tuple[str, ...]:
    return tuple(file.path for file in texture.files)
