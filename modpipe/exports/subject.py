"""What can be exported, whether it is a game's own image or a file."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence

from msgspec import Struct

from modpipe.files.text import fold
from modpipe.games.protocol import Asset, Game, Kind, Light, damage
from modpipe.images.names import file_stem
from modpipe.images.palette import Palette
from modpipe.images.picture import Picture
from modpipe.materials.emissive.methods import Glow
from modpipe.materials.stock import stock_glows
from modpipe.problems.diagnostics import Diagnostic
from modpipe.problems.errors import BadData
from modpipe.project.palettes import Palettes
from modpipe.project.settings import Encoding

Frames = list[tuple[Picture, Glow | None]]


class Subject(ABC):
    """A still or an animation. `level` is set if it is that level's own version of the texture `key`."""

    frame_seconds = Asset.frame_seconds

    def __init__(self, key: str, name: str, kind: Kind, origin: str, level: str | None = None) -> None:
        self.key = key
        self.name = name
        self.kind = kind
        self.origin = origin
        self.level = level
        self.folder: str = f"{kind}/{file_stem(level)}" if level else kind
        self.stem = file_stem(name)

    @abstractmethod
    def numbers(self) -> Sequence[int]:
        """Its frames' numbers; none for a still."""

    @abstractmethod
    def frames(self) -> Frames:
        """Raises `BadData`."""

    @abstractmethod
    def blame(self, error: BadData) -> Diagnostic: ...

    @abstractmethod
    def palette(self) -> Palette | None: ...

    @abstractmethod
    def needs_palette(self) -> bool: ...

    @abstractmethod
    def light(self) -> Light | None: ...

    @abstractmethod
    def raw(self) -> tuple[str, bytes] | None:
        """The original file's extension and content."""

    def details(self) -> Mapping[str, object]:
        return {}


class Stock(Subject):
    """A game's own image, as it looks in `seen_in`."""

    def __init__(
        self, key: str, asset: Asset, palettes: Palettes, seen_in: str | None, level: str | None = None
    ) -> None:
        super().__init__(key, asset.name, asset.kind, asset.origin, level)
        self.asset = asset
        self._palettes = palettes
        self._seen_in = seen_in

    @property
    def frame_seconds(self) -> float:  # type: ignore[override]
        return self.asset.frame_seconds

    def numbers(self) -> Sequence[int]:
        return range(self.asset.frames)

    def frames(self) -> Frames:
        return stock_glows(self._palettes, self.asset, self._seen_in)

    def blame(self, error: BadData) -> Diagnostic:
        return damage(self.origin, self.name, error)

    def palette(self) -> Palette | None:
        return self._palettes.of(self.asset, self._seen_in)

    def needs_palette(self) -> bool:
        return self.asset.needs_palette

    def light(self) -> Light | None:
        return self._palettes.game.light(self.asset, self._seen_in)

    def raw(self) -> tuple[str, bytes] | None:
        return self.asset.raw()

    def details(self) -> Mapping[str, object]:
        return self.asset.details()


class Contents(Struct, frozen=True):
    """A source's images. Without names, `usual` are exported; a name may ask for any of `subjects`.

    `report` turns diagnostics into those to show: with the source's own, and with portable paths.
    """

    game: Game
    encoding: Encoding
    subjects: Sequence[Subject]
    usual: Sequence[Subject]
    report: Callable[[list[Diagnostic]], list[Diagnostic]]


def keep_apart(subjects: Iterable[Subject]) -> None:
    """Renames those whose files Windows would take for one. No name of its own has a `~` in its stem."""
    seen: dict[tuple[str, str], list[Subject]] = {}
    for subject in subjects:
        earlier = seen.setdefault((subject.folder, fold(subject.stem.upper())), [])
        if earlier and (rivals := sum(bool(one.numbers()) == bool(subject.numbers()) for one in earlier)):
            subject.stem += f"~{rivals + 1}"
        earlier.append(subject)
