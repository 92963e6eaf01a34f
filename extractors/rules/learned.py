"""Chooses among the model's mentions, and fits their ends to the words and to the terminology."""

import re
from collections.abc import Sequence
from dataclasses import replace

from .assembly.facts import ANCHORS, SERVICE_ROLES, term_kind
from .assembly.inheritance import OPENS_CRITERIA
from .assembly.vocabulary import may_be_a_service
from .linking.codes import MODIFIER_CODE, SERVICE_CODE
from .linking.in_context import ContextLinker
from .mention import Mention
from .patterns.quantities import is_cost_sharing
from .patterns.tables import fits_its_cell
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
    "medical_necessity": r"necess|\w+\W+\w",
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
        "per=quadrant": r"quad|(?:per|each|same) area",
        "per=arch": r"arch|jaw|denture|prosthes|appliance|partial",
        "per=provider": r"provider|dentist|practi|office|location|group|physician|supplier|clinic|facilit|agenc|surgeon|ist\b",
        "per=rendering_provider": r"render|perform|treat|dentist|practitioner|therapist|physician|provider",
        "per=code": r"each|code|identical|type|kind|same",
        "per=line": r"line",
        "per=side": r"side|lateral|eye|ear|foot|leg|arm|limb|extremit|breast|hand|knee|hip|joint|lens",
        "modifier": MODIFIER_CODE,
        "unless_modifier": MODIFIER_CODE,
        "covered_only": r"only|sole|restrict|limited|reserved|no one else|exclusive",
        **{
            f"{stance}={kind}": words
            for stance in ("requires", "unless", "does_not_require")
            for kind, words in _REQUIREMENTS.items()
        },
    }.items()
}
# These are looked for in the mention together with the words around it.
_PAYMENT = r"""(?:cover|pay|paid|benefit|reimburs|allow|eligib|availab|compensa|purchas|recogni|accept
    |bill|provid|furnish|extend|consider|open|fund|report|approv|authoriz|claim|fee|charge|service)"""
_REFUSES = rf"""(?:\b(?:not?|never|cannot|neither|none)\b|n't)(?:\W+\w+){{0,5}}?\W+{_PAYMENT}
    |exclu|\bden[iy]|non-?\s?(?:covered|payable|reimb)|inelig|disallow|reject|\boutside|own expense"""
_EVIDENCE_AROUND = {
    "type=non_coverage": pattern(_REFUSES),
    "type=mutual_exclusion": pattern(
        rf"""{_REFUSES}|\b(?:not(?! include)|no|cannot|only)\b|n't|(?<!not\s)includ|inclusive|\bpart of|component|integral
        |incidental|bundle|built|covered by|recoup|beginning|starting"""
    ),
}
_NOT_ABOUT_COVERAGE = pattern(
    r"deductible|coinsurance|co-?pay|cost.sharing|non-medicare|out-of-pocket"
)
_WHOSE_TASK = pattern(r"(?: is)?(?: the)? responsibility")
_EXCUSES = pattern(
    r"""\b(?:unless|except|additional|more|further|extra|exceed|earl|soon|waive|otherwise|beyond|above
    |over|another|second|third|replace|but|however|lift|extend|increase|appl(?:y|ies)|set aside|until)"""
)
_GRANTED_WHEN = pattern(r"\b(?:will|shall) be (?:approved|granted) (?:only\s)?(?:when|after|if)")
_NO_COUNT = pattern(
    rf"""once (?:the|you|they|it|an? (?!(?:\w+\s)?(?:day|week|month|year|life)))
    |{NUMBER} to {NUMBER}|{NUMBER}\)? (?:to\s{NUMBER}\s|or more\s)?(?:months|years|teeth|surfaces|different|separate|views)\b"""
)
_PURPOSE = pattern(r"\s(?:for|due to|to treat)\s")
_CODE = pattern(SERVICE_CODE)
_DESCRIBES_A_CODE = pattern(rf"{SERVICE_CODE}\s?\((?-i:[A-Z])(?:[^()]|\([^()]*\)|\([^()]*$)*$")
_PROCEDURAL = pattern(r"\b(?:instruction|codebook|modifier|encounter|site|performed|reportable)")
_THE_PAYER = pattern(r"\b(?:NCCI|Medicare|Medicaid|State Plan)\b(?!.*waiver)")
_SURE = 0.9
_NAMES_A_PROGRAM = pattern(r"waiver|program|members|participants|\bfor\b")
_AROUND = 25
_LOOSE_START = pattern(r"(?:[\s,.;:)]|(?:and|or|the|an?|if|of|for|to|with)\s)*")
_LOOSE_END = pattern(
    r"(?:[\s,.;:(]|\s(?:and|or|the|an?|of|for|to|in|on|with|is|are|might|may|be))+$"
)
_LONGEST_EXTENSION = 4


