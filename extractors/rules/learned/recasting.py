"""Gives a mention the role that its words call for, where the model chose a neighbouring one."""

from dataclasses import replace

from ..assembly.facts import ANCHORS
from ..assembly.qualifiers import CAUSE
from ..mention import CAVEAT, Mention
from ..patterns.requirements import AUTHORIZATION, REFUSED_WITHOUT_APPROVAL
from ..values.ages import PERSON, read_ages
from ..values.dates import DATE
from ..wording import pattern
from .evidence import sentence_of
from .spans import SpanFitter

SURE = 0.9
_MISTAKEN_FOR = {
    "prior_service": ("diagnosis",),
    "no_prior_service": ("no_diagnosis",),
    "diagnosis": ("risk_category",),
    "risk_category": ("diagnosis", "program"),
    "program": ("risk_category", "place"),
}
_FOR_WANT_OF_APPROVAL = (CAVEAT, "risk_category", "does_not_require=prior_authorization")
_APPROVAL = pattern(AUTHORIZATION)
_OTHER_MEMBERS = pattern(rf"\b(?:and|or) (?:for|to) {PERSON} (?:with|who have|who has) (?:an?\s)?$")
_AN_AGE_GROUP = pattern(rf"(?:adult|child(?:ren's)?|pediatric)(?: {PERSON}| benefits?)?")
_ENDS = pattern(rf"\beffective (?:until|through) {DATE}$")
_GRANTED_TO_THOSE_WITH = pattern(
    r"""(?!.*\b(?:not?|never|without|except(?! that)|unless|other than|save)\b)
    .*\b(?:covered\b.* for|except that) [\w\s]* (?:with|ha(?:s|ve)) (?:an?\s)?$"""
)
_ITS_EFFECT = pattern(r"\s(?:that|which)\s")
_CAUSE = pattern(rf"{CAUSE}\s(?=\w)")
_DURING = pattern(r"(?:during|while) (pregnan\w+)")
_REPLACEMENT = pattern(rf"replacements?\b\s?(?:(?P<cause>{CAUSE}|for)\s|of\s)?(?:an?\s|the\s)?")
EXCUSES = pattern(r"\b(?:unless|except|additional|more|exceed|beyond|waive)")
_ONLY_WITH = pattern(r"\bnot?\b(?:(?!more|additional)[^.;])*\bunless\b")
_PROVES_NEED = pattern(r"[^.;\n]*\bnecessity\b")


def recast(mention: Mention, fitter: SpanFitter, text: str) -> Mention:
    """A cause is a diagnosis, and a name takes the role whose terms hold it."""
    if mention.label == CAVEAT and (cause := _CAUSE.match(text, mention.start, mention.end)):
        return replace(mention, label="diagnosis", start=cause.end())
    if mention.label == CAVEAT and (state := _DURING.fullmatch(text, mention.start, mention.end)):
        return replace(mention, label="diagnosis", start=state.start(1))
    if mention.label == "no_diagnosis" and _GRANTED_TO_THOSE_WITH.match(
        text, fitter.segment_of(mention).start, mention.start
    ):
        return replace(mention, label="diagnosis")
    if mention.label == "effective_from" and _ENDS.search(text, 0, mention.end):
        return replace(mention, label="effective_to")
    if mention.label in _FOR_WANT_OF_APPROVAL and _asks_for_approval(mention, text):
        return replace(mention, label="requires=prior_authorization")
    if mention.label == "requires=medical_necessity" and _OTHER_MEMBERS.search(
        text, 0, mention.start
    ):
        effect = _ITS_EFFECT.search(text, mention.start, mention.end)
        named = replace(mention, label="diagnosis", end=effect.start() if effect else mention.end)
        return named if fitter.is_linked(named) else replace(mention, label="risk_category")
    if mention.label in ("risk_category", "program") and _AN_AGE_GROUP.fullmatch(
        text, mention.start, mention.end
    ):
        return replace(mention, label=min(read_ages(text[mention.start : mention.end])))
    is_sure = mention.score >= SURE and mention.label != "risk_category"
    if is_sure or fitter.is_linked(mention):
        return mention
    others = (replace(mention, label=label) for label in _MISTAKEN_FOR.get(mention.label, ()))
    return next(filter(fitter.is_linked, others), mention)


def _asks_for_approval(mention: Mention, text: str) -> bool:
    """ "Denied without authorization" requires one."""
    is_named = _APPROVAL.search(text, mention.start, mention.end)
    return bool(is_named and REFUSED_WITHOUT_APPROVAL.search(sentence_of(mention, text)))


def what_is_replaced(mention: Mention, text: str) -> list[Mention]:
    """A cap on replacements counts the first one too."""
    action = _REPLACEMENT.match(text, mention.start, mention.end)
    if not action or mention.label != "service":
        return [mention]
    rest = replace(mention, label="diagnosis" if action["cause"] else "service", start=action.end())
    return [rest] if rest.start < rest.end else []


def restated(mention: Mention, chosen: list[Mention], text: str) -> Mention:
    """Records that prove necessity are no second requirement, and an exception needs a rule."""
    stance, _, kind = mention.label.partition("=")
    if stance not in ("requires", "unless"):
        return mention
    if kind == "documentation" and _PROVES_NEED.match(text, mention.start):
        kind = "medical_necessity"
    is_alone = not any(other.label.startswith(ANCHORS) for other in chosen)
    if is_alone and (_ONLY_WITH.search(sentence_of(mention, text)) or not EXCUSES.search(text)):
        stance = "requires"
    return replace(mention, label=f"{stance}={kind}")
