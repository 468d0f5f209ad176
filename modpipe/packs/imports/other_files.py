"""The files of a pack that are no textures: levels, readme and licence come along, and the rest is listed."""

import posixpath
import re

from modpipe.files.ownership import PACK_RECORD
from modpipe.files.text import fold
from modpipe.games import GameId, game_package
from modpipe.packs.import_plan import ImportPlan
from modpipe.packs.names import composed, is_portable
from modpipe.packs.targets import INSTALL_FILE
from modpipe.packs.useful_files import is_document


def add_other_files(plan: ImportPlan, game: GameId) -> None:
    traits = game_package(game).TRAITS
    wrapper = posixpath.commonpath([posixpath.dirname(path) for path in plan.files])
    roots = {*plan.roots, f"{wrapper}/"}
    for path in plan.files:
        if path in plan.taken or path in plan.left_out:
            continue
        ends = [0, *(slash.end() for slash in re.finditer("/", path))]
        name = composed(path[max(end for end in ends if path[:end] in roots) :])
        folded = fold(name)
        if name == PACK_RECORD or (plan.is_ours and name == INSTALL_FILE):
            continue  # the next pack gets its own
        if re.fullmatch(traits.game_files, folded, re.VERBOSE):
            plan.leave(path, "the game's own")
        elif not is_portable(name):
            plan.leave(path, "its name is not legal on Windows")
        elif is_document(folded) or re.fullmatch(r"[^/]*\.(txt|md)", folded):
            plan.add_copy(path, _free_name(plan, name))
        elif re.fullmatch(traits.mod_files, folded, re.VERBOSE):
            plan.add_copy(path, name)
        else:
            plan.leave(path, "a mod has no place for it")


def _free_name(plan: ImportPlan, name: str) -> str:
    """Each part of a pack may have a licence of its own."""
    stem, extension = posixpath.splitext(name)
    return f"{stem} {len(plan.transfers)}{extension}" if fold(name) in plan.transfers else name
