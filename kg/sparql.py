"""Runs a user's SPARQL without letting it reach the network."""

import re
import secrets
import string

import pyoxigraph

from ..ontology.namespaces import PREFIXES
from .errors import InputError
from .store import VISIBLE, Answer, Store

MAX_QUERY_LENGTH = 1_000_000
# Oxigraph's parser recurses, and a stack overflow there ends the process.
MAX_NESTING = 100

_STRING_IRI_OR_COMMENT = re.compile(
    r'"""(?:[^\\]|\\.)*?"""|\'\'\'(?:[^\\]|\\.)*?\'\'\'|"(?:[^"\\\n]|\\.)*"|\'(?:[^\'\\\n]|\\.)*\''
    r"|<[^\s<>()]*>|\\.|#[^\n]*"
)
_FEDERATION = re.compile(r"(?<![\w:?$])service(\s+silent)?\s*[<?$\w]", re.IGNORECASE)
_UPDATE = re.compile(r"\b(insert|delete|load|clear|drop)\b", re.IGNORECASE)


def run_query(store: Store, sparql: str, *, name: str = "query") -> Answer:
    _check_size(sparql, name)
    if error := _syntax_error_without("service", sparql):
        raise InputError(f"{name}: {_explain(error, sparql)}")
    states_dataset = _syntax_error_without("from", sparql) is not None
    try:
        return store.query(sparql, graphs=None if states_dataset else VISIBLE)
    except (RuntimeError, ValueError) as error:
        raise InputError(f"{name}: {error}.") from error


def _check_size(sparql: str, name: str) -> None:
    if len(sparql) > MAX_QUERY_LENGTH:
        raise InputError(f"{name} is longer than the limit of {MAX_QUERY_LENGTH:,} characters.")
    depth = 0
    for bracket in re.findall(r"[][(){}]", _STRING_IRI_OR_COMMENT.sub("", sparql)):
        depth += 1 if bracket in "[({" else -1
        if depth > MAX_NESTING:
            raise InputError(f"{name} nests brackets deeper than the limit of {MAX_NESTING}.")


def _syntax_error_without(keyword: str, sparql: str) -> SyntaxError | None:
    """Parses the query with a word respelled everywhere, which breaks only its use as a keyword.

    Oxigraph needs no space around keywords, so only its own parser can tell where one stands.
    """
    letters = [secrets.choice(string.ascii_lowercase) for _ in keyword[1:]]
    # No keyword holds a q after its first letter, so the new spelling is never one.
    respelled = "".join([keyword[0], "q", *letters[1:]])

    def respell(match: re.Match[str]) -> str:
        pairs = zip(match[0], respelled, strict=True)
        return "".join(new.upper() if old.isupper() else new for old, new in pairs)

    word = re.compile(keyword, re.IGNORECASE)
    prefixes = {word.sub(respell, prefix): iri for prefix, iri in PREFIXES.items()}
    try:
        pyoxigraph.Store().query(word.sub(respell, sparql), prefixes=prefixes)
    except SyntaxError as error:
        return error
    except RuntimeError:
        pass  # It parsed. The real run reports what went wrong after that.
    return None


def _explain(error: SyntaxError, sparql: str) -> str:
    code = _STRING_IRI_OR_COMMENT.sub("<>", sparql)
    if _FEDERATION.search(code):
        return "SERVICE is not allowed, because no query may leave this machine."
    if _UPDATE.search(code) and not re.search(r"\b(select|ask|construct|describe)\b", code, re.I):
        return "a query cannot change the graph."
    place = re.match(r"error at (\d+):(\d+): (.*)", str(error), re.DOTALL)
    if not place:
        return f"not valid SPARQL ({error})."
    expected = place[3] if len(place[3]) < 120 else "a syntax error here or just before"
    return f"line {place[1]}, column {place[2]}: {expected}."
