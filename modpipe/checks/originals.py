"""Replacements, held against the game's own pictures."""

import os
from collections.abc import Iterator
from contextlib import suppress

from modpipe.files.cache import digest
from modpipe.games.asset import Asset
from modpipe.images.picture import same_shape
from modpipe.materials.library import Library
from modpipe.materials.loader import Loader
from modpipe.materials.material import FileMaterial
from modpipe.materials.repaints.comparison import Comparison
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.errors import BadData
from modpipe.project.settings import toml_string
from modpipe.resolution.resolution import Resolution
from modpipe.resolution.texture import Texture


def unlike_originals(library: Library) -> Iterator[Diagnostic]:
    resolution, new_designs = library.resolution, []
    for level, texture in replacements(resolution) if resolution.mod.game.assets else ():
        if not texture.asset:
            continue
        yield from _wrong_shape(resolution, texture, texture.asset)
        comparisons = library.comparisons(texture, level)
        yield from _lost_holes(resolution, texture, comparisons)
        if texture.key.startswith(resolution.mod.game.traits.unlit):
            continue  # it is as bright without a glow
        new_frames = [n for n, one in enumerate(comparisons) if one.glow and not one.resembles]
        material = library.replacement(texture, level) if new_frames else None
        if material and material.recipe and not material.recipe.rule:
            new_designs.append((texture, material, new_frames))
    yield from _lost_glow(library, new_designs)


def replacements(resolution: Resolution) -> Iterator[tuple[str, Texture]]:
    """The mod's sound replacements that are files, each with its level."""
    for level, scope in resolution.scopes.items():
        yield from ((level, texture) for texture in scope.values() if texture.picks and texture.is_replaced)


def about_frame(texture: Texture, number: int, rule: str, message: str, hint: str) -> Diagnostic:
    """Reported at the frame's file, whose name stands for FILE in the message."""
    file = texture.picks[0 if texture.rects else number].file
    message = message.replace("FILE", os.path.basename(file.path), 1)
    return diagnose(rule, file.shown, message, hint, texture=texture.key)


def _wrong_shape(resolution: Resolution, texture: Texture, asset: Asset) -> Iterator[Diagnostic]:
    header = resolution.infos[texture.picks[0].file.path].header
    assert header
    width, height = texture.rects[0][2:] if texture.rects else header.size
    try:
        stock_width, stock_height = asset.size()
    except BadData as error:
        resolution.mod.game.report_damage(asset.origin, asset.name, error)
        return
    if not same_shape((width, height), (stock_width, stock_height)):
        stock = f"{stock_width}x{stock_height}"
        message = f"FILE is {width}x{height}, but {texture.key} is {stock}: it will stretch."
        hint = f"Use the original's proportions, such as {stock_width * 4}x{stock_height * 4}."
        yield about_frame(texture, 0, "wrong-shape", message, hint)


def _lost_holes(
    resolution: Resolution, texture: Texture, comparisons: tuple[Comparison, ...]
) -> Iterator[Diagnostic]:
    hint = "Save it with an alpha channel."
    if resolution.mod.game.traits.key_colour:
        hint += " Where the room behind should show, paint exactly the key colour 120, 88, 128."
    # A new design may open later than the stock does, but a door is wide open in its last frame.
    if comparisons and (last := comparisons[-1]).lacks and not last.stencil:
        message = f"FILE lacks the {last.lacks} that makes the holes of {texture.key}, so they will be solid."
        yield about_frame(texture, len(comparisons) - 1, "lost-transparency", message, hint)
    elif mended := [number for number, one in enumerate(comparisons) if one.stencil]:
        message = f"FILE has lost the {comparisons[mended[0]].lacks} that makes the holes of {texture.key}."
        hint = f"Packs and the preview put them back, but the game would show this file as it is. {hint}"
        yield about_frame(texture, mended[0], "lost-transparency", message, hint)


def _lost_glow(
    library: Library, new_designs: list[tuple[Texture, FileMaterial, list[int]]]
) -> Iterator[Diagnostic]:
    """New designs for a glowing texture that get no glow of their own either."""
    known = library.cache.table("dark frames", dict[bytes, tuple[int, ...]])
    jobs = []
    for texture, material, frames in new_designs:
        with suppress(BadData):  # a broken file is reported wherever it is read for use
            jobs.append((digest(material.identity(Loader(library.cache))), texture, material, frames))
    known.fill(
        {key: (material, frames) for key, _, material, frames in jobs},
        lambda job: _dark_frames(library, *job),
        lambda job: job[0].weight,
    )
    for key, texture, _, _ in jobs:
        if dark := known.get(key):
            message = f"FILE is a new design, so it does not get the glow that {texture.key} has in the game."
            hint = (
                f'Under [emissive] in modpipe.toml, add {toml_string(texture.key)} = "stock" to light the '
                'same places, or = "off" to leave it dark. Or paint an emissive map for it.'
            )
            yield about_frame(texture, dark[0], "lost-glow", message, hint)


def _dark_frames(library: Library, material: FileMaterial, frames: list[int]) -> tuple[int, ...] | None:
    """A painted map settles the matter even if it is black, and so does a glow in one frame of several."""
    loader = Loader(library.cache)
    try:
        glows = (material.glow(number, loader) for number in frames)
        is_settled = any(glow and (glow.pixels or glow.method == "authored") for glow in glows)
    except BadData:
        return None
    return () if is_settled else tuple(frames)
