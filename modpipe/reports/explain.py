"""`explain`: why a texture gets its file."""

from typing import Unpack

from modpipe.files.text import fold
from modpipe.images.names import split_frame
from modpipe.packs.stack import open_mod
from modpipe.problems.errors import ModpipeError
from modpipe.problems.wording import HOW_TO_LIST_TEXTURES, did_you_mean
from modpipe.project.mappings import MISSION
from modpipe.project.settings import Options, StrPath
from modpipe.resolution.explanation import Explanation, explanation
from modpipe.resolution.mod_index import keys_of
from modpipe.resolution.resolution import Resolution
from modpipe.resolution.sources import Sources


def explain(
    mod: StrPath, texture: str, level: str | int | None = None, **options: Unpack[Options]
) -> Explanation:
    """Why a texture gets what it gets in one level, or mission-wide."""
    sources = Sources(open_mod(mod, options))
    level = sources.level(level)
    key = keys_of(sources.game, split_frame(fold(texture.strip()))[0])[0]
    known = {*sources.game.assets}.union(*map(sources.affected, (MISSION, *sources.levels)))
    if key not in known and sources.game.complete:
        hint = did_you_mean(key, sorted(known), HOW_TO_LIST_TEXTURES)
        raise ModpipeError(f"Neither the game nor the mod has a texture called {texture}.", hint)
    return explanation(Resolution(sources, [level]), key, level)
