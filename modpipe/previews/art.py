"""What the page can ask to see: a replacement's frames, or one of the game's own images."""

import hashlib
from abc import ABC, abstractmethod

from msgspec import Struct

from modpipe.games.protocol import Asset
from modpipe.images import read
from modpipe.images.info import read_again
from modpipe.images.picture import Picture, Rect
from modpipe.materials.emissive.methods import Glow
from modpipe.materials.looks.look import is_sprite
from modpipe.materials.plans import Planner
from modpipe.materials.stock import stock_glows
from modpipe.previews.memory import Memory
from modpipe.project.palettes import Palettes
from modpipe.resolution.image_folders import ImageFile
from modpipe.resolution.manifest import Emissive
from modpipe.resolution.resolution import Resolution
from modpipe.resolution.texture import Texture


def content_id(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


class Art(ABC):
    """`id` changes whenever the pixels could. Methods raise `BadData`, or `IndexError` for no such frame."""

    id: str
    sprite: bool

    @abstractmethod
    def picture(self, frame: int, memory: Memory) -> Picture: ...

    @abstractmethod
    def glow(self, frame: int, memory: Memory) -> Glow | None: ...


class FileFrame(Struct, frozen=True, gc=False):
    """A frame whose file is sound and trusted."""

    file: ImageFile
    sha256: str
    rect: Rect | None
    emissive: Emissive | None


class FileArt(Art):
    def __init__(self, resolution: Resolution, texture: Texture, level: str, frames: list[FileFrame]) -> None:
        self._resolution = resolution
        self._texture = texture
        self._level = level
        self.frames = frames
        self.sprite = bool(texture.asset and is_sprite(texture.asset.kind))
        # A map's name holds a hash of its content.
        contents = [(frame.sha256, frame.rect, frame.emissive and frame.emissive.file) for frame in frames]
        painted = [
            resolution.facts[file.path].sha256 for pick in texture.picks for file in pick.authored_maps
        ]
        self.id = content_id(contents, painted, self.sprite, resolution.mod.game.traits.id)

    def picture(self, frame: int, memory: Memory) -> Picture:
        wanted = self.frames[frame]
        path = wanted.file.path
        whole = memory.get(wanted.sha256, lambda: read.decode(self._load(path), path), _bytes_in)
        return whole.frame(wanted.rect)

    def glow(self, frame: int, memory: Memory) -> Glow | None:
        if not self.frames[frame].emissive:
            return None
        return memory.get(("glows", self.id), self._glows, lambda glows: sum(map(_bytes_of_glow, glows)))[
            frame
        ]

    def _glows(self) -> list[Glow | None]:
        plan = Planner(self._resolution).plan(self._texture, self._level)
        return [glow for _, glow in plan.run(self._load)] if plan else [None] * len(self.frames)

    def _load(self, path: str) -> bytes:
        return read_again(path, self._resolution.facts[path])


class GameArt(Art):
    """`edition` stands for the game's files as they are now."""

    def __init__(self, palettes: Palettes, asset: Asset, level: str | None, edition: str) -> None:
        self._palettes = palettes
        self._level = level
        self.asset = asset
        self.sprite = is_sprite(asset.kind)
        palette, game = palettes.of(asset, level), palettes.game
        owner = None if game.assets.get(asset.key) is asset else level
        self.id = content_id(
            edition, asset.key, asset.name, owner, palette and palette.name, game.light(asset, level)
        )

    def frames(self, memory: Memory) -> list[tuple[Picture, Glow | None]]:
        return memory.get(
            self.id,
            lambda: stock_glows(self._palettes, self.asset, self._level),
            lambda frames: sum(_bytes_in(picture) + _bytes_of_glow(glow) for picture, glow in frames),
        )

    def picture(self, frame: int, memory: Memory) -> Picture:
        return self.frames(memory)[frame][0]

    def glow(self, frame: int, memory: Memory) -> Glow | None:
        return self.frames(memory)[frame][1]


def _bytes_in(picture: Picture | None) -> int:
    return len(picture.pixels) if picture else 0


def _bytes_of_glow(glow: Glow | None) -> int:
    return _bytes_in(glow.mask) + _bytes_in(glow.colours) if glow else 0
