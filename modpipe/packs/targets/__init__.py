"""The engines that a mod can be packed for. Each is a module with a `TARGET`."""

from collections.abc import Callable, Collection, Mapping
from importlib import import_module

from modpipe.files.text import fold
from modpipe.games.asset import Asset
from modpipe.packs.import_plan import ImportPlan
from modpipe.packs.jobs import Job, Member
from modpipe.packs.layout import Layout
from modpipe.packs.options import TARGET_NAMES, Engine
from modpipe.problems.errors import ModpipeError
from modpipe.project.mod import Mod

INSTALL_FILE = "how-to-install.txt"


class Target(Engine, frozen=True, kw_only=True):
    """An engine's layout, both ways. `pack` calls the functions for writing in this order."""

    # A pattern for paths that only its packs have: one a line, in lower case, each after a `/`.
    telltale_paths: str
    read: Callable[[ImportPlan], None]  # says what each image in a pack becomes in a mod

    default_name: Callable[[Mod], str] = lambda mod: mod.name
    reads_level_art: Callable[[Asset], bool] = lambda art: True
    lay_out: Callable[[Layout], None]  # places or refuses each of `Layout.textures`
    arrange: Callable[[Layout], None] = lambda layout: None  # moves the other files to where they are found
    install: Callable[[Layout], list[str]]  # what the player must do
    # By name, the files that can be made only once it is known which others were.
    last_files: Callable[[Layout, Collection[str]], Mapping[str, bytes]] = lambda layout, written: {}


def install_steps(layout: Layout, target: Target) -> list[str]:
    bases = [] if layout.options.merge else [base.name for base in reversed(layout.mod.bases)]
    first = f"First install {', then '.join(bases)}, as its own readme says. This pack goes on top."
    return [first] * bool(bases) + target.install(layout)


def last_jobs(layout: Layout, target: Target, written: Collection[str]) -> list[Job]:
    """The Force Engine takes a pack's title from its first text file, so ours comes after any readme."""
    steps = [f"{number}. {line}" for number, line in enumerate(install_steps(layout, target), 1)]
    text = "\r\n".join([layout.mod_name, "", "How to install it:", *steps, ""])
    files = {
        name: (data, "binds files to textures") for name, data in target.last_files(layout, written).items()
    }
    files[layout.root + INSTALL_FILE] = text.encode(), "tells players how to install the pack"
    taken, source = set(map(fold, written)), layout.mod.mappings_file
    return [
        Job((Member(name, source, why),), data)
        for name, (data, why) in files.items()
        if fold(name) not in taken
    ]


def find_target(name: str) -> Target:
    if name not in TARGET_NAMES:
        raise ModpipeError(f"{name} is no target.", f"Choose from {', '.join(TARGET_NAMES)}.")
    target: Target = import_module(f"{__name__}.{name.replace('-', '_')}").TARGET
    return target
