"""The layers of precedence. Each offers a source for some textures in one level."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from modpipe.games.asset import Asset
from modpipe.project.mappings import MappingLine
from modpipe.project.mod_folder import ModFolder
from modpipe.resolution.image_folders import ImageFolder, TypedFolder
from modpipe.resolution.manifest import Via
from modpipe.resolution.mod_index import ModIndex

Owner = Literal["mod", "base", "level", "game"]  # whose art it is; a level may bring its own


class Source(Struct, frozen=True, gc=False):
    """A line, a same-named file, or the game's own `art`. Files are sought as `stem` in `folders`."""

    layer: "Layer"
    stem: str = ""
    folders: tuple[ImageFolder, ...] = ()
    line: MappingLine | None = None
    typed_folder: TypedFolder | None = None  # for a value with a path or `%`
    art: Asset | None = None

    @property
    def mod(self) -> ModFolder:
        """The mod or base that has its line."""
        assert self.layer.index
        return self.layer.index.mod

    @property
    def layer_name(self) -> str | None:
        return self.layer.index.layer_name if self.layer.index else None


class Layer(ABC):
    """`offers` has the key of each texture that it can supply. `title` names it in a sentence.

    `index` is that of the mod or base that it belongs to.
    """

    offers: Mapping[str, object]

    def __init__(self, via: Via, title: str, owner: Owner | ModIndex) -> None:
        self.via = via
        self.index = owner if isinstance(owner, ModIndex) else None
        self.owner = owner.owner if isinstance(owner, ModIndex) else owner
        self.title = f"{title} of {self.index.mod.name}" if self.index and self.owner == "base" else title

    @abstractmethod
    def source(self, key: str) -> Source: ...


class SectionLayer(Layer):
    """One section of a mapping file. Even the mission's lines look in the folder of `level` first."""

    offers: Mapping[str, MappingLine]

    def __init__(self, via: Via, title: str, index: ModIndex, section: str, level: str) -> None:
        super().__init__(via, title, index)
        self.offers = index.lines.get(section, {})
        self._index = index
        self._level = level

    def source(self, key: str) -> Source:
        return self.source_of(self.offers[key])

    def source_of(self, line: MappingLine) -> Source:
        stem, folders, typed_folder = self._index.follow(line, self._level)
        return Source(self, stem, folders, line, typed_folder)


class SameNamedLayer(Layer):
    """Files that replace a texture through their name alone."""

    offers: Mapping[str, str]

    def __init__(
        self,
        via: Via,
        title: str,
        owner: Owner | ModIndex,
        stems: Mapping[str, str],
        folders: tuple[ImageFolder, ...],
    ) -> None:
        super().__init__(via, title, owner)
        self.offers = stems
        self._folders = folders

    def source(self, key: str) -> Source:
        return Source(self, self.offers[key], self._folders)


class GameArtLayer(Layer):
    """Images in the game's own formats."""

    offers: Mapping[str, Asset]

    def __init__(self, via: Via, title: str, owner: Owner, assets: Mapping[str, Asset]) -> None:
        super().__init__(via, title, owner)
        self.offers = assets

    def source(self, key: str) -> Source:
        return Source(self, art=self.offers[key])
