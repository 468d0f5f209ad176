"""What both versions of D2X-XL share: a mod is found by its mission's name, and missions lie apart."""

import os
import posixpath

from modpipe.files.text import fold
from modpipe.games.descent import LEVEL_FILES, MISSION_FILES
from modpipe.games.protocol import Game
from modpipe.packs.import_plan import ImportPlan
from modpipe.packs.layout import Layout

CAMPAIGNS = {"descent": "Descent", "descent2": "Descent 2"}  # by the name of their mod folder


def mission_name(game: Game) -> str | None:
    """The name of the mod folder that the engine reads with these levels."""
    if game.mission_files:
        return os.path.splitext(os.path.basename(game.mission_files[-1]))[0]
    return {1: "descent", 2: "descent2"}.get(game.generation)


def is_guessed(layout: Layout) -> bool:
    """Whether nothing tells which folder the engine will look in."""
    return not (
        mission_name(layout.mod.game) or layout.options.is_named or fold(layout.mod.name) in CAMPAIGNS
    )


def move_missions(layout: Layout) -> None:
    """The engine lists only those in the game's `missions/`. A HOG without a mission file is the mod's."""
    names = {name: name.removeprefix(layout.root) for name in layout.other_files()}
    listed = {posixpath.splitext(n.lower())[0] for n in names.values() if n.lower().endswith(MISSION_FILES)}
    moves = {}
    for name, relative in names.items():
        stem, ending = posixpath.splitext(relative.lower())
        is_part = ending in (*MISSION_FILES, *LEVEL_FILES) or (ending == ".hog" and stem in listed)
        if stem.startswith("missions/"):
            moves[name] = "missions/" + relative.partition("/")[2]
        elif listed and is_part and "/" not in relative:
            moves[name] = f"missions/{relative}"
    layout.move(moves)


def take_missions(plan: ImportPlan) -> None:
    """In a mod they lie at the top."""
    plan.roots.update([match[1] + match[2] for match in plan.matches(r"(missions/)[^/]+")])


def install(layout: Layout) -> list[str]:
    name = layout.mod_name
    play = f"Play the mission whose HOG file is called {name}."
    if campaign := CAMPAIGNS.get(name.lower()):
        play = f'Turn on "enable mods" in the game\'s options, and play {campaign}.'
    other = "For other levels, rename that folder to their HOG file's name, or to descent or descent2."
    unzip = f"Unzip the pack into D2X-XL's folder, so that you have mods/{name} there."
    return [unzip, play, *[other] * is_guessed(layout)]
