"""What a WAD, a PK3 or a mod's folder holds, sorted into namespaces and maps."""

from collections.abc import Callable

from msgspec import Struct

from modpipe.files.blob import Blob
from modpipe.games.asset import Kind
from modpipe.problems.diagnostics import Diagnostic

Lumps = dict[str, Blob]  # by upper-case name, in the archive's order

TABLES = ("PLAYPAL", "PNAMES", "TEXTURE1", "TEXTURE2", "ANIMATED", "SWITCHES")
SCRIPTS = ("ANIMDEFS", "TEXTURES", "MAPINFO", "ZMAPINFO", "UMAPINFO", "EMAPINFO")


class MapLumps(Struct, frozen=True):
    name: str
    path: str
    lumps: Lumps


class Archive:
    """Of two lumps with one name in one namespace, the later is kept. Scripts add up."""

    def __init__(self, name: str, path: str) -> None:
        self.name = name
        self.path = path
        self.is_iwad = False
        self.is_doom = False  # surely, whereas a PK3 with only `textures/` could be Quake's
        self.has_unread_art = False  # it may define textures in a way that is not read
        self.loose: Lumps = {}  # outside any namespace
        self.art: dict[Kind, Lumps] = {
            kind: {} for kind in ("textures", "flats", "sprites", "graphics", "patches")
        }
        self.colormaps: Lumps = {}
        self.maps: dict[str, MapLumps] = {}
        self.gl_nodes: dict[str, Lumps] = {}  # by map
        self.scripts: dict[str, list[Blob]] = {name: [] for name in SCRIPTS}
        self.namesakes: list[str] = []  # the paths of textures and flats whose short names collide
        # Looks for a file that its short name does not reach. A WAD has none.
        self.find_file: Callable[[str], Blob | None] | None = None
        self.problems: list[Diagnostic] = []


def short_name(path: str) -> str:
    """The lump name of a file in a PK3: no folders, no extension, 8 characters at most."""
    return stem_of(path)[:8].upper()


def stem_of(path: str) -> str:
    file = path.rpartition("/")[2]
    return file.rpartition(".")[0] or file


def find_file(stack: list[Archive], name: str) -> tuple[Archive, Blob] | None:
    """In the last archive that has it."""
    for archive in reversed(stack):
        if archive.find_file and (file := archive.find_file(name)):
            return archive, file
    return None
