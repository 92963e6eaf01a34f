"""The right to write to a remote store, which one process holds at a time."""

import atexit
import getpass
import os
import secrets
import socket
import threading
from contextlib import suppress
from functools import cache

from ..errors import InputError
from ..nodes import BG, literal, mint, python_value
from .endpoint import Endpoint

LEASE_SECONDS = 60
LEASES = mint("graph", "leases")


class Lease:
    """Each contender signs in, then looks for others, and the server's clock alone is used.

    This needs no conditional update, which servers do not all run atomically.
    """

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._node = mint("lease", secrets.token_hex(8))
        self._holder = f"{getpass.getuser()} on {socket.gethostname()}, process {os.getpid()}"
        self._released: threading.Event | None = None

    def confirm(self) -> None:
        """Takes or renews the lease, or raises if another process has it."""
        self._sign()
        rows = self._endpoint.select(
            f"""SELECT ?holder ?time (NOW() AS ?now) {{ GRAPH {LEASES} {{
                ?lease {BG.author} ?holder ; {BG.renewedAt} ?time FILTER (?lease != {self._node})
            }} }}"""
        )
        for holder, time, now in list(rows):
            if (python_value(now) - python_value(time)).total_seconds() < LEASE_SECONDS:
                self.release()
                raise InputError(
                    f"{self._endpoint.url} has a writer already ({holder.value}). Write through "
                    f"that program's `serve`, or wait until {LEASE_SECONDS} s after it has stopped."
                )
        if self._released is None:
            self._released = threading.Event()
            threading.Thread(target=self._renew, args=[self._released], daemon=True).start()
            atexit.register(self.release)

    def release(self) -> None:
        if self._released:
            self._released.set()
            self._released = None
        # An unreachable server lets the lease run out.
        with suppress(InputError):
            self._endpoint.update(self._signing_out())

    def _signing_out(self) -> str:
        return f"DELETE WHERE {{ GRAPH {LEASES} {{ {self._node} ?p ?o }} }}"

    def _sign(self) -> None:
        self._endpoint.update(
            f"""{self._signing_out()} ;
            INSERT {{ GRAPH {LEASES} {{
                {self._node} {BG.author} {literal(self._holder)} ; {BG.renewedAt} ?now
            }} }} WHERE {{ BIND (NOW() AS ?now) }}"""
        )

    def _renew(self, released: threading.Event) -> None:
        while not released.wait(LEASE_SECONDS / 4):
            with suppress(InputError):
                self._sign()


@cache
def lease_of(url: str) -> Lease:
    """One for the whole process, however many times it opens the store."""
    return Lease(Endpoint(url))
