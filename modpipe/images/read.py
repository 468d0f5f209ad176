"""Any of the three formats, told by content. Every failure is a `BadData`."""

from modpipe.images import dds, png, tga
from modpipe.images.picture import Bytes, Format, Header, Picture
from modpipe.problems.errors import BadData

EXTENSIONS = (".dds", ".png", ".tga")  # best first
OTHER_EXTENSIONS = (".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".avif", ".tif", ".tiff", ".pcx")  # not read
MAX_FILE = 768 << 20

_PROBES = {"dds": dds.probe, "png": png.probe, "tga": tga.probe}
_VERIFIERS = {"dds": dds.verify, "png": png.verify, "tga": tga.verify}
_DECODERS = {"dds": dds.decode, "png": png.decode, "tga": tga.decode}
_OTHERS = {
    b"\xff\xd8\xff": "a JPEG picture",
    b"GIF8": "a GIF picture",
    b"BM": "a BMP picture",
    b"8BPS": "a Photoshop document",
    b"RIFF": "a WebP picture",
    b"II*\0": "a TIFF picture",
    b"MM\0*": "a TIFF picture",
    b"gimp xcf": "a GIMP document",
    b"version https://git-lfs": "a Git LFS pointer whose picture was never fetched",
}


def probe(data: Bytes, name: str) -> Header:
    """Reads the header, and checks that the file is whole."""
    return _PROBES[_format(data, name)](data)


def verify(data: bytes, name: str) -> None:
    """For a file that passed `probe`: all else that can be checked without decoding, such as checksums."""
    _VERIFIERS[_format(data, name)](data)


def decode(data: bytes, name: str) -> Picture:
    return _DECODERS[_format(data, name)](data)


def _format(data: Bytes, name: str) -> Format:
    start = data[:24]
    if start.startswith(png.MAGIC):
        return "png"
    if start.startswith(dds.MAGIC):
        return "dds"
    if not start:
        raise BadData("it is empty")
    for magic, description in _OTHERS.items():
        if start.startswith(magic):
            raise BadData(f"it is {description}, not a dds, png or tga")
    if name.lower().endswith(".tga") or data[-len(tga.FOOTER) :] == tga.FOOTER:  # TGA has no magic number
        return "tga"
    raise BadData("it is not a dds, png or tga picture")
