"""What is known about Doom without its data, and how its files are named."""

from modpipe.files.blob import Blob
from modpipe.files.disk import Disk
from modpipe.games.protocol import GameTraits

TRAITS = GameTraits(
    id="doom",
    title="Doom",
    numbered_levels=tuple(f"map{number:02}" for number in range(1, 100)),
    open_names=True,
    reads_kind_folders=True,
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
ARCHIVE_ENDINGS = (".wad", ".iwad", ".pk3")


def map_files(disk: Disk, folder: str) -> list[str]:
    """The WADs in a folder's `maps/`, each of which is one map."""
    maps = disk.folder(folder, "maps")
    return [path for path in disk.files(maps, ".wad") if may_be_doom(disk, path)] if maps else []


def may_be_doom(disk: Disk, path: str) -> bool:
    magic = Blob.of_file(disk, path).peek(4)
    return magic in WAD_MAGICS or (path.lower().endswith(ARCHIVE_ENDINGS) and magic not in _OTHER_WADS)
