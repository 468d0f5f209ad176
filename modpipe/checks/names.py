"""Names in the mapping file and the settings, held against the game and each other."""

from collections.abc import Iterator

from modpipe.files.text import fold
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.wording import HOW_TO_LIST_TEXTURES, MAX_SUGGESTIONS, did_you_mean, listed
from modpipe.project.glow_rules import GlowRules
from modpipe.project.mappings import MISSION, MappingLine
from modpipe.resolution.mod_index import keys_of
from modpipe.resolution.resolution import Resolution, is_surface


def unknown_textures(resolution: Resolution) -> Iterator[Diagnostic]:
    mod, game = resolution.mod, resolution.mod.game
    lines = mod.mappings.lines if game.complete else []
    unknown = [line for line in lines if not game.find(line.name) and not game.spellings(line.name)]
    for number, line in enumerate(unknown):
        hint = did_you_mean(line.name, game.assets if number < MAX_SUGGESTIONS else (), HOW_TO_LIST_TEXTURES)
        message = f"{game.title} has no texture called {line.name}."
        yield diagnose("unknown-texture", mod.mappings_file, message, hint, line.number, line.name)


def unknown_levels(resolution: Resolution) -> Iterator[Diagnostic]:
    mod, levels, is_open = resolution.mod, resolution.mod.game.levels, resolution.mod.game.traits.open_levels
    hint = f"The levels are {listed(levels, 12)}."
    for level in resolution.levels if mod.game.knows_all_levels else ():
        if level not in levels:
            message = f"The mission has no {level}, so nothing that is meant for it shows."
            if is_open:
                message = (
                    f"There is no level {level} here, so its textures show only for players who have it."
                )
            if line := mod.mappings.headings.get(level):
                yield diagnose("unknown-level", mod.mappings_file, message, hint, line)
            folder = resolution.sources.own.texture_folders.get(level)
            if folder and not resolution.sources.own.is_named_by_path(folder):
                advice = f"A folder in textures is a level's: rename it, or move its files up. {hint}"
                yield diagnose(
                    "for-other-maps" if is_open else "unknown-level", folder.shown, message, advice
                )


def for_other_maps(resolution: Resolution) -> Iterator[Diagnostic]:
    """Files that are named like no known texture, in a game where some other map may have that name."""
    game = resolution.mod.game
    for level, scope in resolution.scopes.items() if game.traits.open_names else ():
        files = [t for t in scope.values() if not (t.source.line or t.asset or game.spellings(t.key))]
        if not (files and game.complete and (level == MISSION or level in game.levels)):
            continue
        message = f"No level here has {listed([t.key for t in files])}, but the pictures are kept for others."
        yield diagnose("for-other-maps", files[0].source.folders[0].shown, message, "Check the names.")


def unused_lines(resolution: Resolution) -> Iterator[Diagnostic]:
    """Lines for a texture that their level never shows, or that the level's own art replaces first."""
    mod = resolution.mod
    shown = {level: usage.may_show for level in mod.game.levels if (usage := resolution.usage(level))}
    if mod.game.knows_all_levels and len(shown) == len(mod.game.levels):
        shown[MISSION] = frozenset().union(*shown.values())
    for level, keys in shown.items():
        for key, line in resolution.sources.own.lines.get(level, {}).items():
            texture = resolution.texture(key, level)
            if texture and is_surface(texture) and keys.isdisjoint(keys_of(mod.game, line.name)):
                users = [other for other in mod.game.levels if key in shown.get(other, ())]
                message = f"{'No level shows' if level == MISSION else f'{level} never shows'} {line.name}."
                hint = f"It is used in {listed(users)}." if users else "Check the name, or remove the line."
                yield diagnose("not-in-level", mod.mappings_file, message, hint, line.number, key)
            elif texture and texture.source.layer.owner == "level" and texture.source.art:
                message = f"{texture.source.art.origin} replaces {key} in {level}, and beats this line."
                hint = f"Remove the texture from the {mod.game.traits.winning_level_art}, or remove the line."
                yield diagnose("overridden-by-pog", mod.mappings_file, message, hint, line.number, key)


def also_same_named(resolution: Resolution) -> Iterator[Diagnostic]:
    """Files that a line uses, and that replace another texture through their name."""
    if not resolution.mod.game.assets:
        return
    lines: dict[str, MappingLine] = {}
    for texture in resolution.textures():
        if texture.source.line and texture.picks and fold(texture.source.stem) != texture.source.line.name:
            lines.setdefault(texture.picks[0].file.path, texture.source.line)
    for texture in resolution.textures():
        by_name = texture.is_own and not texture.source.line and texture.picks
        if by_name and (line := lines.get(texture.picks[0].file.path)):
            message = f"{line.value} is named like a game texture, so it replaces {texture.key} too."
            hint = "Rename the file if you did not mean that."
            yield diagnose(
                "also-same-named", resolution.mod.mappings_file, message, hint, line.number, texture.key
            )


def partial_animations(resolution: Resolution) -> Iterator[Diagnostic]:
    for animation in resolution.mod.game.animations():
        for scope in resolution.scopes.values():
            replaced = [scope[key] for key in animation.keys if key in scope]
            left = [
                key for key in animation.keys if key not in scope and key not in resolution.scopes[MISSION]
            ]
            if replaced and left:
                message = f"{replaced[0].key} is replaced, but its animation also has {listed(left)}."
                hint = "Replace every frame, or the texture will flicker between old and new."
                yield replaced[0].problem("partial-animation", resolution.mod.mappings_file, message, hint)


def unused_rules(resolution: Resolution) -> Iterator[Diagnostic]:
    mod, table = resolution.mod, resolution.mod.settings.emissive
    if not table or not mod.settings_path:
        return
    file, rules = mod.shown(mod.settings_path), GlowRules(table)
    keys = sorted({texture.key for texture in resolution.textures()})
    used = set(map(rules.name_for, keys))
    for name, rule in table.items():
        if name not in used:
            hint = did_you_mean(fold(name), keys, "Rules go by the game's name for a texture, not its file.")
            yield diagnose("unused-rule", file, f"The glow rule {name} fits no replaced texture.", hint)
        elif rule == "stock" and not mod.game.assets:
            message = (
                f"The glow rule {name} does nothing: it copies the stock glow, but there is no game data."
            )
            yield diagnose("rule-needs-data", file, message, "Say where the game is, with --game-dir.")
