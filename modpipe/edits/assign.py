"""`assign`: gives a texture a picture, by one line of the mapping file."""

import os
from collections.abc import Iterator, Sequence
from tempfile import TemporaryDirectory
from typing import Unpack

from msgspec import Struct

from modpipe.edits.edit import Edit, mapping_edit
from modpipe.edits.edited_texture import EditedTexture
from modpipe.edits.new_images import IncomingFile, NewImage, StemChooser, read_images, stage, without_number
from modpipe.files.disk import is_inside, list_folder, read_file
from modpipe.files.locks import turn_at
from modpipe.files.text import fold
from modpipe.files.writing import writing_to
from modpipe.images.channels import MAP_SUFFIXES
from modpipe.images.names import split_frame
from modpipe.images.read import EXTENSIONS
from modpipe.packs.stack import open_mod
from modpipe.problems.diagnostics import has_errors
from modpipe.problems.errors import BadData, ModpipeError, cause
from modpipe.problems.wording import count
from modpipe.project import mappings
from modpipe.project.mapping_document import MappingDocument, fits_a_line
from modpipe.project.mod import Mod
from modpipe.project.paths import mod_folder
from modpipe.project.settings import Options, StrPath
from modpipe.resolution.layers import Source
from modpipe.resolution.sources import Sources


class Assigned(Struct, frozen=True):
    """`lines` has each texture's new value. `copied` has the paths of the mod's new files."""

    level: str
    lines: dict[str, str]
    copied: list[str]
    notes: list[str]


class Assignment(Struct, frozen=True):
    """An edit that has been checked and not yet applied, and what the artist should know about it."""

    edit: Edit
    lines: dict[str, str]
    notes: list[str]


def assign(
    mod: StrPath,
    texture: str,
    file: StrPath | Sequence[StrPath],
    level: str | int | None = None,
    **options: Unpack[Options],
) -> Assigned:
    """Gives a texture an image, or the frames of an animation, in one level or mission-wide.

    A file from outside the mod's texture folders is copied in. `file` may also be the name of one in there.
    """
    typed = [os.fspath(one) for one in ([file] if isinstance(file, str | os.PathLike) else file)]
    with writing_to("the folder for temporary files", is_chosen=False):
        temporary = TemporaryDirectory(prefix="modpipe-")
    with temporary as scratch, turn_at(mod_folder(mod)):
        sources = Sources(open_mod(mod, options))
        edited = EditedTexture.typed(sources, texture, sources.level(level))
        paths = [path for one in typed for path in with_companions(_find(edited, one), edited)]
        plan = plan_files(edited, list(dict.fromkeys(paths)), scratch)
        plan.edit.apply()
    return Assigned(edited.level, plan.lines, list(plan.edit.images), plan.notes)


def plan_files(edited: EditedTexture, paths: Sequence[str], scratch: str) -> Assignment:
    """For files on disk, which are used where they lie if a line can reach them there."""
    files = [IncomingFile.at(path) for path in paths]
    images = read_images(files)
    for value in filter(_document(edited.mod).can_hold, _values_for(edited, images[0].file)):
        texture = edited.texture(source := edited.source_of(value))
        if {image.file.path for image in images} == {pick.file.path for pick in texture.picks}:
            notes = _warnings_about(edited, source) + edited.caveats()
            edit = mapping_edit(edited.mod, dict.fromkeys(edited.places, value))
            return Assignment(edit, {edited.name: value}, notes)
    return plan_copies(edited, images, scratch)


def plan_copies(edited: EditedTexture, images: Sequence[NewImage], scratch: str) -> Assignment:
    """For images that are to be copied in. They wait in `scratch`, an empty folder, under their new names."""
    chooser = StemChooser(edited.sources.own, _document(edited.mod).can_hold)
    edited.mod.trust.add(scratch)
    values, lines, copies, notes = {}, {}, {}, []
    for number, (one, wish, endings) in enumerate(_files_by_texture(edited, images)):
        stem, is_there = chooser.stem_for(wish, one.name, endings)
        try:
            os.mkdir(folder := os.path.join(scratch, str(number)))
            stage(stem, endings, folder)
        except OSError as error:
            message = f"Cannot copy the files: {cause(error)}."
            raise ModpipeError(message, "Check that there is space for temporary files.") from None
        layer = one.source_of(stem).layer
        notes += _warnings_about(one, Source(layer, stem, (one.sources.folders.at(folder),))) + one.caveats()
        values.update(dict.fromkeys(one.places, stem))
        lines[one.name] = stem
        for name in () if is_there else (stem + ending for ending in endings):
            copies[os.path.join(chooser.folder, name)] = os.path.join(folder, name)
    return Assignment(mapping_edit(edited.mod, values, copies), lines, list(dict.fromkeys(notes)))


