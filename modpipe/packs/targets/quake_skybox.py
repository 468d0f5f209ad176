"""QuakeSpasm and Ironwail load no replacement for a sky texture, so they get a skybox drawn from it."""

import os
from collections.abc import Iterable

from modpipe.files.disk import leads_into
from modpipe.files.text import fold
from modpipe.games.quake.game import Quake
from modpipe.images.picture import Picture
from modpipe.materials.layered_sky import FLATTENING, REPEATS, merged_layers
from modpipe.materials.loader import Loader
from modpipe.materials.steps import Output, ToImage
from modpipe.packs.import_plan import ImportPlan
from modpipe.packs.jobs import Job, Member
from modpipe.packs.layout import Layout
from modpipe.problems.errors import BadData
from modpipe.resolution.texture import Texture

_ENV = "gfx/env/"
_SKYBOXES = "modpipe/"  # a folder within that, which keeps ours apart from the artist's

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
    def make(self, loader: Loader) -> list[Output | None]:
        import numpy as np
        from PIL import Image

        from modpipe.images.write import encode

        picture, (side, _) = merged_layers(self.material.picture(0, loader)), self.sizes[0]
        sky = np.asarray(picture.image())
        steps = (np.arange(side, dtype=np.float32) * 2 + 1) / side - 1
        outputs: list[Output | None] = []
        for middle, right, top in np.array(list(_SIDES.values()), np.float32) * (1, 1, FLATTENING):
            rays = middle + steps[None, :, None] * right - steps[:, None, None] * top
            places = rays[..., :2] * REPEATS / np.linalg.norm(rays, axis=2, keepdims=True)
            x, y = np.floor(places * picture.size).astype(int).transpose(2, 0, 1)
            face = Picture.of(Image.fromarray(sky[y % picture.height, x % picture.width]))
            outputs.append(Output(encode(self.finished(face, 0), self.format)))
        return outputs


def add_skybox(layout: Layout, texture: Texture, level: str, name: str, users: Iterable[str]) -> None:
    """`users` are the known levels that get this sky."""
    side = min(_MAX_SIDE, layout.source_sizes(texture)[0][0])
    size, source = layout.options.fitted((side, side), "tga"), texture.picks[0].file.shown
    why = f"skybox that stands in for {texture.key}"
    members = tuple(Member(f"{_ENV}{_SKYBOXES}{name}_{one}.tga", source, why, "tga", size) for one in _SIDES)
    material = layout.material(texture, level).without_maps()
    layout.add(members, ToSkybox(material, (size,), layout.options.look, "tga", False))
    switched = [_switch_on(layout, user, f"{_SKYBOXES}{name}_", source) for user in users]
    if not (switched and all(switched)):
        message = f"QuakeSpasm and Ironwail cannot replace {texture.key}, so they get a skybox of it."
        layout.note(texture, message, "In levels that are not the mod's own, players turn it on by hand.")


def _switch_on(layout: Layout, level: str, skybox: str, source: str) -> bool:
    """Only a level can name its skybox, in a file that holds all of its entities.

    So that is done only for the mod's own levels, which the artist may publish. Returns whether it is one.
    """
    mod, game = layout.mod, layout.mod.found_game
    bsp = game.own_map(level) if isinstance(game, Quake) else None
    if not bsp or not leads_into(bsp.file.path, mod.folder):
        return False
    maps = mod.disk.folder(mod.folder, "maps")
    theirs = [fold(os.path.basename(path)) for path in mod.disk.files(maps, ".ent")] if maps else []
    if any(name.startswith((f"{level}.", f"{level}@")) for name in theirs):
        return False
    try:
        found = bsp.with_skybox(skybox)
    except BadData:
        return False
    if found:
        checksum, entities = found
        name = f"maps/{game.levels[level].spelling}@{checksum:04x}.ent"
        if all(job.members[0].name != name for job in layout.jobs):  # a level has one skybox
            layout.jobs.append(Job((Member(name, source, f"turns the skybox on in {level}"),), entities))
    return True


def skip_skyboxes(plan: ImportPlan) -> None:
    """An import leaves out what `add_skybox` makes anew for each pack."""
    plan.taken.update([match.string for match in plan.matches(f"{_ENV}{_SKYBOXES}.+")])
    for match in list(plan.matches(r"maps/[^/]+@[0-9a-f]{4}\.ent")):
        if f'"_sky" "{_SKYBOXES}'.encode() in plan.files[match.string].peek(64):
            plan.taken.add(match.string)


def skybox_names(layout: Layout) -> list[str]:
    """As the engine's `sky` command takes them."""
    names = (job.members[0].name for job in layout.jobs if isinstance(job.content, ToSkybox))
    return [name.removeprefix(_ENV).removesuffix("rt.tga") for name in names]
