import time
from contextlib import closing, suppress
from typing import Unpack

import click

import modpipe
from modpipe.builds.changes import Change
from modpipe.cli import options
from modpipe.cli.build import print_summary
from modpipe.cli.printing import CHANGE_COLOURS, describe, print_diagnostics, print_error, say, tally
from modpipe.cli.progress import Bar
from modpipe.problems.diagnostics import Diagnostic
from modpipe.problems.wording import count
from modpipe.project.settings import Options
from modpipe.resolution.manifest import Manifest

_MAX_LINES = 20


@click.command("watch")
@options.mod
@options.out
@options.poll
@options.game
@options.maps
def command(mod: str, out: str, poll: bool, **given: Unpack[Options]) -> None:
    """Build, then build again on every save. Ctrl+C stops.

    \b
    Example:
      modpipe watch mods/foundry -o out
    """
    known: set[Diagnostic] | None = None
    shown: Manifest | None = None
    with (
        suppress(KeyboardInterrupt),
        Bar() as bar,
        closing(modpipe.watch(mod, out, poll=poll, progress=bar, **given)) as updates,
    ):
        for update in updates:
            bar.clear()
            if update.error:
                print_error(update.error)
                say("Waiting for a fix; the last good output stays as it is.")
                shown = None
            elif (manifest := update.manifest) and manifest != shown:  # the game may just have been read anew
                shown = manifest
                if known is not None:
                    changed = count(len(update.changes), "change")
                    say(f"{time.strftime('%H:%M:%S')}  {changed}; {tally(manifest.diagnostics)}", bold=True)
                    _print_changes(update.changes)
                print_diagnostics(found for found in manifest.diagnostics if found not in (known or ()))
                if known is None:
                    print_summary(manifest, out)
                    say("Watching for changes. Ctrl+C stops.")
                known = set(manifest.diagnostics)


def _print_changes(changes: list[Change]) -> None:
    for change in changes[:_MAX_LINES]:
        now = f": {describe(change.new)}" if change.new else ""
        say(f"  {change.level}: {change.texture} {change.change}{now}", CHANGE_COLOURS[change.change])
    if len(changes) > _MAX_LINES:
        say(f"  ... and {len(changes) - _MAX_LINES:,} more")
