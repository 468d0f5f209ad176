"""Which of a source's images were asked for."""

from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase

from modpipe.exports.items import Item, SourceContents
from modpipe.files.text import fold
from modpipe.images.names import split_frame
from modpipe.materials.looks.look import Look
from modpipe.problems.diagnostics import Diagnostic, diagnose, has_errors
from modpipe.problems.wording import MAX_SUGGESTIONS, count, did_you_mean, listed


def select(
    contents: SourceContents, names: Sequence[str], kinds: Collection[str], level: str | int | None, file: str
) -> tuple[list[Item], list[Diagnostic]]:
    """The images, and a diagnostic about `file` for each request that finds none."""
    offered = contents.items if names else contents.usual
    pool = [item for item in offered if not kinds or item.kind in kinds]
    where = (f" among the {listed(kinds)}" if kinds else "") + ("" if level is None else f" in level {level}")
    if not names:
        if pool or has_errors(contents.report([])):
            return pool, []
        return [], [diagnose("no-match", file, f"There is no picture to export{where}.", _instead(contents))]

    by_name: dict[str, list[Item]] = {}
    for item in pool:
        for spelling in {fold(item.name), fold(item.stem), fold(f"{item.kind}/{item.name}")}:
            by_name.setdefault(spelling, []).append(item)
    chosen: set[Item] = set()
    problems: list[Diagnostic] = []
    for name in names:
        found = (
            by_name.get(fold(name)) or by_name.get(split_frame(fold(name))[0]) or _matching(fold(name), pool)
        )
        chosen.update(found)
        if not found:
            choices = by_name if len(problems) < MAX_SUGGESTIONS else ()
            hint = did_you_mean(fold(name), choices, "Export without names to see them all.")
            problems.append(diagnose("no-match", file, f"No picture{where} matches {name}.", hint))
    return [item for item in pool if item in chosen], problems


def with_palettes(items: list[Item], look: Look | None, file: str, problems: list[Diagnostic]) -> list[Item]:
    """Leaves out those that lack their colours, or the colormap for shading. Neither is ever guessed."""
    shading = look is not None and look.name.startswith("shade")
    lacking: dict[str, list[str]] = {"palette": [], "colormap": []}
    usable = []
    for item in items:
        palette = item.palette
        if not palette and item.needs_palette:
            lacking["palette"].append(item.name)
        elif shading and not (palette and palette.shades):
            lacking["colormap"].append(item.name)
        else:
            usable.append(item)
    hints = {
        "palette": "Give the game's folder with --game-dir, or a palette file with --palette.",
        "colormap": "Shading needs the game's own data: give its folder with --game-dir.",
    }
    for what, names in lacking.items():
        if names:
            message = f"There is no {what} for {count(len(names), 'picture')}: {listed(names, 4)}."
            problems.append(diagnose("no-palette", file, message, hints[what]))
    return usable


def _matching(glob: str, pool: list[Item]) -> list[Item]:
    return [
        one for one in pool if fnmatchcase(fold(f"{one.kind}/{one.name}" if "/" in glob else one.name), glob)
    ]


def _instead(contents: SourceContents) -> str:
    if kinds := sorted({item.kind for item in contents.usual}):
        return f"There are {listed(kinds)}."
    if contents.items:
        return "The source brings no art of its own. For the game's, add --level or a name."
    return "If the art belongs to a game that lies elsewhere, give its folder with --game-dir."