def learned_mentions(
    mentions: Sequence[Mention],
    threshold: float,
    segments: list[Segment],
    text: str,
    linker: ContextLinker,
    *,
    trusted: bool = False,
) -> list[Mention]:
    """A `trusted` model has learned from a reviewer, so its sure mentions need no evidence."""
    sure = [
        mention
        for mention in mentions
        if trusted and mention.score >= _SURE and not term_kind(mention.label)
    ]
    mentions = [mention for mention in mentions if mention not in sure]
    fitted = (_fitted(_restated(mention, text), segments, text, linker) for mention in mentions)
    plausible = [mention for mention in fitted if mention and _has_evidence(mention, text)]
    plausible += filter(None, (_fitted(mention, segments, text, linker) for mention in sure))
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


def _restated(mention: Mention, text: str) -> Mention:
    """Gives a requirement the stance and kind that the words of its sentence show."""
    stance, _, kind = mention.label.partition("=")
    if stance not in ("requires", "unless"):
        return mention
    sentence_start = max(text.rfind(". ", 0, mention.start), text.rfind("\n", 0, mention.start), 0)
    sentence = (
        text[sentence_start : mention.end] + text[mention.end :].split(". ")[0].split("\n")[0]
    )
    if stance == "unless" and not _EXCUSES.search(sentence):
        stance = "requires"
    proves_need = kind == "documentation" and "necess" in sentence
    if proves_need or (
        kind == "prior_authorization"
        and _GRANTED_WHEN.search(text, mention.start, mention.end + 10)
    ):
        kind = "medical_necessity"
    return replace(mention, label=f"{stance}={kind}")


def _has_evidence(mention: Mention, text: str) -> bool:
    words = text[mention.start : mention.end]
    if mention.label == "period":
        return read_period(words) is not None or bool(re.search(r"\d|episode|stay|period", words))
    if mention.label in _EVIDENCE_AROUND:
        line_start = text.rfind("\n", 0, mention.start) + 1
        around = text[max(mention.start - _AROUND, line_start) : mention.end + _AROUND]
        is_cost = _NOT_ABOUT_COVERAGE.search(text, line_start, mention.end + _AROUND)
        return not is_cost and _EVIDENCE_AROUND[mention.label].search(around) is not None
    if mention.label == "requires=prior_authorization" and _WHOSE_TASK.match(text, mention.end):
        return False
    if mention.label == "max_units" and _NO_COUNT.match(text, mention.start):
        return False
    if _DESCRIBES_A_CODE.search(
        text, max(mention.start - 300, 0), mention.start
    ) and not _CODE.match(words):
        return False
    if mention.label == "unless=medical_necessity" and _PROCEDURAL.search(words):
        return False
    if mention.label == "max_amount" and is_cost_sharing(text, mention.start):
        return False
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
    if segment is None or mention.start >= segment.end or not fits_its_cell(mention.label, segment):
        return None
    mention = replace(
        mention, start=max(mention.start, segment.start), end=min(mention.end, segment.end)
    )
    if mention.label == "period":
        wholes = [match.span() for match in PERIOD.finditer(segment.text)]
    elif mention.label.endswith("_age"):
        wholes = list(find_ages(segment.text))
    elif kind := term_kind(mention.label):
        mention = _trimmed(mention, text)
        lead_in = segment.lead_in
        if (
            kind == "service"
            and segment.is_item
            and lead_in
            and OPENS_CRITERIA.search(lead_in.text)
            and mention.label == "service"
        ):
            return None
        if (
            kind != "service"
            and segment.kind == "heading"
            and not segment.own
            and not _is_linked(mention, text, linker)
            and not _NAMES_A_PROGRAM.search(text, mention.start, mention.end + 10)
        ):
            return None
        if kind == "program" and _THE_PAYER.search(text, mention.start, mention.end):
            return None
        if kind == "service" and not _may_name_a_service(mention, text, linker):
            return None
        whole = _with_whole_name(mention, segment, kind, text, linker)
        return _without_purpose(whole, text, linker) if kind == "service" else whole
    else:
        return mention
    for start, end in ((segment.start + start, segment.start + end) for start, end in wholes):
        if start < mention.end and mention.start < end:
            return replace(mention, start=min(start, mention.start), end=max(end, mention.end))
    return mention


def _trimmed(mention: Mention, text: str) -> Mention:
    opening = _LOOSE_START.match(text, mention.start, mention.end)
    start = opening.end() if opening else mention.start
    closing = _LOOSE_END.search(text, start, mention.end)
    return replace(mention, start=start, end=closing.start() if closing else mention.end)


def _without_purpose(mention: Mention, text: str, linker: ContextLinker) -> Mention:
    """Assembly can express what a known service is for better than an unlinked name can."""
    purpose = _PURPOSE.search(text, mention.start, mention.end)
    if not purpose or _is_linked(mention, text, linker):
        return mention
    name = replace(mention, end=purpose.start())
    return name if _is_linked(name, text, linker) else mention


def _may_name_a_service(mention: Mention, text: str, linker: ContextLinker) -> bool:
    return may_be_a_service(text[mention.start : mention.end]) or _is_linked(mention, text, linker)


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
