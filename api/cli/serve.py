"""`benefitgraph serve` and `benefitgraph tokens`."""

import ipaddress
import socket
from contextlib import suppress
from typing import Annotated

import typer

from ..http.folders import private_folder
from ..http.limits import MB, Limits
from ..http.tokens import NamedTokens, Role, new_token
from ..workspace import FilePath
from .terminal import open_graph, say, show, show_table

DEFAULT_PORT = 8642
_USUAL = Limits()

tokens_app = typer.Typer(no_args_is_help=True, help="Give each user of `serve` a name and a role.")

Port = Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")]
Name = Annotated[str, typer.Argument(help="Who the history says made this token's changes.")]


def serve(
    context: typer.Context,
    port: Port = DEFAULT_PORT,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. 0.0.0.0 is every network.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Another name by which users reach this server."),
    ] = None,
    query_seconds: Annotated[
        float, typer.Option(metavar="N", min=0.1, max=86_400, help="The time limit of a query.")
    ] = _USUAL.query_seconds,
    upload_mb: Annotated[
        int, typer.Option(metavar="N", min=1, help="The size limit of a request with files.")
    ] = _USUAL.upload_bytes // MB,
) -> None:
    """Serve the workbench at /, SPARQL at /sparql and a REST API at /api.

    The printed links hold a token, which is new at each start. Other commands go on working on
    the same store.
    """
    with open_graph(context):
        limits = Limits(query_seconds=query_seconds, upload_bytes=upload_mb * MB)
    run_server(**context.obj, host=host, port=port, names=allow_host, limits=limits)


def run_server(
    store: FilePath | None,
    author: str | None,
    *,
    host: str = "127.0.0.1",
    port: int = DEFAULT_PORT,
    names: list[str] | None = None,
    limits: Limits = _USUAL,
) -> None:
    """Prints the links, and serves until it is interrupted."""
    from ..http.app import create_app
    from ..http.server import Server, listen

    with listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        token, bound = new_token(), ipaddress.ip_address(address)
        name = socket.gethostname() if bound.is_unspecified else host
        hosts = [name, *(names or ())]
        app = create_app(store, token, author=author, hosts=hosts, limits=limits, warm=True)
        url = f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"

        def announce() -> None:
            show(f"Workbench  {url}/?token={token}")
            show(f"SPARQL     {url}/sparql?token={token}")
            show(f"REST API   {url}/api/openapi.json?token={token}")
            if not bound.is_loopback:
                say(
                    "Warning: tokens and claims cross the network in the clear. Add an HTTPS proxy."
                )
            say("Press Ctrl-C to stop.")

        with suppress(KeyboardInterrupt):
            Server(app, announce).run([listener])


@tokens_app.command()
def add(
    context: typer.Context,
    name: Name,
    role: Annotated[
        Role,
        typer.Option(
            help="A reviewer also changes rules and checks files; an editor, terms and all else."
        ),
    ] = Role.READER,
) -> None:
    """Make a token. It is shown only this once."""
    show(_named_tokens(context).add(name, role))
    say(f"{name} has the role {role}, and can sign in at once with this token.")


@tokens_app.command("list")
def list_tokens(context: typer.Context) -> None:
    """Show who has a token."""
    users = _named_tokens(context).users().values()
    show_table(["name", "role", "added"], [[user.name, user.role, user.added] for user in users])


@tokens_app.command()
def revoke(context: typer.Context, name: Name) -> None:
    """End a token at once, in running servers and signed-in browsers too."""
    _named_tokens(context).revoke(name)
    say(f"Revoked the token of {name}.")


def _named_tokens(context: typer.Context) -> NamedTokens:
    with open_graph(context) as graph:
        return NamedTokens(private_folder(graph.workspace.store))
