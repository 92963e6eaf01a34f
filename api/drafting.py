"""The first draft of a rule on words that a reviewer has chosen."""

import re
import secrets
from dataclasses import dataclass, replace

from ..extractors.rules.options import ExtractionOptions
from ..kg.passage import Passage
from ..kg.rule import Rule, Span
from ..kg.terminology import Terminology

_ORIGIN = "reviewer"


@dataclass(frozen=True, slots=True)
class Drafted:
    rule: Rule
    # Why extraction would not have proposed it.
    doubt: str | None = None


def blank_rule(passage: Passage | None = None) -> Rule:
    return Rule(
        f"m{secrets.token_hex(4)}", "service_limitation", {}, passage=passage, origin=_ORIGIN
    )


class Drafter:
    """Fills in what the patterns can read, however incomplete. No model is loaded."""

    def __init__(self, terminology: Terminology) -> None:
        from ..extractors.rules.pipeline import RuleExtractor

        self._extractor = RuleExtractor(terminology.with_current_names())

    def draft(self, passage: Passage, words: str = "") -> Drafted:
        """Without `words`, or if the passage does not hold them, the whole of it is read."""
        from ..extractors.rules.assembly.draft import as_rule

        found = re.search(r"\s*".join(map(re.escape, words.split())), passage.text)
        # The cells of a row mean nothing apart.
        is_part = found and found[0] and not passage.columns
        start, end = found.span() if found and is_part else (0, len(passage.text))
        notes = passage.notes if end == len(passage.text) else ()
        excerpt = replace(passage, text=passage.text[start:end], notes=notes)
        offset = len(passage.context)

        (reader,) = self._extractor.readers([excerpt])
        reading = reader.read(None, ExtractionOptions(method="rule", classifier=False), {})
        best = max(reading.drafts or reading.grants, key=lambda d: len(d.facts), default=None)
        read = as_rule(best, excerpt, _ORIGIN) if best else blank_rule()
        spans = [
            replace(span, start=span.start + start, end=span.end + start)
            if span.start >= offset
            else span
            for span in read.spans
            if span.condition != "type"
        ]
        chosen = Span("type", read.type, offset + start, offset + end, excerpt.text)
        rule = replace(read, id=blank_rule().id, passage=passage, spans=(chosen, *spans))
        return Drafted(rule, best and best.problem)
