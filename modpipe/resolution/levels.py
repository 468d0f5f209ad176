"""Levels as people type them after `--level`."""

import re
from collections.abc import Collection

from modpipe.files.text import fold
from modpipe.games.protocol import Game
from modpipe.problems.errors import ModpipeError
from modpipe.problems.wording import listed
from modpipe.project.mappings import MISSION


def parse_level(typed: str | int, game: Game, known: Collection[str]) -> str:
    """The id for `3`, `level03`, `s1`, `slevel1` or a level's name.

    Without the game's list of levels, any level that could exist is accepted.
    """
    name = fold(str(typed).strip())
    if name == MISSION or name in known:
        return name
    short = re.fullmatch(r"(s?)([0-9]{1,4})", name)
    if short and not (short[1] and game.traits.named_levels):
        name = f"{short[1]}level{int(short[2])}"
    level = game.level_id(name)
    if level and (level in known or not game.knows_all_levels):
        return level
    for candidate in game.levels.values():
        if name in (fold(candidate.title), fold(candidate.title).rpartition(".")[0]):
            return candidate.id
    hint = "Write it like 3, level03, s1 or slevel1."
    if game.levels:
        hint = f"The levels are {listed(game.levels, 40)}."
    raise ModpipeError(f"There is no level {typed}.", hint)
