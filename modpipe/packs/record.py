"""What a finished pack holds: its manifest, and the video memory that each level needs."""

import hashlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from modpipe.files.workers import each
from modpipe.images.channels import EMISSIVE, split_suffix
from modpipe.materials.emissive.methods import GlowSummary, summary_of
from modpipe.materials.loader import InputFile, Loader
from modpipe.materials.material import FileMaterial
from modpipe.packs.extra_files import Extra
from modpipe.packs.layout import Layout, Placement
from modpipe.packs.writer import PackWriter, Written
from modpipe.problems.errors import BadData
from modpipe.project.mappings import MISSION
from modpipe.resolution.manifest import Emissive, Entry, Frame, Manifest, OtherMap, Scope, source_id
from modpipe.resolution.resolution import is_surface
from modpipe.resolution.texture import Texture

MENDED = "+"  # in a picture's id, it stands between the hashes of the file and of its restored holes


def picture_id(material: FileMaterial, number: int, sha256: Callable[[InputFile], str]) -> str:
    """Equal for frames that show the same pixels of the same file."""
    plain = source_id(
        sha256(material.image_of(number).file), material.rects[number] if material.rects else None
    )
    stencil = material.comparisons[number].stencil if material.comparisons else b""
    return f"{plain}{MENDED}{hashlib.sha256(stencil).hexdigest()[:16]}" if stencil else plain


def painted_glow_id(material: FileMaterial, number: int, sha256: Callable[[InputFile], str]) -> str:
    painted = material.image_of(number).maps[EMISSIVE.name]
    return sha256(painted) + split_suffix(painted.stem)[1]


def pack_manifest(layout: Layout, writer: PackWriter, extras: Sequence[Extra]) -> Manifest:
    """`files` lists every member, so that a later pack to the same folder knows its own."""
    mod, written, recorder, scopes = layout.mod, writer.written, _Recorder(layout, writer), {}
    for level in (MISSION, *layout.resolution.levels):
        entries = {}
        for key, texture in layout.scopes.get(level, {}).items():
            source = texture.source
            if key not in layout.composed and (placements := layout.placements.get((level, key))):
                layer = source.layer_name if layout.options.merge else None
                frames = recorder.frames(texture, level, placements)
                entries[key] = Entry(status="replaced", via=source.layer.via, layer=layer, frames=frames)
            elif source.layer.owner == "level" and level != MISSION:  # there it hides the pack's texture
                entries[key] = texture.stored_entry()
        usage = layout.resolution.usage(level)
        scopes[level] = Scope(entries, sorted(usage.used) if usage else None)
    files = {name: written[name].entry for name in sorted(written)}
    others = {extra.name: writer.hashes.get(extra.path) or extra.sha256() for extra in extras}
    mission = scopes.pop(MISSION)
    return Manifest(
        1, layout.mod_name, mod.game.traits.id, layout.map_encoding, files, mission, scopes, [], others
    )


class _Recorder:
    """Notes what each file was made from, so that `diff` can tell a conversion from a change."""

    def __init__(self, layout: Layout, writer: PackWriter) -> None:
        self._layout, self._written, self._hashes = layout, writer.written, writer.hashes
        without_file = [
            (level, key)
            for (level, key), placements in layout.placements.items()
            if key in layout.scopes[level] and any(one.map == one.file for one in placements)
            if not self._written[placements[0].file].glows or placements[0].is_part
        ]
        self._glows = dict(zip(without_file, each(self._find_glows, without_file), strict=True))

    def frames(self, texture: Texture, level: str, placements: Sequence[Placement]) -> tuple[Frame, ...]:
        layout, written = self._layout, self._written
        if all(written[one.file].is_copy and not one.map for one in placements) and not texture.other_maps:
            return tuple(Frame(one.file, one.rect) for one in placements)
        material = layout.material(texture, level)
        is_faithful = not (layout.options.look or layout.shrinks(texture))  # else players see something else
        frames, rows = [], Counter[str]()
        for number, placement in enumerate(placements):
            source = picture_id(material, number, self._sha256) if is_faithful else None
            emissive = None
            if glows := self._glows.get((level, texture.key)):
                method, pixels = glows[number]
            elif its_map := written.get(placement.map or ""):
                method, pixels = its_map.glows[rows[placement.file]]
            else:
                method, pixels = None, 0
            if placement.map and method and pixels:
                is_painted = is_faithful and method == "authored"
                made_from = painted_glow_id(material, number, self._sha256) if is_painted else source
                emissive = Emissive(placement.map, method, pixels, source=made_from)
            rows[placement.file] += 1
            source = None if written[placement.file].is_copy and not placement.is_part else source
            maps = self._other_maps(texture, placement)
            frames.append(Frame(placement.file, placement.rect, emissive, source, maps or None))
        return tuple(frames)

    def _other_maps(self, texture: Texture, placement: Placement) -> dict[str, OtherMap]:
        maps = {}
        for name, one in sorted(texture.other_maps[0].items()) if texture.other_maps else ():
            file = self._layout.library.input(one.file)
            if name in self._layout.target.map_paths and (header := file.info.header):
                size = header.size
                is_faithful = self._layout.options.fitted(size, header.format) == size
                source = source_id(self._sha256(file), one.rect) if is_faithful else None
                maps[name] = OtherMap(placement.other_maps.get(name, placement.file), source=source)
        return maps

    def _find_glows(self, placed: tuple[str, str]) -> list[GlowSummary]:
        level, key = placed
        material = self._layout.material(self._layout.scopes[level][key], level)
        loader = Loader(self._layout.library.cache)
        try:
            glows = [material.glow(number, loader) for number in range(material.count)]
        except BadData:  # the damage is in a file that does not ship
            glows = [None] * material.count
        return [summary_of(glow) for glow in glows]

    def _sha256(self, file: InputFile) -> str:
        return file.info.sha256 or self._hashes.get(file.path, "")


def video_memory(layout: Layout, written: Mapping[str, Written]) -> dict[str, int]:
    """Bytes by level, with mipmaps. Without game data a level is taken to show every replacement."""

    def cost(name: str) -> int:
        file = written[name].entry
        pixels = (file.width or 0) * (file.height or 0) or (file.bytes or 0) // 4
        return (file.bytes or 0) if file.format == "dds" else pixels * 4 * 4 // 3

    totals, has_glow = {}, bool(layout.target.map_encoding)
    for level in (MISSION, *layout.resolution.levels):
        usage, own = layout.resolution.usage(level), layout.scopes.get(level, {})
        names: set[str | None] = set()
        for key, texture in (layout.scopes[MISSION] | layout.composed | own).items():
            if not usage or key in usage.shown or key in usage.extras or not is_surface(texture):
                for one in layout.placements.get((level if key in own else MISSION, key), ()):
                    if not one.is_part:
                        names.update((one.file, one.map if has_glow else None, *one.other_maps.values()))
        totals[level] = sum(cost(name) for name in names if name and name in written)
    return totals
