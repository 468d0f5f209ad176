"""Files whose names were meant to be a texture's, but have a typo or a suffix that a program added."""

import os
import re
from collections.abc import Collection, Iterator

from modpipe.files.text import fold
from modpipe.images.channels import MAP_SUFFIXES
from modpipe.images.names import file_stem
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.wording import closest
from modpipe.resolution.image_folders import ImageFile
from modpipe.resolution.resolution import Resolution

_SEPARATOR = re.compile(r"[-_. (#]")
_FRAME = re.compile(r"(?<=.)#[0-9]+")
_UPSCALERS = re.compile(r"[-_. (]+(out|hd|hires|[0-9]+x|x[0-9]+|upsca|waifu|(real)?-?esrgan)")


def wanted_stems(resolution: Resolution) -> dict[str, str]:
    """By their folded spelling, the file names that a texture or a line looks for."""
    mod = resolution.mod
    stems = [file_stem(asset.name) for asset in mod.game.assets.values()]
    stems += [texture.source.stem for texture in resolution.textures() if texture.status == "missing"]
    return {fold(stem): stem for stem in stems}


def did_you_mean(file: ImageFile, wanted: dict[str, str]) -> str | None:
    """For a file that nothing uses, the hint that names what it was probably meant to be."""
    name = _FRAME.sub("", fold(file.stem))
    meant = next(_before_suffixes(name, wanted), None) or closest(name, wanted)
    return _renaming(file, wanted[meant]) if meant and meant != name else None


def misspelt_files(resolution: Resolution) -> Iterator[Diagnostic]:
    """Where the game's textures are known only in part, any name may be one. So only clear slips count."""
    game = resolution.mod.game
    guessed = [t for t in resolution.textures() if t.picks and t.is_own and not (t.asset or t.source.line)]
    wanted = wanted_stems(resolution) if guessed and game.assets else {}
    for texture in guessed if wanted else ():
        file, name = texture.picks[0].file, fold(texture.source.stem)
        suffixed = (stem for stem in _before_suffixes(name, wanted) if _UPSCALERS.match(name, len(stem)))
        meant = next(suffixed, None) or next((one for one in _swaps(name) if one in wanted), None)
        if meant and not game.spellings(texture.key):
            message = f"No known texture is named like {os.path.basename(file.path)}."
            hint = _renaming(file, wanted[meant])
            yield diagnose("unknown-texture", file.shown, message, hint, texture=texture.key)


def _before_suffixes(name: str, wanted: Collection[str]) -> Iterator[str]:
    """The wanted names that it starts with, longest first."""
    starts = [name[: separator.start()] for separator in _SEPARATOR.finditer(name)]
    return (start for start in reversed(starts) if start in wanted)


def _swaps(name: str) -> Iterator[str]:
    for at in range(len(name) - 1):
        if name[at : at + 2].isalpha():
            yield name[:at] + name[at + 1] + name[at] + name[at + 2 :]


def _renaming(file: ImageFile, stem: str) -> str:
    frame = _FRAME.search(file.stem)
    suffix = next((word for word in re.findall("_[a-z]+", fold(file.stem)) if word in MAP_SUFFIXES), "")
    return f"Did you mean {stem}{frame[0] if frame else ''}{suffix}{file.path[-4:]}? If so, rename the file."
