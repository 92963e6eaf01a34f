"""Chooses the mentions that a statement's rule is made from."""

from collections.abc import Iterator
from dataclasses import replace

from ..assembly.facts import ANCHORS, CAPS, SCOPES, SERVICE_ROLES, term_kind
from ..assembly.inheritance import OPENS_CRITERIA
from ..assembly.sides import SIDES, is_among_themselves
from ..assembly.vocabulary import MADE_OF, is_filler, may_be_a_service
from ..linking.words import stems
from ..mention import CAVEAT, Mention
from ..patterns.tables import fits_its_cell
from ..prediction import Statement
from ..segments import Segment
from ..verbs import VERB
from ..wording import overlap, pattern
from .evidence import has_evidence
from .recasting import EXCUSES, SURE, recast, restated, what_is_replaced
from .spans import SpanFitter

# A rule must have a service and a cap a period, so a fainter mention of one will do.
_FAINT, _VERY_FAINT = 0.1, 0.01
_DOUBTFUL = 0.6
_MUCH = 0.3
_SINGLE = ("period", *CAPS)
_IF_NEEDED = pattern(r"(?:if|when|as) (?:necessary|needed)")
# The same words cannot have two labels of one row in one rule.
_EXCLUSIVE_LABELS = (
    ("type=",),
    ("requires=", "unless=", "does_not_require="),
    ("max_units", "min_units"),
    ("service", "excluded_service"),
    ("diagnosis", "no_diagnosis", "risk_category", "program", "place"),
    ("modifier", "unless_modifier"),
    ("per=provider", "per=rendering_provider"),
)
_PARTS = ("per=tooth", "per=quadrant", "per=arch", "per=side")
_TYPES = ("type=mutual_exclusion", "type=non_coverage")
_IN_A_LIST = pattern(r"(?:[\s,/()]|\b(?:and|or)\b)+")
_IS_A_PART = pattern(rf"(?:\b{MADE_OF}|, which includes?\b)(?:(?!{VERB})[^;])*$")
_OPENS_WITH_A_REASON = pattern(r"(?:since|because)\b(?:[^,(]|\([^()]*\))*,")
_A_STAGE = pattern(r"\b(?:before|prior to) \w+ing$")
_VERB = pattern(rf"\s{VERB}")
_NAMES_A_GROUP = pattern(r"waiver|program|members|participants|\bfor\b")
_IT = pattern(r"\b(?:it|they|them)\b")
_AN_EMPLOYER = pattern(r"\b(?:employees of|prepared for)\s$")
_A_DOCUMENT = pattern(r"\b(?:summary|certificate|schedule of benefits)\b")
_A_PLAN_MAXIMUM = pattern(r"^(?=.*\$\d)(?!.*ortho).*\b(?:benefit|plan|annual|year) maximum")
_A_BARE_NUMBER = pattern(r"(?:\w+\s)?\d{3}")
_OF_DIAGNOSES = pattern(r"diagnos[ie]s|\bICD|\bdx\b")
_A_WAIVER = pattern(r"waiver")
_NO_SCOPE = pattern(
    r"""\b(?:NCCI|Medicare|Medicaid|Medical Assistance|State Plan)\b(?!.*(?:waiver|option))
    |^(?:all\s)?teeth$|^(?:basic|major) (?:restorative|services)$"""
)


def select(statement: Statement, fitter: SpanFitter, text: str, trusted: bool) -> list[Mention]:
    """A `trusted` model has learned from a reviewer, so its sure mentions need no evidence."""

    def plausible(mentions: list[Mention]) -> list[Mention]:
        return [
            mention
            for mention in fitter.fit(mentions)
            if (trusted and mention.score >= SURE) or _is_plausible(mention, fitter, text)
        ]

    rows = [*_EXCLUSIVE_LABELS, *[SIDES] * (not is_among_themselves(text))]
    own = [m for m in statement.mentions if not _is_beaten(m, statement.mentions, rows)]
    if any(mention.label in CAPS for mention in own):
        own = [part for mention in own for part in what_is_replaced(mention, text)]
    chosen = plausible([recast(mention, fitter, text) for mention in own])
    chosen = [mention for mention in chosen if not _is_a_stray(mention, chosen, fitter, text)]
    for choices, least_score in _needed({mention.label for mention in chosen}):
        faint = [m for m in statement.rivals if m.label in choices and m.score >= least_score]
        faint = [m for m in faint if not _comes_too_late(m, chosen, fitter)]
        found = (plausible([m]) for m in faint if not _is_taken(m, chosen))
        label = choices[0] if term_kind(choices[0]) else None
        chosen += [replace(m, label=label or m.label) for m in next(filter(None, found), [])]
    # Names in one list have one role, whatever role the model gave each.
    spare = list(statement.rivals)
    while listed := next(_listed(spare, chosen, text), None):
        spare = [mention for mention in spare if not overlap(mention, listed)]
        chosen += plausible([listed])
    return [restated(mention, chosen, text) for mention in chosen]


def _comes_too_late(mention: Mention, chosen: list[Mention], fitter: SpanFitter) -> bool:
    """ "It" is never the service of a later sentence."""
    if not chosen or mention.label not in SERVICE_ROLES:
        return False
    sentence = fitter.segment_of(max(chosen, key=lambda other: other.start))
    return mention.start >= sentence.end and _IT.search(sentence.text) is not None


