"""QuakeSpasm and Ironwail load no replacement for a sky texture, so they get a skybox drawn from it."""

from modpipe.images.picture import Picture
from modpipe.materials.loader import Loader
from modpipe.materials.steps import Output, ToImage
from modpipe.packs.jobs import Member
from modpipe.packs.layout import Layout
from modpipe.resolution.texture import Texture

ENV = "gfx/env/"
SKYBOXES = "modpipe/"  # a folder within that, which keeps ours apart from the artist's

_REPEATS = 378 / 128  # of a layer, from the zenith to the horizon
_FLATTENING = 3
_MAX_SIDE = 1024
# For each side, the directions in the world of its middle, of its right and of its top.
_SIDES = {
    "rt": ((1, 0, 0), (0, -1, 0), (0, 0, 1)),
    "lf": ((-1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "bk": ((0, 1, 0), (1, 0, 0), (0, 0, 1)),
    "ft": ((0, -1, 0), (-1, 0, 0), (0, 0, 1)),
    "up": ((0, 0, 1), (0, -1, 0), (-1, 0, 0)),
    "dn": ((0, 0, -1), (0, -1, 0), (1, 0, 0)),
}


class ToSkybox(ToImage, frozen=True):
    """The picture's left half lies over its right half, and is open where it is black or see-through."""

    def make(self, loader: Loader) -> list[Output | None]:
        import numpy as np
        from PIL import Image

        from modpipe.images.write import encode

        picture = self.material.picture(0, loader)
        half, (side, _) = max(1, picture.width // 2), self.sizes[0]
        pixels = np.asarray(picture.image("RGBA"))
        front, back = pixels[:, :half], pixels[:, -half:]
        is_cloud = front[..., :3].any(axis=2, keepdims=True) & (front[..., 3:] > 127)
        sky = np.where(is_cloud, front, back)[..., :3]
        steps = (np.arange(side, dtype=np.float32) * 2 + 1) / side - 1
        outputs: list[Output | None] = []
        for middle, right, top in np.array(list(_SIDES.values()), np.float32) * (1, 1, _FLATTENING):
            rays = middle + steps[None, :, None] * right - steps[:, None, None] * top
            places = rays[..., :2] * _REPEATS / np.linalg.norm(rays, axis=2, keepdims=True)
            x, y = np.floor(places * (half, picture.height)).astype(int).transpose(2, 0, 1)
            face = Picture.of(Image.fromarray(sky[y % picture.height, x % half]))
            outputs.append(Output(encode(self.finished(face, 0), self.format)))
        return outputs


def add_skybox(layout: Layout, texture: Texture, level: str, name: str) -> None:
    side = min(_MAX_SIDE, layout.source_sizes(texture)[0][0])
    size, source = layout.options.fitted((side, side), "tga"), texture.picks[0].file.shown
    why = f"skybox that stands in for {texture.key}"
    members = tuple(Member(f"{ENV}{SKYBOXES}{name}_{one}.tga", source, why, "tga", size) for one in _SIDES)
    material = layout.material(texture, level).without_maps()
    layout.add(members, ToSkybox(material, (size,), layout.options.look, "tga", False))


def skybox_names(layout: Layout) -> list[str]:
    """As the engine's `sky` command takes them."""
    names = (job.members[0].name for job in layout.jobs if isinstance(job.content, ToSkybox))
    return [name.removeprefix(ENV).removesuffix("rt.tga") for name in names]
