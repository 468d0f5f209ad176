"""Decoded pictures and the like, kept in memory up to a limit."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakValueDictionary

MAX_MEMORY = 256 << 20

_OVERHEAD = 2048  # what an entry weighs apart from its pixels

Value = TypeVar("Value")


class Memory:
    """Keeps what was used last.

    Of two threads that want the same value, one waits while the other makes it.
    """

    def __init__(self, limit: int = MAX_MEMORY) -> None:
        self._room = limit
        self._kept: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._lock = threading.Lock()
        self._turns: WeakValueDictionary[Hashable, threading.RLock] = WeakValueDictionary()

    def get(self, key: Hashable, make: Callable[[], Value], weigh: Callable[[Value], int]) -> Value:
        with self._lock:
            turn = self._turns.setdefault(key, threading.RLock())
        with turn:
            return self._get(key, make, weigh)

    def _get(self, key: Hashable, make: Callable[[], Value], weigh: Callable[[Value], int]) -> Value:
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
                known: Value = self._kept[key][0]
                return known
        value = make()
        with self._lock:
            self._kept[key] = value, weigh(value) + _OVERHEAD
            self._room -= self._kept[key][1]
            while self._room < 0 and len(self._kept) > 1:
                self._room += self._kept.popitem(last=False)[1][1]
        return value
