"""Talks to a SPARQL 1.1 server."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPException
from typing import Any
from urllib.parse import unquote, urlsplit

from pyoxigraph import QueryResultsFormat, QuerySolutions, parse_query_results
from SPARQLWrapper import JSON, POST, POSTDIRECTLY, SPARQLWrapper
from SPARQLWrapper.SPARQLExceptions import SPARQLWrapperException

from ..errors import InputError

TIMEOUT_SECONDS = 600


class Endpoint:
    """A URL with no path, or ending in /query, takes updates at /update; any other, itself."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https"):
            raise InputError(f"A store is a folder or an http(s) URL, not {parts.scheme}://.")
        self._login = parts.username and (unquote(parts.username), unquote(parts.password or ""))
        # Without the password, which must not reach messages.
        host = parts._replace(netloc=parts.netloc.rpartition("@")[2])
        path = parts.path.rstrip("/") or "/query"
        update_path = path.removesuffix("query") + "update" if path.endswith("/query") else path
        self.url = host._replace(path=path).geturl()
        self._update_url = os.environ.get("BENEFITGRAPH_UPDATE_URL")
        self._update_url = self._update_url or host._replace(path=update_path).geturl()

    def select(self, query: str) -> Iterator[tuple[Any, ...]]:
        with self._clear_errors():
            solutions = parse_query_results(self._send(query), QueryResultsFormat.JSON)
            assert isinstance(solutions, QuerySolutions)
            yield from map(tuple, solutions)

    def update(self, update: str) -> None:
        with self._clear_errors():
            self._send(update).close()

    def _send(self, text: str) -> Any:
        client = SPARQLWrapper(self.url, self._update_url, returnFormat=JSON)
        client.setMethod(POST)
        client.setRequestMethod(POSTDIRECTLY)
        client.setOnlyConneg(True)
        client.setTimeout(TIMEOUT_SECONDS)
        if self._login:
            client.setCredentials(*self._login)
        client.setQuery(text)
        return client.query().response

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, HTTPException, SPARQLWrapperException, SyntaxError) as error:
            cause = " ".join(str(getattr(error, "reason", error)).split())[:300]
            raise InputError(f"{self.url} did not answer as a SPARQL server: {cause}") from error
