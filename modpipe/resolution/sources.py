"""Precedence: everything that could supply a texture in a level, best first."""

from collections.abc import Callable, Iterator

from modpipe.games.asset import Asset
from modpipe.project.mappings import MISSION
from modpipe.project.mod import Mod
from modpipe.resolution.image_folders import ImageFolders
from modpipe.resolution.layers import GameArtLayer, Layer, SameNamedLayer, SectionLayer, Source
from modpipe.resolution.levels import parse_level
from modpipe.resolution.manifest import Via
from modpipe.resolution.mod_index import ModIndex, same_named


class Sources:
    """`level` is a level's id, or `mission`. A key is a texture's name as it stands in a resolution."""

    def __init__(self, mod: Mod, reads_level_art: Callable[[Asset], bool] = lambda art: True) -> None:
        self._reads_level_art = reads_level_art  # an engine may ignore some of the art that levels bring
        self.mod = mod
        self.game = game = mod.game
        self.folders = ImageFolders(mod)
        self.indexes = [ModIndex(one, self.folders, bool(mod.bases)) for one in (mod, *mod.bases)]
        self.own = self.indexes[0]
        hires = (self.folders.at(game.hires_folder),) if game.hires_folder else ()
        stems = same_named(game, hires[0]) if hires else {}
        self._hires = SameNamedLayer("game", "the game's hi-res folder", "game", stems, hires)
        self._layers: dict[str, list[Layer]] = {}
        named = {level for index in self.indexes for level in index.levels}
        self.levels = [*game.levels, *sorted(named - {MISSION, *game.levels})]

    def level(self, typed: str | int | None) -> str:
        """The id of a level that the user asks for."""
        return MISSION if typed is None else parse_level(typed, self.game, self.levels)

    def affected(self, level: str) -> list[str]:
        """The textures that are replaced mission-wide, or those that could differ from that in a level."""
        keys = set[str]().union(*(index.affected(level) for index in self.indexes))
        if level == MISSION:
            keys.update(self._hires.offers)
        return sorted(keys.union(*(layer.offers for layer in self.layers(level) if layer.owner == "level")))

    def ranked(self, key: str, level: str) -> Iterator[Source]:
        for layer in self.layers(level):
            if key in layer.offers:
                yield layer.source(key)

    def is_in_base(self, key: str, level: str) -> bool:
        return any(layer.owner == "base" and key in layer.offers for layer in self.layers(level))

    def layers(self, level: str) -> list[Layer]:
        """Best first, without those that offer nothing."""
        if level not in self._layers:
            self._layers[level] = [layer for layer in self._all_layers(level) if layer.offers]
        return self._layers[level]

    def _all_layers(self, level: str) -> Iterator[Layer]:
        game, stock = self.game, self.game.assets
        level_art = {key: art for key, art in game.own_art(level).items() if self._reads_level_art(art)}
        if name := game.traits.winning_level_art:
            yield GameArtLayer("pog", f"the level's {name}", "level", level_art)
        elif level_art:
            stock = {**stock, **level_art}
        for index in self.indexes:
            yield from _layers_of(index, level)
        yield self._hires
        yield GameArtLayer("game", "the game's own texture", "game", stock)


def _layers_of(index: ModIndex, level: str) -> Iterator[Layer]:
    if level != MISSION:
        yield SectionLayer("level", "the level's line", index, level, level)
    yield SectionLayer("mission", "the mission's line", index, MISSION, level)
    if level != MISSION:
        yield from _same_named_layers(index, level, "level-file", " in the level's folder")
    yield from _same_named_layers(index, MISSION, "file", "")


def _same_named_layers(index: ModIndex, level: str, via: Via, where: str) -> Iterator[Layer]:
    """A file in `textures` stands for every image of its name, so one in `flats` is the more exact."""
    for folder in index.kind_folders.get(level, ()):
        yield SameNamedLayer(
            via, f"a same-named file{where} in {folder.kind}", index, folder.stems, folder.search_path
        )
    stems = index.same_named.get(level, {})
    yield SameNamedLayer(via, f"a same-named file{where}", index, stems, index.search_path(level))
