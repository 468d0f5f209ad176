"""The command line: options in, tables or JSON out. Each command is a module, imported when it is called."""

import gc
import os
import sys
from importlib import import_module

import click

from modpipe.cli.streams import prepared
from modpipe.problems.errors import ModpipeError
from modpipe.version import __version__

GROUPS = {
    "Start a mod": ("init", "export", "upscale", "import"),
    "Work on it": ("preview", "assign", "resolve", "explain", "check"),
    "Release it": ("pack", "diff", "lock"),
    "For build steps and shells": ("build", "watch", "completion"),
}
COMMANDS = tuple(name for names in GROUPS.values() for name in names)


class _Commands(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            raise click.NoSuchCommand(args[0], possibilities=COMMANDS, ctx=ctx)
        return super().resolve_command(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, names in GROUPS.items():
            commands = {name: command for name in names if (command := self.get_command(ctx, name))}
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{name:{width}}", one.get_short_help_str(200)) for name, one in commands.items()]
                )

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

    \b
    To start, open a terminal in the game's folder and run:
      modpipe init mods/mine
      modpipe preview mods/mine

    MOD is the mod's folder, by default the current one. `modpipe COMMAND --help` explains a command.

    Exit status: 0 done, 1 the input has errors, 2 could not run.
    """


def main() -> None:
    # A command makes many objects and next to no cycles. One that follows saves must free its old builds.
    gc.set_threshold(200_000 if {"watch", "preview"} & set(sys.argv[1:2]) else 5_000_000)
    # We do no algebra, and its threads slow numpy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.stdout, sys.stderr = prepared(sys.stdout), prepared(sys.stderr)
    try:
        # On Windows click would expand `[level3].png` and `door*` as if they were patterns for files.
        modpipe.main(prog_name="modpipe", windows_expand_args=False)
    finally:
        gc.freeze()  # or Python would search all objects for cycles once more on its way out
