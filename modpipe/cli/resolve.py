from typing import Unpack

import click

import modpipe
from modpipe.cli import options
from modpipe.cli.printing import finish, print_diagnostics, print_json, say
from modpipe.problems.wording import count, listed
from modpipe.project.settings import Options
from modpipe.reports.resolve import Resolved
from modpipe.resolution.manifest import Entry

_SOURCES = {
    "level-file": "its name, in the level's folder",
    "file": "its name",
    "game": "the game's hi-res folder",
}


@click.command("resolve")
@options.mod
@options.level
@options.as_json
@options.game
def command(mod: str, level: str | None, as_json: bool, **given: Unpack[Options]) -> None:
    """Show which file each texture gets in a level.

    \b
    Example:
      modpipe resolve mods/foundry --level 3
    """
    resolved = modpipe.resolve(mod, level, **given)
    if as_json:
        print_json(resolved)
    else:
        _print(resolved)
    finish(resolved.diagnostics)


def _print(resolved: Resolved) -> None:
    from modpipe.cli.tables import print_table

    entries = resolved.textures
    if entries:
        rows = [_row(key, entry, resolved.overrides.get(key, [])) for key, entry in entries.items()]
        colours = [{"replaced": None, "stock": "bright_black"}.get(e.status, "red") for e in entries.values()]
        print_table(("Texture", "File", "Frames", "Chosen by", "Overrides"), rows, colours)
        say()
    print_diagnostics(resolved.diagnostics)
    if resolved.not_shown:
        say(f"Replaced, but not shown in this level: {listed(resolved.not_shown, 12)}")
    if area := resolved.area:
        if shares := [f"{key} {_percent(share)}" for key, share in area.still_stock.items()]:
            say(f"Still stock, the largest first: {listed(shares, 12)}")
        say(f"By area, {_percent(area.replaced)} of the level is replaced.")
    if coverage := resolved.coverage:
        say(f"{resolved.level}: {coverage.replaced} of {coverage.used} replaced", bold=True)
    else:
        replaced = sum(entry.status == "replaced" for entry in entries.values())
        say(f"{resolved.level}: {count(replaced, 'texture')} replaced", bold=True)


def _percent(share: float) -> str:
    """Only nothing is 0%, and only everything is 100%."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _row(key: str, entry: Entry, overrides: list[str]) -> tuple[str, ...]:
    if entry.status == "stock":
        return key, "(stock)", "", "", ""
    first = entry.frames[0] if entry.frames else None
    file = first.file if first else entry.source or ""
    if entry.status != "replaced":
        file = f"{file} ({entry.status})".lstrip()
    frames = (
        f"{len(entry.frames)}{' (strip)' if first and first.rect else ''}" if len(entry.frames) > 1 else ""
    )
    chosen_by = (
        f"{entry.via} line {entry.line}" if entry.line else _SOURCES.get(entry.via, "the level's own art")
    )
    chosen_by += f" ({entry.layer})" if entry.layer else ""
    return key, file, frames, chosen_by, ", ".join(overrides)
