import re
from itertools import groupby
from typing import Unpack

import click

import modpipe
from modpipe.builds.changes import Change
from modpipe.cli import options
from modpipe.cli.printing import CHANGE_COLOURS, describe, finish, plain, print_diagnostics, print_json, say
from modpipe.cli.progress import Bar
from modpipe.problems.wording import count
from modpipe.project.mappings import MISSION
from modpipe.project.settings import Options
from modpipe.reports.diff import FileChange

_NO_CHANGE = "Players will see no change."


@click.command("diff")
@click.argument("old", type=options.PATH)
@click.argument("new", type=options.PATH)
@options.style("markdown", "`markdown` is for release notes.")
@options.as_json
@options.game
@options.maps
def command(old: str, new: str, style: str, as_json: bool, **given: Unpack[Options]) -> None:
    """Say what a release changes for players, level by level.

    OLD and NEW are each a mod's folder, a manifest or a pack.

    \b
    Example:
      modpipe diff foundry-1.0.zip mods/foundry --format markdown
    """
    with Bar() as bar:
        difference = modpipe.diff(old, new, progress=bar, **given)
    if as_json or style == "json":
        print_json(difference)
    elif style == "markdown":
        click.echo(_markdown(difference.changes, difference.files))
        print_diagnostics(difference.diagnostics, err=True)
    else:
        _print(difference.changes, difference.files)
        print_diagnostics(difference.diagnostics)
    finish(difference.diagnostics)


def _print(changes: list[Change], files: list[FileChange]) -> None:
    for level, group in groupby(changes, lambda change: change.level):
        say("All levels" if level == MISSION else level, bold=True)
        for change in group:
            now = f": {describe(change.new)}" if change.new else ""
            say(f"  {change.change:7} {change.texture}{_what(change)}{now}", CHANGE_COLOURS[change.change])
    if files:
        say("Other files", bold=True)
    for file in files:
        say(f"  {file.change:7} {file.file}", CHANGE_COLOURS[file.change])
    say(f"{count(len(changes) + len(files), 'change')}." if changes or files else _NO_CHANGE)


def _markdown(changes: list[Change], files: list[FileChange]) -> str:
    sections = {
        "All levels" if level == MISSION else _code(level): [
            (c.change, _code(c.texture) + _what(c)) for c in group
        ]
        for level, group in groupby(changes, lambda change: change.level)
    }
    if files:
        sections["Other files"] = [(file.change, _code(file.file)) for file in files]
    parts = []
    for title, rows in sections.items():
        lines = [f"### {title}", ""]
        for kind in CHANGE_COLOURS:
            if names := [name for change, name in rows if change == kind]:
                lines.append(f"- {kind.capitalize()}: {', '.join(names)}")
        parts.append("\n".join(lines))
    return "\n\n".join(parts) or _NO_CHANGE


def _what(change: Change) -> str:
    return f" ({change.what})" if change.what not in (None, "picture") else ""


def _code(name: str) -> str:
    """A code span that no name can break out of."""
    fence = "`" * (max(map(len, re.findall("`+", name)), default=0) + 1)
    return f"{fence} {plain(name)} {fence}" if "`" in name else f"`{plain(name)}`"