def _is_a_stray(mention: Mention, chosen: list[Mention], fitter: SpanFitter, text: str) -> bool:
    """Whether it is a doubtful mention that the rest of its statement has no room for."""
    others = [other for other in chosen if other is not mention]
    twins = [other for other in others if other.label == mention.label]
    sentence = fitter.segment_of(mention)
    reason = _OPENS_WITH_A_REASON.match(text, sentence.start, sentence.end)
    if reason and mention.end <= reason.end():
        return any(reason.end() <= twin.start < sentence.end for twin in twins)
    if mention.label in _SINGLE:
        return any(twin.score > mention.score + _MUCH for twin in twins)
    if mention.label == "unless=medical_necessity":
        is_an_aside = _IF_NEEDED.fullmatch(text, mention.start, mention.end)
        return bool(is_an_aside and not EXCUSES.search(text))
    if mention.score >= _DOUBTFUL:
        return False
    if mention.label in ("requires=medical_necessity", "min_units"):
        return any(other.label in CAPS for other in others)
    # A rule of scope alone covers more without a whole condition, but less without one value.
    is_spare = not twins and not any(other.label.startswith(ANCHORS) for other in others)
    is_a_name = mention.label in SCOPES and term_kind(mention.label)
    return bool(is_spare and is_a_name and not fitter.is_linked(mention))


def _is_taken(mention: Mention, chosen: list[Mention]) -> bool:
    return any(overlap(mention, other) for other in chosen if term_kind(other.label))


def _is_beaten(mention: Mention, others: list[Mention], rows: list[tuple[str, ...]]) -> bool:
    return any(
        mention.label.startswith(row) and other.label.startswith(row)
        for other in others
        if other.label != mention.label and other.score > mention.score and overlap(mention, other)
        for row in rows
    )


def _is_plausible(mention: Mention, fitter: SpanFitter, text: str) -> bool:
    segment, words = fitter.segment_of(mention), text[mention.start : mention.end]
    if segment.kind == "heading" and not segment.own and _A_PLAN_MAXIMUM.search(segment.text):
        return False  # It is none on each service under it.
    if mention.label == CAVEAT:
        return True
    if mention.start >= segment.end or not fits_its_cell(mention.label, segment):
        return False
    if _is_out_of_place(mention.label, words, segment) or not has_evidence(mention, text):
        return False
    match term_kind(mention.label):
        case None:
            return True
        case "service":
            lead_in = segment.lead_in if segment.is_item else None
            if mention.label == "service" and lead_in and OPENS_CRITERIA.search(lead_in.text):
                return False
            if mention.label == "service" and _IS_A_PART.search(text, segment.start, mention.start):
                return False
            if _A_STAGE.search(text, segment.start, mention.end) and not fitter.is_linked(mention):
                return False
            return may_be_a_service(words) or fitter.is_linked(mention)
    is_title = not segment.own and segment.kind == "heading"
    is_vague = is_title and not _NAMES_A_GROUP.search(segment.text)
    if mention.label == "program" and not _A_WAIVER.search(words):
        is_vague = is_vague or _is_the_plan_itself(mention, segment, text)
    is_vague = is_vague or all(map(is_filler, stems(words)))
    return not _NO_SCOPE.search(words) and (not is_vague or fitter.is_linked(mention))


def _is_out_of_place(label: str, words: str, segment: Segment) -> bool:
    """ "Local 618" is no diagnosis, and a bare "No" needs its column to say of what."""
    if label.endswith("diagnosis") and _A_BARE_NUMBER.fullmatch(words):
        return not any(_OF_DIAGNOSES.search(place.text) for place in (*segment.parents, segment))
    is_asked = label.startswith(("requires", "does_not_require"))
    return is_asked and segment.cell is None and segment.text.lower() in ("yes", "no")


def _is_the_plan_itself(program: Mention, segment: Segment, text: str) -> bool:
    """The title names the plan or the employer, and a first column what its rows are."""
    titles = [s for s in (*segment.parents, segment) if s.kind == "heading" and not s.own]
    lines = text[: text.find("\n", titles[-1].end)].split("\n") if titles else []
    named = (line for n, line in enumerate(lines) if not n or _A_DOCUMENT.search(line))
    in_title = any(text[program.start : program.end] in line for line in named)
    is_a_corner = segment.kind == "column" and segment.cell == 0
    return in_title or is_a_corner or bool(_AN_EMPLOYER.search(text, 0, program.start))


def _needed(labels: set[str]) -> list[tuple[tuple[str, ...], float]]:
    """For each part that the rule lacks, the labels that would do and their least score."""
    parts: list[tuple[tuple[str, ...], float]] = []
    if labels.isdisjoint(SERVICE_ROLES[:2]):
        parts.append((SERVICE_ROLES, _VERY_FAINT))
    if "type=mutual_exclusion" in labels and "payable_service" not in labels:
        parts.append((("payable_service",), _FAINT))
    if not labels.isdisjoint(CAPS) and "period" not in labels:
        parts.append((("period",), _FAINT))
    if not labels.isdisjoint(SIDES) and labels.isdisjoint(_TYPES):
        parts.append((_TYPES, _FAINT))
    if "period" in labels and not any(label.startswith(ANCHORS) for label in labels):
        parts.append((("max_units",), _FAINT))
    if "not_payable_service" in labels and not any(label.startswith("per=") for label in labels):
        parts.append((_PARTS, _FAINT))
    return parts


def _listed(spare: list[Mention], chosen: list[Mention], text: str) -> Iterator[Mention]:
    """The spare names that go on with a list of chosen ones, in the role of that list."""
    for name in spare:
        if not (kind := term_kind(name.label)) or _is_taken(name, chosen):
            continue
        for other in chosen:
            gap = min(name.end, other.end), max(name.start, other.start)
            if term_kind(other.label) == kind and _IN_A_LIST.fullmatch(text, *gap):
                is_last_before_a_verb = name.start > other.start and _VERB.match(text, name.end)
                if name.score >= _FAINT or not is_last_before_a_verb:
                    yield replace(name, label=other.label)
