"""The engines that a mod can be packed for. Each is a module with a `TARGET`."""

from collections.abc import Callable, Iterable
from importlib import import_module

from modpipe.packs.layout import Layout
from modpipe.packs.options import TARGET_NAMES, Engine
from modpipe.problems.diagnostics import Diagnostic
from modpipe.problems.errors import ModpipeError


class Target(Engine, frozen=True, kw_only=True):
    """`lay_out` places or refuses each of `Layout.textures`."""

    lay_out: Callable[[Layout], None]
    review: Callable[[Layout], Iterable[Diagnostic]] | None = None  # called once the other files are in too


def find_target(name: str) -> Target:
    if name not in TARGET_NAMES:
        raise ModpipeError(f"{name} is no target.", f"Choose from {', '.join(TARGET_NAMES)}.")
    target: Target = import_module(f"{__name__}.{name.replace('-', '_')}").TARGET
    return target
