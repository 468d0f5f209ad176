import os
import sys
from typing import Unpack

import click

import modpipe
from modpipe.cli import options
from modpipe.cli.printing import plain, print_diagnostics, print_json, say, tally
from modpipe.cli.progress import Bar
from modpipe.problems.diagnostics import Diagnostic
from modpipe.project.mod import Mod
from modpipe.project.paths import names_mappings
from modpipe.project.places import Places
from modpipe.project.settings import Options


@click.command("check")
@options.mod
@options.style("github", "`github` prints annotations for GitHub Actions.")
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--deep", is_flag=True, help="Read every picture in full, and look for seams and fringes.")
@click.option("--all", "each", is_flag=True, help="Print each repeat of a warning in full.")
@options.game
def command(
    mod: str, style: str, as_json: bool, strict: bool, deep: bool, each: bool, **given: Unpack[Options]
) -> None:
    """Report what is wrong with a mod, or with the levels of a WAD.

    \b
    Example:
      modpipe check mods/foundry --deep
    """
    with Bar() as bar:
        diagnostics = modpipe.check(mod, deep=deep, progress=bar, **given)
    if as_json or style == "json":
        print_json({"diagnostics": diagnostics})
    elif style == "github":
        places = Mod(mod, given).places if os.path.isdir(mod) or names_mappings(mod) else Places(os.getcwd())
        for found in diagnostics:
            click.echo(_annotation(found, places))
    else:
        print_diagnostics(diagnostics, everything=True, collapse=not each)
        say(f"{tally(diagnostics).capitalize()}.", bold=True)
    failing = ("error", "warning") if strict else ("error",)
    sys.exit(1 if any(found.severity in failing for found in diagnostics) else 0)


def _annotation(found: Diagnostic, places: Places) -> str:
    # GitHub finds a file by its path in the repository, which is where a job runs.
    path = places.local(found.file).removeprefix(os.path.join(os.getcwd(), ""))
    file = _escape(path.replace(os.sep, "/")).replace(":", "%3A").replace(",", "%2C")
    level = "notice" if found.severity == "info" else found.severity
    line = f",line={found.line}" if found.line else ""
    return f"::{level} file={file}{line},title={found.rule}::{_escape(f'{found.message} {found.hint}')}"


def _escape(text: str) -> str:
    return plain(text).replace("%", "%25")
