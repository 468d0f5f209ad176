"""What a WAD or PK3 holds, sorted into namespaces and maps."""

from msgspec import Struct

from modpipe.files.blob import Blob
from modpipe.games.protocol import Kind
from modpipe.problems.diagnostics import Diagnostic

Lumps = dict[str, Blob]  # by upper-case name, in the archive's order


class MapLumps(Struct, frozen=True):
    name: str
    path: str
    lumps: Lumps


class Archive:
    """Of two lumps with one name in one namespace, the later is kept."""

    def __init__(self, name: str, path: str) -> None:
        self.name = name
        self.path = path
        self.is_iwad = False
        self.is_doom = False  # surely, whereas a PK3 with only `textures/` could be Quake's
        self.loose: Lumps = {}  # outside any namespace
        self.art: dict[Kind, Lumps] = {
            kind: {} for kind in ("textures", "flats", "sprites", "graphics", "patches")
        }
        self.maps: dict[str, MapLumps] = {}
        self.gl_nodes: dict[str, Lumps] = {}  # by map
        self.scripts: list[Blob] = []  # every ANIMDEFS, as these add up
        self.problems: list[Diagnostic] = []


def short_name(path: str) -> str:
    """The lump name of a file in a PK3: no folders, no extension, 8 characters at most."""
    file = path.rpartition("/")[2]
    return (file.rpartition(".")[0] or file)[:8].upper()
