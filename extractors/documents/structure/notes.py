"""Gives each passage the words elsewhere that may change what it says.

These are its footnotes, an exception in the next paragraph, one that cites it by number, one that
lifts every limit or grants more than its count, and what is kept apart from a yearly maximum.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from ....kg.passage import CELL_SEPARATOR, FOOTNOTE_MARK
from ..markers import find_marker
from ..wording import WHO_MAY_JOIN
from .outline import Piece

_MARKED = re.compile(rf"(?:(?<=[\w).,:%])|(?<=\s)(?=\[))({FOOTNOTE_MARK})(?![\w*†‡])")
_FOOTNOTE = re.compile(rf"({FOOTNOTE_MARK}):?\s?(?=[\w$])")
# Footnotes on lines that follow each other may have become one paragraph.
_NEXT_FOOTNOTE = re.compile(rf"(?<=\.)\s(?=(?:{FOOTNOTE_MARK}):?\s?[A-Z])")
_LEGEND = re.compile(
    r"""\b(?:[Ss]ervices|[Ii]tems|[Pp]rocedures|[Cc]odes)\s(?:\w+\s){0,2}(?:marked|noted|shown)
    \s(?:with|by)\san?\s(?:(?:\w+\s){0,2}\(?(?P<sign>\*{1,2}|†|‡)\)?|asterisk)\s(?P<said>[^.]+\.)""",
    re.VERBOSE,
)
_NUMBERED_CELL = re.compile(r"[a-z)] \((\d{1,2}|[a-z])\)(?= \||$|(?<=[a-z]\)) [A-Z])")
_NO_MORE_THAN_A_SHARE = re.compile(r"(?:\d+ ?%)?")
_NEXT_LABEL = re.compile(r"(?<=\. )\((\d{1,2}|[a-z])\)(?= [A-Z])")
_NOTES_TITLE = re.compile(r"(?:foot)?notes?:?", re.IGNORECASE)
_BEARS_ON_A_RULE = re.compile(
    r"""\b(?:appl(?:y|ies)|except|exempt|waive|additional|extra|only|unless|limit|max|count
    |authoriz|approv|necess|not\s(?:cover|pa[iy]|reimburs|reduce\b)|exclu
    |combin|once|twice|third|per\b|ages?\b|every\b|up\sto)""",
    re.IGNORECASE | re.VERBOSE,
)
_LIFTS = r"""(?:do(?:es)?|shall|will)(?:\snot|n['’]t)\s(?:apply|count)
    |\b(?:is|are|be)\s(?:exempt|waived|exceeded)
    |\b(?:exceed|waive)\s(?:the|this|these|that|any?)\b"""
_TAKES_BACK = re.compile(
    rf"""(?:however|nevertheless|but)\b|exceptions?\s?[:.–—-]|(?:there\s(?:is|are)|as)\s\w+\sexception
    |exceptions?\s(?:may|can|will|is|are)\b|[^.]*,\showever,
    |(?:an\s)?(?:additional|earlier)\s[^.]*\b(?:if|when|with)\b[^.]*(?:authoriz|approv|(?-i:PA\b))
    |[^.]*\b(?:this|that|(?P<several>these|those|above))\s(?:\w+\s)?(?:limit|max|exclusion|restriction)
    (?<=\w)(?=[^.]*(?:{_LIFTS}))
    |[^.]*(?:{_LIFTS})[^.]*\b(?:this|that|(?P<all>these|those|above))\s(?:\w+\s)?(?:limit|max)
    |[^.]*\b(?:exempt\sfrom|not\ssubject\sto)\sth(?:is|at)\b
    |[^.]*\balso\s(?:contribute|count)\S*\s(?:to|towards?)\sthis\s(?:limit|max)""",
    re.IGNORECASE | re.VERBOSE,
)
_GENERAL_WAIVER = re.compile(
    r"""\b(?:A|Any|The)\s(?:\w+\s)?limit\w*\s(?:\w+\s){0,2}in\sthis\s(?:section|rule|chapter|part)
    \s(?:may|can)\sbe\s(?:exceeded|waived)\b[^.]{0,300}(?:authoriz|approv)[^.]{0,100}\.""",
    re.VERBOSE,
)
_A_FREQUENCY = re.compile(r"\b(?:once|twice|per|every)\b", re.IGNORECASE)
_SETS_ASIDE = re.compile(rf"{_LIFTS}|\bnotwithstanding\b|\bnot\ssubject\sto\b", re.I | re.VERBOSE)
_LABEL = r"\(\w{1,4}\)|\d+(?:\.\d+)*|[A-Z]\b"
_CITATION = re.compile(
    rf"""(?:(?i:\b(?:item|exclusion|limitation|(?:sub)?paragraph|(?:sub)?section|clause)s?)\s|§\s?)
    ((?:{_LABEL})+)(?![\w-]|\.\w|\sof\s(?!this|the\s(?:sub)?section))""",
    re.VERBOSE,
)
_UP_TO = re.compile(r"\b(?:up\sto|limited\sto|maximum\sof)\s(\d+\s\w+)", re.IGNORECASE)
_GRANTS_MORE = re.compile(
    r"""(?=.*\b(?:is|are|be)\s(?:covered|allowed|approved|paid)\b.*\b(?:if|when|for)\b)
    (?!no\b|.*\b(?:not?|never|cannot)\s(?:more|be)\b)
    (?:.*?\b(?:more\sthan|beyond|in\sexcess\sof)\s(?P<count>\d+\s\w+)|an\sadditional\s)""",
    re.IGNORECASE | re.VERBOSE,
)
_YEARLY_MAXIMUM = re.compile(
    r"^(?=.*\b(?:annual|year))(?!.*(?:out-of-pocket|deductible is)).*\b(?:max|up to \$|exceed \$)",
    re.IGNORECASE,
)
_APART_FROM_THE_MAXIMUM = re.compile(
    r"""^(?!.*(?:out-of-pocket|deductible))(?:(?=.*\$)(?=.*\b(?:max|up\sto\s\$)).*\blifetime\b
    |.*(?:(?:\bnot|n['’]t)\s(?:count|appl[iy]|reduce\b|subject|charged|deducted)|exempt)
    .{0,50}\bmaximum|.*\b(?:counts?|appl(?:y|ies))\b.{0,30}\bmaximum[?|\s]+No\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_EXCEPTIONS_HEADING = re.compile(r"exceptions?:?", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[a-z)]\.)\s(?=[A-Z])")
_LONGEST_NOTE = 800
_MOST_NOTES = 8
# A sign is used again on other pages, and a list seldom runs longer than this.
_PAGES_TO_A_FOOTNOTE = 3
_MOST_PASSAGES_CITED = 200
_PASSAGES_TO_A_COUNT = 20


def attach_notes(pieces: list[Piece]) -> None:
    passages = [piece for piece in pieces if piece.is_passage]
    finders = (
        _footnotes, _legends, _exceptions, _general_waivers, _citations, _beyond_a_count,
        _beside_the_maximum,
    )  # fmt: skip
    for targets, note in (found for finder in finders for found in finder(passages)):
        for target in targets:
            if len(target.notes) < _MOST_NOTES and note[:_LONGEST_NOTE] not in target.notes:
                target.notes += (note[:_LONGEST_NOTE],)


def _footnotes(passages: list[Piece]) -> Iterator[tuple[list[Piece], str]]:
    waiting: dict[str, list[Piece]] = defaultdict(list)
    is_under_a_table = False
    for piece in passages:
        text = _with_its_mark(piece)
        if is_under_a_table and not piece.lead_ins and waiting.get(f"[{_label(text)}]"):
            text = _as_footnote(text)
        is_a_footnote = _FOOTNOTE.match(text)
        goes_on = is_under_a_table and (is_a_footnote or _label(text))
        is_under_a_table = bool(piece.columns or goes_on)
        if is_a_footnote:
            for footnote in filter(None, map(_FOOTNOTE.match, _NEXT_FOOTNOTE.split(text))):
                mark = footnote[1]
                marked = [one for one in waiting.pop(mark, ()) if _is_near(one, piece, mark)]
                if _BEARS_ON_A_RULE.search(WHO_MAY_JOIN.sub("", footnote.string)):
                    yield marked, footnote.string
            continue
        lines = (*piece.headings[-1:], *piece.lead_ins[-1:], *_columns_in_use(piece), piece.text)
        for mark in {mark for line in lines for mark in _MARKED.findall(line)}:
            waiting[mark].append(piece)
        for number in _NUMBERED_CELL.findall(piece.text) if piece.columns else ():
            waiting[f"[{number}]"].append(piece)


def _columns_in_use(row: Piece) -> Iterator[str]:
    """A note on a column of percentages is about costs, and changes no limit in the others."""
    for title, cell in zip(row.columns, row.text.split(CELL_SEPARATOR), strict=False):
        if not _NO_MORE_THAN_A_SHARE.fullmatch(cell.strip()):
            yield title


def _legends(passages: list[Piece]) -> Iterator[tuple[list[Piece], str]]:
    """ "Services marked with an asterisk (*) need approval" is the footnote of that sign."""
    meanings: dict[str, set[str]] = defaultdict(set)
    for piece in passages:
        for legend in _LEGEND.finditer(piece.text):
            meanings[legend["sign"] or "*"].add(legend["said"])
    footnotes = (_FOOTNOTE.match(_with_its_mark(piece)) for piece in passages if meanings)
    for sign in sorted(meanings.keys() - {footnote[1] for footnote in footnotes if footnote}):
        said, *others = meanings[sign]
        if not others and _BEARS_ON_A_RULE.search(said):
            marked = [piece for piece in passages if sign in _MARKED.findall(piece.text)]
            yield [piece for piece in marked if said not in piece.text], f"{sign} {said}"


def _with_its_mark(piece: Piece) -> str:
    """A footnote may have been read as an item of a list."""
    is_a_note = any(map(_NOTES_TITLE.fullmatch, (*piece.headings[-1:], *piece.lead_ins[-1:])))
    if is_a_note and re.fullmatch(FOOTNOTE_MARK, f"[{_label(piece.text)}]"):
        return _as_footnote(piece.text)
    return f"* {piece.text}" if piece.is_starred else piece.text


def _as_footnote(item: str) -> str:
    """The next items may run on in its paragraph."""
    return f"[{_label(item)}] " + _NEXT_LABEL.sub(r"[\1]", _without_marker(item))


def _is_near(marked: Piece, footnote: Piece, mark: str) -> bool:
    return "[" in mark or (footnote.page or 0) - (marked.page or 0) <= _PAGES_TO_A_FOOTNOTE


def _exceptions(passages: list[Piece]) -> Iterator[tuple[list[Piece], str]]:
    """ "However, ..." is about the passage before it, and "these limits" about its whole list."""
    earlier: list[Piece] = []
    for piece in passages:
        words = _without_marker(piece.text)
        found = None if piece.columns else _TAKES_BACK.match(words[:_LONGEST_NOTE])
        is_titled = any(map(_EXCEPTIONS_HEADING.fullmatch, piece.headings[-1:]))
        if earlier and (is_titled or (found and piece.headings == earlier[-1].headings)):
            is_for_all = found and (found["several"] or found["all"])
            yield earlier[-_MOST_PASSAGES_CITED if is_for_all else -1 :], words
        if not is_titled:
            if earlier and earlier[-1].headings != piece.headings:
                earlier = []
            earlier.append(piece)


def _general_waivers(passages: list[Piece]) -> Iterator[tuple[list[Piece], str]]:
    """ "A limit in this section may be exceeded with approval" is about each count in it."""
    if len(passages) > _MOST_PASSAGES_CITED:
        return
    waivers = [found[0] for p in passages if (found := _GENERAL_WAIVER.search(p.text))]
    for waiver in waivers[:_MOST_NOTES]:
        yield [p for p in passages if _A_FREQUENCY.search(p.text) and waiver not in p.text], waiver


def _citations(passages: list[Piece]) -> Iterator[tuple[list[Piece], str]]:
    """ "Item 4 does not apply to ..." is about the last item 4, and all that stands under it."""
    places: dict[str, list[int]] = defaultdict(list)
    for place, piece in enumerate(passages):
        sentences = _SENTENCE_END.split(piece.text) if _SETS_ASIDE.search(piece.text) else ()
        for sentence in filter(_SETS_ASIDE.search, sentences):
            for citation in _CITATION.finditer(sentence):
                if (first := _place_cited(citation[1], places, passages)) is not None:
                    cited = passages[first : min(place, first + _MOST_PASSAGES_CITED)]
                    yield _with_its_items(cited), _without_marker(sentence)
        places[_label(piece.text)].append(place)


def _place_cited(labels: str, places: dict[str, list[int]], passages: list[Piece]) -> int | None:
    """For "(a)(3)", that of the last item (3) which stands under an (a)."""
    *outer, label = (part.strip("()") for part in re.findall(_LABEL, labels))
    for place in reversed(places[label][-_MOST_PASSAGES_CITED:]):
        if set(outer) <= set(map(_label, passages[place].lead_ins)):
            return place
    return None


def _beyond_a_count(passages: list[Piece]) -> Iterator[tuple[list[Piece], str]]:
    """ "More than 24 visits are allowed if ..." is about "up to 24 visits" shortly before it."""
    counts: list[tuple[int, str]] = []
    for place, piece in enumerate(passages):
        counts = [(at, count) for at, count in counts if place - at <= _PASSAGES_TO_A_COUNT]
        sentence = _SENTENCE_END.split(piece.text[:_LONGEST_NOTE])[0] if counts else ""
        if more := _GRANTS_MORE.match(sentence):
            alike = [at for at, count in counts if count == more["count"]]
            near = [at for at, _ in counts[-1:] if passages[at].headings == piece.headings]
            yield [passages[at] for at in (alike if more["count"] else near)], sentence
        counts += ((place, count) for count in _UP_TO.findall(piece.text))


def _beside_the_maximum(passages: list[Piece]) -> Iterator[tuple[list[Piece], str]]:
    """What does not count toward a plan's yearly maximum may be said anywhere in it."""
    maximums = [p for p in passages if "$" in p.text and _YEARLY_MAXIMUM.search(p.text)]
    for piece in passages if 0 < len(maximums) <= _MOST_NOTES else ():
        for sentence in filter(_APART_FROM_THE_MAXIMUM.search, _SENTENCE_END.split(piece.text)):
            if not _FOOTNOTE.match(piece.text):
                yield [target for target in maximums if target is not piece], sentence


def _with_its_items(passages: list[Piece]) -> list[Piece]:
    return [passages[0], *(p for p in passages[1:] if passages[0].text in p.lead_ins)]


def _label(text: str) -> str:
    marker = find_marker(text)
    return text[: marker.end].strip("()[]. ") if marker else ""


def _without_marker(text: str) -> str:
    marker = find_marker(text)
    return text[marker.end :] if marker else text
