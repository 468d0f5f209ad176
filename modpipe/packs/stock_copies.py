"""The game's own art in a mod: what would change nothing stays out, and what has to ship is named."""

import os
from collections.abc import Mapping

from modpipe.files.workers import each
from modpipe.materials.library import Library
from modpipe.materials.unpainted import adds_to_picture, find_unpainted, may_be_unpainted
from modpipe.packs.globs import Globs
from modpipe.packs.options import PackOptions
from modpipe.problems.diagnostics import Diagnostic
from modpipe.project.mappings import MISSION
from modpipe.resolution.texture import Texture


def stock_copies(
    library: Library, scopes: Mapping[str, Mapping[str, Texture]], options: PackOptions
) -> tuple[dict[tuple[str, str], Texture], list[Diagnostic]]:
    """The textures to leave out, by level and key, and a warning for each that ships the game's art."""
    mod = library.resolution.mod
    include = Globs(mod.settings.pack.include)

    def is_included(texture: Texture) -> bool:
        paths = (pick.file.path.removeprefix(mod.folder + os.sep) for pick in texture.picks)
        return any(include.match(path.replace(os.sep, "/")) for path in paths)

    suspects = [
        (level, texture)
        for level, scope in scopes.items()
        for texture in scope.values()
        if options.ships(texture) and may_be_unpainted(library, texture) and not is_included(texture)
    ]
    found = each(lambda suspect: find_unpainted(library, suspect[1], options.level or suspect[0]), suspects)
    copies, warnings, channels = {}, [], options.target.map_paths
    for (level, texture), unpainted in zip(suspects, found, strict=True):  # the mission's come first
        key = texture.key
        undoes_mission = level != MISSION and key in scopes[MISSION] and (MISSION, key) not in copies
        undoes_base = texture.is_own and library.resolution.sources.is_in_base(key, level)
        is_needed = undoes_mission or undoes_base
        if unpainted.is_stock and not (is_needed or adds_to_picture(library, texture, level, channels)):
            copies[level, key] = texture
        elif unpainted.paths:
            name = os.path.basename(unpainted.paths[0])
            message = f"{name} is the game's own art, but {key} needs it, so it is in the pack."
            hint = "Paint over it, or check that you may share it."
            warnings.append(texture.problem("ships-game-art", mod.mappings_file, message, hint))
    return copies, warnings
