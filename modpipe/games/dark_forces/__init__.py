"""Star Wars: Dark Forces, with files found as The Force Engine finds them."""

import os

from modpipe.files.disk import Disk
from modpipe.games.protocol import Game, GameTraits

TRAITS = GameTraits(
    id="dark-forces",
    title="Dark Forces",
    fullbright=frozenset(range(1, 32)),
    landmarks=((1, (255, 255, 255)), (6, (255, 0, 0)), (10, (0, 255, 0))),
    numbered_levels=(
        *("secbase", "talay", "sewers", "testbase", "gromas", "dtention", "ramshed"),
        *("robotics", "narshada", "jabship", "impcity", "fuelstat", "executor", "arc"),
    ),
    pack_target="tfe",
    mod_files=r""".*\.(gob|lfd|lev|lvb|o|inf|gol|pal|cmp|bm|fme|wax|3do|vue|voc|gmd|msg|lvl|lst|fnt|raw|fxx|wxx|fs)
        | mod_overrides\.json | (projectiles|effects|pickups|weapons)\.json | logics/.*\.json""",
    game_files=r"(.*/)?(dark|sounds|textures|sprites|enhanced)\.gob",
)

STOCK_GOBS = ("dark.gob", "sounds.gob", "textures.gob", "sprites.gob")  # in lookup order
ZIPS = (".zip", ".pk3", ".gobx")
IMAGES = (".bm", ".fme", ".wax")
SIGNS = (".gob", ".lev", *IMAGES)  # endings that no other game uses


def find_data(disk: Disk, game_folder: str, mod_folder: str) -> Game | None:
    if not stock_gobs(disk, game_folder) and not disk.files(mod_folder, *SIGNS, *ZIPS):
        return None
    from modpipe.games.dark_forces.sources import open_mod

    return open_mod(disk, game_folder, mod_folder)


def open_source(disk: Disk, path: str, game_folder: str | None) -> Game | None:
    is_folder = os.path.isdir(path)
    if not (disk.files(path, *SIGNS, *ZIPS) if is_folder else path.lower().endswith(SIGNS + ZIPS)):
        return None
    from modpipe.games.dark_forces.sources import open_file, open_folder

    return (open_folder if is_folder else open_file)(disk, path, game_folder)


def stock_gobs(disk: Disk, folder: str) -> list[str]:
    return [path for name in STOCK_GOBS if (path := disk.file(folder, name))]
