"""Chooses among the model's mentions, and fits their ends to the words and to the terminology."""

import re
from collections.abc import Sequence
from dataclasses import replace

from .assembly.facts import ANCHORS, SERVICE_ROLES, term_kind
from .linking.in_context import ContextLinker
from .mention import Mention
from .segments import Segment
from .values.ages import find_ages
from .values.numbers import MONEY, NUMBER, ORDINAL
from .values.periods import PERIOD, read_period
from .wording import pattern

_REQUIREMENTS = {
    "prior_authorization": r"authori|approv|certif|\bPA\b|permission|consent|sign-off|\bauth|^\w{1,8}$",
    "documentation": r"""document|record|report|note|narrative|chart|x-ray|radiograph|film|image|photo
        |form|invoice|attach|submit|written|file|explanation|descri|summary|log\b|receipt|^\w{1,3}$""",
    "prescription": r"prescri|order|\brx\b|referral|^\w{1,3}$",
    "utilization_review": r"review|pend|audit",
    "medical_necessity": r"\w",
}
# A mention is believed only where its words could say what its label says.
_EVIDENCE = {
    label: pattern(words)
    for label, words in {
        "max_units": rf"{NUMBER}|{ORDINAL}|\b(?:once|twice|single|every|each|an?|annual\w*|re\w+|\dx)\b",
        "min_units": rf"{NUMBER}|{ORDINAL}|\b(?:once|twice)\b",
        "max_amount": rf"{MONEY}|\d",
        "per=tooth": r"tooth|teeth|crown|bridge|site|implant|abutment|molar",
        "per=surface": r"surface|identical",
        "per=quadrant": r"quad|area",
        "per=arch": r"arch|jaw|denture|prosthes|appliance|partial",
        "per=provider": r"provider|dentist|practi|office|location|group|physician|supplier|clinic|facilit|agenc|surgeon|ist\b",
        "per=rendering_provider": r"render|perform|treat|dentist|practitioner|therapist|physician|provider",
        "per=code": r"each|code|identical|type|kind|same",
        "per=line": r"line",
        "type=non_coverage": r"\b(?:not?|non|never|cannot|neither|outside)|n't|exclu|den[iy]|inelig|disallow|reject",
        "covered_only": r"only|sole|restrict|limited|reserved|no one else|exclusive",
        **{
            f"{stance}={kind}": words
            for stance in ("requires", "unless", "does_not_require")
            for kind, words in _REQUIREMENTS.items()
        },
    }.items()
}
_LONGEST_EXTENSION = 4


def learned_mentions(
    mentions: Sequence[Mention],
    threshold: float,
    segments: list[Segment],
    text: str,
    linker: ContextLinker,
) -> list[Mention]:
    fitted = (_fitted(mention, segments, text, linker) for mention in mentions)
    plausible = [mention for mention in fitted if mention and _has_evidence(mention, text)]
    kept = _best_roles([mention for mention in plausible if mention.score >= threshold])
    for segment in segments:
        own = [m for m in kept if segment.start <= m.start < segment.end]
        has_rule = any(m.label.startswith((*ANCHORS, "min_age", "max_age")) for m in own)
        if has_rule and not any(m.label in SERVICE_ROLES[:2] for m in own):
            # A sentence that states a rule is about some service, so a fainter mention will do.
            faint = [m for m in plausible if segment.start <= m.start < segment.end]
            kept += [
                m for m in faint if m.label in SERVICE_ROLES[:2] and _is_linked(m, text, linker)
            ]
    return kept


def _has_evidence(mention: Mention, text: str) -> bool:
    words = text[mention.start : mention.end]
    if mention.label == "period":
        return read_period(words) is not None or bool(re.search(r"\d|episode|stay|period", words))
    evidence = _EVIDENCE.get(mention.label)
    return evidence is None or evidence.search(words) is not None


def _is_linked(mention: Mention, text: str, linker: ContextLinker) -> bool:
    links = linker.link(term_kind(mention.label) or "", text[mention.start : mention.end])
    return any(link.term_ids for link in links)


def _fitted(
    mention: Mention, segments: list[Segment], text: str, linker: ContextLinker
) -> Mention | None:
    """Part of a period, an age or a term's name stands for the whole of it."""
    segment = next((s for s in reversed(segments) if s.start < mention.end), None)
    if segment is None or mention.start >= segment.end or segment.describes_code:
        return None
    mention = replace(
        mention, start=max(mention.start, segment.start), end=min(mention.end, segment.end)
    )
    if mention.label == "period":
        wholes = [match.span() for match in PERIOD.finditer(segment.text)]
    elif mention.label.endswith("_age"):
        wholes = list(find_ages(segment.text))
    elif kind := term_kind(mention.label):
        return _with_whole_name(mention, segment, kind, text, linker)
    else:
        return mention
    for start, end in ((segment.start + start, segment.start + end) for start, end in wholes):
        if start < mention.end and mention.start < end:
            return replace(mention, start=min(start, mention.start), end=max(end, mention.end))
    return mention


def _with_whole_name(
    mention: Mention, segment: Segment, kind: str, text: str, linker: ContextLinker
) -> Mention:
    lexicon = linker.linker.lexicon(kind)
    earlier = [
        word.start() for word in re.compile(r"\b\w").finditer(text, segment.start, mention.start)
    ]
    for start in (*earlier[-_LONGEST_EXTENSION:], mention.start):
        end = lexicon.longest_name(text, start)
        if end >= mention.end and _opens_name(text, start):
            return replace(mention, start=start, end=mention.end if kind == "service" else end)
    return mention


def _opens_name(text: str, start: int) -> bool:
    return not re.match(
        r"(?:an?|the|of|for|to|in|on|with|and|or|by|all|any|is|are|at)\b",
        text[start:],
        re.IGNORECASE,
    )


def _best_roles(mentions: list[Mention]) -> list[Mention]:
    """Words cannot both refuse outright and refuse beside another service, for example."""

    def is_beaten(mention: Mention) -> bool:
        return any(
            other.start < mention.end and mention.start < other.end and other.score > mention.score
            for other in mentions
            if other.label != mention.label and _excludes(mention.label, other.label)
        )

    return [mention for mention in mentions if not is_beaten(mention)]


_EXCLUSIVE_LABELS = (
    ("type=",),
    ("requires=", "unless=", "does_not_require="),
    ("max_units", "min_units"),
    ("payable_service", "not_payable_service", "excluded_service"),
    ("service", "excluded_service", "prior_service", "no_prior_service"),
    ("diagnosis", "no_diagnosis", "risk_category", "program", "place"),
    ("modifier", "unless_modifier"),
    ("per=provider", "per=rendering_provider"),
)


def _excludes(first: str, second: str) -> bool:
    return any(
        first.startswith(rivals) and second.startswith(rivals) for rivals in _EXCLUSIVE_LABELS
    )
