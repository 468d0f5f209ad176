"""One build, as the documents and the art that the page asks for."""

import hashlib
import os
from contextlib import suppress

from msgspec.structs import replace

from modpipe.builds.builder import Built
from modpipe.files.text import fold, read_lines
from modpipe.games.asset import Asset
from modpipe.images.channels import EMISSIVE, channel_of
from modpipe.images.names import split_frame
from modpipe.images.palette import Palette
from modpipe.materials.emissive.methods import summary_of
from modpipe.materials.material import FileMaterial, StockMaterial
from modpipe.materials.other_maps import other_maps
from modpipe.materials.unpainted import find_unpainted, may_be_unpainted, painted_keys
from modpipe.previews.documents import Card, Detail, FrameInfo, LevelCards, LevelSummary, Overview
from modpipe.previews.render import Art, Renderer, is_large, needs_draft
from modpipe.problems.diagnostics import Diagnostic
from modpipe.problems.errors import BadData
from modpipe.problems.repeats import first_of_kind
from modpipe.project.mappings import MAX_BYTES, MAX_LINE_LENGTH, MISSION
from modpipe.project.mod import Mod
from modpipe.resolution.coverage import coverage
from modpipe.resolution.explanation import Explanation, explanation
from modpipe.resolution.manifest import Frame
from modpipe.resolution.texture import Texture

_LEFT_OUT = "The game's own art is left out of this page."
_BASE_LEFT_OUT = "The pictures of the mod's bases are left out of this page."
_MAX_LINE_PROBLEMS = 20  # in one texture's panel


