"""Back to stock: removes a texture's line, and no image."""

from modpipe.edits.edit import Edit, mapping_edit
from modpipe.edits.edited_texture import EditedTexture
from modpipe.problems.errors import ModpipeError
from modpipe.problems.wording import listed
from modpipe.project.mappings import MISSION, MappingLine
from modpipe.resolution.choice import choose
from modpipe.resolution.layers import Source
from modpipe.resolution.mod_index import keys_of


def removable_line(edited: EditedTexture) -> MappingLine | None:
    """The level's line, or else the mission's."""
    own = edited.sources.own.lines
    return own.get(edited.level, {}).get(edited.key) or own.get(MISSION, {}).get(edited.key)


def plan_removal(edited: EditedTexture) -> tuple[Edit, MappingLine, list[str]]:
    """The edit, the line that it removes, and a sentence for each thing that still replaces the texture."""
    line, sources = removable_line(edited), edited.sources
    ranked = [
        source
        for source in sources.ranked(edited.key, edited.level)
        if (source.layer.owner == "level" or not source.art) and not (line and source.line is line)
    ]
    notes = [_still_applies(edited, source) for source in ranked]
    if not line:
        raise ModpipeError(f"{edited.key} has no line to remove.", " ".join(notes))
    lines = [one for one in sources.own.lines_for(edited.key) if one.section == line.section]
    others = {key for one in lines for key in keys_of(sources.game, one.name)} - {edited.key}
    if others:
        notes.append(f"The line was for {listed(sorted(others))} too.")
    if line.section == MISSION and (levels := _levels_with_their_own(edited)):
        notes.append(f"It is still replaced in {listed(levels)}.")
    return mapping_edit(edited.mod, {(one.section, one.name): None for one in lines}), line, notes


def _still_applies(edited: EditedTexture, source: Source) -> str:
    picks = () if source.art else choose(source, edited.asset)
    if source.layer.owner == "base":
        return f"It comes from the base {source.layer_name}, whose files are not this mod's to change."
    if source.line:
        return f"{source.layer.title.capitalize()} `{source.line.text}` still applies."
    if picks:
        return (
            f"{picks[0].file.shown} still applies, because it is named like the texture. Rename or move it."
        )
    return f"It still comes from {source.layer.title}."


def _levels_with_their_own(edited: EditedTexture) -> list[str]:
    own = edited.sources.own
    return [
        level
        for level in edited.sources.levels
        if level != edited.level and edited.key in {*own.lines.get(level, ()), *own.same_named.get(level, ())}
    ]
