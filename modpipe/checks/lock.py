"""Whether the lock still fits. With the game at hand that is a warning, and without it an error."""

import os
from collections.abc import Iterator

from modpipe.files.disk import is_inside
from modpipe.games.asset import Asset
from modpipe.materials.comparisons import FileAndStock
from modpipe.materials.library import Library
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.wording import listed
from modpipe.project.lock_file import RUN_LOCK, Lock, data_files, hash_file
from modpipe.project.mappings import MISSION
from modpipe.project.mod import Mod
from modpipe.resolution.texture import Texture


def lock_problems(library: Library) -> Iterator[Diagnostic]:
    mod = library.resolution.mod
    if not mod.lock_path:
        return
    if not (lock := mod.lock):
        yield _stale(mod, mod.lock_error)
        return
    changed = [*_changed_data(mod, lock), *_uncompared_images(library, lock)]
    if mod.is_locked:
        for file in changed:
            message = (
                f"{file.rpartition('/')[2]} is not as it was locked, and only the game can tell what follows."
            )
            yield diagnose("needs-game", file, message, RUN_LOCK)
    elif changed:
        yield _stale(mod, f"it does not know {listed(dict.fromkeys(changed), 4)} as it is now")
    elif (lock.game, [*lock.data.levels], [*lock.data.assets]) != (
        mod.game.traits.id,
        [*mod.game.levels],
        [*mod.game.assets],
    ):
        yield _stale(mod, "the game has other levels or textures now")
    elif (lock.mod, lock.place) != (mod.name, mod.shown(mod.folder)):
        yield _stale(mod, f"it was written for {lock.place}")


def all_pairs(library: Library) -> Iterator[tuple[Texture, str, list[FileAndStock]]]:
    """Each comparison that a command could ask for. A level may light the mission's texture differently."""
    mod, scopes = library.resolution.mod, library.resolution.scopes
    lights = {key: mod.game.light(one.asset, None) for key, one in scopes[MISSION].items() if one.asset}
    for level, scope in scopes.items():
        seen_in = mod.game_level(level)
        relit = {
            key: texture
            for key, texture in (scopes[MISSION].items() if seen_in else ())
            if texture.asset and mod.game.light(texture.asset, seen_in) != lights[key]
        }
        for _, texture in sorted((relit | scope).items()):
            if not texture.is_games and (pairs := library.pairs_of(texture, level)):
                yield texture, level, pairs


def _stale(mod: Mod, why: str) -> Diagnostic:
    message = f"The lock is out of date: {why}."
    return diagnose(
        "stale-lock", mod.shown(mod.lock_path or ""), message, "Run `modpipe lock`, and commit it."
    )


def _changed_data(mod: Mod, lock: Lock) -> list[str]:
    """Without the game, only the mod's own levels and art can be looked at."""
    locked = {mod.places.local(name): sha256 for name, sha256 in lock.files.items()}
    own = (path for path in data_files(mod.found_game, mod.game_disk) if is_inside(path, mod.folder))
    paths = [
        path
        for path in sorted({*locked, *own})
        if is_inside(os.path.normpath(path), mod.game_folder) or is_inside(os.path.normpath(path), mod.folder)
    ]
    if mod.lacks_game:
        is_games = mod.game_folder == mod.folder  # then the game's files lay among the mod's
        paths = [p for p in paths if is_inside(p, mod.folder) and not is_inside(p, mod.lock_path or "")]
        paths = [path for path in paths if not is_games or os.path.exists(path)]
    changed = [mod.shown(path) for path in paths if _hash(mod, path) != locked.get(path)]
    mod.memo.save()
    return changed


def _hash(mod: Mod, path: str) -> str:
    """A file that could not be read is tried again."""
    question = "hash", ascii(path), mod.game_disk.stamp(path)
    return mod.memo.get(question, str, lambda: hash_file(path)) or hash_file(path)


def _uncompared_images(library: Library, lock: Lock) -> Iterator[str]:
    from modpipe.materials.locked import locked_answer

    def plain(asset: Asset, key: str, level: str) -> object:
        is_common = library.resolution.mod.game.assets.get(key) is asset
        found = lock.data.levels.get(level)
        record = (lock.data.assets if is_common or not found else found.own_art).get(key)
        return record.plain if record else ()

    for texture, level, pairs in all_pairs(library):
        for pair in pairs:
            if not locked_answer(pair, lock.compared, plain(pair.stock.asset, texture.key, level)):
                yield pair.file.shown
