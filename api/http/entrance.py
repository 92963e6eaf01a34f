"""The pages that a browser gets in the place of one that it may not see yet."""

from html import escape

from fastapi import Request
from fastapi.responses import HTMLResponse

# The one address that needs no token.
STYLESHEET = "/static/workbench.css"


def sign_in(request: Request, *, has_failed: bool) -> HTMLResponse:
    """The form carries the link's parameters along, so that a shared link leads where it should."""
    kept = "".join(
        f'<input type="hidden" name="{escape(name)}" value="{escape(value)}">'
        for name, value in request.query_params.multi_items()
    )
    failure = '<p class="banner bad">That token is not valid here, or no longer.</p>' * has_failed
    return _page(
        401,
        f"{failure}<p>Open the link that <code>benefitgraph serve</code> printed, or enter your "
        f'token.</p><form class="row fields">{kept}<label class="field grow"><span>Token</span>'
        '<input name="token" type="password" required autofocus></label>'
        '<button class="primary">Sign in</button></form>',
    )


def go_on() -> HTMLResponse:
    return _page(403, '<p>Another site sent you here. <a href="">Open this page</a></p>')


def _page(status: int, content: str) -> HTMLResponse:
    return HTMLResponse(
        '<!doctype html><html lang="en"><title>benefitgraph</title>'
        f'<link rel="stylesheet" href="{STYLESHEET}">'
        f'<main><section class="card slim stack"><h1>benefitgraph</h1>{content}</section></main>',
        status,
    )
