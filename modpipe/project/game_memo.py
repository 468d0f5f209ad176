"""Facts that take long to work out from a game's data, kept for as long as its files stay the same."""

from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

import msgspec
from msgspec import Struct

from modpipe.files.cache import Cache, digest
from modpipe.files.disk import Disk, Listing, Stamp
from modpipe.files.stamps import is_settled
from modpipe.games.protocol import Game

Fact = TypeVar("Fact")


class _Stored(Struct, array_like=True):
    """The facts, and all that had been read when they were worked out."""

    listings: dict[str, Listing]
    stamps: dict[str, Stamp | None]
    facts: dict[bytes, bytes]


class GameMemo:
    """`game` has just been opened through `disk`, which began at the time `started`."""

    def __init__(self, game: Game, disk: Disk, started: int) -> None:
        self._game = game
        self._disk = disk
        self._started = started
        self._opened_from = game.traits.id, [*disk.listings], [*disk.stamps]
        self._has_news = False

    def get(self, question: object, kind: type[Fact], work_out: Callable[[], Fact]) -> Fact:
        """`question` must hold all that decides the fact, apart from the game's files."""
        key = digest(question)
        if key not in self._facts:
            self._facts[key], self._has_news = msgspec.msgpack.encode(work_out()), True
        return msgspec.msgpack.decode(self._facts[key], type=kind)

    def save(self) -> None:
        """Damage is reported only while it is read, so nothing is kept of a game that has some."""
        listings, stamps = dict(self._disk.listings), dict(self._disk.stamps)
        is_provable = all(is_settled(stamp, self._started) for stamp in stamps.values() if stamp)
        if self._has_news and is_provable and not self._game.is_damaged:
            self._has_news = False
            Cache().store(self._key, _Stored(listings, stamps, dict(self._facts)))

    @cached_property
    def _key(self) -> bytes:
        return digest(("game memo", ascii(self._opened_from)))

    @cached_property
    def _facts(self) -> dict[bytes, bytes]:
        stored = Cache().load(self._key, _Stored)
        if not stored:
            return {}
        disk, earlier = self._disk, Disk()
        earlier.listings, earlier.stamps = stored.listings, stored.stamps
        if earlier.changed():
            return {}
        # The game now need not read these files, but `watch` must still follow them.
        same_folders = all(disk.listing(path) == one for path, one in stored.listings.items())
        same_files = all(disk.stamp(path) == one for path, one in stored.stamps.items())
        return stored.facts if same_folders and same_files else {}
