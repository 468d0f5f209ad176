"""Writing down all that modpipe asks a game, for the lock."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from modpipe.files.text import fold
from modpipe.games.asset import Asset
from modpipe.games.protocol import Game, Level
from modpipe.games.records import AssetRecord, GameRecord, LevelRecord, PaletteRecord, Rename
from modpipe.images.palette import Palette
from modpipe.images.picture import check_size
from modpipe.problems.diagnostics import Diagnostic
from modpipe.problems.errors import BadData

_MAX_NUMBERED_LEVEL = 100

FromPixels = tuple[dict[str, list[str]], list[dict[str, Any]]]  # a record's `looks` and `plain`


def record_game(
    game: Game, portable: Rename, pixels: Mapping[Asset, FromPixels], areas: Mapping[str, Mapping[str, float]]
) -> GameRecord:
    """Reads all of the game. `areas` are by level."""
    palettes = list(dict.fromkeys(game.palettes()))
    declared = len(palettes)

    def number_of(palette: Palette | None) -> int | None:
        if palette and palette not in palettes:
            palettes.append(palette)
        return palettes.index(palette) if palette else None

    def spellings_of(key: str) -> dict[str, list[str]]:
        return {level: list(found) for level, found in game.spellings(key).items()}

    def record_asset(asset: Asset, level: str | None) -> AssetRecord:
        sizes, parts = [], []
        with suppress(BadData):
            found = asset.sizes()
            for size in found:
                check_size(*size)
            sizes = found
            parts = [(part.name, part.left, part.top, part.options) for part in asset.parts()]
        return AssetRecord(
            name=asset.name,
            kind=asset.kind,
            origin=asset.origin,
            sizes=sizes[:1] if len(set(sizes)) == 1 else sizes,
            frames=asset.frames,
            frame_seconds=asset.frame_seconds,
            palette=number_of(game.palette(asset, level)),
            needs_palette=asset.needs_palette,
            light=game.light(asset, level),
            scaling=asset.scaling(),
            parts=parts,
            spellings={} if level else spellings_of(asset.key),
            sha256=asset.sha256 if level else None,
            origin_path=portable(asset.origin_path) if asset.origin_path else "",
            looks=pixels[asset][0],
            plain=pixels[asset][1],
        )

    assets = {key: record_asset(asset, None) for key, asset in game.assets.items()}

    def record_level(level: Level) -> LevelRecord:
        usage, own = game.usage(level.id), game.own_art(level.id)
        numbers = {key: number_of(game.palette(asset, level.id)) for key, asset in game.assets.items()}
        usual = Counter(numbers.values()).most_common(1)[0][0] if numbers else 0
        lights = {key: game.light(asset, level.id) for key, asset in game.assets.items()}
        return LevelRecord(
            title=level.title,
            spelling=level.spelling,
            shown=sorted(usage.shown) if usage else None,
            extras=sorted(usage.extras) if usage else [],
            unknown=sorted(usage.unknown) if usage else [],
            areas=dict(sorted(areas[level.id].items())),
            own_art={key: record_asset(own[key], level.id) for key in sorted(own)},
            palette=usual,
            palettes={key: number for key, number in numbers.items() if number != usual},
            lights={key: light for key, light in lights.items() if light != assets[key].light},
        )

    def moved(problems: Iterable[Diagnostic]) -> list[Diagnostic]:
        return [replace(problem, file=portable(problem.file)) for problem in problems]

    levels = {level.id: record_level(level) for level in game.levels.values()}
    unknown = sorted({key for level in levels.values() for key in level.unknown})
    numbered = [game.numbered_level(number) for number in range(1, _MAX_NUMBERED_LEVEL)]
    return GameRecord(
        title=game.title,
        installed=game.installed,
        complete=game.complete,
        knows_all_levels=game.knows_all_levels,
        generation=game.generation,
        mission_files=[portable(path) for path in game.mission_files],
        data_files=sorted(map(portable, game.data_files())),
        palettes=[PaletteRecord(one.name, one.colours.hex(), sorted(one.fullbright)) for one in palettes],
        declared=declared,
        numbered_levels=numbered[: max((n for n, level in enumerate(numbered, 1) if level), default=0)],
        levels=levels,
        assets=assets,
        aliases=_aliases(game),
        spellings={key: found for key in unknown if (found := spellings_of(key))},
        animations=list(game.animations()),
        problems=moved(game.problems),
        findings=moved(game.findings()),
    )


def _aliases(game: Game) -> dict[str, list[str]]:
    names = {fold(asset.name) for asset in game.assets.values()}
    stems = {name.rpartition(".")[0] for name in names if "/" in name}
    names |= stems | {stem.rpartition("/")[2] for stem in stems}
    found = {name: list(game.find(name)) for name in sorted(names)}
    return {
        name: [asset.key for asset in assets]
        for name, assets in found.items()
        if assets != list(Game.find(game, name))
    }
