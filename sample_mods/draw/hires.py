"""The mod `hires`: the game's own designs in true colour at four times the size, as from a good upscaler."""

from PIL import Image

from sample_mods.draw import game
from sample_mods.draw.fields import SIZE
from sample_mods.draw.pixels import true_colour

_NAMES = ("rock021", "ceil020", "ceil024", "misc074")


def images() -> dict[str, Image.Image]:
    stills = game.still_surfaces()
    return {f"{name}.png": true_colour(stills[name], SIZE) for name in _NAMES}
