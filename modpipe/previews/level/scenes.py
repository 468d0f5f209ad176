"""A level in one build: its geometry, and the frames that each of its textures shows."""

import hashlib
import re
import threading
from collections.abc import Sequence

from msgspec import Struct

from modpipe.files.memory import Memory
from modpipe.games.protocol import Game
from modpipe.images.palette import Palette
from modpipe.previews.catalog import Catalog, content_id
from modpipe.previews.documents import FrameInfo
from modpipe.previews.level.packets import failed_packet
from modpipe.previews.render import Renderer
from modpipe.problems.errors import BadData
from modpipe.resolution.coverage import AreaCoverage, area_coverage

SIDES = (32, 64, 128, 256, 512, 1024, 2048, 4096)

_PICTURE = re.compile(r"(\w+)-([0-9]{1,6})-(plain|cartoon)-([1-9][0-9]{0,3})")
_MEMORY = 128 << 20
_NO_DATA = "The game's levels were not found. Start modpipe with --game-dir to say where the game is."


class SceneFrame(Struct, frozen=True, gc=False):
    art: str
    frame: int
    width: int
    height: int
    glows: bool


class SceneTexture(Struct, frozen=True):
    """`after` is empty unless the mod has a picture for it. It plays from frame `start`."""

    key: str
    see_through: bool
    after: list[SceneFrame] = []
    before: list[SceneFrame] = []
    start: int = 0
    frame_seconds: float = 1


class Scene(Struct, frozen=True):
    """With a `failure` there is nothing else. `geometry` and `colormap` name packets."""

    failure: str = ""
    geometry: str = ""
    colormap: str = ""
    sides: Sequence[int] = SIDES
    textures: list[SceneTexture] = []  # the largest area first


class _Shape(Struct, frozen=True):
    """What is kept of a level's mesh."""

    failure: str = ""
    name: str = ""
    packet: bytes = b""
    keys: list[str] = []
    areas: dict[str, float] = {}
    see_through: frozenset[str] = frozenset()
    still: frozenset[str] = frozenset()


class Scenes:
    """Outlives each build, so that a level's mesh is made again only when the game's files change."""

    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        self._game: Game | None = None
        self._shapes = Memory(_MEMORY)
        self._latest: tuple[Catalog, str, Scene] | None = None
        self._lock = threading.RLock()

    def scene(self, catalog: Catalog, level: str) -> Scene:
        with self._lock:
            if not self._latest or self._latest[:2] != (catalog, level):
                self._latest = catalog, level, self._scene(catalog, level)
            return self._latest[2]

    def area(self, catalog: Catalog, level: str) -> AreaCoverage | None:
        return area_coverage(
            catalog.resolution, level, self._shape(catalog.game, level).areas, catalog.painted(level)
        )

    def packet(self, catalog: Catalog, level: str, name: str) -> bytes:
        """One that the level's scene names. If it cannot be made, a packet that says why."""
        from modpipe.previews.level.pixels import colormap_packet

        scene = self.scene(catalog, level)  # which also tells the catalog of the level's art
        if name == scene.geometry:
            return self._shape(catalog.game, level).packet
        if name == scene.colormap and (palette := _palette(catalog, level, scene.textures)):
            return colormap_packet(palette)
        return self.picture(catalog, name)

    def picture(self, catalog: Catalog, name: str) -> bytes:
        """The packet of a frame that a scene has named."""
        from modpipe.previews.level.pixels import picture_packet

        if not (asked := _PICTURE.fullmatch(name)) or asked[1] not in catalog.arts:
            return failed_packet("it is not in this build")
        art, frame, side = catalog.arts[asked[1]], int(asked[2]), int(asked[4])
        try:
            return picture_packet(art, frame, side, asked[3] == "cartoon", self._renderer.loader())
        except BadData as error:
            return failed_packet(str(error))
        except MemoryError:
            return failed_packet("there is not enough memory for it")

    def _scene(self, catalog: Catalog, level: str) -> Scene:
        if catalog.resolution.mod.is_locked or not catalog.game.levels:
            return Scene(_NO_DATA)
        shape = self._shape(catalog.game, level)
        if shape.failure:
            return Scene(shape.failure)
        textures = [_texture(catalog, level, shape, key) for key in shape.keys]
        palette = _palette(catalog, level, textures)
        colormap = f"{content_id(palette.colours, palette.shades)}-colormap" if palette else ""
        return Scene(geometry=shape.name, colormap=colormap, textures=textures)

    def _shape(self, game: Game, level: str) -> _Shape:
        with self._lock:
            if game is not self._game:
                self._game, self._shapes = game, Memory(_MEMORY)
            return self._shapes.get(level, lambda: _shape(game, level), lambda shape: len(shape.packet))


def _shape(game: Game, level: str) -> _Shape:
    if level not in game.levels:
        return _Shape("The game has no level of this name.")
    from modpipe.previews.level.geometry import geometry_packet

    try:
        mesh = game.mesh(level)
        packet = geometry_packet(mesh)
    except BadData as error:
        return _Shape(f"Its file cannot be used: {error}.")
    except MemoryError:
        return _Shape("There is not enough memory for it.")
    areas, surfaces = mesh.areas(), mesh.surfaces
    overlays = {surface.overlay for surface in surfaces if surface.overlay}
    cutouts = {surface.texture for surface in surfaces if surface.finish == "cutout"}
    keys = sorted(overlays.union(surface.texture for surface in surfaces))
    keys.sort(key=lambda key: -areas.get(key, float("inf")))  # a sky has no area, but fills the view
    name = f"{hashlib.sha256(packet).hexdigest()[:24]}-geometry"
    return _Shape("", name, packet, keys, areas, frozenset(overlays | cutouts), mesh.still)


def _texture(catalog: Catalog, level: str, shape: _Shape, key: str) -> SceneTexture:
    if not catalog.has(level, key):
        return SceneTexture(key, key in shape.see_through)
    detail = catalog.detail(key, level)
    after, before, start = _frames(detail.after), _frames(detail.before), detail.start
    if key in shape.still:
        after, before, start = after[start : start + 1], before[start : start + 1], 0
    return SceneTexture(key, key in shape.see_through, after, before, start, detail.frame_seconds)


def _frames(frames: list[FrameInfo]) -> list[SceneFrame]:
    return [SceneFrame(one.art, one.frame, one.width, one.height, one.lit > 0) for one in frames]


def _palette(catalog: Catalog, level: str, textures: list[SceneTexture]) -> Palette | None:
    """The level's, if it has a colormap."""
    palettes = (catalog.palette(texture.key, level) for texture in textures)
    return next((palette for palette in palettes if palette and palette.shades), None)
