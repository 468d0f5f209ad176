"""A reader of binary glTF, and Khronos' validator."""

import io
import json
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.support import ROOT

VALIDATE = """
const data = new Uint8Array(require("fs").readFileSync(process.argv[1]));
require("gltf-validator").validateBytes(data).then((report) => console.log(JSON.stringify(report.issues)));
"""


class Glb:
    def __init__(self, path):
        data = Path(path).read_bytes()
        length, size = struct.unpack_from("<8xII", data)
        assert length == len(data)
        self.json, self._binary = json.loads(data[20 : 20 + size]), data[28 + size :]
        self.materials = {material["name"]: material for material in self.json["materials"]}

    def triangles(self, name):
        """The positions and UVs of the material of this name, three rows a triangle."""
        (attributes,) = (
            primitive["attributes"]
            for mesh in self.json["meshes"]
            for primitive in mesh["primitives"]
            if self.json["materials"][primitive["material"]]["name"] == name
        )
        return self._array(attributes["POSITION"], 3), self._array(attributes["TEXCOORD_0"], 2)

    def colour(self, name):
        return self.image(self.materials[name]["pbrMetallicRoughness"]["baseColorTexture"])

    def image(self, texture):
        image = self.json["images"][self.json["textures"][texture["index"]]["source"]]
        return Image.open(io.BytesIO(self._view(image))).convert("RGBA")

    def _array(self, accessor, width):
        return np.frombuffer(self._view(self.json["accessors"][accessor]), "<f4").reshape(-1, 3, width)

    def _view(self, user):
        view = self.json["bufferViews"][user["bufferView"]]
        return self._binary[view["byteOffset"] : view["byteOffset"] + view["byteLength"]]


def validator_complaints(path):
    """The errors and warnings."""
    if not shutil.which("node") or not (ROOT / "node_modules/gltf-validator").is_dir():
        pytest.skip("Khronos' validator needs Node and `npm ci`")
    issues = json.loads(subprocess.check_output(["node", "-e", VALIDATE, path], cwd=ROOT))
    return [message for message in issues["messages"] if message["severity"] < 2]
