"""Binary glTF 2.0, as far as a textured level needs it."""

import math
import struct
from collections import defaultdict
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from modpipe.exports.folder import MAX_SCENE
from modpipe.games.mesh import Camera, Floats
from modpipe.images import png
from modpipe.problems.errors import BadData

_FLOAT, _VERTEX_DATA = 5126, 34962
_NEAREST, _LINEAR, _MIPMAPPED = 9728, 9729, 9987
_LARGEST_BLOCKY = 256  # pixels; a larger image is hi-res art, which looks better smoothed
_UNLIT = "KHR_materials_unlit"


class GltfMaterial(Struct, frozen=True):
    """Each image is a PNG file, or empty. `finish` has the roughness in green and the metal in blue."""

    name: str
    colour: bytes = b""
    emissive: bytes = b""
    normal: bytes = b""
    occlusion: bytes = b""
    finish: bytes = b""
    cutout: bool = False
    unlit: bool = False


class Gltf:
    """Collects a scene, in metres. Equal materials and images are stored once."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._lists: dict[str, list[Any]] = defaultdict(list)
        self._objects: dict[str, dict[GltfMaterial, list[tuple[Floats, Floats]]]] = {}
        self._binary: list[bytes] = []
        self._size = 0
        self._materials: dict[GltfMaterial, int] = {}
        self._textures: dict[bytes, int] = {}

    def add_triangles(self, object_name: str, material: GltfMaterial, positions: Floats, uvs: Floats) -> None:
        self._objects.setdefault(object_name, {}).setdefault(material, []).append((positions, uvs))

    def add_camera(self, camera: Camera, metres_per_unit: float) -> None:
        back = -np.array(camera.forward) / np.linalg.norm(camera.forward)
        right = np.cross(camera.up, back)
        right /= np.linalg.norm(right)
        matrix = np.eye(4)
        matrix[:, :3] = right, np.cross(back, right), back, np.multiply(camera.position, metres_per_unit)
        aspect = 4 / 3 * camera.stretch
        vertical = 2 * math.atan(math.tan(math.radians(camera.field_of_view / 2)) / aspect)
        lens = {"aspectRatio": aspect, "yfov": vertical, "znear": 0.05, "zfar": 5000}
        number = self._add("cameras", {"name": "player", "type": "perspective", "perspective": lens})
        self._add("nodes", {"name": "player", "camera": number, "matrix": matrix.ravel().tolist()})

    def finish(self, spare: int) -> bytearray:
        """The file. Its last `spare` bytes, a multiple of four, are free for any use.

        Raises `BadData` if it is too large.
        """
        for name, parts in self._objects.items():
            primitives = [self._primitive(material, triangles) for material, triangles in parts.items()]
            mesh = self._add("meshes", {"name": name, "primitives": primitives})
            self._add("nodes", {"name": name, "mesh": mesh})
        size = self._size + spare
        document = {
            "asset": {"version": "2.0", "generator": "modpipe"},
            "scene": 0,
            "scenes": [{"name": self._name, "nodes": list(range(len(self._lists["nodes"])))}],
            "buffers": [{"byteLength": size}],
            **self._lists,
        }
        text = msgspec.json.encode(document)
        text += b" " * (-len(text) % 4)
        head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + size, len(text), b"JSON")
        return bytearray().join((head, text, struct.pack("<I4s", size, b"BIN"), *self._binary, bytes(spare)))

    def _primitive(self, material: GltfMaterial, triangles: list[tuple[Floats, Floats]]) -> object:
        positions, uvs = (
            self._add_accessor(np.concatenate(arrays)) for arrays in zip(*triangles, strict=True)
        )
        if material not in self._materials:
            self._materials[material] = self._add_material(material)
        return {
            "attributes": {"POSITION": positions, "TEXCOORD_0": uvs},
            "material": self._materials[material],
        }

    def _add_material(self, material: GltfMaterial) -> int:
        name = material.name
        surface: dict[str, object] = {"metallicFactor": 0}
        entry: dict[str, object] = {"name": name, "pbrMetallicRoughness": surface}
        if material.colour:
            surface["baseColorTexture"] = {"index": self._add_texture(name, material.colour)}
        if material.emissive:
            entry["emissiveTexture"] = {"index": self._add_texture(f"{name}_glow", material.emissive)}
            entry["emissiveFactor"] = [1, 1, 1]
        if material.normal:
            entry["normalTexture"] = {"index": self._add_texture(f"{name}_normal", material.normal)}
        if material.occlusion:
            entry["occlusionTexture"] = {"index": self._add_texture(f"{name}_ao", material.occlusion)}
        if material.finish:
            surface["metallicRoughnessTexture"] = {
                "index": self._add_texture(f"{name}_finish", material.finish)
            }
            surface["metallicFactor"] = 1
        if material.cutout:
            entry["alphaMode"] = "MASK"
        if material.unlit:
            entry["extensions"] = {_UNLIT: {}}
            self._lists["extensionsUsed"] = [_UNLIT]
        return self._add("materials", entry)

    def _add_texture(self, name: str, file: bytes) -> int:
        if file not in self._textures:
            image = {"name": name, "mimeType": "image/png", "bufferView": self._add_view(file)}
            header = png.probe(file)
            blocky = max(header.size) <= _LARGEST_BLOCKY
            filters = {"magFilter": _NEAREST if blocky else _LINEAR, "minFilter": _MIPMAPPED}
            if filters not in (samplers := self._lists["samplers"]):
                samplers.append(filters)
            texture = {"source": self._add("images", image), "sampler": samplers.index(filters)}
            self._textures[file] = self._add("textures", texture)
        return self._textures[file]

    def _add_accessor(self, values: Floats) -> int:
        values = values.astype("<f4")
        accessor = {
            "bufferView": self._add_view(values.tobytes(), target=_VERTEX_DATA),
            "componentType": _FLOAT,
            "count": len(values),
            "type": f"VEC{values.shape[1]}",
            "min": values.min(axis=0).tolist(),
            "max": values.max(axis=0).tolist(),
        }
        return self._add("accessors", accessor)

    def _add_view(self, data: bytes, **more: int) -> int:
        view = {"buffer": 0, "byteOffset": self._size, "byteLength": len(data), **more}
        padding = bytes(-len(data) % 4)
        self._binary += data, padding
        self._size += len(data) + len(padding)
        if self._size > MAX_SCENE:
            raise BadData(f"it would be larger than the limit of {MAX_SCENE >> 30} GB")
        return self._add("bufferViews", view)

    def _add(self, kind: str, part: object) -> int:
        self._lists[kind].append(part)
        return len(self._lists[kind]) - 1
