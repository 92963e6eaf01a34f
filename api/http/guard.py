"""What every request passes before a route sees it: host, origin, token and size."""

import ipaddress
import re
from base64 import b64decode
from collections.abc import Collection
from contextlib import suppress
from urllib.parse import quote, urlsplit

from fastapi import HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .bodies import within_limit
from .entrance import STYLESHEET, go_on, sign_in
from .errors import failure_response
from .limits import Limits
from .notices import collecting_warnings
from .tokens import Credentials

# A route that sets one of these itself keeps its own.
SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

# SPARQLWrapper and rdflib append "?query=..." to an endpoint even when it has a "?" already.
_TOKEN_PARAMETER = re.compile(rb"(?:^|(?<=&))token=([^&?]*)[&?]?")
_FOR_PROGRAMS = re.compile(r"/(api|sparql)(/|$)")


class Guard:
    def __init__(
        self, app: ASGIApp, credentials: Credentials, hosts: Collection[str], limits: Limits
    ) -> None:
        self._app = app
        self._credentials = credentials
        self._hosts = {host.lower() for host in hosts}
        self._limits = limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, has_begun = dict(SECURITY_HEADERS), False

        async def send_with_headers(message: Message) -> None:
            nonlocal has_begun
            if message["type"] == "http.response.start":
                has_begun = True
                own = MutableHeaders(scope=message)
                for name, value in headers.items():
                    own.setdefault(name, value)
            await send(message)

        try:
            answer = self._admit(scope, headers) or self._app
            with collecting_warnings():
                await answer(scope, within_limit(scope, receive, self._limits), send_with_headers)
        except ClientDisconnect:
            pass
        except Exception as error:
            failure = failure_response(error)
            if not has_begun:
                await failure(scope, receive, send_with_headers)

    def _admit(self, scope: Scope, headers: dict[str, str]) -> Response | None:
        """Notes the user for the routes, or gives the answer in their place."""
        linked = _take_token(scope)
        request = Request(scope)
        is_page = request.method == "GET" and not _FOR_PROGRAMS.match(scope["path"])
        is_shown = is_page and "text/html" in request.headers.get("accept", "")
        self._check_host(request)
        if _is_from_elsewhere(request):
            if is_shown:
                return go_on()
            raise HTTPException(403, "Requests from other web sites are refused.")

        # Cookies are shared by all ports of a host, so two servers need two names.
        cookie_name = f"benefitgraph-{request.url.port or 0}"
        token = _header_token(request) or linked
        if token:
            user = self._credentials.by_token(token)
        else:
            user = self._credentials.by_cookie(request.cookies.get(cookie_name, ""))
            if user and request.method not in ("GET", "HEAD") and "origin" not in request.headers:
                raise HTTPException(403, "Without an Origin header, send the token itself.")
        if not user:
            if is_page and scope["path"] == STYLESHEET:
                return None
            return sign_in(request, has_failed=bool(token)) if is_shown else _unauthorized(request)
        request.state.user = user

        if is_page and token and token == linked:
            secure = "; Secure" if request.url.scheme == "https" else ""
            cookie = f"{cookie_name}={self._credentials.cookie_for(token)}"
            headers["Set-Cookie"] = f"{cookie}; Path=/; HttpOnly; SameSite=Strict{secure}"
            if is_shown:
                here = f"/{quote(scope['path'].lstrip('/'))}?{scope['query_string'].decode()}"
                return RedirectResponse(here.rstrip("?"), 303)
        if scope["path"].startswith("/api/"):
            # An id may hold a slash, so each part is decoded only once it has been told apart.
            scope["path"] = scope["raw_path"].decode()
        return None

    def _check_host(self, request: Request) -> None:
        """A site can point its own name at this machine. It cannot do so with an address."""
        with suppress(ValueError):
            host = urlsplit("//" + request.headers.get("host", ""))
            name, _ = host.hostname or "", host.port
            is_local = name.rpartition(".")[2] == "localhost"
            if is_local or name in self._hosts or ipaddress.ip_address(name):
                return
        raise HTTPException(403, "This host name is not allowed. See `serve --allow-host`.")


def _take_token(scope: Scope) -> str | None:
    found = _TOKEN_PARAMETER.search(scope["query_string"])
    scope["query_string"] = _TOKEN_PARAMETER.sub(b"", scope["query_string"]).rstrip(b"&")
    return found[1].decode("latin-1") if found else None


def _header_token(request: Request) -> str | None:
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return b64decode(value).decode().partition(":")[2]
    return value.strip() if scheme.lower() == "bearer" else None


def _is_from_elsewhere(request: Request) -> bool:
    """Another port of this host is `same-site` to a browser, which then sends the cookie."""
    headers = request.headers
    if headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        return True
    return "origin" in headers and headers["origin"].partition("://")[2] != headers["host"]


def _unauthorized(request: Request) -> Response:
    # A browser would answer Basic with a dialog, and then send the password unasked.
    is_browser = request.headers.get("user-agent", "").startswith("Mozilla/")
    challenge = {"WWW-Authenticate": f'{"Bearer" if is_browser else "Basic"} realm="benefitgraph"'}
    message = "Send a valid token: as a Bearer header, as the Basic password, or as ?token=."
    return failure_response(HTTPException(401, message), challenge)
