"""What a pack must allow for when the player installs the mod's bases beneath it."""

from modpipe.images.channels import channel_of
from modpipe.project.mappings import MISSION
from modpipe.resolution.resolution import Resolution
from modpipe.resolution.texture import Texture


class InstalledBases:
    """There are none beneath a merged pack."""

    def __init__(self, resolution: Resolution, merge: bool) -> None:
        self._resolution = resolution
        self._exist = bool(resolution.mod.bases) and not merge

    def lend(self, texture: Texture, path: str) -> bool:
        """Whether the texture's map at this path is a base's, so that the player has it already."""
        return self._exist and any(path == one.path for pick in texture.picks for one in pick.borrowed)

    def replace(self, key: str, level: str) -> bool:
        return self._exist and self._resolution.sources.is_in_base(key, level)

    def channels(self, texture: Texture) -> set[str]:
        """Those in which a base has a map. Engines find maps by name, so it would show on the mod's image."""
        found = self._resolution.beneath.get(texture.picks[0].file.path) if self._exist else None
        return {channel_of(file.stem).name for pick in found[1] for file in pick.maps} if found else set()

    def level_rivals(self) -> set[tuple[str, str]]:
        """By level and key, where a base's texture for one level would beat the mod's for the whole game."""
        scopes = self._resolution.scopes
        return {
            (level, key)
            for base in self._resolution.sources.indexes[1:]
            for level in (self._resolution.levels if self._exist else ())
            for key in base.affected(level)
            if key in scopes[MISSION] and scopes[MISSION][key].is_own and key not in scopes[level]
        }
