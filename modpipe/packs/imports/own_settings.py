"""The settings of a mod that was merely zipped. Its glow depends on them, but it may come from a stranger."""

from typing import Any

import msgspec

from modpipe.files.text import fold
from modpipe.packs.import_plan import ImportPlan
from modpipe.problems.errors import BadData, ModpipeError
from modpipe.project import mappings, settings
from modpipe.project.settings import Settings, parse_settings

_HARMLESS = ("game", "fullbright", "encoding", "emissive")  # the others name files or hide problems


def take_settings(plan: ImportPlan) -> dict[str, Any]:
    """The harmless ones, of the file beside the pack's mapping file."""
    beside = plan.transfers.get(mappings.FILE_NAME)
    wanted = fold(beside.sources[0]).removesuffix(mappings.FILE_NAME) + settings.FILE_NAME if beside else ""
    if not (path := next((path for path in plan.files if fold(path) == wanted), None)):
        return {}
    plan.taken.add(path)
    try:
        if plan.files[path].size > settings.MAX_BYTES:
            raise BadData("it is too large")
        theirs = msgspec.to_builtins(parse_settings(plan.files[path].read(), path))
    except (BadData, ModpipeError):
        plan.leave(path, "the settings cannot be read")
        return {}
    usual = msgspec.to_builtins(Settings())
    chosen = {key: value for key, value in theirs.items() if value != usual[key]}
    if dropped := [key for key in chosen if key not in _HARMLESS]:
        plan.leave(path, f"its settings came along without {', '.join(dropped)}")
    return {key: _without_blanks(chosen[key]) for key in _HARMLESS if key in chosen}


def settings_text(game: str, theirs: dict[str, Any]) -> str:
    if not theirs:
        return f'game = "{game}"\n'
    import tomlkit  # slow to load, and few packs have settings

    return tomlkit.dumps(theirs | {"game": game})


def _without_blanks(value: object) -> object:
    """TOML has no way to write None."""
    if not isinstance(value, dict):
        return value
    return {key: _without_blanks(part) for key, part in value.items() if part is not None}
