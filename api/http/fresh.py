"""Something made from the store, and made again when the store has changed."""

import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from ...kg.store import Store

Value = TypeVar("Value")


class Fresh(Generic[Value]):
    """`get` gives a value that holds every commit made before the call.

    Callers that wait together share one making, or steady writing would leave them all behind.
    """

    def __init__(self, store: Store, make: Callable[[], Value]) -> None:
        self._store = store
        self._make = make
        self._making = threading.Lock()
        self._made: tuple[bytes, float, Value] | None = None

    def get(self) -> Value:
        asked, stamp = time.monotonic(), self._store.stamp()
        if (made := self._made) and made[0] == stamp:
            return made[2]
        with self._making:
            made, begun, now = self._made, time.monotonic(), self._store.stamp()
            if not (made and (made[0] in (stamp, now) or made[1] > asked)):
                self._made = made = now, begun, self._make()
            return made[2]

    def forget_if_stale(self) -> None:
        if (made := self._made) and made[0] != self._store.stamp():
            self._made = None
