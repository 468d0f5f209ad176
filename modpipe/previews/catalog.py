"""One build, as the documents and the art that the page asks for."""

from msgspec.structs import replace

from modpipe.builds.build import Built
from modpipe.games.protocol import Asset
from modpipe.images.palette import Palette
from modpipe.previews.art import Art, FileArt, FileFrame, GameArt, content_id
from modpipe.previews.documents import Card, Detail, FrameInfo, LevelSummary, LevelView, Overview
from modpipe.previews.render import Renderer
from modpipe.problems.errors import BadData
from modpipe.project.mappings import MISSION
from modpipe.resolution.explanation import explanation
from modpipe.resolution.report import coverage
from modpipe.resolution.texture import Texture

_LEFT_OUT = "The game's own art is left out of this page."


class Catalog:
    """`arts` has, by id, all that a document has named so far. Nothing else is ever drawn.

    `edition` must differ whenever the game's files do. Without `game_art` their pixels are left out.
    """

    def __init__(self, built: Built, renderer: Renderer, edition: str = "", game_art: bool = True) -> None:
        self.resolution = built.resolution
        self.game = self.resolution.mod.game
        self.arts: dict[str, Art] = {}
        self._manifest = built.manifest
        self._renderer = renderer
        self._game_art = game_art
        self._palettes = self.resolution.mod.palettes
        declared = [(palette.colours, sorted(palette.fullbright)) for palette in self._palettes.declared]
        self._edition = content_id(edition, declared)
        self._animations = {key: group for group in self.game.animations() for key in group.keys}
        self._mission = {key: self.card(key, MISSION) for key in self.resolution.scopes[MISSION]}
        self.overview = Overview(
            mod=self._manifest.mod,
            game=self.game.title,
            mappings_file=self.resolution.mod.mappings_file,
            encoding=self._manifest.encoding,
            mission=list(self._mission.values()),
            levels=[self._summary(level) for level in self.resolution.levels],
            diagnostics=self._manifest.diagnostics,
        )

    def has(self, level: str, key: str | None = None) -> bool:
        return level in self.resolution.scopes and (key is None or bool(self.resolution.texture(key, level)))

    def level(self, level: str) -> LevelView:
        if self.resolution.usage(level) is None:
            return LevelView(None, [])
        keys = list(self.resolution.visible(level))
        cards = (self.card(key, level) for key in keys)
        return LevelView(keys, [card for card in cards if card != self._mission.get(card.key)])

    def card(self, key: str, level: str) -> Card:
        texture = self._texture(key, level)
        source, (after, before) = texture.source, self._arts(texture, level)
        if isinstance(shown := after or (before if texture.status == "stock" else None), GameArt):
            glowing = self._renderer.glows(shown)
        else:
            glowing = bool(shown and any(frame.emissive for frame in shown.frames))
        if texture.picks:
            origin, frames = texture.picks[0].file.shown, len(texture.rects or texture.picks)
        else:
            origin = source.art.origin if source.art else source.line.value if source.line else source.stem
            frames = texture.asset.frames if texture.asset else 0
        group = self._animations.get(key)
        return Card(
            key,
            texture.status,
            source.via,
            origin,
            source.line.number if source.line else None,
            after.id if after else None,
            before.id if before else None,
            len(group.keys) if group else frames if texture.animated else 0,
            glowing,
        )

    def detail(self, key: str, level: str) -> Detail:
        texture, group = self._texture(key, level), self._animations.get(key)
        after, before, note = self._shots(texture, level)
        start, seconds = 0, (texture.asset or Asset).frame_seconds
        if group and (after or texture.status == "stock"):
            # Each frame is a texture of its own, and the game plays stock frames among the replaced ones.
            members = {
                k: self._shots(self._texture(k, level), level) for k in group.keys if self.has(level, k)
            }
            played = {k: (new or old)[0] for k, (new, old, _) in members.items() if new or old}
            if key in played:
                start, seconds = list(played).index(key), group.frame_seconds
                before = [shot for _, old, _ in members.values() for shot in old[:1]]
                after = list(played.values()) if any(new for new, _, _ in members.values()) else []
        palette = self.palette(key, level)
        why = replace(explanation(self.resolution, key, level), result=None)  # the shots say as much
        shades = len(palette.shades) if palette else 0
        return Detail(self.card(key, level), after, before, start, seconds, shades, why, note)

    def palette(self, key: str, level: str) -> Palette | None:
        """The one whose colormap shades this texture."""
        asset = self.game.assets.get(key)
        own = self._palettes.of(asset, self.resolution.mod.game_level(level)) if asset else None
        return own or next(iter(self._palettes.declared), None)

    def _summary(self, level: str) -> LevelSummary:
        scope, known = self._manifest.levels[level], self.game.levels.get(level)
        own = [self.card(key, level) for key in scope.textures]
        return LevelSummary(
            level, known.title if known else "", own, scope.used, coverage(self.resolution, level)
        )

    def _texture(self, key: str, level: str) -> Texture:
        texture = self.resolution.texture(key, level)
        assert texture, "callers ask `has` first"
        return texture

    def _arts(self, texture: Texture, level: str) -> tuple[FileArt | GameArt | None, GameArt | None]:
        """What replaces a texture, and what it replaces."""
        source = texture.source
        if source.via == "pog":
            return self._game_image(source.art, level), self._game_image(texture.asset, level)
        stock = source.art or texture.asset
        if not source.art and level in self.game.levels and not self.game.traits.own_art_wins:
            stock = self.game.own_art(level).get(texture.key, stock)
        is_shown = self._game_art or source.via != "game"
        return self._files(texture, level) if is_shown else None, self._game_image(stock, level)

    def _game_image(self, asset: Asset | None, level: str) -> GameArt | None:
        if not asset or not self._game_art:
            return None
        art = GameArt(self._palettes, asset, self.resolution.mod.game_level(level), self._edition)
        self.arts.setdefault(art.id, art)
        return art

    def _files(self, texture: Texture, level: str) -> FileArt | None:
        if not texture.picks:
            return None
        own = self._manifest.levels[level].textures.get(texture.key) if level != MISSION else None
        entry, facts = own or self._manifest.mission.textures[texture.key], self.resolution.facts
        frames = [
            FileFrame(pick.file, facts[pick.file.path].sha256, rect, built.emissive)
            for (pick, rect), built in zip(texture.frames(), entry.frames, strict=True)
            if pick.file.trusted and facts[pick.file.path].header
        ]
        if not frames:
            return None
        art = FileArt(self.resolution, texture, level, frames)
        self.arts.setdefault(art.id, art)
        return art

    def _shots(self, texture: Texture, level: str) -> tuple[list[FrameInfo], list[FrameInfo], str]:
        """The frames after and before, and why some are absent."""
        shots: list[list[FrameInfo]] = []
        note = _LEFT_OUT if not self._game_art and texture.source.via in ("pog", "game") else ""
        for art in self._arts(texture, level):
            try:
                shots.append(self._shots_of(art) if art else [])
            except BadData as error:
                shots.append([])
                note = f"The game's image cannot be shown: {error}."
                note += "" if self._palettes.declared else " Give --game-dir or --palette."
        return shots[0], shots[1], note

    def _shots_of(self, art: FileArt | GameArt) -> list[FrameInfo]:
        shots = []
        if isinstance(art, GameArt):
            name = f"{art.asset.name} in {art.asset.origin}"
            for number, (picture, glow) in enumerate(art.frames(self._renderer.memory)):
                method, lit = (glow.method, glow.pixels) if glow else (None, 0)
                shots.append(FrameInfo(art.id, number, name, *picture.size, method, lit))
            return shots
        for number, frame in enumerate(art.frames):
            file, emissive = self._manifest.files[frame.file.shown], frame.emissive
            width, height = frame.rect[2:] if frame.rect else (file.width or 0, file.height or 0)
            method, lit = (emissive.method, emissive.pixels) if emissive else (None, 0)
            shots.append(FrameInfo(art.id, number, frame.file.shown, width, height, method, lit))
        return shots
