"""How well the stock's glow is carried to a repaint, on the real textures in MODPIPE_CORPUS.

Each glowing texture is shrunk to play the stock. The original, recoloured and with noise, plays the repaint.
The score is the overlap (intersection over union) of the carried glow with the original's fullbright pixels;
a repaint that is taken for a new design scores 0.
"""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from benchmarks.harness import Row, Timing, timed
from modpipe.files.disk import Disk
from modpipe.games import open_source
from modpipe.images import png, read, write
from modpipe.images.picture import Picture
from modpipe.materials.emissive.methods import find_glows
from modpipe.materials.material import StockMaterial
from modpipe.materials.repaints.compare import compare
from modpipe.project.palettes import Palettes

GOALS = {2: 0.90, 4: 0.65}
MOST_FALSE_GLOW = 0.01
LEAST_GLOW = 0.02  # of a texture's pixels; single sparks do not survive the shrinking
SAVED_AS: dict[str, Callable[[Image.Image], Picture]] = {
    "true colour": Picture.of,
    "requantised": lambda image: Picture.of(image.quantize(256).convert("RGB")),
    "DXT1": lambda image: read.decode(write.encode(Picture.of(image), "dds"), "repaint.dds"),
}


class Texture(NamedTuple):
    picture: Picture
    glow: Picture


def real_textures(corpus: Path) -> tuple[list[Texture], list[Picture]]:
    """The walls of Quake and Dark Forces that glow, and those that do not."""
    found: dict[bytes, Texture] = {}
    for source in corpus / "quake", *sorted(corpus.glob("dark-forces/mods/*.zip")):
        game = open_source(Disk(), str(source), None, None)
        palettes = Palettes(game, Disk(), None, None)
        for asset in game.assets.values():
            if asset.kind == "textures" and palettes.of(asset, None):
                stock = StockMaterial(palettes, asset, None)
                picture = stock.pictures()[0]
                if all(side >= 32 and side % 4 == 0 for side in picture.size):
                    found[picture.pixels] = Texture(picture, find_glows([picture], stock.recipe)[0].mask)
    shares = [(texture, _lit(texture.glow).mean()) for texture in found.values()]
    plain = [texture.picture for texture, share in shares if not share]
    return [texture for texture, share in shares if share >= LEAST_GLOW], plain


def overlap(textures: list[Texture], scale: int, saved_as: str = "true colour") -> float:
    random, scores = np.random.default_rng(0), []
    for texture in textures:
        stock, truth = _shrunk(texture, scale), _lit(texture.glow)
        carried = _carried(stock, SAVED_AS[saved_as](_repainted(texture.picture, random)))
        scores.append((carried & truth).sum() / (carried | truth).sum())
    return float(np.mean(scores))


def overlap_when_enlarged(textures: list[Texture], scale: int, saved_as: str = "true colour") -> float:
    """Here the texture itself is the stock, enlarged with Lanczos, and its enlarged mask is the truth."""
    scores = []
    for texture in textures:
        size = texture.picture.width * scale, texture.picture.height * scale
        larger = texture.picture.image("RGB").resize(size, Image.Resampling.LANCZOS)
        truth = _lit(Picture.of(texture.glow.image().resize(size, Image.Resampling.LANCZOS)))
        carried = _carried(texture, SAVED_AS[saved_as](larger))
        scores.append((carried & truth).sum() / (carried | truth).sum())
    return float(np.mean(scores))


def false_glow(textures: list[Texture], others: list[Picture], each: int = 5) -> float:
    """The share of unrelated pictures that get any glow."""
    random = np.random.default_rng(0)
    pairs = [
        (_shrunk(texture, scale), others[index])
        for texture in textures
        for scale in (1, 2, 4)
        for index in random.choice(len(others), each, replace=False)
    ]
    return float(np.mean([_carried(stock, other).any() for stock, other in pairs]))


def measure(workdir: Path) -> Iterator[Row]:
    textures, others = real_textures(Path(os.environ["MODPIPE_CORPUS"]))

    def scored(job: str, score: Callable[[], float], goal: str, meets: Callable[[float], bool]) -> Row:
        scores: list[float] = []
        timing = timed(lambda: scores.append(score()), runs=1)
        return Row(job, timing, target=goal, met=meets(scores[0]), remark=f"{scores[0]:.3f}")

    for scale, goal in GOALS.items():
        for saved_as in SAVED_AS:
            for art, score in ("repaints", overlap), ("Lanczos enlargements", overlap_when_enlarged):
                job = f"Overlap on {len(textures)} {art} at {scale}x, {saved_as}"
                yield scored(job, partial(score, textures, scale, saved_as), f"at least {goal}", goal.__le__)
    share = partial(false_glow, textures, others)
    yield scored("Unrelated pictures that glow", share, f"at most {MOST_FALSE_GLOW}", MOST_FALSE_GLOW.__ge__)
    yield Row("Carry the glow to 4096 px art", _on_large_art(textures))


def _on_large_art(textures: list[Texture]) -> Timing:
    stock = next(texture for texture in textures if texture.picture.size == (64, 64))
    large = Picture.of(stock.picture.image("RGB").resize((4096, 4096), Image.Resampling.BICUBIC))
    return timed(partial(_carried, stock, large), runs=3)


def _carried(stock: Texture, repaint: Picture) -> np.ndarray:
    found = compare(stock.picture, stock.glow, lambda: repaint, keyed=False)
    is_carried = found.resembles and found.glow
    return _lit(png.decode(found.glow)) if is_carried else np.zeros((repaint.height, repaint.width), bool)


def _shrunk(texture: Texture, scale: int) -> Texture:
    """Without blending, as palette art is shrunk, so that each texel still glows or does not."""
    size = texture.picture.width // scale, texture.picture.height // scale
    picture, glow = texture.picture.image("RGB"), texture.glow.image()
    return Texture(*(Picture.of(image.resize(size, Image.Resampling.NEAREST)) for image in (picture, glow)))


def _repainted(picture: Picture, random: np.random.Generator) -> Image.Image:
    colours = np.asarray(picture.image("RGB")) * random.uniform(0.8, 1.2, 3) + random.uniform(-10, 10, 3)
    return Image.fromarray((colours + random.normal(0, 4, colours.shape)).clip(0, 255).astype(np.uint8))


def _lit(mask: Picture) -> np.ndarray:
    return np.asarray(mask.image()) > 127
