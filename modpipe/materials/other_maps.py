"""A material's normal, specular and other maps, frame by frame."""

from modpipe.images import png
from modpipe.images.channels import OTHER_CHANNELS, split_suffix
from modpipe.images.picture import Picture
from modpipe.materials.loader import InputFile, Loader
from modpipe.materials.material import FileMaterial, Material
from modpipe.problems.errors import BadData
from modpipe.resolution.other_maps import strip_part


def other_maps(material: Material, number: int) -> dict[str, InputFile]:
    """A frame's, by channel."""
    maps = material.image_of(number).maps if isinstance(material, FileMaterial) else {}
    return {name: maps[name] for name in OTHER_CHANNELS if name in maps} if maps else {}


def other_map(material: Material, number: int, channel: str, loader: Loader) -> Picture:
    from modpipe.images.other_maps import as_map

    if not isinstance(material, FileMaterial) or channel not in other_maps(material, number):
        raise BadData(f"it has no {channel} map")
    whole = loader.picture(material.image_of(number).maps[channel])
    return as_map(whole.frame(strip_part(whole.size, number, len(material.rects))), OTHER_CHANNELS[channel])


def other_map_files(material: Material, number: int, loader: Loader) -> dict[str, bytes]:
    """A frame's maps as PNG files, by the suffix that the artist gave each."""
    return {
        split_suffix(file.stem)[1]: png.encode(other_map(material, number, channel, loader))
        for channel, file in other_maps(material, number).items()
    }
