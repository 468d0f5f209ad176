"""Files whose names were meant to be a texture's, but have a typo or a suffix that a program added."""

import re
from collections.abc import Collection, Iterator
from functools import cache, partial
from itertools import count

from modpipe.files.text import fold
from modpipe.images.channels import MAP_SUFFIXES
from modpipe.images.names import file_stem, texture_name
from modpipe.problems.diagnostics import Diagnostic, diagnose
from modpipe.problems.wording import MAX_SUGGESTIONS, closest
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


def renaming_hint(file: ImageFile, wanted: dict[str, str]) -> str | None:
    """For a file that nothing uses, the hint that names what it was probably meant to be."""
    name = _FRAME.sub("", fold(file.stem))
    meant = next(_before_suffixes(name, wanted), None) or closest(name, wanted)
    return _renaming(file, wanted[meant]) if meant and meant != name else None


def misspelt_files(resolution: Resolution) -> Iterator[Diagnostic]:
    """Files that count as replacements although no known texture has their name."""
    game, wanted, suggestions = resolution.mod.game, cache(partial(wanted_stems, resolution)), count()
    for level, scope in resolution.scopes.items() if game.assets else ():
        for texture in scope.values():
            if texture.asset or texture.source.line or not texture.picks or game.spellings(texture.key):
                continue
            file, name = texture.picks[0].file, fold(texture.source.stem)
            meant = _clear_slip(name, wanted())
            # While the game is known only in part, a name that is merely close to another may be right.
            if not meant and next(suggestions) < MAX_SUGGESTIONS and game.complete:
                meant = closest(name, wanted())
                meant = None if meant and resolution.is_replaced(texture_name(meant), level) else meant
            if meant:
                message = f"{game.title} has no texture called {texture.key}."
                hint = _renaming(file, wanted()[meant])
                yield diagnose("unknown-texture", file.shown, message, hint, texture=texture.key)


def _clear_slip(name: str, wanted: Collection[str]) -> str | None:
    suffixed = (stem for stem in _before_suffixes(name, wanted) if _UPSCALERS.match(name, len(stem)))
    return next(suffixed, None) or next((one for one in _swaps(name) if one != name and one in wanted), None)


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
