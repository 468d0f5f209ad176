"""What a finished pack holds: its manifest, and the video memory that each level needs."""

from collections import Counter
from collections.abc import Mapping, Sequence

from modpipe.packs.extra_files import Extra
from modpipe.packs.layout import Layout, Placement
from modpipe.packs.writer import Written
from modpipe.project.mappings import MISSION
from modpipe.resolution.manifest import Emissive, Entry, Frame, Manifest, OtherMap, Scope
from modpipe.resolution.resolution import is_surface
from modpipe.resolution.texture import Texture


def pack_manifest(layout: Layout, written: Mapping[str, Written], extras: Sequence[Extra]) -> Manifest:
    """`files` lists every member, so that a later pack to the same folder knows its own."""
    mod, scopes = layout.mod, {}
    for level in (MISSION, *layout.resolution.levels):
        entries = {}
        for key, texture in layout.scopes.get(level, {}).items():
            if placements := layout.placements.get((level, key)):
                entries[key] = Entry(
                    status="replaced",
                    via=texture.source.layer.via,
                    layer=texture.source.layer_name if layout.options.merge else None,
                    frames=_frames(texture, placements, written),
                )
            elif (
                texture.source.layer.owner == "level" and level != MISSION
            ):  # there it hides the pack's texture
                entries[key] = texture.stored_entry()
        usage = layout.resolution.usage(level)
        scopes[level] = Scope(entries, sorted(usage.used) if usage else None)
    files = {name: written[name].entry for name in sorted(written)}
    encoding, mission = layout.target.map_encoding or mod.encoding, scopes.pop(MISSION)
    hashes = {(one.member.source, one.member.why): one.entry.sha256 for one in written.values()}
    others = {one.name: hashes.get((mod.shown(one.path), one.why)) or one.sha256() for one in extras}
    return Manifest(1, layout.mod_name, mod.game.traits.id, encoding, files, mission, scopes, [], others)


def _frames(
    texture: Texture, placements: Sequence[Placement], written: Mapping[str, Written]
) -> tuple[Frame, ...]:
    frames, earlier = [], Counter[str]()
    for placement in placements:
        row = earlier[placement.file]  # its place among the frames of one file
        earlier[placement.file] += 1
        emissive, sources = None, written[placement.file].sources
        if placement.map and placement.map in written:
            method, pixels = written[placement.map].glows[row]
            emissive = Emissive(placement.map, method, pixels) if method and pixels else None
        maps = {
            name: OtherMap(file, source=next(iter(written[file].sources), None))
            for name, file in sorted(placement.other_maps.items())
            if texture.other_maps and name in texture.other_maps[0]  # and so is no plain stand-in
        }
        source = sources[row] if sources else None
        frames.append(Frame(placement.file, placement.rect, emissive, source, maps or None))
    return tuple(frames)


def video_memory(layout: Layout, manifest: Manifest) -> dict[str, int]:
    """Bytes by level, with mipmaps. Without game data a level is taken to show every replacement."""
    costs = {}
    for name, file in manifest.files.items():
        area = (file.width or 0) * (file.height or 0) or (file.bytes or 0) // 4
        costs[name] = (file.bytes or 0) if file.format == "dds" else area * 4 * 4 // 3
    totals = {}
    for level, scope in {MISSION: manifest.mission, **manifest.levels}.items():
        usage = layout.resolution.usage(level)
        names: set[str] = set()
        textures = layout.scopes[MISSION] | layout.scopes.get(level, {})
        for key, entry in (manifest.mission.textures | scope.textures).items():
            if not usage or key in usage.shown or key in usage.extras or not is_surface(textures[key]):
                names.update(file for frame in entry.frames for file in frame.files)
                if layout.target.map_encoding:
                    names.update(frame.emissive.file for frame in entry.frames if frame.emissive)
        totals[level] = sum(costs[name] for name in names)
    return totals
