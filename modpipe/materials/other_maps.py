"""A material's normal, specular and other maps, frame by frame."""

from modpipe.images.channels import OTHER_CHANNELS
from modpipe.images.picture import Picture
from modpipe.materials.loader import Loader
from modpipe.materials.material import FileMaterial, Material
from modpipe.problems.errors import BadData
from modpipe.resolution.other_maps import strip_part


def other_channels(material: Material, number: int) -> tuple[str, ...]:
    """The channels for which a frame has a map."""
    maps = material.image_of(number).maps if isinstance(material, FileMaterial) else {}
    return tuple(name for name in OTHER_CHANNELS if name in maps) if maps else ()


def other_map(material: Material, number: int, channel: str, loader: Loader) -> Picture:
    from modpipe.images.other_maps import as_map

    if not isinstance(material, FileMaterial) or channel not in other_channels(material, number):
        raise BadData(f"it has no {channel} map")
    whole = loader.picture(material.image_of(number).maps[channel])
    return as_map(whole.frame(strip_part(whole.size, number, len(material.rects))), OTHER_CHANNELS[channel])
