"""Which pictures `upscale` adds, and under which names."""

import os
from collections.abc import Iterator, Sequence

from msgspec import Struct

from modpipe.exports.items import Item, SourceContents, stock_item
from modpipe.exports.selection import select, with_palettes
from modpipe.files.text import fold
from modpipe.games.asset import Asset
from modpipe.images.names import file_stem
from modpipe.problems.diagnostics import Diagnostic
from modpipe.problems.errors import ModpipeError
from modpipe.project.mappings import MISSION
from modpipe.resolution.resolution import Resolution
from modpipe.resolution.sources import Sources

_SURFACES = ("textures", "flats")


class Addition(Struct, frozen=True):
    """One frame of an item, and its path in the mod without an extension."""

    item: Item
    frame: int
    stem: str


class UpscalePlan:
    """A job's pictures are added together, since some of them alone would be wrong or broken."""

    def __init__(self, sources: Sources, names: Sequence[str], typed_level: str | int | None) -> None:
        self._mod = mod = sources.mod
        if mod.is_locked or not mod.game.assets:
            message = "Upscaling needs the game's own pictures, and no game was found."
            raise ModpipeError(message, "Say where the game is, with --game-dir.")
        self._level = level = sources.level(typed_level)
        self._resolution = Resolution(sources, list(dict.fromkeys([level, *mod.game.levels])))
        items = [self._item(asset) for asset in self._offered()]
        usual = [item for item in items if item.kind in _SURFACES]
        contents = SourceContents(mod.game, mod.encoding, items, usual, mod.report)
        self.problems: list[Diagnostic]
        chosen, self.problems = select(contents, names, (), typed_level, mod.shown(mod.folder))
        chosen = with_palettes(chosen, None, mod.shown(mod.folder), self.problems)
        by_key = {item.key: list(self._additions(item)) for item in chosen}
        self.kept = sum(not additions for additions in by_key.values())
        self.jobs = self._with_namesakes({key: additions for key, additions in by_key.items() if additions})

    def _offered(self) -> list[Asset]:
        assets = list(filter(self._can_have_a_file, self._mod.game.assets.values()))
        if self._level == MISSION:
            return assets
        if not (usage := self._resolution.usage(self._level)):
            raise ModpipeError(f"The textures of {self._level} are not known.", "Leave out --level.")
        used = usage.may_show
        return [asset for asset in assets if asset.key in used or asset.kind not in _SURFACES]

    def _can_have_a_file(self, asset: Asset) -> bool:
        """A patch shows only as a part of walls. And a few of Descent's namesakes need a mapping line."""
        name = fold(asset.name)
        has_folder = asset.kind != "textures" and asset is self._mod.game.find(f"{asset.kind}/{name}")[0]
        return asset.kind != "patches" and (asset.key == name or has_folder)

    def _item(self, asset: Asset, level: str | None = None) -> Item:
        """In the colours that it is compared with later, unless a level was asked for."""
        seen_in = level or self._mod.game_level(self._level)
        return stock_item(asset.key, asset, self._mod.palettes, seen_in, level)

    def _with_namesakes(self, jobs: dict[str, list[Addition]]) -> list[list[Addition]]:
        """A wall's file would also replace the flat of that name, unless the flat has a file of its own."""
        game = self._mod.game
        for key in [key for key in jobs if key == fold(game.assets[key].name)]:
            for other in game.find(key)[1:]:
                if self._can_have_a_file(other) and bool(other.frames) == bool(game.assets[key].frames):
                    jobs[key][:0] = jobs.pop(other.key, None) or self._additions(self._item(other))
        return list(jobs.values())

    def _additions(self, item: Item) -> Iterator[Addition]:
        """First the versions that single levels have, since the mission's file would hide them."""
        game = self._mod.game
        if not (frames := self._lacking(item, self._level)):
            return
        for level in () if game.traits.winning_level_art else game.levels:
            if own := game.own_art(level).get(item.key):
                variant = stock_item(item.key, own, self._mod.palettes, level, level)
                yield from (self._addition(variant, frame) for frame in self._lacking(variant, level))
        yield from (self._addition(item, frame) for frame in frames if frame in self._lacking(item, MISSION))

    def _lacking(self, item: Item, level: str) -> list[int]:
        """The frames that are still stock. An animation that a run left unfinished has some."""
        texture, frames = self._resolution.texture(item.key, level), range(item.material.count)
        if not texture or (texture.is_games and texture.source.art):
            return list(frames)
        if texture.is_own and texture.status == "incomplete" and not texture.source.line:
            return sorted(set(frames) - {pick.number for pick in texture.picks})
        return []

    def _addition(self, item: Item, frame: int) -> Addition:
        name = item.name
        if "/" in name:  # it is a file of the game's, and is found by that file's stem
            name = os.path.splitext(name.rpartition("/")[2])[0]
        path = self._mod.folder
        # A name that is taken by another kind of picture has a folder of its own kind.
        for folder in "textures" if item.key == fold(item.name) else item.kind, item.level:
            if folder:
                path = self._mod.disk.folder(path, folder) or os.path.join(path, file_stem(folder))
        stem = file_stem(name) + (f"#{frame}" if item.numbers else "")
        return Addition(item, frame, os.path.join(path, stem))
