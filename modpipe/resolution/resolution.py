"""The answers for a whole mod."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from modpipe.games.protocol import Usage
from modpipe.images.info import ImageInfo, probe_all
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.project.mappings import MISSION
from modpipe.resolution.choice import Pick, choose
from modpipe.resolution.image_folders import ImageFile
from modpipe.resolution.layers import Source
from modpipe.resolution.sources import Sources
from modpipe.resolution.texture import Texture
from modpipe.resolution.validation import Validator

Inspect = Callable[[Sequence[str]], Iterable[ImageInfo]]


class Resolution:
    """`scopes` has the mission's textures and, for each level, those that differ from it."""

    def __init__(
        self, sources: Sources, levels: Sequence[str] | None = None, inspect: Inspect = probe_all
    ) -> None:
        self.sources = sources
        self.mod = sources.mod
        self._usages: dict[str, Usage | None] = {}
        self.levels = [level for level in (sources.levels if levels is None else levels) if level != MISSION]
        self._chosen = {level: self._choose(level) for level in (MISSION, *self.levels)}
        self.beneath = self._find_maps_beneath() if self.mod.bases else {}
        picks = [pick for chosen in self._chosen.values() for _, _, picks in chosen for pick in picks]
        picks += [lower for _, found in self.beneath.values() for lower in found]
        self.files = {file.path: file for pick in picks for file in pick.files}
        self.infos = dict(zip(self.files, inspect(list(self.files)), strict=True))
        self.scopes: dict[str, dict[str, Texture]] = {}
        self._validate()

    def mark_broken(self, errors: dict[str, str]) -> None:
        """For files whose damage showed only when they were decoded."""
        for path, error in errors.items():
            self.infos[path] = ImageInfo(None, error, self.infos[path].sha256, self.infos[path].stamp)
        if errors:
            self._validate()

    def lend_maps(self, maps: Mapping[str, tuple[ImageFile, ...]]) -> None:
        """Gives images, by path, the maps of a lower layer."""
        for chosen in self._chosen.values() if maps else ():
            chosen[:] = [
                (key, source, tuple(pick.borrowing(maps.get(pick.file.path, ())) for pick in picks))
                for key, source, picks in chosen
            ]
        if maps:
            self._validate()

    def texture(self, key: str, level: str) -> Texture | None:
        """What a texture gets in a level, which may be its stock image."""
        if found := self.scopes[level].get(key) or self.scopes[MISSION].get(key):
            return found
        stock = next(self.sources.ranked(key, level), None)
        return Texture(key, "stock", stock, (), self.mod.game.assets.get(key)) if stock else None

    def is_replaced(self, key: str, level: str) -> bool:
        texture = self.texture(key, level)
        return bool(texture and texture.is_replaced)

    def replacements(self, level: str) -> dict[str, Texture]:
        """All that the mod changes in a level, whether or not the level shows it."""
        return dict(sorted((self.scopes[MISSION] | self.scopes[level]).items()))

    def usage(self, level: str) -> Usage | None:
        if level not in self._usages:
            self._usages[level] = self.mod.game.usage(level) if level in self.mod.game.levels else None
        return self._usages[level]

    def visible(self, level: str) -> dict[str, Texture]:
        """What a player can see in a level, stock textures included. Without game data, all replacements."""
        usage = self.usage(level)
        if usage is None:
            return self.replacements(level)
        lists_all = self.mod.game.traits.open_levels  # then a name that a level lacks is another level's
        keys = usage.used.union(
            key
            for key, texture in self.replacements(level).items()
            if key in usage.extras or not (is_surface(texture) or (lists_all and not texture.asset))
        )
        return {key: texture for key in sorted(keys) if (texture := self.texture(key, level))}

    def textures(self) -> Iterator[Texture]:
        for scope in self.scopes.values():
            yield from scope.values()

    def problems(self, textures: Iterable[Texture]) -> list[Diagnostic]:
        """What the resolver found wrong with the folders and with these textures."""
        found = [problem for texture in textures for problem in texture.problems]
        for folder in self.sources.folders.by_path:
            if error := self.mod.disk.listing(folder).error:
                message, hint = f"The folder cannot be read: {error}.", "Check its permissions."
                found.append(diagnose("unreadable-folder", self.mod.shown(folder), message, hint))
        return [problem for index in self.sources.indexes for problem in index.diagnostics] + found

    def _choose(self, level: str) -> list[tuple[str, Source, tuple[Pick, ...]]]:
        chosen = []
        assets = self.mod.game.assets
        for key in self.sources.affected(level):
            source = next(self.sources.ranked(key, level))
            picks = choose(source, assets.get(key))
            # A file in the game's hi-res folder that does not fit is not the mod's fault.
            if picks or source.layer.owner != "game":
                chosen.append((key, source, picks))
        return chosen

    def _find_maps_beneath(self) -> dict[str, tuple[Pick, list[Pick]]]:
        """By its path, each winning image with the lower layers' images that it hides and that have maps."""
        found: dict[str, tuple[Pick, list[Pick]]] = {}
        for level, chosen in self._chosen.items():
            for key, winner, picks in chosen:
                losers = (one for one in self.sources.ranked(key, level) if one.layer.owner == "base")
                for source in (one for one in losers if one.layer.index is not winner.layer.index):
                    lower = {
                        one.number: one for one in choose(source, self.mod.game.assets.get(key)) if one.maps
                    }
                    for pick in (pick for pick in picks if pick.number in lower):
                        found.setdefault(pick.file.path, (pick, []))[1].append(lower[pick.number])
        return found

    def _validate(self) -> None:
        validator = Validator(self.mod, self.infos)
        for level, chosen in self._chosen.items():
            scope = {key: validator.texture(key, source, picks) for key, source, picks in chosen}
            if level != MISSION:
                mission = self.scopes[MISSION]
                scope = {
                    k: t for k, t in scope.items() if k not in mission or mission[k].entry() != t.entry()
                }
            self.scopes[level] = scope


def is_surface(texture: Texture) -> bool:
    """Whether a level's list of textures can tell if it is shown. It cannot for sprites or unknown names."""
    return bool(texture.asset and texture.asset.kind in ("textures", "flats"))
