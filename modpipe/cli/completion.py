import click
from click.shell_completion import get_completion_class


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish", "powershell"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print a script for Tab completion in your shell.

    \b
    Example, for ~/.bashrc:
      eval "$(modpipe completion bash)"
    and for PowerShell's $PROFILE:
      modpipe completion powershell | Out-String | Invoke-Expression
    """
    completer = get_completion_class(shell)
    assert completer
    click.echo(completer(context.find_root().command, {}, "modpipe", "_MODPIPE_COMPLETE").source())
