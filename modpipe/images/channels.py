"""The kinds of map that can lie beside an image. A new kind is one more row here."""

from typing import Literal

from msgspec import Struct

Encoding = Literal["mask", "colour"]  # of an emissive map: white on black, or the pixels' own colours


class Channel(Struct, frozen=True):
    """Of two maps of one kind, the one with the earlier suffix wins.

    `holds` decides how a map is resized: an amount has no use for alpha, and a direction keeps length 1.
    `neutral` is the pixel that an engine gets when it insists on a map that the artist did not paint.
    """

    name: str
    suffixes: tuple[str, ...]
    holds: Literal["colour", "amount", "direction"]
    dds: Literal["dxt", "lossless"]
    neutral: tuple[int, int, int]


BLACK, WHITE, FLAT = (0, 0, 0), (255, 255, 255), (128, 128, 255)

EMISSIVE = Channel("emissive", ("_mtl", "_glow", "_luma"), "colour", "lossless", BLACK)
NORMAL = Channel("normal", ("_norm", "_normal", "_normalgl", "_nrm", "_n"), "direction", "lossless", FLAT)
SPECULAR = Channel("specular", ("_spec", "_specular", "_gloss", "_s"), "colour", "dxt", BLACK)
ROUGHNESS = Channel("roughness", ("_roughness", "_rough", "_rgh"), "amount", "dxt", WHITE)
METALLIC = Channel("metallic", ("_metallic", "_metalness"), "amount", "dxt", BLACK)
OCCLUSION = Channel("occlusion", ("_ao", "_occlusion", "_ambientocclusion"), "amount", "dxt", WHITE)
HEIGHT = Channel("height", ("_height", "_bump", "_disp", "_displacement", "_h"), "amount", "lossless", WHITE)
OTHER_CHANNELS = {one.name: one for one in (NORMAL, SPECULAR, ROUGHNESS, METALLIC, OCCLUSION, HEIGHT)}

CHANNEL_OF_SUFFIX = {suffix: one for one in (EMISSIVE, *OTHER_CHANNELS.values()) for suffix in one.suffixes}
MAP_SUFFIXES = tuple(CHANNEL_OF_SUFFIX)
# The names of textures end in the others too, so those mean a map only beside its image.
UNAMBIGUOUS_SUFFIXES = tuple(one for one in MAP_SUFFIXES if one not in ("_n", "_s", "_h", "_rough"))
# Texture tools give the image a suffix as well: `brick_normal` belongs to `brick_albedo`.
IMAGE_SUFFIXES = ("", "_albedo", "_basecolor", "_color", "_diffuse", "_diff")
SUFFIX_OF_ENCODING: dict[Encoding, str] = {"mask": "_mtl", "colour": "_glow"}


def split_suffix(stem: str) -> tuple[str, str]:
    """`Lamp_Glow` is `Lamp` and `_glow`. The stem must be a map's."""
    image, _, suffix = stem.rpartition("_")
    return image, f"_{suffix.lower()}"


def channel_of(stem: str) -> Channel:
    """The stem must be a map's."""
    return CHANNEL_OF_SUFFIX[split_suffix(stem)[1]]


def emissive_encoding(suffix: str) -> Encoding:
    return "mask" if suffix == SUFFIX_OF_ENCODING["mask"] else "colour"
