"""Exported images that nobody has painted on. They are still the game's art, and would change nothing."""

import os
from collections.abc import Mapping

from modpipe.files.blob import Blob
from modpipe.files.ownership import EXPORT_SEAL
from modpipe.files.text import fold
from modpipe.files.workers import each
from modpipe.images.names import texture_name
from modpipe.images.picture import Picture
from modpipe.materials.emissive.methods import is_untouched_export
from modpipe.materials.library import Library
from modpipe.materials.loader import Loader
from modpipe.packs.globs import Globs
from modpipe.problems.errors import BadData
from modpipe.project.glow_rules import GlowRules
from modpipe.project.mappings import MISSION
from modpipe.resolution.texture import Texture


def stock_copies(
    library: Library, scopes: Mapping[str, Mapping[str, Texture]], only_level: str | None
) -> dict[tuple[str, str], Texture]:
    """By level and key. One that undoes the mission's replacement in its level does change something."""
    mod = library.resolution.mod
    rules, include = GlowRules(mod.settings.emissive), Globs(mod.settings.pack.include)
    candidates = [
        (level, texture)
        for level, scope in scopes.items()
        for key, texture in scope.items()
        if texture.asset and texture.is_own and not texture.source.line and not rules.get(key)
        if not any(
            include.match(os.path.relpath(p.file.path, mod.folder).replace(os.sep, "/"))
            for p in texture.picks
        )
    ]
    verdicts = each(lambda found: _is_copy(library, found[1], only_level or found[0]), candidates)
    copies = {(level, t.key): t for (level, t), is_copy in zip(candidates, verdicts, strict=True) if is_copy}
    return {
        (level, key): texture
        for (level, key), texture in copies.items()
        if key not in scopes[MISSION] or (MISSION, key) in copies
    }


def _is_copy(library: Library, texture: Texture, level: str) -> bool:
    mod, loader = library.resolution.mod, Loader(library.cache)
    known = mod.game_level(level)
    variant = mod.game.own_art(known).get(texture.key) if known else None
    # A wall's file also replaces the flat of that name, and is no more the mod's for it.
    originals = [variant] if variant else mod.game.find(fold(texture_name(texture.source.stem)))
    try:
        if not all(
            file.trusted and EXPORT_SEAL in Blob.of_file(mod.disk, file.path)[-100:] for file in texture.files
        ):
            return False
        for its_map in (library.input(file) for pick in texture.picks for file in pick.maps):
            if not is_untouched_export(loader.data(its_map), loader.picture(its_map)):
                return False
        ours = [loader.picture(library.input(pick.file)).appearance() for pick in texture.picks]
        return any(
            ours == list(map(Picture.appearance, library.stock(asset, level).pictures()))
            for asset in originals
        )
    except BadData:  # told when it is packed
        return False
