"""A game that answers from a lock alone, and has no pictures."""

from collections.abc import Mapping, Sequence
from typing import NoReturn

from modpipe.games.asset import Asset, Part, Scaling
from modpipe.games.protocol import Animation, Game, GameTraits, Level, Light, Usage
from modpipe.games.records import AssetRecord, GameRecord, LevelRecord, Rename
from modpipe.images.palette import Palette
from modpipe.images.picture import Picture
from modpipe.problems.diagnostics import Diagnostic
from modpipe.problems.errors import BadData

_NO_PICTURES = "the lock holds none of the game's pictures"


class LockedAsset(Asset):
    def __init__(self, key: str, record: AssetRecord, local: Rename) -> None:
        super().__init__(record.name, record.kind, record.origin)
        self.key, self.record, self.sha256 = key, record, record.sha256
        self.frames, self.frame_seconds = record.frames, record.frame_seconds
        self.needs_palette = record.needs_palette
        self.origin_path = record.origin_path and local(record.origin_path)

    def size(self) -> tuple[int, int]:
        return self.sizes()[0]

    def sizes(self) -> list[tuple[int, int]]:
        if not (sizes := self.record.sizes):
            raise BadData("it was damaged when the lock was written")
        return sizes * (self.frames or 1) if len(sizes) == 1 else sizes

    def pictures(self, colours: bytes) -> list[Picture]:
        raise BadData(_NO_PICTURES)

    def known_appearances(self, palette: Palette | None) -> Sequence[str]:
        return self.record.looks.get(palette.name if palette else "", ())

    def scaling(self) -> Scaling:
        return self.record.scaling

    def parts(self) -> Sequence[Part]:
        return [Part(*part) for part in self.record.parts]


class LockedGame(Game):
    """Raises `ValueError` or `LookupError` if the record contradicts itself."""

    def __init__(self, traits: GameTraits, record: GameRecord, local: Rename) -> None:
        super().__init__(traits)
        self._record = record
        self.title, self.complete, self.generation = record.title, record.complete, record.generation
        self.mission_files = [local(path) for path in record.mission_files]
        self._data_files = frozenset(map(local, record.data_files))
        self.problems += record.problems
        self._palettes = {
            number: Palette(one.name, bytes.fromhex(one.colours).ljust(768)[:768], frozenset(one.fullbright))
            for number, one in enumerate(record.palettes)
        }
        for key, asset in record.assets.items():
            self.add(LockedAsset(key, asset, local))
        self._aliases = {name: [self.assets[key] for key in keys] for name, keys in record.aliases.items()}
        self._own_art: dict[str, dict[str, Asset]] = {}
        self._usage: dict[str, Usage] = {}
        for name, level in record.levels.items():
            self.levels[name] = Level(name, level.title, level.spelling)
            self._own_art[name] = {key: LockedAsset(key, one, local) for key, one in level.own_art.items()}
            if level.shown is not None:
                self._usage[name] = Usage(*map(frozenset, (level.shown, level.extras, level.unknown)))

    @property
    def installed(self) -> bool:
        return self._record.installed

    @property
    def knows_all_levels(self) -> bool:
        return self._record.knows_all_levels

    def find(self, name: str) -> Sequence[Asset]:
        return self._aliases.get(name) or super().find(name)

    def data_files(self) -> frozenset[str]:
        return self._data_files

    def numbered_level(self, number: int) -> str | None:
        numbered = self._record.numbered_levels
        return numbered[number - 1] if 1 <= number <= len(numbered) else None

    def usage(self, level: str) -> Usage | None:
        return self._usage.get(level)

    def mesh(self, level: str) -> NoReturn:
        raise BadData("it needs the game itself, and only the lock is here (see --game-dir)")

    def areas(self, level: str) -> Mapping[str, float]:
        return self._record.levels[level].areas

    def own_art(self, level: str) -> Mapping[str, Asset]:
        return self._own_art.get(level, {})

    def spellings(self, key: str) -> Mapping[str, Sequence[str]]:
        asset = self._record.assets.get(key)
        return asset.spellings if asset else self._record.spellings.get(key, {})

    def palettes(self) -> Sequence[Palette]:
        return list(self._palettes.values())[: self._record.declared]

    def palette(self, asset: Asset, level: str | None) -> Palette | None:
        assert isinstance(asset, LockedAsset)
        found = self._exceptions(asset, level)
        number = found.palettes.get(asset.key, found.palette) if found else asset.record.palette
        return None if number is None else self._palettes.get(number)

    def light(self, asset: Asset, level: str | None) -> Light | None:
        assert isinstance(asset, LockedAsset)
        found = self._exceptions(asset, level)
        return found.lights.get(asset.key, asset.record.light) if found else asset.record.light

    def animations(self) -> Sequence[Animation]:
        return self._record.animations

    def findings(self) -> Sequence[Diagnostic]:
        return self._record.findings

    def _exceptions(self, asset: Asset, level: str | None) -> LevelRecord | None:
        """A level's own art was recorded as it looks there, so it has none."""
        return self._record.levels.get(level or "") if self.assets.get(asset.key) is asset else None
