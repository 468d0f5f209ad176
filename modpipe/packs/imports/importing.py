"""`import`: a pack becomes a new mod, whole or not at all."""

import os
import re
from collections.abc import Callable
from functools import partial
from typing import Any, cast

from msgspec import Struct

from modpipe.files.disk import Disk, folders_up, leads_into, list_folder
from modpipe.files.workers import Progress, each
from modpipe.files.writing import create_file, is_temporary, writing_to
from modpipe.games import GameId, find_game
from modpipe.games.protocol import Game
from modpipe.packs.contents import PackContents
from modpipe.packs.extra_files import LeftOut
from modpipe.packs.import_plan import ImportPlan, Installation, Transfer
from modpipe.packs.imports.glow import add_black_masks
from modpipe.packs.imports.other_files import add_other_files
from modpipe.packs.imports.own_settings import settings_text, take_settings
from modpipe.packs.imports.staging import finish_killed, staged
from modpipe.packs.names import is_portable
from modpipe.packs.options import TargetName
from modpipe.packs.targets import Target, find_target
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.errors import BadData, ModpipeError
from modpipe.project import mappings, settings
from modpipe.project.mapping_document import line_text
from modpipe.project.paths import existing_folder
from modpipe.project.settings import StrPath

# The layouts that are easiest to tell come first.
_RECOGNITION_ORDER: tuple[TargetName, ...] = ("d2x-xl", "quake", "gzdoom", "tfe", "d2x-xl-1")
_FOLDERS_AROUND = 3  # the one that holds the pack, and two above it for GAME/mods/NAME

Search = Callable[[GameId | None], Installation]  # finds the game, when a target asks for it


class NotAPack(ModpipeError):
    """Its hint speaks of the options of `import`."""


class ImportedFile(Struct, frozen=True, gc=False):
    """`file` is a path from the mod's folder, and `source` one in the pack."""

    file: str
    source: str


class Imported(Struct, frozen=True, kw_only=True):
    """`files` has the images and their maps."""

    target: TargetName
    files: list[ImportedFile]
    other_files: list[ImportedFile]
    left_out: list[LeftOut]
    diagnostics: list[Diagnostic]


def import_pack(
    pack: StrPath,
    out: StrPath,
    *,
    target: TargetName | None = None,
    edition: str | None = None,
    game: GameId | None = None,
    game_dir: StrPath | None = None,
    progress: Progress | None = None,
) -> Imported:
    """Makes the mod `out`, which must be new or empty, from a folder or archive in an engine's layout."""
    path, folder = os.path.abspath(pack), os.path.abspath(out)
    given = existing_folder(game_dir, "game folder") if game_dir else None
    return unpack(
        path, folder, game, partial(find_installation, path, folder, given), target, edition, progress
    )


def unpack(
    pack: str,
    folder: str,
    game: GameId | None,
    search: Search,
    target: TargetName | None = None,
    edition: str | None = None,
    progress: Progress | None = None,
) -> Imported:
    _check_destination(pack, folder)
    contents = open_contents(pack)
    engine = find_target(target) if target else recognise(contents, game, search)
    plan = ImportPlan(contents, edition and edition.lower(), partial(search, game or engine.game))
    engine.read(plan)
    if not any(transfer.is_texture for transfer in plan.transfers.values()):
        reasons = [f"{name} is left out: {why}." for name, why in plan.left_out.items()]
        hint = reasons[-1] if reasons else "If it is for another engine, name that with --target."
        raise NotAPack(f"{pack} holds no textures for {engine.name} that can be used.", hint)
    theirs = take_settings(plan)
    game = game or theirs.get("game") or _likely_game(engine, plan, search)
    add_other_files(plan, game)
    transfers = list(plan.transfers.values())
    with writing_to(folder), staged(folder) as staging:
        outcomes = each(partial(_write, staging), transfers, progress, "Importing", plan.weight)
        if engine.map_encoding:
            made = [name for names in outcomes if isinstance(names, list) for name in names]
            add_black_masks(staging, made, plan, game)
        for name, text in _project_files(plan, game, theirs).items():
            create_file(os.path.join(staging, name), text.encode())
    return _result(engine.name, plan, outcomes)


def _likely_game(engine: Target, plan: ImportPlan, search: Search) -> GameId:
    """A mapping file serves any game, so the one that is installed decides, unless modpipe made the pack."""
    if mappings.FILE_NAME in plan.transfers and not plan.is_ours and (found := search(None)).folder:
        return cast(GameId, found.game.traits.id)
    return engine.game


