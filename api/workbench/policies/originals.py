"""The documents as they were uploaded, kept beside the store so that a link can open a page."""

import hashlib
import shutil
from pathlib import Path
from urllib.parse import quote

from fastapi import HTTPException, Response
from fastapi.responses import FileResponse

from ....kg.files.atomic import replacing
from ....kg.files.text import decode
from ....kg.passage import Passage
from ....kg.passages import passage_node
from ...http.service import AsReader, Served
from ..pages import Indexed, page_router
from .frame import StoredPolicy, find_passage, policy_link

router = page_router("/policies")

_HTML = (".html", ".htm", ".xhtml")
_WORDS_SOUGHT = 6
# An uploaded page runs no script, sends no form, loads nothing, and has an origin of its own.
_INERT = {
    "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'; "
    "img-src data:; frame-ancestors 'none'",
    "X-DNS-Prefetch-Control": "off",
}


class Originals:
    """A document has one file for each revision that extracted it, since editions share a name."""

    def __init__(self, private: Path, policy: str) -> None:
        self._folder = private / "documents" / _digest(policy)
        self._policy = policy

    def keep(self, path: Path, revision: int) -> None:
        folder = self._folder / _digest(path.name)
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(folder / str(revision)) as draft:
            shutil.copyfile(path, draft)

    def file(self, document: str, revision: int | None = None) -> Path | None:
        """As of a revision, or else the first one that was kept after it."""
        folder = self._folder / _digest(document)
        kept = sorted(int(path.name) for path in folder.glob("[0-9]*"))
        earlier = [number for number in kept if revision is None or number <= revision]
        return folder / str(earlier[-1] if earlier else kept[0]) if kept else None

    def link(self, passage: Passage) -> str | None:
        if not self.file(passage.document):
            return None
        words = quote(" ".join(passage.text.split()[:_WORDS_SOUGHT]), safe="").replace("-", "%2D")
        place = f"page={passage.page}" if passage.page else f":~:text={words}"
        return f"{policy_link('original', self._policy, passage=passage.fingerprint)}#{place}"


@router.get("/original")
def open_original(
    graph: AsReader,
    service: Served,
    index: Indexed,
    policy: StoredPolicy,
    document: str = "",
    passage: str = "",
) -> Response:
    revision = None
    if passage:
        found = find_passage(index, policy, passage)
        commits = graph.history.log(resource=passage_node(policy, found).value)
        extracted = (c.revision for c in commits if c.reason.startswith("Extract "))
        document, revision = found.document, next(extracted, None)
    if not (path := Originals(service.private, policy).file(document, revision)):
        raise HTTPException(
            404, "The server has no copy of this document. Add it again under Documents."
        )
    suffix = Path(document).suffix.lower()
    if suffix == ".pdf":
        # A browser's PDF viewer does not start in a sandbox.
        headers = {"Content-Security-Policy": "frame-ancestors 'none'"}
        return FileResponse(
            path,
            200,
            headers,
            "application/pdf",
            filename=document,
            content_disposition_type="inline",
        )
    if suffix == ".docx":
        return FileResponse(path, 200, _INERT, "application/octet-stream", filename=document)
    media_type = "text/html" if suffix in _HTML else "text/plain"
    return Response(decode(path.read_bytes(), document), 200, _INERT, media_type)


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:32]
