"""The program that runs users' SPARQL, apart from the server so that it can be killed."""

import signal
import sys
from contextlib import suppress
from functools import lru_cache
from multiprocessing.connection import Connection

import pyoxigraph

from ....kg.errors import InputError

_GRACE_SECONDS = 5


def work(connection: Connection) -> None:
    opened = lru_cache(maxsize=1)(pyoxigraph.Store.read_only)
    connection.send("ready")
    while True:
        folder, task, limits = connection.recv()
        # The server stops a task at its limit. This ends one whose server was killed.
        signal.alarm(int(limits.query_seconds) + _GRACE_SECONDS)
        database = opened(str(folder / "graph"))
        try:
            reply = task.run(database, limits)
        except InputError as error:
            reply = InputError(str(error))
        except (OSError, RuntimeError, SyntaxError, ValueError) as error:
            reply = InputError(f"The SPARQL could not be evaluated: {error}.")
        signal.alarm(0)
        connection.send(reply)
        del reply


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):
        work(Connection(int(sys.argv[1])))
