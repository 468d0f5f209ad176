"""The folder through which pictures go to an upscaler and come back."""

import hashlib
import os
import re
import struct
from collections.abc import Collection

from PIL import Image

from modpipe.files.disk import read_file, take_stamp
from modpipe.files.writing import write_file
from modpipe.images import png, read
from modpipe.images.other_formats import decode_other
from modpipe.images.picture import Picture, same_shape
from modpipe.problems.errors import BadData

INPUTS, OUTPUTS = "in", "out"

_CODE = re.compile(r"-([0-9a-f]{12})")
_EXTENSIONS = (*read.EXTENSIONS, ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff")


class UpscaleFolder:
    """Each picture's name has a code made from its pixels.

    So a result is found whatever prefix, suffix or subfolder the upscaler gave it, and only for its picture.
    """

    def __init__(self, path: str) -> None:
        self.inputs = os.path.join(path, INPUTS)
        self.outputs = os.path.join(path, OUTPUTS)
        self._found: dict[str, list[str]] = {}
        os.makedirs(self.inputs, exist_ok=True)
        os.makedirs(self.outputs, exist_ok=True)
        self.scan()

    def scan(self) -> None:
        """Looks for results, among the inputs too, where some programs put them."""
        self._found = {}
        for top in self.inputs, self.outputs:
            for folder, _, names in os.walk(top):
                for name in names:
                    if name.lower().endswith(_EXTENSIONS) and not name.startswith("."):
                        for code in _CODE.findall(name.lower()):
                            self._found.setdefault(code, []).append(os.path.join(folder, name))

    def count_results(self, codes: Collection[str]) -> int:
        return sum(1 for code in codes if self._results(code))

    def send(self, name: str, source: Image.Image) -> str:
        """Writes the picture unless it is there, and returns its code."""
        code, slug = _code(source), re.sub("[^a-z0-9]+", "_", name.lower())[:40].strip("_") or "texture"
        if not any(self._is_input(path, code) for path in self._found.get(code, ())):
            write_file(os.path.join(self.inputs, f"{slug}-{code}.png"), png.encode(Picture.of(source)))
        return code

    def result(self, source: Image.Image) -> Image.Image | None:
        """The newest enlargement, if there is one. Raises `BadData` if there are only unusable files."""
        code, failure = _code(source), None
        for path in sorted(self._found.get(code, ()), key=_age):
            try:
                image = _decode(path)
                if image.size == source.size and self._is_input(path, code):
                    continue  # some programs overwrite their input, but this one is as we left it
                _check_enlarges(image, source)
                return image
            except BadData as error:
                failure = failure or BadData(f"{os.path.basename(path)} cannot be used: {error}")
        if failure:
            raise failure
        return None

    def discard_results(self, codes: Collection[str]) -> None:
        """Only for a folder that is ours alone."""
        for code in codes:
            for path in self._results(code):
                os.remove(path)

    def _results(self, code: str) -> list[str]:
        return [path for path in self._found.get(code, ()) if not self._is_input(path, code)]

    def _is_input(self, path: str, code: str) -> bool:
        return os.path.dirname(path) == self.inputs and path.endswith(f"-{code}.png")


def _code(source: Image.Image) -> str:
    return hashlib.sha256(struct.pack("<I", source.width) + source.tobytes()).hexdigest()[:12]


def _age(path: str) -> int:
    return -stamp[1] if (stamp := take_stamp(path)) else 0


def _decode(path: str) -> Image.Image:
    data = read_file(path, read.MAX_FILE)
    return (decode_other(data) or read.decode(data, path)).image("RGB")


def _check_enlarges(image: Image.Image, source: Image.Image) -> None:
    sizes = (
        f"it is {image.width}x{image.height}, and the picture that went in was {source.width}x{source.height}"
    )
    if image.width <= source.width:
        raise BadData(f"{sizes}, so it was not enlarged")
    if not same_shape(image.size, source.size, slack=source.width + source.height):
        raise BadData(f"{sizes}, so it was cropped or stretched")
