"""Refuses SPARQL that is too large for Oxigraph, in which a stack overflow ends the process."""

import re
from dataclasses import dataclass

from .errors import InputError

MAX_LENGTH = 1_000_000
MAX_NESTING = 100
# Oxigraph nests `a || b || c`, a path of many steps or a run of groups as deeply as it is long.
MAX_CHAIN = 1_000

STRING = "|".join(
    rf"{quote * 3}(?:[^\\]|\\.)*?{quote * 3}|{quote}(?:[^{quote}\\\n\r]|\\.)*{quote}"
    for quote in "\"'"
)
COMMENT = r"#[^\n\r]*"
# In `?a<'>'`, the quotation mark opens a text.
_IRI = r"""<(?![^\s:<>]*')[^\s<>"{}]*>"""
_NOT_CODE = re.compile(rf"{STRING}|(?P<iri>{_IRI})|\\.|{COMMENT}")
_TOKEN = re.compile(r":[\w.:%-]*|[?$]\w+|<<|>>|\|\||&&|data\s*\{|[][(){}/|!*+-]|filter|bind")


@dataclass(slots=True)
class _Level:
    bracket: str
    links: int = 0
    longest_within: int = 0


def code_of(sparql: str) -> str:
    """Without texts, comments and IRIs, bar the brackets of what may be a comparison."""
    return _NOT_CODE.sub(
        lambda found: "<" + re.sub(r"[^()]", "", found["iri"] or "") + " >", sparql
    )


def check_size(sparql: str, name: str) -> None:
    if len(sparql) > MAX_LENGTH:
        raise InputError(f"{name} is longer than the limit of {MAX_LENGTH:,} characters.")
    levels = [_Level("")]
    for token in _TOKEN.findall(code_of(sparql).lower()):
        level = levels[-1]
        if token[-1] in "([{<":
            # The operations of an update, and the graphs of its data, are a flat list.
            level.links += token == "{" and level.bracket in ("{", "(")
            levels.append(_Level(token))
        elif token in (")", "]", "}", ">>") and len(levels) > 1:
            levels.pop()
            levels[-1].longest_within = max(
                levels[-1].longest_within, level.links + level.longest_within
            )
        # Outside an expression, a sign belongs to a number.
        elif token[0] not in ":?$" and (token not in "+-" or level.bracket == "("):
            level.links += 1
        if len(levels) > MAX_NESTING + 1:
            raise InputError(f"{name} nests brackets deeper than the limit of {MAX_NESTING}.")
        if level.links + level.longest_within > MAX_CHAIN:
            raise InputError(
                f"{name} chains more operators or groups than the limit of {MAX_CHAIN:,}. "
                "List alternatives with VALUES or IN."
            )
