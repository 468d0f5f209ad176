"""Phrases that messages share."""

import re
from collections.abc import Collection

MAX_SUGGESTIONS = 200  # each one scans every name, and nobody reads more
HOW_TO_LIST_TEXTURES = "`modpipe resolve --level N` lists a level's textures."


def closest(name: str, choices: Collection[str]) -> str | None:
    """The likeliest intended choice. One that differs only in zero padding comes first."""
    from rapidfuzz import fuzz, process

    near = [
        match[0]
        for match in process.extract(name, list(choices), scorer=fuzz.ratio, limit=40, score_cutoff=70)
    ]
    return min(near, key=lambda choice: _unpadded(choice) != _unpadded(name), default=None)


def did_you_mean(name: str, choices: Collection[str], otherwise: str) -> str:
    return f"Did you mean {meant}?" if (meant := closest(name, choices)) else otherwise


def _unpadded(name: str) -> str:
    return re.sub(r"(?<!\d)0+(?=\d)", "", name)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Collection[str], limit: int = 8) -> str:
    """Names for a message: `a, b, c and 12 more`."""
    shown = ", ".join(list(names)[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"
