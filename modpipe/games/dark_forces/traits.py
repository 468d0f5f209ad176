"""What is known about Dark Forces without its data, and how its files are named."""

from modpipe.files.disk import Disk
from modpipe.games.protocol import GameTraits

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
OWN_ENDINGS = (".gob", ".lev", *IMAGES)  # endings that no other game uses


def stock_gobs(disk: Disk, folder: str) -> list[str]:
    return [path for name in STOCK_GOBS if (path := disk.file(folder, name))]
