"""What a finished pack holds: its manifest, and the video memory that each level needs."""

from collections.abc import Mapping, Sequence

from modpipe.packs.layout import Layout, Placement
from modpipe.packs.writer import Written
from modpipe.project.mappings import MISSION
from modpipe.resolution.manifest import Emissive, Entry, Frame, Manifest, Scope
from modpipe.resolution.resolution import is_surface


def pack_manifest(layout: Layout, written: Mapping[str, Written]) -> Manifest:
    """`files` lists every member, so that a later pack to the same folder knows its own."""
    mod, scopes = layout.mod, {}
    for level in (MISSION, *layout.resolution.levels):
        entries = {}
        for key, texture in layout.scopes.get(level, {}).items():
            if placements := layout.placements.get((level, key)):
                entries[key] = Entry(
                    status="replaced", via=texture.source.layer.via, frames=_frames(placements, written)
                )
            elif (
                texture.source.layer.owner == "level" and level != MISSION
            ):  # there it hides the pack's texture
                entries[key] = texture.stored_entry()
        usage = layout.resolution.usage(level)
        scopes[level] = Scope(entries, sorted(usage.used) if usage else None)
    files = {name: written[name].entry for name in sorted(written)}
    encoding, mission = layout.target.map_encoding or mod.encoding, scopes.pop(MISSION)
    return Manifest(1, layout.mod_name, mod.game.traits.id, encoding, files, mission, scopes, [])


def _frames(placements: Sequence[Placement], written: Mapping[str, Written]) -> tuple[Frame, ...]:
    frames = []
    for placement in placements:
        emissive = None
        if placement.map and placement.map in written:
            method, pixels = written[placement.map].glows[
                placement.rect[1] // placement.rect[3] if placement.rect else 0
            ]
            emissive = Emissive(placement.map, method, pixels) if method and pixels else None
        frames.append(Frame(placement.file, placement.rect, emissive))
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
                names.update(frame.file for frame in entry.frames)
                if layout.target.map_encoding:
                    names.update(frame.emissive.file for frame in entry.frames if frame.emissive)
        totals[level] = sum(costs[name] for name in names)
    return totals
