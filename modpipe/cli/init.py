from typing import Unpack

import click

import modpipe
from modpipe.cli import options
from modpipe.cli.printing import print_diagnostics, say
from modpipe.project.settings import Options


@click.command("init")
@options.mod
@options.level
@click.option("--workflow", is_flag=True, help="Add a GitHub Actions workflow that checks and packs the mod.")
@options.game
def command(mod: str, level: str | None, workflow: bool, **given: Unpack[Options]) -> None:
    """Start a mod, or write a mapping file for the textures it has. Overwrites nothing.

    With --level, the file lists that level's textures, commented out.

    \b
    Example:
      modpipe init mods/foundry --level 1
    """
    started = modpipe.init(mod, level, workflow=workflow, **given)
    print_diagnostics(started.diagnostics)
    for path in started.created:
        say(f"Created {path}", "green")
    for path in started.kept:
        say(f"Kept {path}, which was already there")
    say(f'To see it and give it pictures, run: modpipe preview "{mod}"')
    if workflow:
        say(f'The workflow needs a modpipe.lock, which you make or renew with: modpipe lock "{mod}"')
    else:
        say("To have GitHub check and pack the mod on every push, run init again with --workflow.")
