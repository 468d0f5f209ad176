"""Quake, with files found as QuakeSpasm and Ironwail find them."""

import os

from modpipe.files.disk import Disk
from modpipe.games.protocol import Game, GameTraits

TRAITS = GameTraits(
    id="quake",
    title="Quake",
    name_length=15,
    fullbright=frozenset(range(224, 256)),
    landmarks=((244, (127, 191, 255)), (251, (255, 0, 0)), (254, (255, 255, 255))),
    open_names=True,
    keeps_case=True,
    open_levels=True,
    pack_target="quake",
    mod_files=r""".*\.(pak|pk3|bsp|lit|lux|ent|vis|rtlights|mdl|md2|md3|iqm|spr|skin|lmp|wav|ogg|mp3|flac|opus)
        | (cs|qw)?progs\.dat | menu\.dat | quake\.rc | (default|autoexec)\.cfg | demo[0-9]\.dem | gfx\.wad
        | effectinfo\.txt | mapdb\.json | scripts/.*\.shader
        | (gfx|env|progs|models|particles|cubemaps|maps)/.*\.(tga|png|jpg|pcx|dds)""",
    game_files=r"(.*/)?id1(/[^/]*\.pak)?",
)

BASE = "id1"
# Where loose files count, within a folder such as id1
PLACES = {
    "": (".pak", ".pk3", ".bsp", ".lit", ".wad", ".lmp"),
    "maps": (".bsp", ".lit"),
    "gfx": (".lmp", ".wad"),
    "wads": (".wad",),
}


def find_data(disk: Disk, game_folder: str, mod_folder: str) -> Game | None:
    base = disk.folder(game_folder, BASE)
    if not base and (game_folder == mod_folder or holds_data(disk, game_folder)):
        base = disk.folder(game_folder, "..", BASE)
    folders = [one for one in (mod_folder, game_folder, base) if one and holds_data(disk, one)]
    # A mod for any game may keep a palette.lmp beside its mapping file.
    if not any(_holds_more_than_lumps(disk, folder) for folder in folders):
        return None
    from modpipe.games.quake.sources import open_mod

    return open_mod(disk, list(dict.fromkeys(folders)), mod_folder)


def open_source(disk: Disk, path: str, game_folder: str | None) -> Game | None:
    is_folder = os.path.isdir(path)
    if not (
        holds_data(disk, path) or disk.folder(path, BASE) if is_folder else path.lower().endswith(PLACES[""])
    ):
        return None
    from modpipe.games.quake.sources import open_file, open_folder

    return (open_folder if is_folder else open_file)(disk, path, game_folder)


def loose_files(disk: Disk, folder: str) -> dict[str, list[str]]:
    """By place, the files that may be Quake's."""
    found = {place: disk.folder(folder, place) for place in PLACES}
    return {place: disk.files(path, *PLACES[place]) for place, path in found.items() if path}


def holds_data(disk: Disk, folder: str) -> bool:
    return any(loose_files(disk, folder).values())


def _holds_more_than_lumps(disk: Disk, folder: str) -> bool:
    files = loose_files(disk, folder)
    return any(place or not path.lower().endswith(".lmp") for place in files for path in files[place])
