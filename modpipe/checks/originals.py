"""Replacements, held against the game's own pictures."""

import os
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from modpipe.files.disk import read_file
from modpipe.games.protocol import Asset, Game
from modpipe.images import read
from modpipe.images.picture import KEY_COLOUR, Picture
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.errors import BadData
from modpipe.resolution.resolution import Resolution
from modpipe.resolution.texture import Texture

_SHAPE_TOLERANCE = 1.03  # upscalers round sizes

_has_holes: WeakKeyDictionary[Asset, bool] = WeakKeyDictionary()  # `watch` asks again on every save


def unlike_originals(resolution: Resolution) -> Iterator[Diagnostic]:
    game = resolution.mod.game
    for texture in resolution.textures() if game.assets else ():
        asset = texture.asset
        if asset and texture.picks and texture.is_replaced:
            try:
                yield from _wrong_shape(resolution, texture, asset)
                if _holes_in(game, asset) and not _keeps_holes(resolution, texture):
                    yield _lost_transparency(game, texture)
            except BadData as error:
                game.report_damage(asset.origin, asset.name, error)


def _wrong_shape(resolution: Resolution, texture: Texture, asset: Asset) -> Iterator[Diagnostic]:
    file = texture.picks[0].file
    header = resolution.infos[file.path].header
    assert header
    width, height = texture.rects[0][2:] if texture.rects else (header.width, header.height)
    stock_width, stock_height = asset.size()
    ours, theirs = width * stock_height, height * stock_width
    if max(ours, theirs) > min(ours, theirs) * _SHAPE_TOLERANCE:
        name = os.path.basename(file.path)
        message = (
            f"{name} is {width}x{height}, but {texture.key} is {stock_width}x{stock_height}: it will stretch."
        )
        hint = f"Use the original's proportions, such as {stock_width * 4}x{stock_height * 4}."
        yield diagnose("wrong-shape", file.shown, message, hint, texture=texture.key)


def _holes_in(game: Game, asset: Asset) -> bool:
    if asset not in _has_holes:
        palette = game.palette(asset, None)
        pictures = asset.pictures(palette.colours if palette else bytes(768))
        _has_holes[asset] = any(picture.alpha() for picture in pictures)
    return _has_holes[asset]


def _keeps_holes(resolution: Resolution, texture: Texture) -> bool:
    key_colour = resolution.mod.game.traits.key_colour
    for pick in reversed(texture.picks):  # a door is widest open in its last frame
        header = resolution.infos[pick.file.path].header
        try:
            if not pick.file.trusted:
                return True
            if header and (header.alpha or key_colour):
                picture = read.decode(read_file(pick.file.path, read.MAX_FILE), pick.file.path)
                if picture.alpha() or (key_colour and _has_key_colour(picture)):
                    return True
        except BadData:
            return True  # reported as broken wherever it is decoded for use
    return False


def _has_key_colour(picture: Picture) -> bool:
    return bytes((*KEY_COLOUR, 255)) in picture.rgba().pixels


def _lost_transparency(game: Game, texture: Texture) -> Diagnostic:
    file = texture.picks[0].file
    message = f"{texture.key} has see-through parts, but {os.path.basename(file.path)} is solid."
    hint = "Save it with an alpha channel."
    if game.traits.key_colour:
        hint += " Where the room behind should show, paint the key colour 120, 88, 128."
    return diagnose("lost-transparency", file.shown, message, hint, texture=texture.key)
