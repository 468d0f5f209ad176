"""One edit of a mod: new images, and new values in one of its two text files. It can be taken back."""

import filecmp
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, Protocol

from msgspec import Struct

from modpipe.files.disk import is_inside
from modpipe.files.editing import add_file, edit_file
from modpipe.problems.errors import BadData, ModpipeError, cause
from modpipe.project import mappings
from modpipe.project.mapping_document import MappingDocument, Place
from modpipe.project.mod import Mod


class Outdated(ModpipeError):
    """An edit can no longer be undone or redone."""


class Document(Protocol):
    def get(self, place: Any, /) -> Any: ...
    def set(self, place: Any, value: Any, /) -> None: ...
    def to_bytes(self) -> bytes: ...


class _State(Struct, frozen=True):
    """The whole text file, or None if there is none, and its values at the places that an edit sets."""

    data: bytes | None
    values: Mapping[Any, Any]


class Edit:
    """`images` has the path of each new file in the mod, with that of the file to copy there."""

    def __init__(
        self,
        folder: str,
        path: str,
        read: Callable[[bytes], Document],
        values: Mapping[Any, Any],
        images: Mapping[str, str] | None = None,
    ) -> None:
        self.path = path
        self.images = dict(images or {})
        self._folder = folder
        self._read = read
        self._values = values
        self._states: tuple[_State, _State] | None = None  # before and after
        self._was_reverted = False

    @property
    def changes_something(self) -> bool:
        return bool(self.images or (self._states and self._states[0].data != self._states[1].data))

    def apply(self) -> None:
        """Images come first, so that no line is ever without its file. A failure leaves nothing behind."""
        copied = []
        try:
            for target, source in self.images.items():
                with _changing(target):
                    _copy(source, inside(self._folder, target))
                copied.append(target)
            self._change_text(self._forward)
        except BaseException:
            for target in copied:
                with suppress(OSError):
                    os.remove(target)
            raise

    def revert(self) -> list[str]:
        """Removes its images too, but returns those that stay because they were painted on or are in use."""
        assert self._states, "it was applied"
        before, after = self._states
        found: list[bytes | None] = []

        def backward(data: bytes | None) -> bytes | None:
            found.append(data)
            return self._moved(data, after, before)

        self._change_text(backward)
        self._was_reverted = True
        present = [path for path in self.images if os.path.lexists(path)]
        with _changing(self._folder):
            # A file that was edited by hand may have another line for these images.
            if found[-1] != after.data or not all(map(self._is_as_copied, present)):
                self.images = {path: source for path, source in self.images.items() if path not in present}
                return present
            for path in present:
                os.remove(inside(self._folder, path))
        return []

    def _is_as_copied(self, path: str) -> bool:
        return not os.path.islink(path) and filecmp.cmp(path, self.images[path], shallow=False)

    def _change_text(self, change: Callable[[bytes | None], bytes | None]) -> None:
        with _changing(self.path):
            edit_file(inside(self._folder, self.path), mappings.MAX_BYTES, change)

    def _forward(self, data: bytes | None) -> bytes | None:
        document = self._read(data or b"")
        before = _State(data, {place: document.get(place) for place in self._values})
        if self._was_reverted and self._states:
            self._require(before.values, self._states[0], self._states[1])
        for place, value in self._values.items():
            document.set(place, value)
        self._states = (
            before,
            _State(document.to_bytes() if before.values != self._values else data, self._values),
        )
        return self._states[1].data

    def _moved(self, data: bytes | None, start: _State, end: _State) -> bytes | None:
        if data == start.data:
            return end.data
        document = self._read(data or b"")
        self._require({place: document.get(place) for place in self._values}, start, end)
        for place, value in end.values.items():
            document.set(place, value)
        return document.to_bytes()

    def _require(self, values: Mapping[Any, Any], *states: _State) -> None:
        """Undo and redo must not overwrite what somebody has typed since."""
        if all(values != state.values for state in states):
            name = os.path.basename(self.path)
            raise Outdated(f"That line of {name} has been changed since, so it is left alone.")


def mapping_edit(
    mod: Mod, values: Mapping[Place, str | None], images: Mapping[str, str] | None = None
) -> Edit:
    for misnamed in () if mod.mappings_path else mod.misnamed_mappings():
        raise ModpipeError(misnamed.message, misnamed.hint)
    path = mod.mappings_path or os.path.join(mod.folder, mappings.FILE_NAME)
    return Edit(mod.folder, path, partial(MappingDocument, game=mod.game), values, images)


def inside(folder: str, path: str) -> str:
    """The real path of a file that may be written: no link may lead out of the mod."""
    if not is_inside(real := os.path.realpath(path), os.path.realpath(folder)):
        name = os.path.relpath(path, folder).replace(os.sep, "/")
        raise ModpipeError(
            f"{name} lies behind a link that leads out of the mod, so it is left alone.",
            "Replace the link with a copy of what it leads to.",
        )
    return real


def _copy(source: str, target: str) -> None:
    os.makedirs(os.path.dirname(target), exist_ok=True)
    if not add_file(target, partial(shutil.copyfile, source)):
        raise BadData("another file has taken that name")


@contextmanager
def _changing(path: str) -> Iterator[None]:
    name = os.path.basename(path)
    try:
        yield
    except BadData as error:
        hint = "Save it as UTF-8 in a text editor." if "1252" in str(error) else ""
        raise ModpipeError(f"{name} was not changed: {error}.", hint) from None
    except OSError as error:
        hint = "Check that there is space and that you may write there."
        raise ModpipeError(f"Cannot write {name}: {cause(error)}.", hint) from None
