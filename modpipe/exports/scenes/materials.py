"""The images that a part of a scene is drawn with."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct
from PIL import Image, ImageChops

from modpipe.exports.items import Item
from modpipe.exports.scenes.gltf import GltfMaterial
from modpipe.games.mesh import Mesh
from modpipe.images import png
from modpipe.images.channels import METALLIC, NORMAL, OCCLUSION, ROUGHNESS
from modpipe.images.picture import Picture
from modpipe.images.resize import key_mask
from modpipe.materials.layered_sky import merged_layers
from modpipe.materials.loader import Loader, verified
from modpipe.materials.material import FileMaterial, Material
from modpipe.materials.other_maps import other_map, other_maps

Role = Literal["solid", "cutout", "sky"]

_GLTF_CHANNELS = {one.name for one in (NORMAL, OCCLUSION, ROUGHNESS, METALLIC)}


class TextureUse(Struct, frozen=True, eq=False):
    """One way in which a scene shows a texture. `holes` is white where an overlay opens it."""

    item: Item
    role: Role
    holes: Image.Image | None = None


def gltf_material(use: TextureUse, mesh: Mesh, loader: Loader) -> GltfMaterial:
    """An animation shows its first frame. Raises `BadData`."""
    name, material = use.item.name, use.item.material
    if use.role == "sky":
        sky = material.picture(0, loader)
        return GltfMaterial(name, png.encode(merged_layers(sky) if mesh.sky == "layers" else sky), unlit=True)
    emissive = b""
    if (glow := material.glow(0, loader)) and glow.pixels:
        emissive = png.encode(glow.map("colour", lambda: material.picture(0, loader)))
    holes = [use.holes, keyed_pixels(material, loader) if use.role == "cutout" else None]
    if any(holes):
        colour = png.encode(_opened(material.picture(0, loader), holes, keep_alpha=use.role == "cutout"))
    else:
        colour = _own_png(material, loader) or png.encode(material.picture(0, loader))
    cutout = bool(use.holes) or (use.role == "cutout" and png.probe(colour).alpha)
    wanted = (channel for channel in other_maps(material, 0) if channel in _GLTF_CHANNELS)
    maps = {channel: other_map(material, 0, channel, loader) for channel in wanted}
    normal, occlusion = (
        png.encode(maps[one.name]) if one.name in maps else b"" for one in (NORMAL, OCCLUSION)
    )
    return GltfMaterial(name, colour, emissive, normal, occlusion, _finish(maps), cutout=cutout)


def _finish(maps: Mapping[str, Picture]) -> bytes:
    """glTF wants roughness and metal in one image."""
    greys = {one: maps[one.name].image("L") for one in (ROUGHNESS, METALLIC) if one.name in maps}
    if not greys:
        return b""
    size = max(grey.size for grey in greys.values())
    rough, metal = (
        greys.get(one, Image.new("L", (1, 1), one.neutral[0])).resize(size, Image.Resampling.BILINEAR)
        for one in (ROUGHNESS, METALLIC)
    )
    return png.encode(Picture.of(Image.merge("RGB", (rough, rough, metal))))


def keyed_pixels(material: Material, loader: Loader) -> Image.Image | None:
    """White where the key colour cuts a hole, or None if that is nowhere."""
    return key_mask(material.picture(0, loader).image("RGB")) if material.keyed else None


def _own_png(material: Material, loader: Loader) -> bytes:
    """A replacement that is a PNG goes in as it is, which spares decoding and encoding it."""
    if not isinstance(material, FileMaterial) or material.rects or material.is_mended:
        return b""
    file = material.image_of(0).file
    return verified(file, data) if (data := loader.data(file)).startswith(png.MAGIC) else b""


def _opened(picture: Picture, holes: list[Image.Image | None], *, keep_alpha: bool) -> Picture:
    """The picture grows to the size of the finest mask, so that a repainted door keeps its outline."""
    masks = [mask for mask in holes if mask]
    width, height = map(max, zip(picture.size, *(mask.size for mask in masks), strict=True))
    image = picture.image("RGBA").resize((width, height), Image.Resampling.NEAREST)
    alpha = image.getchannel("A") if keep_alpha else Image.new("L", image.size, 255)
    for mask in masks:
        alpha = ImageChops.subtract(alpha, mask.resize(image.size, Image.Resampling.NEAREST))
    image.putalpha(alpha)
    return Picture.of(image)
