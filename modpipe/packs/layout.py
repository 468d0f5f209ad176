"""What goes where in a pack. A target names the places; the work to fill them is planned here."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from modpipe.files.text import fold
from modpipe.images.names import SUFFIX_OF_ENCODING
from modpipe.images.picture import Format, Header, Rect
from modpipe.materials.looks.look import Look, is_sprite
from modpipe.materials.plans import Plan, Planner
from modpipe.packs.conversions import Frames, MapFile, ToImage, ToMaps, plan_paths
from modpipe.packs.jobs import Conversion, Job, Member, Size
from modpipe.packs.names import composed, is_portable
from modpipe.packs.stock import stock_copies, texture_files
from modpipe.packs.targets import Target
from modpipe.problems.diagnostics import Diagnostic
from modpipe.project.mappings import MISSION
from modpipe.resolution.choice import Pick
from modpipe.resolution.resolution import Resolution
from modpipe.resolution.texture import Texture

_COPIES = 4  # of a picture's pixels that a conversion holds at once


class PackOptions(Struct, frozen=True):
    """What was asked for. With a `level`, its textures are packed for the whole game."""

    target: Target
    format: Format | None
    max_size: int | None
    level: str | None
    look: Look | None
    emissive: bool
    bc7: bool


class Placement(Struct, frozen=True, gc=False):
    """Where one frame lies in the pack, and where its map does if it turns out to have one."""

    file: str
    rect: Rect | None = None
    map: str | None = None


class Layout:
    """`scopes` has the textures to pack, by level; `placements` has each one's frames once it is placed."""

    def __init__(self, resolution: Resolution, edition: PackOptions) -> None:
        self.resolution = resolution
        self.mod = resolution.mod
        self.options = edition
        self.target = edition.target
        self.mod_name = composed(self.mod.name)
        self.root = f"mods/{self.mod_name}/" if self.target.in_mods_folder else ""
        self.scopes = (
            {MISSION: resolution.replacements(edition.level)} if edition.level else resolution.scopes
        )
        self.stock = stock_copies(self.mod, self.scopes, edition.level)
        self.jobs: list[Job] = []
        self.placements: dict[tuple[str, str], Sequence[Placement]] = {}
        self.problems: list[Diagnostic] = []
        self._owners: dict[str, tuple[str, Texture]] = {}  # by folded stem
        self._map_encoding = self.target.map_encoding or self.mod.encoding
        self._map_format: Format = "tga" if edition.format == "tga" else "png"  # never a lossy one

    def textures(self) -> Iterator[tuple[str, Texture]]:
        """The mod's own replacements that can be packed: the mission's, then what differs in each level."""
        for level, scope in self.scopes.items():
            for texture in scope.values():
                if texture.source.via in ("game", "pog") or (level, texture.key) in self.stock:
                    continue
                everywhere = self.placements.get((MISSION, texture.key))
                if everywhere and _paths(self.scopes[MISSION][texture.key]) == _paths(texture):
                    self.placements[level, texture.key] = everywhere
                elif self._is_packable(texture, level):
                    yield level, texture

    def name(self, texture: Texture) -> str:
        """As the engine knows it."""
        return texture.asset.name if texture.asset else texture.key

    def sizes(self, texture: Texture) -> list[Size]:
        """Each frame's size in the pack."""
        limit = self.options.max_size
        return [_fitted(size, limit) if limit else size for size in self.source_sizes(texture)]

    def source_sizes(self, texture: Texture) -> list[Size]:
        headers = [self._header(pick) for pick in texture.picks]
        return [rect[2:] for rect in texture.rects] or [(header.width, header.height) for header in headers]

    def likeness(self, texture: Texture, level: str) -> object:
        """Equal for textures that can share their files in the pack."""
        plan = self.plan(texture, level)
        return _paths(texture), plan and plan.recipe, self.options.look and _is_sprite(texture)

    def plan(self, texture: Texture, level: str) -> Plan | None:
        """How its emissive maps are made, if the pack is to have them."""
        wanted = self.options.emissive or any(pick.authored_maps for pick in texture.picks)
        return self._planner.plan(texture, self.options.level or level) if wanted else None

    def frames(self, texture: Texture, picks: Sequence[Pick], sizes: Sequence[Size]) -> Frames:
        paths, keyed = tuple(pick.file.path for pick in picks), self.mod.game.traits.key_colour
        look = self.options.look
        return Frames(paths, texture.rects, tuple(sizes), keyed, look, bool(look) and _is_sprite(texture))

    def claim(self, texture: Texture, level: str, stem: str) -> bool:
        """Whether the texture is still to be added under this name. It may be there already, or refused."""
        other_level, other = self._owners.setdefault(fold(stem), (level, texture))
        if not is_portable(f"{stem}.x") or "/" in self.name(texture):
            self.refuse(texture, f"{stem} is not a legal path on Windows", "Check the name.")
        elif other is texture:
            return True
        elif _paths(other) != _paths(texture):
            reason = f"the engine cannot tell it from {other.key}, which has another replacement"
            self.refuse(texture, reason, "Give both the same replacement.")
        else:
            self.placements[level, texture.key] = self.placements.get((other_level, other.key), ())
        return False

    def place(
        self, texture: Texture, level: str, stem: str, *, map_stem: str | None = None, strip: bool = False
    ) -> None:
        """Adds its images as `stem` or `stem#N`, and their maps. With `strip`, all frames share one file."""
        if not self.claim(texture, level, stem + "#0" * texture.animated):
            return
        sizes = self.sizes(texture)
        groups = [texture.picks] if strip else [(pick,) for pick in texture.picks]
        count = len(sizes) // len(groups)
        plan, placements = self.plan(texture, level), []
        maps: dict[Member, MapFile] = {}
        for number, picks in enumerate(groups):
            frame, (width, height) = f"#{number}" * texture.animated, sizes[number]
            file = self._add_image(texture, picks, stem + frame, sizes[number : number + count])
            wanted = MapFile(number, count, (width, height))
            its_map = plan and self._map(texture, plan, picks, (map_stem or stem) + frame, wanted)
            if its_map:
                maps[its_map[0]] = its_map[1]
            rects = [(0, row * height, width, height) for row in range(count)] if count > 1 else [None]
            placements += [Placement(file, rect, its_map[0].name if its_map else None) for rect in rects]
        self.placements[level, texture.key] = placements
        if plan and maps:
            conversion = ToMaps(plan, tuple(maps.values()), self._map_encoding, self._map_format)
            self.add(tuple(maps), plan_paths(plan), conversion)

    def add(self, members: tuple[Member, ...], paths: Sequence[str], conversion: Conversion | None) -> None:
        """Work on images that the resolver has looked at."""
        inputs = {path: self.resolution.facts[path].header for path in paths}
        pixels = sum(header.width * header.height for header in inputs.values() if header)
        self.jobs.append(Job(members, inputs, 4 * pixels * (_COPIES if conversion else 1), conversion))

    def add_text(self, name: str, text: str, source: str, why: str) -> None:
        self.jobs.append(Job((Member(self.root + name, source, why),), {}, 0, text=text.encode("ascii")))

    def refuse(self, texture: Texture, reason: str, hint: str) -> None:
        self._report(
            "cannot-pack", texture, f"{texture.key} cannot be packed for {self.target.name}: {reason}.", hint
        )

    def note(self, texture: Texture, message: str, hint: str) -> None:
        self._report("pack-note", texture, message, hint)

    def _report(self, rule: str, texture: Texture, message: str, hint: str) -> None:
        self.problems.append(texture.problem(rule, self.mod.mappings_file, message, hint))

    def _is_packable(self, texture: Texture, level: str) -> bool:
        if foreign := next((file for file in texture_files(texture) if not file.trusted), None):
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
        elif texture.animated and not self.target.has_frames:
            hint = "Map each frame under its own name in the game."
            self.refuse(texture, "this engine does not read frames numbered #0, #1 and so on", hint)
        else:
            return True
        return False

    def _add_image(self, texture: Texture, picks: Sequence[Pick], stem: str, sizes: Sequence[Size]) -> str:
        header, edition = self._header(picks[0]), self.options
        format = edition.format or header.format
        size = sizes[0][0], sizes[0][1] * len(sizes)
        unchanged = (header.format, (header.width, header.height)) == (format, size) and len(picks) == 1
        copied = unchanged and not edition.look and not (format == "tga" and self.target.plain_tga)
        why = f"replaces {texture.key}" + ("" if copied else ", converted")
        member = Member(f"{self.root}{stem}.{format}", picks[0].file.shown, why, format, size)
        conversion = None if copied else ToImage(self.frames(texture, picks, sizes), format, edition.bc7)
        self.add((member,), [pick.file.path for pick in picks], conversion)
        return member.name

    def _map(
        self, texture: Texture, plan: Plan, picks: Sequence[Pick], stem: str, wanted: MapFile
    ) -> tuple[Member, MapFile] | None:
        authored = next(filter(None, plan.authored[wanted.first : wanted.first + len(picks)]), None)
        if not authored and not self.options.emissive:
            return None
        format, size = self._map_format, (wanted.size[0], wanted.size[1] * wanted.count)
        suffix = SUFFIX_OF_ENCODING[self._map_encoding]
        header = authored and self.resolution.facts[authored.path].header
        shrunk = self.sizes(texture) != self.source_sizes(texture)
        if authored and header and len(picks) == 1 and not (shrunk or self.options.emissive):
            suffix = authored.stem[authored.stem.rindex("_") :].lower()
            format, size = header.format, (header.width, header.height)
            wanted = MapFile(wanted.first, wanted.count, wanted.size, kept=wanted.first)
        suffix = "" if self.target.maps_apart else suffix
        name, why = f"{self.root}{stem}{suffix}.{format}", f"emissive map of {texture.key}"
        return Member(name, (authored or picks[0].file).shown, why, format, size), wanted

    @cached_property
    def _planner(self) -> Planner:
        return Planner(self.resolution)

    def _header(self, pick: Pick) -> Header:
        header = self.resolution.facts[pick.file.path].header
        assert header  # a broken texture is refused before it is placed
        return header


def _paths(texture: Texture) -> tuple[str, ...]:
    return tuple(pick.file.path for pick in texture.picks)


def _is_sprite(texture: Texture) -> bool:
    return bool(texture.asset and is_sprite(texture.asset.kind))


def _fitted(size: Size, limit: int) -> Size:
    longest = max(*size, limit)
    return max(1, round(size[0] * limit / longest)), max(1, round(size[1] * limit / longest))