def _result(target: TargetName, plan: ImportPlan, outcomes: list[list[str] | str]) -> Imported:
    result = Imported(target=target, files=[], other_files=[], left_out=[], diagnostics=[])
    for transfer, outcome in zip(plan.transfers.values(), outcomes, strict=True):
        source = transfer.sources[0]
        if isinstance(outcome, str):
            plan.leave(source, "it cannot be used")
            message = f"{source.rpartition('/')[2]} cannot be imported: {outcome}."
            result.diagnostics.append(
                diagnose("damaged-data", source, message, "Get a fresh copy of the pack.")
            )
        else:
            files = result.files if transfer.is_texture else result.other_files
            files.extend(ImportedFile(name, source) for name in outcome)
    result.left_out.extend(LeftOut(name, why) for name, why in sorted(plan.left_out.items()))
    return result


def open_contents(path: str) -> PackContents:
    try:
        if not os.path.exists(path):
            raise BadData("it does not exist")
        return PackContents(path)
    except BadData as error:
        hint = "Give a folder, zip, PK3, PAK or GOB. Unpack any other archive first."
        raise NotAPack(f"{path} cannot be imported: {error}.", hint) from None


def recognise(contents: PackContents, game: GameId | None, search: Search) -> Target:
    """A bare `textures/` folder would suit several engines, so then the installed game decides."""
    paths = "\n".join(f"/{path}" for path in contents.files).lower()
    for name in _RECOGNITION_ORDER:
        target = find_target(name)
        may_be = game in (None, target.game) or name == "d2x-xl"  # a mapping file serves any game
        if may_be and re.search(target.telltale_paths, paths, re.VERBOSE | re.MULTILINE):
            return target
    found = None if game else search(None)
    meant = found.game.traits.id if found and found.folder else game
    return next(
        (one for one in map(find_target, _RECOGNITION_ORDER[1:]) if one.game == meant), find_target("quake")
    )


def find_installation(pack: str, mod: str, given: str | None, game: GameId | None) -> Installation:
    """The game in the folder given, else the one that the mod or the pack lies in."""
    folders = [given] if given else []
    if not given and os.path.basename(mods := os.path.dirname(mod)).lower() == "mods":
        folders.append(os.path.dirname(mods))
    folders += folders_up(os.path.dirname(pack), 0 if given else _FOLDERS_AROUND)
    disk = Disk()
    for folder in folders:
        if (found := find_game(disk, folder, mod, game)).installed or (given and found.assets):
            return Installation(found, folder)
    return Installation(Game(found.traits), None)


def _check_destination(pack: str, folder: str) -> None:
    if leads_into(folder, pack):
        raise ModpipeError(f"{folder} is the pack, or lies inside it.", "Choose another folder with -o.")
    with writing_to(folder):
        if finish_killed(folder):
            message = f"An earlier import into {folder} had been cut short, and is now complete."
            raise ModpipeError(message, "For another pack, choose a new folder with -o.")
    listing = list_folder(folder)
    names = [*listing.files, *listing.folders, *listing.links]
    if os.path.isfile(folder) or not all(is_temporary(name) or name == ".git" for name in names):
        hint = (
            "Import into a new folder. To build on the pack from a mod of yours, name it as that mod's base."
        )
        raise ModpipeError(f"{folder} is already there and is no empty folder, so it is left alone.", hint)


def _write(folder: str, transfer: Transfer) -> list[str] | str:
    """The names of the files that it made, or why it could not."""
    try:
        files = transfer.make()
        for name, data in files.items():
            if not is_portable(name):
                raise BadData("its name is not legal on Windows")
            path = os.path.join(folder, name)
            try:
                if not os.path.isdir(parent := os.path.dirname(path)):
                    os.makedirs(parent, exist_ok=True)
            except (FileExistsError, NotADirectoryError):
                raise BadData("a file has the name of its folder") from None
            if not create_file(path, data):
                raise BadData("another file or folder has its name")
    except BadData as error:
        return str(error)
    return list(files)


def _project_files(plan: ImportPlan, game: GameId, theirs: dict[str, Any]) -> dict[str, str]:
    """A mapping file that came with the pack is already there, and stays."""
    lines = "".join(f"{line_text(name, stem)}\n" for name, stem in sorted(plan.lines.items()))
    return {
        mappings.FILE_NAME: f"[{mappings.MISSION}]\n{lines}",
        settings.FILE_NAME: settings_text(game, theirs),
    }
