"""Paint this: the file in the mod that an artist can paint on, or what to make one from."""

import os

from modpipe.edits.edited_texture import EditedTexture
from modpipe.edits.new_images import IncomingFile
from modpipe.files.disk import leads_into
from modpipe.files.writing import create_file
from modpipe.images import png
from modpipe.images.picture import Picture, film_strip
from modpipe.materials.material import StockMaterial
from modpipe.problems.errors import BadData, ModpipeError
from modpipe.resolution.choice import Pick, choose

MAX_SIDE = 8192


def present_picks(edited: EditedTexture) -> tuple[Pick, ...]:
    """The files that replace it now, if they may be read."""
    winner = edited.winner(edited.level)
    picks = choose(winner, edited.asset) if winner and not winner.art else ()
    return picks if all(pick.file.trusted for pick in picks) else ()


def own_files(edited: EditedTexture) -> list[str]:
    """A path for each frame, if all lie in the mod. Shared art is copied before it is painted."""
    paths = [pick.file.path for pick in present_picks(edited)]
    return paths if all(leads_into(path, edited.mod.folder) for path in paths) else []


def starting_files(edited: EditedTexture, scale: int, scratch: str) -> list[IncomingFile]:
    """The replacement from outside the mod, or else the game's picture, enlarged and saved in `scratch`."""
    if picks := present_picks(edited):
        return [IncomingFile.at(file.path) for pick in picks for file in pick.files if file.trusted]
    art = next((one.art for one in edited.sources.ranked(edited.key, edited.level) if one.art), None)
    if not art:
        raise ModpipeError(f"The game's picture of {edited.key} is not at hand.", "Give --game-dir.")
    try:
        stock = StockMaterial(edited.mod.palettes, art, edited.mod.game_level(edited.level))
        pictures = stock.pictures()
    except BadData as error:
        raise ModpipeError(f"The game's picture of {edited.key} cannot be used: {error}.") from None
    if scale * max(side for picture in pictures for side in picture.size) > MAX_SIDE:
        raise ModpipeError(f"It would be more than {MAX_SIDE} pixels a side.", "Choose a smaller scale.")
    frames = _as_one_file([_enlarged(picture, scale, stock) for picture in pictures])
    stem = f"{os.path.splitext(art.name.rpartition('/')[2])[0].lower()} painted"
    files = []
    for number, frame in enumerate(frames):
        create_file(path := os.path.join(scratch, f"frame {number}"), png.encode(frame))
        files.append(IncomingFile(f"{stem}#{number}.png" if art.frames else f"{stem}.png", path))
    return files


def _enlarged(picture: Picture, scale: int, stock: StockMaterial) -> Picture:
    """In true colour even at scale 1, so that the paint program offers all colours."""
    from modpipe.materials.enlarging import Enlarging

    enlarging = Enlarging(picture, tiles=not stock.sprite, keyed=stock.keyed)
    return enlarging.picture(enlarging.source, (picture.width * scale, picture.height * scale))


def _as_one_file(frames: list[Picture]) -> list[Picture]:
    """Square frames make a film strip, which opens in one window."""
    side = frames[0].width
    are_squares = all(frame.size == (side, side) and not frame.offset for frame in frames)
    return [film_strip(frames)] if are_squares and side * len(frames) <= 2 * MAX_SIDE else frames
