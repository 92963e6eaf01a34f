"""Finding and editing terms."""

from typing import Annotated

from fastapi import APIRouter, Depends, File, Query, UploadFile
from pydantic import BaseModel, Field

from ....kg.unlinked import UnlinkedPhrase
from ....ontology.term import Term
from ..bodies import takes_uploads
from ..errors import or_not_found
from ..service import AsEditor, AsReader, Served
from .jobs import Job, start
from .models import Effect, Imported, RuleKey, TermKind
from .parameters import DryRun, Limit, Many, Segment, Stated

router = APIRouter(tags=["terms"])

_TERM = "/terms/{kind}/{term_id}"


class TermInUse(BaseModel):
    term: Term
    children: list[Term]
    rules: list[RuleKey]
    rules_through_groups: list[RuleKey]


class NewTerm(Stated):
    kind: TermKind
    id: str
    label: str
    synonyms: Many[str] = Field([])
    parents: Many[str] = Field([])


class Synonyms(Stated):
    add: Many[str] = Field([])
    remove: Many[str] = Field([])


class Parents(Stated):
    parents: Many[str]


class Successor(Stated):
    successor: str


class Link(Stated):
    phrase: str
    term_ids: Many[str]
    kind: TermKind | None = None


class TermFileForm(Stated):
    file: UploadFile = Field(description="CSV, Excel, SKOS, OWL, or a CMS code file.")
    kind: TermKind | None = Field(None, description="For a file that does not say.")
    dry_run: bool = False


def _stored_term(graph: AsReader, kind: TermKind, term_id: Segment) -> Term:
    with graph, or_not_found():
        return graph.terms.find(term_id, kind=kind)


StoredTerm = Annotated[Term, Depends(_stored_term)]


@router.get("/terms")
def search_terms(
    _: AsReader,
    service: Served,
    q: Annotated[str, Query(max_length=200, description="Words of a code, label or synonym.")],
    kind: TermKind | None = None,
    limit: Limit = 20,
) -> list[Term]:
    return service.index.search(q, kind, limit)


@router.post("/terms")
def add_terms(graph: AsEditor, terms: Many[NewTerm], dry_run: DryRun = False) -> Imported:
    """A known term takes the new label, and gains the synonyms and parents."""
    given = [Term(t.kind, t.id, t.label, tuple(t.synonyms), tuple(t.parents)) for t in terms]
    return Imported.of(graph.terms.add(given, dry_run=dry_run))


@router.post("/terms/imports", status_code=202)
@takes_uploads
def import_terms(graph: AsEditor, service: Served, form: Annotated[TermFileForm, File()]) -> Job:
    upload = service.upload(file=[form.file])

    def work() -> Imported:
        (path,) = upload.required("file")
        return Imported.of(graph.terms.import_file(path, kind=form.kind, dry_run=form.dry_run))

    return start(service, graph, "import", work, upload)


@router.get(_TERM)
def get_term(graph: AsReader, term: StoredTerm) -> TermInUse:
    use = graph.terms.use(term)
    return TermInUse(
        term=term,
        children=use.children,
        rules=RuleKey.all_of(use.rules),
        rules_through_groups=RuleKey.all_of(use.rules_through_groups),
    )


@router.delete(_TERM)
def remove_term(graph: AsEditor, term: StoredTerm, dry_run: DryRun = False) -> Effect:
    """Only a term to which nothing refers can be removed."""
    return Effect.of(graph.terms.remove(term.id, kind=term.kind, dry_run=dry_run))


@router.patch(f"{_TERM}/synonyms")
def change_synonyms(
    graph: AsEditor, term: StoredTerm, body: Synonyms, dry_run: DryRun = False
) -> Effect:
    return Effect.of(
        graph.terms.set_synonyms(term.id, **vars(body), kind=term.kind, dry_run=dry_run)
    )


@router.put(f"{_TERM}/parents")
def move_term(graph: AsEditor, term: StoredTerm, body: Parents, dry_run: DryRun = False) -> Effect:
    return Effect.of(graph.terms.move(term.id, body.parents, kind=term.kind, dry_run=dry_run))


@router.post(f"{_TERM}/merge")
def merge_term(
    graph: AsEditor, term: StoredTerm, body: Successor, dry_run: DryRun = False
) -> Effect:
    """Moves its names, parents, children and rules to the successor, and deprecates it."""
    return Effect.of(graph.terms.merge(term.id, body.successor, kind=term.kind, dry_run=dry_run))


@router.post(f"{_TERM}/deprecate")
def deprecate_term(
    graph: AsEditor, term: StoredTerm, body: Successor, dry_run: DryRun = False
) -> Effect:
    """Rules keep their meaning. Extraction links the term's names to the successor."""
    return Effect.of(
        graph.terms.deprecate(term.id, body.successor, kind=term.kind, dry_run=dry_run)
    )


@router.get("/unlinked")
def unlinked_phrases(graph: AsReader, policy: str | None = None) -> list[UnlinkedPhrase]:
    """Phrases in rules that match no term, the most used first."""
    return graph.terms.unlinked(policy)


@router.post("/links")
def link_phrase(graph: AsEditor, link: Link, dry_run: DryRun = False) -> Effect:
    """Puts terms in the place of an unlinked phrase, in every rule that uses it."""
    return Effect.of(graph.terms.link(link.phrase, link.term_ids, kind=link.kind, dry_run=dry_run))
