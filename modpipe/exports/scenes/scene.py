"""From a level's mesh and what it shows to a glTF scene."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

import numpy as np
from msgspec import Struct

from modpipe.exports.folder import SCENE_SEAL_ROOM
from modpipe.exports.items import Item, SourceContents
from modpipe.exports.scenes.gltf import Gltf, GltfMaterial
from modpipe.exports.scenes.materials import Role, TextureUse, gltf_material, keyed_pixels
from modpipe.exports.scenes.overlays import holes_beneath
from modpipe.exports.scenes.sky import sky_triangles
from modpipe.exports.selection import with_palettes
from modpipe.files.cache import Cache
from modpipe.files.workers import Progress, in_order
from modpipe.games.mesh import Floats, Mesh, Surface
from modpipe.images import png
from modpipe.materials.loader import Loader
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.errors import BadData, ModpipeError, needing_memory
from modpipe.problems.wording import count, listed

_LIFT = 0.002  # metres by which a sign or an overlay stands off its wall, so that the two do not flicker


class _Primitive(Struct, frozen=True):
    """Triangles with one material. Without a `use`, the texture is absent and the material blank."""

    texture: str
    use: TextureUse | None
    positions: Floats
    uvs: Floats
    lift: float = 0.0


def scene_file(
    contents: SourceContents, cache: Cache, progress: Progress | None, file: str, problems: list[Diagnostic]
) -> tuple[str, bytearray]:
    """The chosen level, and its scene's file with room for a seal."""
    if not (level := contents.level):
        hint = "Choose one of the game's levels with --level, and say where the game is with --game-dir."
        raise ModpipeError("A scene needs a level whose file is at hand.", hint)
    try:
        with needing_memory("this scene"):
            mesh = contents.game.mesh(level)
            keys = dict.fromkeys(key for one in mesh.surfaces for key in (one.texture, one.overlay) if key)
            items = with_palettes(list(filter(None, map(contents.shown, keys))), None, file, problems)
            scene = _SceneBuilder(mesh, {item.key: item for item in items}, cache)
            data = scene.as_gltf(level, progress).finish(SCENE_SEAL_ROOM)
    except BadData as error:
        hint = "Without --scene, its textures can be exported all the same."
        raise ModpipeError(f"No scene can be made of {level}: {error}.", hint) from None
    problems += scene.problems
    usage = contents.game.usage(level)
    if absent := sorted(key for key in keys if usage and key in usage.unknown and not contents.shown(key)):
        message = (
            f"There is no picture for {count(len(absent), 'texture')} in the scene: {listed(absent, 4)}."
        )
        problems.append(diagnose("odd-data", file, message, "Give the game's folder with --game-dir."))
    return level, data


class _SceneBuilder:
    """`items` has the image of each of the mesh's textures that has one."""

    def __init__(self, mesh: Mesh, items: Mapping[str, Item], cache: Cache) -> None:
        self.problems: list[Diagnostic] = []
        self._mesh = mesh
        self._items = items
        self._cache = cache
        self._uses: dict[tuple[str, Role], TextureUse] = {}

    def as_gltf(self, name: str, progress: Progress | None) -> Gltf:
        mesh, gltf = self._mesh, Gltf(name)
        parts = [part for surface in mesh.surfaces for part in self._parts(surface)]
        uses = list(dict.fromkeys(part.use for part in parts if part.use))
        materials = self._materials(uses, progress)
        for part in parts:
            material = (part.use and materials.get(part.use)) or GltfMaterial(part.texture)
            positions, uvs = part.positions, part.uvs
            if material.unlit:
                header = png.probe(material.colour)
                positions, uvs = sky_triangles(mesh, part.texture, positions, header.size)
            positions = _lifted(positions / mesh.units_per_metre, part.lift)
            gltf.add_triangles("sky" if material.unlit else name, material, positions, uvs)
        gltf.add_camera(mesh.camera, 1 / mesh.units_per_metre)
        return gltf

    def _parts(self, surface: Surface) -> Iterator[_Primitive]:
        texture, positions, uvs = surface.texture, surface.positions, surface.uvs
        use = self._use(texture, "solid" if surface.finish == "liquid" else surface.finish)
        lift = _LIFT if surface.finish in ("cutout", "liquid") else 0.0
        key_mask = None
        if surface.overlay and surface.overlay_uvs is not None:
            if overlay := self._use(surface.overlay, "cutout"):
                yield _Primitive(surface.overlay, overlay, positions, surface.overlay_uvs, lift + _LIFT)
                with suppress(BadData):  # it is reported when the overlay's own material is made
                    key_mask = keyed_pixels(overlay.item.material, Loader(self._cache))
            if use and key_mask:
                for corners, holes in holes_beneath(key_mask, uvs, surface.overlay_uvs):
                    opened = TextureUse(use.item, use.role, holes)
                    yield _Primitive(texture, opened, positions[corners], uvs[corners], lift)
                return
        yield _Primitive(texture, use, positions, uvs, lift)

    def _use(self, texture: str, role: Role) -> TextureUse | None:
        item = self._items.get(texture)
        return self._uses.setdefault((texture, role), TextureUse(item, role)) if item else None

    def _materials(self, uses: list[TextureUse], progress: Progress | None) -> dict[TextureUse, GltfMaterial]:
        """On threads, since processes would have to copy every image back."""
        materials = {}
        made = in_order(self._material, uses, lambda use: use.item.material.weight)
        for done, (use, material) in enumerate(zip(uses, made, strict=True), 1):
            if isinstance(material, Diagnostic):
                self.problems.append(material)
            else:
                materials[use] = material
            if progress:
                progress("Exporting", done, len(uses))
        return materials

    def _material(self, use: TextureUse) -> GltfMaterial | Diagnostic:
        try:
            return gltf_material(use, self._mesh, Loader(self._cache))
        except BadData as error:
            return use.item.blame(error)


def _lifted(positions: Floats, distance: float) -> Floats:
    if not distance:
        return positions
    a, b, c = positions.astype(float).reshape(-1, 3, 3).transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
    return np.asarray(positions + distance * np.repeat(normals, 3, axis=0), np.float32)
