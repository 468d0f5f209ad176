"""Packs that serve several of Doom's games, with a filter, a folder or an inner archive for each."""

import re

from modpipe.files.text import fold
from modpipe.packs.import_plan import ImportPlan
from modpipe.problems.errors import ModpipeError

# The first that fits a name tells its game. `doom` is any of the four before it.
_PATTERNS = {
    "plutonia": r"plut",
    "tnt": r"(?<![a-z])tnt(?![a-z])|evilution",
    "doom2": r"doom[ _-]?(2|ii)(?![0-9])|phase2",
    "doom1": r"doom[ _-]?1(?![0-9])|phase1|ultimate|\(doomu?\.wad\)",
    "heretic": r"heretic",
    "hexen": r"hexen",
    "strife": r"strife",
    "chex": r"chex",
    "doom": r"^(game-)?doom(\.id|\.freedoom)?$",
}
EDITIONS = ("doom2", "doom1", "plutonia", "tnt", "heretic", "hexen", "strife", "chex")  # the usual ones first
_BUILT_ON = {"doom1": ["doom"], "doom2": ["doom"], "plutonia": ["doom", "doom2"], "tnt": ["doom", "doom2"]}


def rank_folders(plan: ImportPlan) -> dict[str, int]:
    """By folder, how well it suits the wanted game. Files that the engine would not load are left out."""
    editions = {folder: _edition_of(folder) for folder in {path.rpartition("/")[0] for path in plan.files}}
    present = [one for one in EDITIONS if any(one == edition for edition, _ in editions.values())]
    wanted = _wanted(plan, present)
    suitable = ["", *_BUILT_ON.get(wanted, ()), wanted]
    for path in plan.files:
        edition, is_filter = editions[path.rpartition("/")[0]]
        is_optional = is_filter or (len(present) > 1 and path.startswith(plan.inner_archives))
        if is_optional and edition not in suitable:
            plan.leave(
                path, f"for another game (see --edition {edition if edition in EDITIONS else 'doom2'})"
            )
    return {folder: suitable.index(one) if one in suitable else -1 for folder, (one, _) in editions.items()}


def _wanted(plan: ImportPlan, present: list[str]) -> str:
    if plan.edition:
        if plan.edition not in EDITIONS:
            raise ModpipeError(
                f"{plan.edition} is none of Doom's games.", f"Choose from {', '.join(EDITIONS)}."
            )
        return plan.edition
    installed = _named(plan.game.title) if present else ""
    return next(one for one in (installed, *present, *EDITIONS) if one in EDITIONS)


def _edition_of(folder: str) -> tuple[str, bool]:
    """The game named by the innermost folder that names one, and whether that folder is a filter."""
    parts = ["", *fold(folder).split("/")]
    for number in reversed(range(1, len(parts))):
        if edition := _named(parts[number]):
            return edition, parts[number - 1] == "filter"
    return "", False


def _named(name: str) -> str:
    return next(
        (edition for edition, pattern in _PATTERNS.items() if re.search(pattern, name, re.IGNORECASE)), ""
    )
