"""D2X-XL 1.18: TGA files under the game's names, each animation as one film strip."""

import os
import re

from modpipe.files.text import fold
from modpipe.games.asset import Asset
from modpipe.packs.frames import Style, place
from modpipe.packs.import_plan import IMAGE, ImportPlan
from modpipe.packs.layout import Layout
from modpipe.packs.names import texture_folder
from modpipe.packs.targets import Target, descent_missions
from modpipe.project.mappings import MISSION
from modpipe.project.mod import Mod

MAX_WIDTH, MAX_HEIGHT = 4096, 32768
MAX_SEE_THROUGH_FRAMES = 128

_EDITIONS = {"descent/": "d1", "descent2/": "d2"}  # by mod folder


def default_name(mod: Mod) -> str:
    """Without game data, a folder whose name could be a HOG file's is taken to be named after its mission."""
    guess = mod.name if re.fullmatch(r"[\w-]{1,8}", mod.name, re.ASCII) else "descent2"
    return descent_missions.mission_name(mod.game) or guess


def reads_level_art(art: Asset) -> bool:
    """The engine reads no DTX or PG1, and a POG only from a HOG or from the game's `data/`."""
    folder, file = os.path.split(art.origin_path.lower())
    is_found = file.endswith(".hog") or os.path.basename(folder) == "data"
    return is_found and art.origin.lower().endswith(".pog")


def lay_out(layout: Layout) -> None:
    _check_name(layout)
    for level, texture in layout.textures():
        sizes = layout.sizes(texture)
        width, height = sizes[0][0], sum(size[1] for size in sizes)
        if texture.animated and set(sizes) != {(width, width)}:
            hint = "Make the frames squares of one size, or use --target d2x-xl."
            layout.refuse(texture, "a film strip holds only equal squares", hint)
        elif width > MAX_WIDTH or height > MAX_HEIGHT:
            reason = f"it would be {width}x{height}, and the engine's limit is {MAX_WIDTH}x{MAX_HEIGHT}"
            layout.refuse(texture, reason, "Make it smaller, or use --max-size.")
        else:
            if len(sizes) > MAX_SEE_THROUGH_FRAMES:
                message = (
                    f"The engine heeds transparency in only {MAX_SEE_THROUGH_FRAMES} frames of {texture.key}."
                )
                layout.note(texture, message, "Use fewer frames if it has see-through parts.")
            folder = texture_folder(level)
            place(layout, texture, level, f"{folder}/{fold(layout.name(texture))}", Style(strip=True))


def _check_name(layout: Layout) -> None:
    name, wanted = fold(layout.mod_name), descent_missions.mission_name(layout.mod.game)
    if layout.mod.game.mission_files and wanted and name not in (fold(wanted), *descent_missions.CAMPAIGNS):
        message = f"The engine will not read mods/{layout.mod_name} with the mission {wanted}."
        layout.report("pack-note", None, message, "Leave out --name.")
    elif descent_missions.is_guessed(layout):
        message = f"Without game data, it is a guess that the engine will look in mods/{layout.mod_name}."
        hint = "Give --name: the name of the mission's HOG file, or descent or descent2 for a campaign."
        layout.report("pack-note", None, message, hint)


def read(plan: ImportPlan) -> None:
    """A pack may also fill the game's `textures/d1` or `textures/d2`, which a mod's files beat."""
    image = rf"(?:(?P<level>s?level[0-9]+)/|(?P<game>d[12])/)?{IMAGE}"
    found = list(plan.matches(f"textures/{image}")) or list(plan.matches(rf"{image}(?<=\.tga)"))
    editions = [
        fold(match["game"] or "") or _EDITIONS.get(fold(match["root"]).rpartition("mods/")[2], "")
        for match in found
    ]
    wanted = plan.edition or max(editions, default="")
    if not plan.edition and {"d1", "d2"} <= set(editions) and plan.game.generation:
        wanted = f"d{plan.game.generation}"
    for match, edition in zip(found, editions, strict=True):
        if edition not in ("", wanted):
            plan.leave(match.string, f"for another game (see --edition {edition})")
        else:
            folder = texture_folder(fold(match["level"] or MISSION))
            plan.add_image(match.string, f"{folder}/{match['stem']}", rank=not match["game"])
    descent_missions.take_missions(plan)


TARGET = Target(
    name="d2x-xl-1",
    game="descent",
    formats=("tga",),
    default_format="tga",
    plain_tga=True,
    in_mods_folder=True,
    telltale_paths=r"""/mods/[^/\n]+/textures/.*\.tga$ | /(s?level[0-9]+|d[12])/.*\.tga$
        | \#[0-9]+\.tga$ | \.(hog|mn2|msn)$""",
    read=read,
    default_name=default_name,
    reads_level_art=reads_level_art,
    lay_out=lay_out,
    arrange=descent_missions.move_missions,
    install=descent_missions.install,
)
