"""A texture that does not glow in a pack must not get the stock's glow back in the mod."""

import os
import posixpath
from collections.abc import Sequence
from contextlib import suppress

from modpipe.files.cache import Cache
from modpipe.files.disk import Disk, read_file
from modpipe.files.text import fold
from modpipe.files.workers import each
from modpipe.files.writing import create_file
from modpipe.games import GameId, find_game
from modpipe.images import png, read
from modpipe.images.channels import EMISSIVE, split_suffix
from modpipe.images.names import split_frame, texture_name
from modpipe.images.picture import Picture
from modpipe.materials.emissive.methods import Recipe, find_glows
from modpipe.materials.loader import Loader
from modpipe.materials.material import StockMaterial
from modpipe.packs.import_plan import ImportPlan
from modpipe.problems.errors import BadData
from modpipe.project.palettes import Palettes


def add_black_masks(mod: str, files: Sequence[str], plan: ImportPlan, game_id: GameId) -> None:
    """Each image among the mod's `files` that would start to glow gets a mask that prevents it."""
    game = plan.game
    if plan.game_folder or not game.assets:  # the pack's own levels may bring originals too
        game = find_game(Disk(), plan.game_folder or mod, mod, game_id)
    if not game.assets or not (palettes := Palettes(game, Disk(), None, None)).fullbright:
        return
    stems = {name: posixpath.splitext(name)[0] for name in files if name.endswith(read.EXTENSIONS)}
    lit = {fold(split_suffix(stem)[0]) for stem in stems.values() if fold(stem).endswith(EMISSIVE.suffixes)}
    named = {f"textures/{stem}": name for name, stem in plan.lines.items()}
    cache = Cache(mod, writable=False)

    def would_glow(file: str) -> bool:
        name, number = split_frame(
            fold(named.get(stems[file]) or texture_name(posixpath.basename(stems[file])))
        )
        assets = () if name.startswith(game.traits.unlit) else game.find(name)
        stocks = [StockMaterial(palettes, one, None) for one in assets]
        path, loader = os.path.join(mod, file), Loader(cache)
        return any(_gets_glow(path, one, (number or 0) % one.count, palettes, loader) for one in stocks)

    dark = [file for file, stem in stems.items() if fold(stem) not in lit]
    for file, glows in zip(dark, each(would_glow, dark), strict=True):
        if glows:
            create_file(os.path.join(mod, f"{stems[file]}_mtl.png"), png.encode(Picture.black((4, 4))))


def _gets_glow(path: str, stock: StockMaterial, number: int, palettes: Palettes, loader: Loader) -> bool:
    with suppress(BadData):
        if (original := stock.glow(number, loader)) and original.pixels:
            from modpipe.materials.repaints.compare import compare

            picture = read.decode(read_file(path, read.MAX_FILE), path)
            found = compare(stock.picture(number, loader), original.mask, lambda: picture, keyed=stock.keyed)
            (glow,) = find_glows([picture], Recipe.of(palettes), (), [found])
            return bool(glow and glow.pixels)
    return False
