"""Why a line finds no file, and what was probably meant."""

import os
import re
from itertools import product

from modpipe.files.text import fold
from modpipe.games.asset import Asset
from modpipe.images.names import split_frame
from modpipe.problems.wording import MAX_SUGGESTIONS, closest
from modpipe.project.mod import Mod
from modpipe.resolution.image_folders import ImageFolder
from modpipe.resolution.layers import Source

Problem = tuple[str, str, str]  # rule, message, hint


class MissingFiles:
    def __init__(self, mod: Mod) -> None:
        self._mod = mod
        self._hints: dict[tuple[str, tuple[ImageFolder, ...]], str] = {}

    def problem(self, key: str, source: Source, asset: Asset | None) -> Problem:
        stem = source.stem
        if asset and any(folder.holds(fold(stem)) for folder in source.folders):
            if asset.frames:
                message = f"{key} is an animation of {asset.frames} frames, but {stem} is a single picture."
                hint = f"Supply {stem}#0 to {stem}#{asset.frames - 1}, or one film strip as {stem}#0."
                return "still-for-animation", message, hint
            message = f"{key} is not animated, but {stem} has only numbered frames."
            return "animation-for-still", message, f"Supply one picture named {stem}, with no #0."
        value = source.line.value if source.line else stem
        return "missing-file", f"There is no dds, png or tga file for {value}.", self._hint(value, source)

    def _hint(self, value: str, source: Source) -> str:
        if value[0] == "%" and not source.mod.mappings.texture_folder:
            return "A value with % needs `texture folder: PATH` below [settings]."
        if not source.stem.strip("."):
            return "The value ends at a folder. Add the file's name, without its extension."
        if source.typed_folder and source.typed_folder.forbidden:
            return "Copy the file into the mod, or allow its network folder with --allow."
        if source.typed_folder and not source.typed_folder.found:
            typed = source.typed_folder.text
            return f"The folder {typed} was not found. Paths start at the game folder (--game-dir)."
        asked = source.stem, source.folders
        if asked not in self._hints:
            meant = self._meant(*asked) if len(self._hints) < MAX_SUGGESTIONS else None
            where = source.folders[-1].shown if source.folders else "the mod's textures folder"
            advice = f"Put {source.stem}.png in {where}, or correct the line."
            if illegal := re.search('[<>:"|?*]', source.stem):
                advice = f"Windows allows no {illegal[0]} in a file's name. Choose another name for the file."
            self._hints[asked] = meant or advice
        return self._hints[asked]

    def _meant(self, typed: str, folders: tuple[ImageFolder, ...]) -> str | None:
        stem = fold(typed)
        slips = {
            r"\.(dds|png|tga|jpe?g|bmp|psd)$": "Leave out the extension",
            r"\s+(;|#|//).*": "A comment needs a line of its own",
            r"^[\"'\u201c]|[\"'\u201d]$": "Leave out the quotes",
        }
        for pattern, advice in slips.items():
            fixed = re.sub(pattern, "", typed, flags=re.IGNORECASE)
            if fixed != typed and any(folder.holds(fold(fixed)) for folder in folders):
                return f"{advice}: did you mean {fixed}?"
        for folder in folders:
            for name in self._mod.disk.listing(folder.path).files:
                if fold(os.path.splitext(name)[0]) == stem:
                    return f"{name} is there, but it must be saved as dds, png or tga."
        if padded := padded_frames(typed, folders):
            return padded
        names = {name: folder for folder in folders for name in folder.images}
        if close := closest(stem, names.keys()):
            return f"Did you mean {split_frame(names[close].images[close][0].stem)[0]}?"
        return None


def padded_frames(stem: str, folders: tuple[ImageFolder, ...]) -> str | None:
    """Advice, if frames are there but have numbers such as #01."""
    for folder, number, digits in product(folders, (0, 1), range(2, 7)):
        if files := folder.images.get(f"{fold(stem)}#{number:0{digits}}"):
            cause = f"{files[0].stem} is no frame, since the game looks for numbers with no zero in front."
            return f"{cause} Name the files {stem}#0, {stem}#1 and so on."
    return None
