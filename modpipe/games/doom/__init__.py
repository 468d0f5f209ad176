"""Doom and its kin: WAD and PK3."""

import os

from modpipe.files.blob import Blob
from modpipe.files.disk import Disk
from modpipe.files.ownership import is_pack
from modpipe.games.protocol import Game, GameTraits

TRAITS = GameTraits(
    id="doom",
    title="Doom",
    numbered_levels=tuple(f"map{number:02}" for number in range(1, 100)),
    open_names=True,
    pack_target="gzdoom",
    mod_files=r""".*\.(wad|gwa|pk3|pk7|deh|bex|zs|zsc|zc|dec|lmp|ogg|mp3|flac|opus|wav|mid|mus|mod|xm|s3m|it)
        | (filter/[^/]+/)?(
            ( [zuer]?mapinfo | decorate | zscript | gldefs | textures | hirestex | animdefs | animated
            | switches | sndinfo | sndseq | language | dehacked | decaldef | terrain | lockdefs | keyconf
            | menudef | cvarinfo | modeldef | voxeldef | sbarinfo | fontdefs | gameinfo | loadacs | musinfo
            | reverbs | trnslate | textcolo | althudcf | playpal | colormap | pnames | texture[12] | complvl
            )(\.(?!png$|jpg$)[^/]*)?
          | ( sounds | music | sprites | flats | patches | graphics | hires | brightmaps | materials | models
            | voxels | shaders | acs | colormaps | fonts | voices | zscript | actors | decorate )
            /.*\.(png|jpe?g|tga|dds|pcx|md2|md3|obj|iqm|kvx|fp|vp|glsl|o|txt|inf|cmp|dat) )""",
    game_signature=b"IWAD",
)

WAD_MAGICS = (b"IWAD", b"PWAD")
_OTHER_WADS = (b"WAD2", b"WAD3")  # Quake's and Half-Life's
_ARCHIVES = (".wad", ".iwad", ".pk3")


def find_data(disk: Disk, game_folder: str, mod_folder: str) -> Game | None:
    own, iwads = _archives(disk, mod_folder), _iwads(disk, game_folder)
    if not own and not iwads and not map_files(disk, mod_folder):
        return None
    from modpipe.games.doom.loading import open_mod

    return open_mod(disk, mod_folder, own, iwads)


def open_source(disk: Disk, path: str, game_folder: str | None) -> Game | None:
    folder, name = os.path.split(path)
    if name not in disk.listing(folder).folders and disk.file(folder, name):
        own = [path] if _may_be_doom(disk, path) else []
    else:
        folder, own = path, _archives(disk, path)
    if not own:
        return None
    from modpipe.games.doom.loading import open_archives

    iwads = (_iwads(disk, game_folder) if game_folder else []) or _iwads(disk, folder)
    return open_archives(disk, own, iwads, named=own == [path])


def map_files(disk: Disk, folder: str) -> list[str]:
    """The WADs in a folder's `maps/`, each of which is one map."""
    maps = disk.folder(folder, "maps")
    return [path for path in disk.files(maps, ".wad") if _may_be_doom(disk, path)] if maps else []


def _archives(disk: Disk, folder: str) -> list[str]:
    return [
        path
        for path in disk.files(folder, *_ARCHIVES)
        if _may_be_doom(disk, path) and not is_pack(disk, path)
    ]


def _iwads(disk: Disk, folder: str) -> list[str]:
    return [path for path in disk.files(folder, *_ARCHIVES) if Blob.of_file(disk, path).peek(4) == b"IWAD"]


def _may_be_doom(disk: Disk, path: str) -> bool:
    magic = Blob.of_file(disk, path).peek(4)
    return magic in WAD_MAGICS or (path.lower().endswith(_ARCHIVES) and magic not in _OTHER_WADS)
