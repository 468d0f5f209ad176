"""The JSON that the page reads. It is no contract: page and program ship together."""

from msgspec import Struct

from modpipe.problems.diagnostics import Diagnostic
from modpipe.resolution.coverage import AreaCoverage, Coverage
from modpipe.resolution.explanation import Explanation
from modpipe.resolution.manifest import Method, Status, Via


class Card(Struct, frozen=True, gc=False, omit_defaults=True):
    """A texture in one level. `art` is the id of its replacement and `stock` that of the game's own."""

    key: str
    status: Status
    via: Via
    origin: str
    line: int | None = None
    art: str | None = None
    stock: str | None = None
    frames: int = 0  # 0 for a still
    glowing: bool = False
    layer: str | None = None  # in a mod with bases, the one that won
    kind: str | None = None  # as the game sorts its images
    other_files: tuple[str, ...] = ()  # those of its later frames, and its maps
    in_level_folder: bool = False


class LevelSummary(Struct, frozen=True):
    """`own` is what differs from the mission. `used` comes with game data."""

    id: str
    title: str
    own: list[Card]
    used: list[str] | None
    coverage: Coverage | None


class Failure(Struct, frozen=True):
    message: str
    hint: str


class Overview(Struct, frozen=True):
    """With a `failure`, the rest is from the last good build, if there was one."""

    mod: str
    game: str = ""
    mappings_file: str = ""
    encoding: str = "mask"
    mission: list[Card] = []
    levels: list[LevelSummary] = []
    diagnostics: list[Diagnostic] = []
    first_of_kind: list[int] = []  # for each diagnostic, the place of the first that it repeats
    lines: dict[int, str] = {}  # the lines of the mapping file that the diagnostics are about
    failure: Failure | None = None
    version: str = ""


class Save(Struct, frozen=True):
    """Large images that have just been saved, and are still being built. `id` is new each time."""

    id: str
    saved_files: list[str]


class LevelCards(Struct, frozen=True):
    """The keys that a level shows, and the cards for those that the overview has not or has otherwise.

    `keys` is None if it shows all of the mission's and its own.
    """

    keys: list[str] | None
    cards: list[Card]
    area: AreaCoverage | None = None


class FrameInfo(Struct, frozen=True, gc=False, omit_defaults=True):
    """One frame of a piece of art. `lit` counts the pixels that glow."""

    art: str
    frame: int
    name: str
    width: int
    height: int
    method: Method | None = None
    lit: int = 0
    number: int | None = None  # the one in its file's name
    scale: float = 1  # how fine it is beside the other frames, which the game draws at one size
    stock: bool = False  # it is the game's, and plays among replaced frames
    maps: tuple[str, ...] = ()  # the channels of its other maps
    large: bool = False  # it is a whole file, and so large that a save of it is announced
    draft: bool = False  # it is worth asking for a draft first


class Detail(Struct, frozen=True):
    """An animation plays from frame `start`. `shades` is the number of light levels in the colormap."""

    card: Card
    after: list[FrameInfo]
    before: list[FrameInfo]
    start: int
    frame_seconds: float
    shades: int
    explanation: Explanation
    note: str
