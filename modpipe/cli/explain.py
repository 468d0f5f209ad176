import os
from typing import Unpack

import click

import modpipe
from modpipe.cli import options
from modpipe.cli.printing import describe, finish, print_diagnostics, print_json, say
from modpipe.project.mappings import FILE_NAME
from modpipe.project.settings import Options
from modpipe.resolution.explanation import Explanation

_COLOURS = {"won": "green", "lost": "yellow"}


@click.command("explain")
@click.argument("arguments", nargs=-1, required=True, metavar="[MOD] TEXTURE", type=options.PATH)
@options.level
@options.as_json
@options.game
def command(arguments: tuple[str, ...], level: str | None, as_json: bool, **given: Unpack[Options]) -> None:
    """Show why a texture gets its file.

    Lists every line and file that was considered, and why each won or lost.

    \b
    Example:
      modpipe explain mods/foundry metl002 --level 3
    """
    if len(arguments) > 2 or (len(arguments) == 1 and os.path.isfile(os.path.join(arguments[0], FILE_NAME))):
        raise click.UsageError("Give one mod and one texture. Put a path with blanks in quotes.")
    mod, texture = (".", *arguments)[-2:]
    explanation = modpipe.explain(mod, texture, level, **given)
    if as_json:
        print_json(explanation)
    else:
        _print(explanation)
    finish(explanation.diagnostics)


def _print(explanation: Explanation) -> None:
    result = describe(explanation.result) if explanation.result else "no line or file replaces it"
    say(f"{explanation.texture} in {explanation.level}: {result}", bold=True)
    for step in explanation.steps:
        say()
        outcome = "idle" if step.outcome == "other-level" else step.outcome
        place = f"line {step.line}{f' of {step.layer}' if step.layer else ''}: " if step.line else ""
        say(f"{outcome:5} {place}{step.text}", _COLOURS.get(step.outcome))
        say(f"      because {step.reason}")
        for candidate in step.candidates:
            say(
                f"      {candidate.outcome:6} {candidate.file}: {candidate.reason}",
                _COLOURS.get(candidate.outcome),
            )
    if explanation.diagnostics:
        say()
        print_diagnostics(explanation.diagnostics, everything=True)
