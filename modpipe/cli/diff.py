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
        click.echo(_markdown(difference.changes))
        print_diagnostics(difference.diagnostics, err=True)
    else:
        _print(difference.changes)
        print_diagnostics(difference.diagnostics)
    finish(difference.diagnostics)


def _print(changes: list[Change]) -> None:
    for level, group in groupby(changes, lambda change: change.level):
        say("All levels" if level == MISSION else level, bold=True)
        for change in group:
            now = f": {describe(change.new)}" if change.new else ""
            say(f"  {change.change:7} {change.texture}{now}", CHANGE_COLOURS[change.change])
    say(f"{count(len(changes), 'change')}." if changes else _NO_CHANGE)


def _markdown(changes: list[Change]) -> str:
    sections = []
    for level, group in groupby(changes, lambda change: change.level):
        of_level = list(group)
        lines = [f"### {'All levels' if level == MISSION else _code(level)}", ""]
        for kind in CHANGE_COLOURS:
            if names := [_code(change.texture) for change in of_level if change.change == kind]:
                lines.append(f"- {kind.capitalize()}: {', '.join(names)}")
        sections.append("\n".join(lines))
    return "\n\n".join(sections) or _NO_CHANGE


def _code(name: str) -> str:
    """A code span that no name can break out of."""
    fence = "`" * (max(map(len, re.findall("`+", name)), default=0) + 1)
    return f"{fence} {plain(name)} {fence}" if "`" in name else f"`{plain(name)}`"
