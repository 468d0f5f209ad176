"""Text for people. Names from a mod are printed as typed, except that control characters are spelled out."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NoReturn

import click

from modpipe.problems.diagnostics import Diagnostic, has_errors
from modpipe.problems.errors import ModpipeError
from modpipe.problems.repeats import grouped, short_place
from modpipe.problems.wording import count, listed
from modpipe.resolution.manifest import Entry, to_json

CHANGE_COLOURS = {"added": "green", "changed": "yellow", "removed": "red"}

_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_COLOURS = {"error": "red", "warning": "yellow", "info": "cyan"}
_REPEATS = 10


def plain(text: str) -> str:
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def say(text: str = "", colour: str | None = None, *, bold: bool = False, err: bool = False) -> None:
    click.secho(plain(text), fg=colour, bold=bold or None, err=err)


def print_json(value: object) -> None:
    click.echo(to_json(value), nl=False)


def print_error(error: ModpipeError) -> None:
    say(f"error: {error.message}", "red", err=True)
    if error.hint:
        say(f"  {error.hint}", err=True)


def print_diagnostics(
    diagnostics: Iterable[Diagnostic],
    *,
    everything: bool = False,
    collapse: bool = True,
    err: bool = False,
    rest_in: str = "`modpipe check --all`",
) -> None:
    """Unless asked for everything, leaves out notes and endless cases of one rule."""
    shown: Counter[str] = Counter()
    left_out: Counter[str] = Counter()
    lines = []
    wanted = [found for found in diagnostics if everything or found.severity != "info"]
    for found, *repeats in grouped(wanted) if collapse else ([one] for one in wanted):
        shown[found.rule] += 1
        if shown[found.rule] > _REPEATS and not everything:
            left_out[found.rule] += 1 + len(repeats)
            continue
        place = plain(found.file) + (f":{found.line}" if found.line else "")
        severity = click.style(found.severity, fg=_COLOURS[found.severity], bold=True)
        lines.append(f"{place}: {severity}: {plain(found.message)} [{found.rule}]")
        lines.append(click.style(f"    {plain(found.hint)}", dim=True))
        if repeats:
            places = listed([short_place(one) for one in repeats], _REPEATS)
            more = f"; {rest_in} lists them all" if len(repeats) > _REPEATS else ""
            lines.append(f"    The same goes for {plain(places)}{more}.")
    for rule, times in left_out.items():
        lines.append(f"... and {times:,} more of [{rule}]; {rest_in} lists them all.")
    if lines:
        click.echo("\n".join(lines), err=err)


def print_left_out(files: Iterable[tuple[str, str]], limit: int) -> None:
    """A line for each reason. `files` has names and their reasons."""
    by_reason: dict[str, list[str]] = {}
    for name, why in files:
        by_reason.setdefault(why, []).append(name)
    for why, names in by_reason.items():
        say(f"  Left out, {why}: {listed(names, limit)}")


def tally(diagnostics: Iterable[Diagnostic]) -> str:
    numbers: Counter[str] = Counter(found.severity for found in diagnostics)
    words = {"error": "error", "warning": "warning", "info": "note"}
    return (
        ", ".join(count(numbers[key], word) for key, word in words.items() if numbers[key]) or "no problems"
    )


def describe(entry: Entry) -> str:
    """A texture's replacement in a few words."""
    if not entry.frames:
        return entry.source or entry.status
    more = f" ({len(entry.frames)} frames)" if len(entry.frames) > 1 else ""
    return entry.frames[0].file + more + ("" if entry.status == "replaced" else f", {entry.status}")


def finish(diagnostics: Sequence[Diagnostic]) -> NoReturn:
    sys.exit(1 if has_errors(diagnostics) else 0)
