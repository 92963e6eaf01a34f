"""Rules and passages as people read them on a terminal."""

import textwrap
from collections.abc import Sequence

from ...kg.passage import CELL_SEPARATOR, Passage
from ...kg.rule import Rule
from ..facade import BenefitGraph
from .terminal import show, terminal_width

_STATUS_COLOURS = {"accepted": "green", "proposed": "yellow", "rejected": "red"}
_LONGEST_QUOTE = 360


def show_rules(graph: BenefitGraph, rules: Sequence[Rule]) -> None:
    for rule, sentence in zip(rules, graph.rules.sentences(rules), strict=True):
        show_heading(rule)
        show(wrapped(sentence, "  "), bold=True)
        if rule.passage:
            show_quote(rule.passage, _supporting_words(rule, rule.passage))
        show()


def show_heading(rule: Rule) -> None:
    confidence = "" if rule.confidence is None else f"  confidence {rule.confidence:.2f}"
    show(f"{rule.id}  {rule.status}{confidence}", fg=_STATUS_COLOURS[rule.status])


def show_quote(passage: Passage, words: str | None = None) -> None:
    """The policy's own words under their lead-ins. `words` shortens a long passage."""
    lead_ins = passage.lead_ins if words is None else map(_ending, passage.lead_ins)
    header = CELL_SEPARATOR.join(passage.columns)
    for line in (*lead_ins, header, words or passage.text, *passage.notes):
        if line:
            show(wrapped(line, "  > "))
    if passage.place:
        show(wrapped(passage.place, "    "), dim=True)


def wrapped(text: str, indent: str) -> str:
    """Unwrapped in a pipe, so that grep finds a whole sentence."""
    text = " ".join(text.split())
    if width := terminal_width():
        return textwrap.fill(text, min(width, 110), initial_indent=indent, subsequent_indent=indent)
    return indent + text


def _ending(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else "..." + text[-_LONGEST_QUOTE:].partition(" ")[2]


def _supporting_words(rule: Rule, passage: Passage) -> str:
    """Of a long passage, the sentences from the rule's first span to its last."""
    text, shift = passage.text, len(passage.context)
    spans = [span for span in rule.spans if 0 <= span.start - shift < len(text)]
    if len(text) <= _LONGEST_QUOTE or not spans:
        return text
    start = text.rfind(". ", 0, min(span.start for span in spans) - shift) + 1
    end = text.find(". ", max(span.end for span in spans) - shift) + 1 or len(text)
    return ("..." if start else "") + text[start:end] + (" ..." if end < len(text) else "")
