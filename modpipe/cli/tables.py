"""Tables that stay readable, and quick, at any size and in a pipe."""

from collections.abc import Sequence

import click
from rich.cells import cell_len

from modpipe.cli.printing import plain


def print_table(
    header: Sequence[str], rows: Sequence[Sequence[str]], colours: Sequence[str | None] = ()
) -> None:
    """Nothing is wrapped or cut, so a path can be copied. Columns that are empty throughout are left out."""
    cells = [[plain(cell) for cell in row] for row in (header, *rows)]
    columns = [index for index in range(len(header)) if any(row[index] for row in rows)]
    widths = {index: max(cell_len(row[index]) for row in cells) for index in columns}
    lines = [
        "  ".join(row[i] + " " * (widths[i] - cell_len(row[i])) for i in columns).rstrip() for row in cells
    ]
    body = [
        click.style(line, fg=colours[number] if colours else None) for number, line in enumerate(lines[1:])
    ]
    click.echo("\n".join([click.style(lines[0], bold=True), *body]))
