"""All that the saved page could ask the server, with what many levels share written once.

`page/data/saved_source.js` puts each answer together again.
"""

import functools
import os
from base64 import b64encode

import deflate
import msgspec
from msgspec import Struct
from msgspec.structs import replace

from modpipe.files.text import fold
from modpipe.files.workers import Progress
from modpipe.previews.catalog import Catalog
from modpipe.previews.documents import Detail, FrameInfo, LevelCards, Overview
from modpipe.previews.private_paths import without_private_paths
from modpipe.problems.diagnostics import Diagnostic
from modpipe.project.mappings import MISSION
from modpipe.resolution.coverage import area_coverage, cached_areas
from modpipe.resolution.explanation import SourceVerdict, explanation


class SavedLevel(Struct, frozen=True):
    """`folders` are its own texture folders. Levels that have theirs in the same places form a `group`."""

    id: str
    view: LevelCards
    folders: list[str]
    group: int
    scene: str = ""


class SavedTexture(Struct, frozen=True):
    """`details` has the mission's, and a level's where it has something else to say.

    They lack the `idle` steps and the `problems` of lines, which would be the same in each. For the other
    levels, `inherited` has the steps of one level in each group, as the rest differ only in folder names.
    """

    key: str
    details: list[Detail]
    idle: list[SourceVerdict]
    problems: list[Diagnostic]
    inherited: list[tuple[str, list[SourceVerdict]]]


class SavedData(Struct):
    """`thumbnails` names the art that has one. The rest is small enough to be its own."""

    overview: Overview
    levels: list[SavedLevel]
    textures: list[SavedTexture]
    thumbnails: list[str] = []

    def frames(self) -> list[FrameInfo]:
        details = (detail for texture in self.textures for detail in texture.details)
        return list({(f.art, f.frame): f for one in details for f in (*one.after, *one.before)}.values())


def gather(catalog: Catalog, progress: Progress | None) -> SavedData:
    levels = _levels(catalog)
    wanted, textures = _levels_with_details(catalog, levels), []
    for key in sorted(wanted):  # not in workers: the catalog must learn of the art that they name
        textures.append(_texture(catalog, key, wanted[key], levels))
        if progress:
            progress("Explaining textures", len(textures), len(wanted))
    return SavedData(catalog.overview, levels, textures)


def script(data: SavedData, catalog: Catalog) -> str:
    """A page on disk may load a script, but no JSON."""
    json = msgspec.json.encode(data).decode()
    json = without_private_paths(json, catalog.resolution, data.overview.lines.values())
    return f'globalThis.savedPreview = "{b64encode(deflate.gzip_compress(json.encode(), 3)).decode()}";\n'


def _levels(catalog: Catalog) -> list[SavedLevel]:
    named: dict[str, list[str]] = {}
    for path in sorted(catalog.resolution.sources.folders.by_path):
        named.setdefault(fold(os.path.basename(path)), []).append(catalog.resolution.mod.shown(path))
    groups: dict[tuple[str, ...], int] = {(): 0}
    levels = []
    for level in catalog.resolution.levels:
        folders = named.get(level, [])
        group = groups.setdefault(tuple(map(os.path.dirname, folders)), len(groups))
        areas = cached_areas(catalog.resolution.mod, level) if level in catalog.game.levels else {}
        view = replace(
            catalog.level(level), area=area_coverage(catalog.resolution, level, areas, catalog.painted(level))
        )
        levels.append(SavedLevel(level, view, folders, group))
    return levels


def _levels_with_details(catalog: Catalog, levels: list[SavedLevel]) -> dict[str, set[str]]:
    """For each texture, the levels that need a detail of their own."""
    wanted = {card.key: {MISSION} for card in catalog.overview.mission}
    animations = catalog.game.animation_by_key
    mission_cards = functools.cache(lambda key: catalog.has(MISSION, key) and catalog.card(key, MISSION))
    for summary, level in zip(catalog.overview.levels, levels, strict=True):
        own = {card.key for card in summary.own}.union(catalog.resolution.sources.affected(level.id))
        for key in own.union(*(animations[key].keys for key in own if key in animations)):
            if catalog.has(level.id, key):
                wanted.setdefault(key, set()).add(level.id)
        for card in level.view.cards:
            wanted.setdefault(card.key, set()).add(MISSION if mission_cards(card.key) == card else level.id)
    return wanted


def _texture(catalog: Catalog, key: str, scopes: set[str], levels: list[SavedLevel]) -> SavedTexture:
    def active(steps: list[SourceVerdict]) -> list[SourceVerdict]:
        return [step for step in steps if step.outcome != "other-level"]

    details = []
    for scope in sorted(scopes):
        detail = catalog.detail(key, scope)
        why = replace(detail.explanation, steps=active(detail.explanation.steps), diagnostics=[])
        details.append(replace(detail, explanation=why))
    examples = {level.group: level.id for level in levels if level.folders and level.id not in scopes}
    inherited = [
        (level, active(explanation(catalog.resolution, key, level).steps))
        for level in examples.values()
        if key in catalog.resolution.scopes[MISSION]
    ]
    shared = catalog.explanation(key, MISSION)
    idle = [step for step in shared.steps if step.outcome == "other-level"]
    return SavedTexture(key, details, idle, shared.diagnostics, inherited)
