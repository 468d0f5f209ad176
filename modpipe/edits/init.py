"""`init`: the first files of a mod."""

import os
from functools import partial
from typing import Unpack

from msgspec import Struct

from modpipe.edits.workflow import workflow_for
from modpipe.files.editing import add_file
from modpipe.files.text import fold
from modpipe.files.writing import create_file, writing_to
from modpipe.images.channels import UNAMBIGUOUS_SUFFIXES
from modpipe.images.names import file_stem, texture_name
from modpipe.packs.stack import open_mod
from modpipe.problems.diagnostics import Diagnostic
from modpipe.problems.errors import ModpipeError
from modpipe.project import mappings, settings
from modpipe.project.mapping_document import MappingDocument, comment, line_text
from modpipe.project.mappings import MISSION
from modpipe.project.mod import Mod
from modpipe.project.paths import folder_meant
from modpipe.project.settings import Options, StrPath
from modpipe.resolution.resolution import Resolution
from modpipe.resolution.sources import Sources

_INTRODUCTION = """\
; Each line gives one of the game's textures a new picture:
;     texture: file name, without .dds, .png or .tga
; Pictures go in the textures folder. Frames are named "file#0", "file#1" and so on.
; A line that starts with ; does nothing.

[settings]
; A value that starts with % is looked up here. The path starts at the game folder.
; texture folder: mods/common/art
"""


class Started(Struct, frozen=True):
    """The paths that were made, and those that were already there."""

    created: list[str]
    kept: list[str]
    diagnostics: list[Diagnostic] = []


def init(
    mod: StrPath = ".", level: str | int | None = None, *, workflow: bool = False, **options: Unpack[Options]
) -> Started:
    """Starts a mod, or writes a mapping file for its textures. With `level`, lists what that level shows."""
    started = Started([], [])
    with writing_to(os.fspath(mod), is_chosen=False):
        if not os.path.exists(folder := folder_meant(mod)):
            os.makedirs(folder)
        opened = open_mod(mod, options)
        lines = _mapping_file(opened, level)
        if not opened.disk.folder(opened.folder, "textures"):
            os.mkdir(textures := os.path.join(opened.folder, "textures"))
            started.created.append(textures)
        started.diagnostics.extend(opened.misnamed_mappings())
        if opened.mappings_path or not started.diagnostics:  # a new file would be in the way of the renaming
            _create(started, opened.mappings_path, os.path.join(opened.folder, mappings.FILE_NAME), lines)
        if text := _settings_text(opened):
            _create(
                started, opened.settings_path, os.path.join(opened.folder, settings.FILE_NAME), _native(text)
            )
        if workflow:
            path, data = workflow_for(opened)
            os.makedirs(os.path.dirname(path), exist_ok=True)
            _create(started, None, path, data)
    return started


def _create(started: Started, existing: str | None, path: str, data: bytes) -> None:
    if not existing and add_file(path, partial(create_file, data=data)):
        started.created.append(path)
    else:
        started.kept.append(existing or path)


def _native(text: str) -> bytes:
    return text.replace("\n", os.linesep).encode()


def _mapping_file(mod: Mod, typed_level: str | int | None) -> bytes:
    sources = Sources(mod)
    sections: dict[str, list[str]] = {MISSION: []}
    for level, folder in sources.own.texture_folders.items():
        by_name = set(sources.own.same_named[level].values())
        for stem in folder.names():
            value = folder.first_file(stem).stem
            value = value if stem in folder.images else value.rpartition("#")[0]
            if stem in by_name and value[0] != "%":
                sections.setdefault(level, []).append(line_text(fold(texture_name(stem)), value))
            elif not stem.endswith(UNAMBIGUOUS_SUFFIXES) and not stem.startswith("."):
                sections.setdefault(level, []).append(comment(line_text("TEXTURE", value)))
    if typed_level is not None:
        level = sources.level(typed_level)
        resolution = Resolution(sources, [level])
        if resolution.usage(level) is None:
            raise ModpipeError(
                "Listing a level's textures needs the game's data.", "Say where with --game-dir."
            )
        sections.setdefault(level, []).extend(
            comment(line_text(key, file_stem(key.rpartition("/")[2])))
            for key in resolution.visible(level)
            if key not in sources.own.same_named.get(level, ())
        )
    document = MappingDocument(_native(_INTRODUCTION), mod.game)
    for level, lines in sections.items():
        document.add_section(level, lines)
    return document.to_bytes()


def _settings_text(mod: Mod) -> str:
    """What was given as options, so that it need not be typed again."""
    values: dict[str, str | None] = {"game": mod.options.get("game")}
    if mod.options.get("game_dir") and not mod.lies_in_game:
        values["game_dir"] = mod.game_folder.replace(os.sep, "/")
    return "".join(f"{key} = {settings.toml_string(value)}\n" for key, value in values.items() if value)