class Catalog:
    """`arts` has, by id, all that a document has named so far. Nothing else is ever drawn.

    `game_version` must differ whenever the game's files do. Without `game_art` their pixels are left out,
    and without `base_art` those of the bases.
    """

    def __init__(
        self,
        built: Built,
        renderer: Renderer,
        game_version: str = "",
        game_art: bool = True,
        base_art: bool = True,
    ) -> None:
        self.resolution = built.resolution
        self.game = self.resolution.mod.game
        self.arts: dict[str, Art] = {}
        self._game_files: dict[tuple[str, ...], tuple[str, ...]] = {}
        self._built_frames: dict[str, list[Frame]] = {}  # by the id of a replacement's art
        self._manifest = built.manifest
        self._library = built.library
        self._renderer = renderer
        self._game_art = game_art and not self.resolution.mod.is_locked
        self._base_art = base_art
        self._palettes = self.resolution.mod.palettes
        declared = [(palette.colours, sorted(palette.fullbright)) for palette in self._palettes.declared]
        self._game_version = content_id(game_version, declared)
        self._mission = {key: self.card(key, MISSION) for key in self.resolution.scopes[MISSION]}
        self.overview = Overview(
            mod=self._manifest.mod,
            game=self.game.title,
            mappings_file=self.resolution.mod.mappings_file,
            encoding=self._manifest.encoding,
            mission=list(self._mission.values()),
            levels=[self._summary(level) for level in self.resolution.levels],
            diagnostics=self._manifest.diagnostics,
            first_of_kind=first_of_kind(self._manifest.diagnostics),
            lines=_quoted_lines(self.resolution.mod, self._manifest.diagnostics),
        )

    def has(self, level: str, key: str | None = None) -> bool:
        return level in self.resolution.scopes and (key is None or bool(self.resolution.texture(key, level)))

    def level(self, level: str) -> LevelCards:
        if self.resolution.usage(level) is None:
            return LevelCards(None, [])
        keys = list(self.resolution.visible(level))
        cards = (self.card(key, level) for key in keys)
        return LevelCards(keys, [card for card in cards if card != self._mission.get(card.key)])

    def card(self, key: str, level: str) -> Card:
        texture = self._texture(key, level)
        source, (after, before) = texture.source, self._arts(texture, level)
        shown = after or (before if texture.status == "stock" else None)
        if shown and isinstance(shown.material, StockMaterial):
            glowing = self._renderer.glows(shown)
        else:
            glowing = bool(shown and any(frame.emissive for frame in self._built_frames[shown.id]))
        if texture.picks:
            origin, frames = texture.picks[0].file.shown, len(texture.rects or texture.picks)
        else:
            origin = source.art.origin if source.art else source.line.value if source.line else source.stem
            frames = texture.asset.frames if texture.asset else 0
        group = self.game.animation_by_key.get(key)
        return Card(
            key,
            texture.status,
            source.layer.via,
            origin,
            source.line.number if source.line else None,
            after.id if after else None,
            before.id if before else None,
            len(group.keys) if group else frames if texture.animated else 0,
            glowing,
            source.layer_name,
            texture.asset.kind if texture.asset else None,
            tuple(file.shown for file in texture.files[1:]),
            any(fold(os.path.basename(pick.folder.path)) == level for pick in texture.picks),
        )

    def detail(self, key: str, level: str) -> Detail:
        texture, group = self._texture(key, level), self.game.animation_by_key.get(key)
        after, before, note = self._frames(texture, level)
        start, seconds = 0, (texture.asset or Asset).frame_seconds
        if group and (after or texture.status == "stock"):
            # Each frame is a texture of its own, and the game plays stock frames among the replaced ones.
            members = {
                k: self._frames(self._texture(k, level), level) for k in group.keys if self.has(level, k)
            }
            played = {
                k: new[0] if new else replace(old[0], stock=True)
                for k, (new, old, _) in members.items()
                if new or old
            }
            if key in played:
                start, seconds = list(played).index(key), group.frame_seconds
                before = [frame for _, old, _ in members.values() for frame in old[:1]]
                after = list(played.values()) if any(new for new, _, _ in members.values()) else []
        palette = self.palette(key, level)
        after = _with_scales(after, before, texture.asset)
        why = self.explanation(key, level)
        shades = len(palette.shades) if palette else 0
        return Detail(self.card(key, level), after, before, start, seconds, shades, why, note)

    def explanation(self, key: str, level: str) -> Explanation:
        """Without what the frames and the overview's problems of the texture say already."""
        why = explanation(self.resolution, key, level)
        about_lines = [problem for problem in why.diagnostics if not problem.texture]
        return replace(why, result=None, diagnostics=about_lines[:_MAX_LINE_PROBLEMS])

    def palette(self, key: str, level: str) -> Palette | None:
        """The one whose colormap shades this texture."""
        return self._palettes.for_shading(self.game.assets.get(key), self.resolution.mod.game_level(level))

    def painted(self, level: str) -> set[str]:
        return painted_keys(self._library, level)

    def _summary(self, level: str) -> LevelSummary:
        scope, known = self._manifest.levels[level], self.game.levels.get(level)
        own = [self.card(key, level) for key in scope.textures]
        return LevelSummary(
            level,
            known.title if known else "",
            own,
            scope.used,
            coverage(self.resolution, level, self.painted(level)),
        )

    def _texture(self, key: str, level: str) -> Texture:
        texture = self.resolution.texture(key, level)
        assert texture, "callers ask `has` first"
        return texture

    def _arts(self, texture: Texture, level: str) -> tuple[Art | None, Art | None]:
        """What replaces a texture, and what it replaces."""
        *_, last = self.resolution.sources.ranked(texture.key, level)
        before = self._game_image(last.art if last.layer.owner == "game" else None, level)
        if texture.source.layer.owner == "level":
            return self._game_image(texture.source.art, level), before
        return self._files(texture, level) if self._game_art or not texture.is_games else None, before

    def _game_image(self, asset: Asset | None, level: str) -> Art | None:
        if not asset or not self._game_art:
            return None
        material = self._library.stock(asset, level)
        owner = None if self.game.assets.get(asset.key) is asset else level
        palette, light = material.palette and material.palette.name, material.recipe and material.recipe.light
        art = Art(content_id(self._game_version, asset.key, asset.name, owner, palette, light), material)
        return self.arts.setdefault(art.id, art)

    def _unpainted(self, texture: Texture, level: str) -> tuple[str, ...]:
        """The texture's files that are the game's art."""
        if (asked := (texture.key, *(pick.file.path for pick in texture.picks))) not in self._game_files:
            suspect = may_be_unpainted(self._library, texture)
            self._game_files[asked] = find_unpainted(self._library, texture, level).paths if suspect else ()
        return self._game_files[asked]

    def _is_withheld(self, texture: Texture) -> bool:
        return texture.source.layer.owner == "base" and not self._base_art

    def _files(self, texture: Texture, level: str) -> Art | None:
        if self._is_withheld(texture):
            return None
        hidden = () if self._game_art else self._unpainted(texture, level)
        borrowed = [] if self._base_art else [file for pick in texture.picks for file in pick.borrowed]
        if borrowed:
            texture = replace(texture, picks=tuple(pick.borrowing(()) for pick in texture.picks))
        if not (material := self._library.replacement(texture, level, hidden)):
            return None
        own = self._manifest.levels[level].textures.get(texture.key) if level != MISSION else None
        usable = {image.file.shown: image.file.info.sha256 for image in material.images}
        frames = [f for f in (own or self._manifest.mission.textures[texture.key]).frames if f.file in usable]
        if any(channel_of(file.stem) is EMISSIVE for file in borrowed):
            frames = [replace(frame, emissive=None) for frame in frames]
        # A map's name holds a hash of its content.
        contents = [(usable[f.file], f.rect, f.emissive and f.emissive.file) for f in frames]
        painted = [{name: file.info.sha256 for name, file in image.maps.items()} for image in material.images]
        art = Art(
            content_id(contents, painted, material.comparisons, material.sprite, self.game.traits.id),
            material,
        )
        self.arts.setdefault(art.id, art)
        self._built_frames.setdefault(art.id, frames)
        return art

    def _frames(self, texture: Texture, level: str) -> tuple[list[FrameInfo], list[FrameInfo], str]:
        """The frames after and before, and why some are absent."""
        frames: list[list[FrameInfo]] = []
        is_games = texture.source.layer.owner in ("game", "level")
        is_left_out = not self._game_art and (is_games or self._unpainted(texture, level))
        note = _LEFT_OUT if is_left_out else _BASE_LEFT_OUT if self._is_withheld(texture) else ""
        for art in self._arts(texture, level):
            try:
                frames.append(self._frames_of(art) if art else [])
            except BadData as error:
                frames.append([])
                note = f"The game's picture cannot be shown: {error}."
                note += "" if self._palettes.declared else " Give --game-dir or --palette."
        return frames[0], frames[1], note

    def _frames_of(self, art: Art) -> list[FrameInfo]:
        material, frames = art.material, []
        if isinstance(material, FileMaterial):
            for number, built in enumerate(self._built_frames[art.id]):
                image, emissive = material.image_of(number).file, built.emissive
                file = self._manifest.files[image.shown]
                named = None if built.rect else split_frame(image.stem)[1]
                width, height = built.rect[2:] if built.rect else (file.width or 0, file.height or 0)
                method, lit = (emissive.method, emissive.pixels) if emissive else (None, 0)
                info = FrameInfo(art.id, number, image.shown, width, height, method, lit, named)
                maps = tuple(other_maps(material, number))
                large, draft = is_large(material, number), needs_draft(material, number)
                frames.append(replace(info, large=large, draft=draft, maps=maps))
        elif isinstance(material, StockMaterial):
            name = f"{material.asset.name} in {material.asset.origin}"
            for number, frame in enumerate(material.frames(self._renderer.loader())):
                method, lit = summary_of(frame.glow)
                frames.append(FrameInfo(art.id, number, name, *frame.picture.size, method, lit))
        return frames


def _with_scales(frames: list[FrameInfo], stock: list[FrameInfo], asset: Asset | None) -> list[FrameInfo]:
    """A sprite's frames differ in size by nature. Those of a surface all cover the same wall."""
    if len({(frame.width, frame.height) for frame in frames}) < 2:
        return frames
    sprite = asset.stands_alone if asset else len({frame.width / frame.height for frame in frames}) > 1
    if sprite and len(stock) == len(frames):
        return [replace(new, scale=new.width / old.width) for new, old in zip(frames, stock, strict=True)]
    if sprite:
        return frames
    return [replace(frame, scale=frame.width / frames[0].width) for frame in frames]


def _quoted_lines(mod: Mod, problems: list[Diagnostic]) -> dict[int, str]:
    numbers = sorted(
        {problem.line for problem in problems if problem.line and problem.file == mod.mappings_file}
    )
    with suppress(BadData):
        if numbers and mod.mappings_path:
            lines = read_lines(mod.disk.read(mod.mappings_path, MAX_BYTES))
            return {n: lines[n - 1].strip()[:MAX_LINE_LENGTH] for n in numbers if n <= len(lines)}
    return {}


def content_id(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]
