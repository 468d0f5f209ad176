"""What is known about Quake without its data, and how its files are named."""

from modpipe.files.disk import Disk
from modpipe.games.protocol import GameTraits

TRAITS = GameTraits(
    id="quake",
    title="Quake",
    name_length=15,
    fullbright=frozenset(range(224, 256)),
    landmarks=((244, (127, 191, 255)), (251, (255, 0, 0)), (254, (255, 255, 255))),
    unlit=("*", "sky"),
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


def loose_files(disk: Disk, folder: str) -> dict[str, list[str]]:
    """By place, the files that may be Quake's."""
    found = {place: disk.folder(folder, place) for place in PLACES}
    return {place: disk.files(path, *PLACES[place]) for place, path in found.items() if path}
