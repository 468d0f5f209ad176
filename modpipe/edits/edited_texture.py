"""The texture that an edit is about, and what can be said about it afterwards."""

from collections.abc import Sequence

from modpipe.files.text import fold
from modpipe.images.info import probe
from modpipe.images.names import split_frame
from modpipe.problems.errors import ModpipeError
from modpipe.problems.wording import HOW_TO_LIST_TEXTURES, closest, did_you_mean, listed
from modpipe.project.mapping_document import Place
from modpipe.project.mappings import MISSION, MappingLine
from modpipe.resolution.choice import choose
from modpipe.resolution.layers import SectionLayer, Source
from modpipe.resolution.mod_index import keys_of
from modpipe.resolution.sources import Sources
from modpipe.resolution.texture import Texture
from modpipe.resolution.validation import Validator


class EditedTexture:
    """One texture in a level or the mission. `name` is what its line calls it."""

    def __init__(self, sources: Sources, name: str, level: str) -> None:
        self.sources = sources
        self.mod = sources.mod
        self.name = name
        self.level = level
        self.keys = keys_of(sources.game, name)
        self.key = self.keys[0]
        self.asset = sources.game.assets.get(self.key)

    @classmethod
    def typed(cls, sources: Sources, typed: str, level: str) -> "EditedTexture":
        """As in a mapping file, so `step1` is both a wall and a flat."""
        name, game = fold(typed.strip()), sources.game
        if split_frame(name)[1] is not None:
            raise ModpipeError(f"{typed} is a single frame.", f"Give all frames to {split_frame(name)[0]}.")
        edited = cls(sources, name, level)
        if edited.is_unknown and game.complete and not game.traits.open_names:
            hint = did_you_mean(name, sorted(game.assets), HOW_TO_LIST_TEXTURES)
            raise ModpipeError(f"The game has no texture called {typed}.", hint)
        return edited

    @classmethod
    def of_key(cls, sources: Sources, key: str, level: str) -> "EditedTexture":
        """Exactly one texture, even if it shares its name with another."""
        asset = sources.game.assets.get(key)
        is_shared = asset and len(keys_of(sources.game, key)) > 1
        return cls(sources, f"{asset.kind}/{key}" if asset and is_shared else key, level)

    @property
    def is_unknown(self) -> bool:
        return not self.asset and not self.sources.game.spellings(self.name)

    @property
    def places(self) -> list[Place]:
        """Where its line goes. It replaces a present one, unless that is for other textures too."""
        lines, game = self.sources.own.lines.get(self.level, {}), self.sources.game
        names = [
            line.name
            if (line := lines.get(key)) and {*keys_of(game, line.name)} <= {*self.keys}
            else self.name
            for key in self.keys
        ]
        return [(self.level, name) for name in dict.fromkeys(names)]

    @property
    def played_with(self) -> Sequence[str]:
        """The keys of its animation, in a game whose frames are textures of their own."""
        return group.keys if (group := self.sources.game.animation_by_key.get(self.key)) else ()

    def source_of(self, value: str) -> Source:
        """Where a line with this value would look."""
        lines = SectionLayer("level", "the new line", self.sources.own, self.level, self.level)
        return lines.source_of(MappingLine(0, self.level, self.name, value, ""))

    def texture(self, source: Source) -> Texture:
        """What it would get from a source."""
        picks = choose(source, self.asset)
        infos = {file.path: probe(file.path) for pick in picks for file in pick.files}
        return Validator(self.mod, infos).texture(self.key, source, picks)

    def winner(self, level: str) -> Source | None:
        return next(self.sources.ranked(self.key, level), None)

    def caveats(self) -> list[str]:
        """A sentence for each reason why its line might not show in some level."""
        game = self.sources.game
        if self.is_unknown and game.installed:
            meant = closest(self.name, sorted(game.assets))
            return [f"No level here has {self.name}." + (f" Did you mean {meant}?" if meant else "")]
        levels: dict[str, list[str]] = {}
        for level in self.sources.levels if self.level == MISSION else [self.level]:
            winner = self.winner(level)
            has_own_line = level != self.level and self.key in self.sources.own.lines.get(level, ())
            if winner and (has_own_line or winner.layer.owner == "level"):
                levels.setdefault(winner.layer.title, []).append(level)
        return [f"In {listed(where)}, {title} still wins." for title, where in levels.items()]
