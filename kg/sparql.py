"""Runs a user's SPARQL without letting it reach the network."""

import re
import secrets
import string
from dataclasses import dataclass
from typing import Any

import pyoxigraph
from pyoxigraph import NamedNode

from ..ontology.namespaces import PREFIXES
from .errors import InputError
from .sparql_limits import check_size, code_of
from .store import VISIBLE, Answer, Store

# What a relative IRI is resolved against. It is the same on every server, and names none.
BASE_IRI = "http://benefitgraph.invalid/"

_FEDERATION = re.compile(r"(?<![\w:?$])service(\s+silent)?\s*[<?$\w]", re.IGNORECASE)
_PREFIX = re.compile(r"(?<![\w:?$%.-])([A-Za-z][\w-]*+):")
_DECLARED = re.compile(r"prefix\s*+([\w-]{1,99}):", re.IGNORECASE)
_UPDATE = re.compile(r"\b(insert|delete|load|clear|drop)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Dataset:
    """Graphs of the store by their names, which are never fetched. `named` None is all."""

    default: tuple[NamedNode, ...] = VISIBLE
    named: tuple[NamedNode, ...] | None = None


def run_query(store: Store, sparql: str, *, name: str = "query") -> Answer:
    _check_query(sparql, name, None)
    try:
        return store.query(sparql, graphs=None if _states_dataset(sparql, None) else VISIBLE)
    except (RuntimeError, ValueError) as error:
        raise InputError(f"{name}: {error}.") from error


def start_query(
    database: pyoxigraph.Store, sparql: str, dataset: Dataset | None, *, name: str = "query"
) -> Any:
    """As `run_query`, with Oxigraph's lazy results. `dataset` overrides the query's FROM."""
    _check_query(sparql, name, BASE_IRI)
    if dataset is None and not _states_dataset(sparql, BASE_IRI):
        dataset = Dataset()
    return database.query(
        sparql,
        base_iri=BASE_IRI,
        prefixes=PREFIXES,
        default_graph=None if dataset is None else list(dataset.default),
        named_graphs=None if dataset is None or dataset.named is None else list(dataset.named),
    )


def update_fault(sparql: str) -> str | None:
    """Why an update may not run, if it is not valid or could open a connection."""
    error = _syntax_error_without("service|load", sparql, BASE_IRI, is_update=True)
    return error and _explain(error, sparql, is_update=True)


def _check_query(sparql: str, name: str, base: str | None) -> None:
    check_size(sparql, name)
    if error := _syntax_error_without("service", sparql, base):
        raise InputError(f"{name}: {_explain(error, sparql)}")


def _states_dataset(sparql: str, base: str | None) -> bool:
    return "from" in sparql.lower() and _syntax_error_without("from", sparql, base) is not None


def _syntax_error_without(
    keywords: str, sparql: str, base: str | None, *, is_update: bool = False
) -> SyntaxError | None:
    """Parses the text with words respelled everywhere, which breaks only their use as keywords.

    Oxigraph needs no space around keywords, so only its own parser can tell where one stands.
    """
    # No keyword holds a q after its first letter, so the new spelling is never one.
    ending = "q" + "".join(secrets.choice(string.ascii_lowercase) for _ in keywords)

    def respell(match: re.Match[str]) -> str:
        pairs = zip(match[0], match[0][0] + ending, strict=False)
        return "".join(new.upper() if old.isupper() else new for old, new in pairs)

    word = re.compile(keywords, re.IGNORECASE)
    prefixes = {word.sub(respell, prefix): iri for prefix, iri in PREFIXES.items()}
    empty = pyoxigraph.Store()
    run = empty.update if is_update else empty.query
    try:
        run(word.sub(respell, sparql), base_iri=base, prefixes=prefixes)
    except SyntaxError as error:
        return error
    except RuntimeError:
        pass  # It parsed. The real run reports what went wrong after that.
    return None


def _explain(error: SyntaxError, sparql: str, *, is_update: bool = False) -> str:
    code = code_of(sparql)
    if _FEDERATION.search(code):
        return "SERVICE is not allowed, because no query may leave this machine."
    if is_update and re.search(r"(?<![\w:?$])load\b", code, re.IGNORECASE):
        return "LOAD is not allowed, because no update may fetch a URL or read a file."
    is_query = re.search(r"\b(select|ask|construct|describe)\b", code, re.IGNORECASE)
    if not is_update and not is_query and _UPDATE.search(code):
        return "a query cannot change the graph."
    declared = {"", *PREFIXES, *_DECLARED.findall(code)}
    if unknown := next((name for name in _PREFIX.findall(code) if name not in declared), None):
        return f"the prefix {unknown[:60]}: is not declared. Give its IRI in a PREFIX line."
    place = re.match(r"error at (\d+):(\d+): (.*)", str(error), re.DOTALL)
    if not place:
        return f"not valid SPARQL ({error})."
    expected = place[3] if len(place[3]) < 120 else "a syntax error here or just before"
    return f"line {place[1]}, column {place[2]}: {expected}."
