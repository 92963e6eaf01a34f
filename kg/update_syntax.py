"""Takes a SPARQL Update request apart, into operations of the one form DELETE, INSERT, WHERE.

Only the outermost level is read here. Oxigraph checks each operation and reads what is in braces.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .errors import InputError
from .sparql import update_fault
from .sparql_limits import COMMENT, STRING, check_size

_IRI = r"""<[^<>"{}|^`\x00-\x20]*>"""
_TOKEN = re.compile(rf"{STRING}|{_IRI}|\\.|{COMMENT}|[{{}};]")
_GAP = rf"(?:\s|{COMMENT})*+"
_PROLOGUE = re.compile(
    rf"(?:{_GAP}(?:(?:BASE|PREFIX{_GAP}[^\s:]*:){_GAP}{_IRI}|VERSION{_GAP}(?:{STRING})))*{_GAP}",
    re.IGNORECASE,
)

# These match an operation's outline, in which a number in braces stands for each block.
_NAME = rf"{_IRI}|[^\s<{{]*:[^\s<{{]*"
_DATA = re.compile(r"(INSERT|DELETE)\s*(DATA|WHERE)\s*\{0\}", re.IGNORECASE)
_USING = re.compile(rf"USING\s*(NAMED(?!\S*:)|NAMED(?=<))?\s*({_NAME})\s*", re.IGNORECASE)
_MODIFY = re.compile(
    rf"(?:WITH\s*(?P<graph>{_NAME}))?\s*(?P<delete>DELETE\s*\{{0\}})?\s*"
    rf"(?P<insert>INSERT\s*\{{\d\}})?\s*(?P<using>(?:{_USING.pattern})*)WHERE\s*\{{\d\}}",
    re.IGNORECASE,
)
_ONE_GRAPH = re.compile(rf"(CREATE|CLEAR|DROP)\s*(?:SILENT\s*)?GRAPH\s*({_NAME})", re.IGNORECASE)
_TWO_GRAPHS = re.compile(
    rf"(ADD|COPY|MOVE)\s*(?:SILENT\s*)?(?:GRAPH\s*)?({_NAME})\s*TO\s*(?:GRAPH\s*)?({_NAME})",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Operation:
    """Each part is SPARQL text, to be read under the prologue. Without `where`, it is DATA."""

    prologue: str
    delete: str = ""
    insert: str = ""
    where: str | None = None
    with_graph: str | None = None
    using: tuple[str, ...] = ()
    using_named: tuple[str, ...] = ()


def operations(update: str) -> list[Operation]:
    check_size(update, "update")
    found, prologue, blanked = [], "", []
    for text in _split(update):
        declared = _PROLOGUE.match(text)[0]  # type: ignore[index]
        if update_fault(prologue + text):
            # With the earlier operations blanked out, the message has the right line and column.
            raise InputError(f"update: {update_fault(''.join(blanked) + text)}")
        body = text.removeprefix(declared)
        blanked.append(declared + re.sub(r"[^\n]", " ", body) + " ")
        prologue += f"{declared}\n" if declared.strip() else ""
        if body:
            found += _in_one_form(prologue, *_outline(body))
    return found


def _outermost(text: str) -> Iterator[tuple[int, int]]:
    """Where each block, semicolon, comment and IRI stands that is inside no block."""
    depth = start = 0
    for token in _TOKEN.finditer(text):
        start = start if depth else token.start()
        depth = max(depth + (token[0] == "{") - (token[0] == "}"), 0)
        if not depth:
            yield start, token.end()


def _split(update: str) -> list[str]:
    cuts = [start for start, _ in _outermost(update) if update[start] == ";"]
    return [update[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, None], strict=True)]


def _outline(body: str) -> tuple[str, list[str]]:
    parts, blocks, done = [], [], 0
    for start, end in _outermost(body):
        if body[start] in "{#":
            parts += [body[done:start], f"{{{len(blocks)}}}" if body[start] == "{" else " "]
            blocks += [body[start + 1 : end - 1]] if body[start] == "{" else []
            done = end
    return "".join([*parts, body[done:]]).strip(), blocks


def _in_one_form(prologue: str, outline: str, blocks: list[str]) -> list[Operation]:
    if match := _DATA.fullmatch(outline):
        where = blocks[0] if match[2].upper() == "WHERE" else None
        templates = ("", blocks[0]) if match[1].upper() == "INSERT" else (blocks[0], "")
        return [Operation(prologue, *templates, where)]
    if match := _MODIFY.fullmatch(outline):
        using = _USING.findall(match["using"])
        operation = Operation(
            prologue,
            delete=blocks[0] if match["delete"] else "",
            insert=blocks[-2] if match["insert"] else "",
            where=blocks[-1],
            with_graph=match["graph"],
            using=tuple(name for is_named, name in using if not is_named),
            using_named=tuple(name for is_named, name in using if is_named),
        )
        return [operation]
    if match := _ONE_GRAPH.fullmatch(outline):
        # An empty graph is not recorded, so creating one changes nothing.
        everything = _all_of(match[2])
        is_emptied = match[1].upper() != "CREATE"
        return [Operation(prologue, everything, where=everything)] if is_emptied else []
    if match := _TWO_GRAPHS.fullmatch(outline):
        verb, source, target = match[1].upper(), match[2], match[3]
        moved, replaced = _all_of(source), _all_of(target, "?a ?b ?c")
        delete = {"ADD": "", "COPY": replaced, "MOVE": f"{replaced} {moved}"}[verb]
        return [
            Operation(prologue, delete, _all_of(target), f"{{ {moved} }} UNION {{ {replaced} }}")
        ]
    raise InputError(
        "update: DEFAULT, NAMED and ALL cannot be cleared, dropped, moved or replaced, because "
        "they hold the ontology and the history. Name a graph, or DELETE the triples that you mean."
    )


def _all_of(graph: str, pattern: str = "?s ?p ?o") -> str:
    return f"GRAPH {graph} {{ {pattern} }}"