def _files_by_texture(
    edited: EditedTexture, images: Sequence[NewImage]
) -> Iterator[tuple[EditedTexture, str, dict[str, str]]]:
    """Each texture that gets a line, with the stem that it would like and its files."""
    first, asset = images[0], edited.asset
    stem, frame = split_frame(first.file.stem)
    if len(images) == 1:
        width, height = first.header.size
        is_animated = bool(asset.frames) if asset else frame == 0
        if asset and asset.frames > 1 and (height % width or height == width):
            raise ModpipeError(
                f"{edited.key} has {asset.frames} frames, but {first.file.name} is one picture.",
                f"Choose {asset.frames} numbered files together, or a film strip: a column of squares.",
            )
        yield edited, stem, first.endings("#0" if is_animated else "")
    elif keys := edited.played_with:
        if len(keys) != len(images):
            message = f"The animation of {edited.key} has {count(len(keys), 'frame')}, not {len(images)}."
            raise ModpipeError(message, f"Choose {len(keys)} numbered files, or one for this frame alone.")
        for key, image in zip(keys, images, strict=True):
            yield EditedTexture.of_key(edited.sources, key, edited.level), image.file.stem, image.endings("")
    elif asset and not asset.frames:
        raise ModpipeError(
            f"{edited.key} is not animated, but these are {len(images)} frames.", "Choose one picture."
        )
    else:
        endings = {
            end: path for n, image in enumerate(images) for end, path in image.endings(f"#{n}").items()
        }
        yield edited, without_number(first.file.stem), endings


def _warnings_about(edited: EditedTexture, source: Source) -> list[str]:
    """Refuses files that would be an error, and returns the warnings."""
    problems = edited.texture(source).problems
    for problem in problems:
        if has_errors([problem]):
            raise ModpipeError(problem.message, problem.hint)
    return [problem.message for problem in problems]


def _values_for(edited: EditedTexture, file: IncomingFile) -> list[str]:
    """The ways in which a line might name a file where it lies."""
    mod, stem = edited.mod, split_frame(file.stem)[0]
    values = [stem, f"%{stem}"]
    if mod.lies_in_game and is_inside(file.path, mod.folder):
        values.append(f"{mod.shown(os.path.dirname(file.path))}/{stem}")
    return [
        value
        for value in values
        if fits_a_line(edited.name, value, mod.game) and mod.trust.may_read(file.path)
    ]


def _document(mod: Mod) -> MappingDocument:
    try:
        return MappingDocument(
            read_file(mod.mappings_path, mappings.MAX_BYTES) if mod.mappings_path else b"", mod.game
        )
    except BadData as error:
        hint = "Save it as plain text in UTF-8."
        raise ModpipeError(f"{mod.mappings_file} cannot be edited: {error}.", hint) from None


def _find(edited: EditedTexture, typed: str) -> str:
    """A path from the current folder or the mod's, or a value as a line would have it."""
    mod = edited.mod
    for start in os.getcwd(), mod.folder:
        if os.path.isfile(path := os.path.join(start, typed)):
            return _as_the_mod_has_it(os.path.abspath(path), mod)
    stem, extension = os.path.splitext(typed) if typed.lower().endswith(EXTENSIONS) else (typed, "")
    source = edited.source_of(stem or ".")
    for folder in source.folders:
        for file in folder.images.get(fold(source.stem)) or folder.images.get(f"{fold(source.stem)}#0", []):
            if file.path.lower().endswith(extension.lower()) and file.trusted:
                return file.path
    problem = "is a folder" if os.path.isdir(typed) else "does not exist"
    raise ModpipeError(
        f"The picture {typed} {problem}.", "Give a path, or the name of a file in the mod's textures folder."
    )


def _as_the_mod_has_it(path: str, mod: Mod) -> str:
    """The mod's folder may have been named through a link, or in another letter case."""
    real, real_mod = os.path.realpath(os.path.dirname(path)), os.path.realpath(mod.folder)
    if not is_inside(real, real_mod):
        return path
    parts = os.path.relpath(real, real_mod).split(os.sep)
    folder = mod.disk.folder(mod.folder, *parts) or real
    return mod.disk.file(folder, os.path.basename(path)) or path


def with_companions(path: str, edited: EditedTexture) -> list[str]:
    """A file with its maps. `door#0.png` brings the other frames too, unless the texture is a still."""
    folder, name = os.path.split(path)
    stem, extension = os.path.splitext(fold(name))
    base, frame = split_frame(stem)
    names = {fold(one): one for one in list_folder(folder).files}
    images = [name]
    if frame is not None and (not edited.asset or edited.asset.frames or edited.played_with):
        parts = {
            one: split_frame(key.removesuffix(extension))
            for key, one in names.items()
            if key.endswith(extension)
        }
        images = [one for one, (its_base, number) in parts.items() if its_base == base and number is not None]
    maps = (
        names.get(fold(os.path.splitext(image)[0]) + suffix + ending)
        for image in images
        for suffix in MAP_SUFFIXES
        for ending in EXTENSIONS
    )
    return [os.path.join(folder, one) for one in (*images, *filter(None, maps))]
