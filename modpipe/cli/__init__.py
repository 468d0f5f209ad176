"""The command line: options in, tables or JSON out. Each command is a module, imported when it is called."""

import gc
import os
import sys
from importlib import import_module

import click

from modpipe.cli.streams import prepared
from modpipe.problems.errors import ModpipeError
from modpipe.version import __version__

COMMANDS = (
    "build",
    "watch",
    "resolve",
    "explain",
    "check",
    "preview",
    "pack",
    "import",
    "diff",
    "lock",
    "export",
    "init",
    "upscale",
    "assign",
    "completion",
)


class _Commands(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            raise click.NoSuchCommand(args[0], possibilities=COMMANDS, ctx=ctx)
        return super().resolve_command(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"modpipe.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (ModpipeError, MemoryError) as error:
            from modpipe.cli.printing import print_error
            from modpipe.problems.errors import out_of_memory

            print_error(error if isinstance(error, ModpipeError) else out_of_memory("this command"))
            ctx.exit(2)
        except KeyboardInterrupt:
            ctx.exit(130)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, prog_name="modpipe")
def modpipe() -> None:
    """Texture mods for Descent, Dark Forces, Doom and Quake.

    MOD is the folder that holds texture-mappings.txt, by default the current one.

    Exit status: 0 done, 1 the input has errors, 2 could not run.
    """


def main() -> None:
    gc.set_threshold(200_000)  # a build makes many objects and next to no cycles
    # We do no algebra, and its threads slow numpy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.stdout, sys.stderr = prepared(sys.stdout), prepared(sys.stderr)
    try:
        # On Windows click would expand `[level3].png` and `door*` as if they were patterns for files.
        modpipe.main(prog_name="modpipe", windows_expand_args=False)
    finally:
        gc.freeze()  # or Python would search all objects for cycles once more on its way out
