"""Whether the words of a model's mention could mean what its label says.

The model is sure of itself on text unlike any that it has seen, and a wrong refusal accuses a
provider. These checks are far looser than the patterns: they only ask for a word of the right sort.
"""

import re

from ..linking.codes import IN_A_DESCRIPTION, MODIFIER_CODE, SERVICE_CODE
from ..mention import Mention
from ..patterns.quantities import is_cost_sharing
from ..patterns.refusals import GIVES_A_REASON
from ..patterns.requirements import CHARGES_THE_MEMBER
from ..values.numbers import MONEY, NUMBER, ORDINAL
from ..values.parts import PAIRED_PART
from ..values.periods import ALL_HOURS, read_period
from ..wording import pattern

_TICK = r"^(?:yes|y|x|no?|required)$"
_REQUIREMENTS = {
    "prior_authorization": rf"""auth|approv|certif|\bPA\b|\bOK\b|permission|\bclear|consent
        |sign-off|{_TICK}""",
    "documentation": rf"""document|record|report|note|narrative|chart|x-ray|radiograph|film|image
        |photo|form|invoice|attach|submit|written|file|explanation|descri|summary|log\b|receipt
        |{_TICK}""",
    "prescription": rf"prescri|order|\brx\b|referral|{_TICK}",
    "utilization_review": r"review|pend|audit",
    "medical_necessity": r"necess|^(?!as (?:often as\s)?needed$)\W*\w+\W+\w",
}
_WORDS = {
    "max_units": rf"""{NUMBER}|{ORDINAL}|\b(?:once|twice|thrice|single|every|each|an?|another
    |(?:semi|bi)?annual\w*|\dx|re(?!lin|bas|cem|pair)\w+)\b""",
    "min_units": rf"{NUMBER}|{ORDINAL}|\b(?:once|twice)\b",
    **dict.fromkeys(("min_age", "max_age"), rf"{NUMBER}|birth|of life|adult|child|pediatric"),
    "max_amount": rf"{MONEY}|\d",
    "per=tooth": r"tooth|teeth|crown|bridge|site|implant|abutment|molar|\bTID\b",
    "per=surface": r"surface|identical|same (?:restoration|filling)",
    "per=quadrant": r"quad|quarter of|(?:per|each|same) (?:tooth\s)?area",
    "per=arch": r"arch|jaw|denture|prosthes|appliance|partial",
    "per=side": rf"{PAIRED_PART}|lateral|extremit|joint|lens|\baid\b",
    "per=provider": r"""provider|practi|office|location|group|physician|supplier|clinic|facilit
        |agenc|surgeon|consultant|organization|laboratory|company|center|\bNPI\b|ist\b""",
    "per=rendering_provider": r"""render|perform|treat|practitioner|physician|provider|surgeon
        |clinician|consultant|ist\b""",
    "per=code": r"each|code|identical|type|kind|same",
    "per=line": r"line|report|bill",
    "body_part": r"""t[eo]{2}th|molar|cuspid|incisor|canine|arch|jaw|quad|terior|primary|permanent
        |deciduous|upper|lower|maxill|mandib|left|right|eye|ear|f[eo]{2}t|limb|\d|\b(?-i:[A-T])\b""",
    "modifier": MODIFIER_CODE,
    "unless_modifier": MODIFIER_CODE,
    "covered_only": r"only|sole|restrict|limited|reserved|no one else|exclusive",
    **{
        f"{stance}={kind}": words
        for stance in ("requires", "unless", "does_not_require")
        for kind, words in _REQUIREMENTS.items()
    },
}
_IN_MENTION = {label: pattern(words) for label, words in _WORDS.items()}

_PAYS = r"""(?:cover|pay|paid|benefit|reimburs|allow|eligib|availab|compensa|purchas|recogni|accept
    |bill|provide\b|provided|furnish|extend|open\b|fund|report|approv|claim
    |considered(?=[.,;:]| (?:for|when|if|on|in|unless|until|more|under|an? (?:cover|benefit))\b)
    |authoriz(?:e|ed)\b|collect|qualify)"""
_REFUSES = rf"""(?:\b(?:not?|never|cannot|neither|none)\b|n't)
    (?:\W+(?!forfeit|lose|delay|affect|reduce|change)\w+){{0,3}}?\W+{_PAYS}
    |exclu(?!sive of)|\bden[iy]|non-?\s?(?:covered|payable|reimb|compensa)|inelig|unavailable
    |disallow|reject|\boutside|\b(?:pays?|allows?) nothing
    |\bnothing (?:is|(?:will|shall) be) {_PAYS}
    |\bnot (?:be\s)?made (?:for|to|in)|\bnot reasonable and necessary|\bdeclines? to
    |\bnot within the scope
    |\bnot part of (?:the|this|your) (?:\w+\s){{0,2}}(?:benefit|plan)\b|own expense
    |\byourself\b|\b(?:plan|benefits?) (?:do(?:es)? not|doesn't) include"""
_NEAR_MENTION = {
    "type=non_coverage": pattern(_REFUSES),
    "type=mutual_exclusion": pattern(
        rf"""{_REFUSES}|(?<!or\s)\bnot (?:with|on the|in conj|within|be\b(?! deemed)|take)
        |\bcannot|can't|\bonly\b
        |(?<!not\s)includ|inclusive|\bpart of|component|integral|incidental|bundle|built|covered by
        |recoup|beginning|starting|\bno (?:\w+\s)?(?:fee|charge|allowance)
        |\bnot (?:chargeable|honored|made|in combination)|\bnever with|\bin lieu of
        |\bnot? (?:\w+\s)?(?:sooner|earlier|before|until)\b|mutually exclusive
        |\b(?:covers|takes in)\b|\bno two\b|encompass|subsum
        |(?:folded|packaged) into
        |(?:been|already)[\w\s]* paid for|payment in full|\bglobal|duplicat|'?s'? responsibility"""
    ),
}
_NONE_IS = pattern(rf"\W*no (?!two)(?:[\w-]+\s){{1,5}}(?:is|are|(?:will|shall|may) be) {_PAYS}")
_ABOUT_COSTS = pattern(r"deductible|coinsurance|co-?pay|cost.sharing|non-medicare|out-of-pocket")
_ABOUT_PAYMENT = pattern(rf"{_PAYS}|necess|\blimit|\bonly\b|\bmust\b|\bunless\b|\bmay\b")
_ABOUT_THE_PROCESS = pattern(
    r"\bis (?:the responsibility|responsible for \w+tion|valid|issued)\b|\bexpires\b"
)
_PROCEDURAL = pattern(r"\b(?:instruction|codebook|modifier|encounter|site|performed|reportable)")
_DESCRIBES_SERVICES = pattern(
    r"(?:medically\s)?necessary (?:\w+\s)?(?:services|items|care|(?-i:[A-Z]{3}))\b"
)
_NO_COUNT = pattern(
    rf"""once (?:the|you|they|it|an? (?!(?:\w+\s)?(?:day|week|month|year|life)))
    |first {NUMBER}|{NUMBER} to {NUMBER}|(?<!\ba\s)single|(?:19|20)\d\d\b(?! [a-z]+s\b)
    |{NUMBER}\)? (?:or more\s)?(?:months|years|teeth|surfaces|different|separate|views
    |types?)\b"""
)
_NUMBERS_A_CLASS = pattern(r"\b(?:category|class|type|tier|group)\s$")
_A_PRICE = pattern(
    r"\b(?:fee|rate|price)\b(?:(?!max|limit|up to)[^.;])* is\s$|(?<!plan)(?<!care)(?<!caid) pays\s$"
)
_A_DEADLINE = pattern(r"\bclaims?\b[^.;]* be (?:filed|submitted|received) within\b")
_PAID_WITH = pattern(r"(?<!only\s)\b(?:payable|paid|billed) with (?:an?\s)?[\w-]+$")
_IMAGES = pattern(r"x-ray|radiograph|film")
_NO_PART = pattern(
    r"""\bnot (?:considered\s|deemed\s)?(?:to be\s)?(?:an?\s)?(?:part of|includ|bundled)
    |(?<!mutually\s)\bexclusive of"""
)
_IMPLIES_ONE = pattern(r"(?:an?\s|the\s)?(?:second|another|initial|first)")
_TURNS_DOWN = pattern(rf"{_REFUSES}|\bonly\b|\bafter\b|\blimit|\bmay\b|\brequir|\bmust\b")
_BOUNDS = pattern(r"\b(?:up to|maximum of|more than|exceed|limited to)\s$")
_TEETH_A_PERIOD = pattern(r"\)?\steeth (?:per|an?|each|every) (?:\w+\s)?(?:year|day|date|visit)")
# "With modifier 50 and one unit" keeps the cap of one.
_STILL_ONE_UNIT = pattern(r"\sand (?:one|1) (?:unit|UOS)")
# A claim does not name the tooth whose place a space maintainer keeps.
_A_LOST_TOOTH = pattern(r"\b(?:premature|early)(?:ly)?(?:\s\w+){0,5}$")
_LATER = pattern(r"\bafter which (?:\w+\s)?$")
_A_CITATION = pattern(r"(?:(?!AGE)(?-i:[A-Z]{3,})|§|section|chapter|rule)\s?\d")
_A_PURPOSE = pattern(r"\b(?:to|help) (?:lower|reduce|prevent)\b[^.;,]*\brisk")
_HABIT = pattern(r"\b(?:usually|typically|commonly|rarely) (?:\w+\s){0,3}$")
_LIFTS = pattern(r"requir|need|necess|without|waive|exempt|have to|subject to|\bno\b|\bn\b|\bnone")
_NOT_WITHOUT = pattern(rf"\b(?:not?|never|denied)\b(?:\W+\w+){{0,3}}?\W+{_PAYS}[^;,]*\bwithout\b")
_CODE = pattern(SERVICE_CODE)
_BILLING_UNIT = pattern(r"\s[-–—]\s?$")
_VERY_SURE = 0.97
_NEAR = 25
_LONGEST_DESCRIPTION = 300


def has_evidence(mention: Mention, text: str) -> bool:
    label, words = mention.label, text[mention.start : mention.end]
    before = text[max(mention.start - _LONGEST_DESCRIPTION, 0) : mention.start]
    if IN_A_DESCRIPTION.search(before) and not _CODE.match(words):
        return False
    if GIVES_A_REASON.search(before):
        return False
    if label == "type=non_coverage" and "report" in words:
        return False
    if label == "period":
        # One that cannot be read is kept, so that its rule is withheld and not made lifelong.
        return read_period(words) is not None or bool(re.search(r"\d|episode|stay|period", words))
    if label in _NEAR_MENTION:
        line = before.rpartition("\n")[2] + text[mention.start : mention.end + _NEAR]
        near = line[-(len(words) + 2 * _NEAR) :]
        if _NO_PART.search(near) and label == "type=mutual_exclusion":
            return False
        is_said = _NEAR_MENTION[label].search(near) or _NONE_IS.match(sentence_of(mention, text))
        # Bundling has endless wordings, and unlike a refusal it must also have two sides.
        is_said = is_said or (label == "type=mutual_exclusion" and mention.score >= _VERY_SURE)
        return bool(is_said) and not _ABOUT_COSTS.search(line)
    wanted = _IN_MENTION.get(label)
    return (not wanted or bool(wanted.search(words))) and not _is_a_lookalike(mention, text, before)


def sentence_of(mention: Mention, text: str) -> str:
    start = max(text.rfind(". ", 0, mention.start), text.rfind("\n", 0, mention.start), 0)
    return text[start : mention.end] + re.split(r"\.\s|\n", text[mention.end :], maxsplit=1)[0]


def _is_a_lookalike(mention: Mention, text: str, before: str) -> bool:
    words = text[mention.start : mention.end]
    match mention.label:
        case "max_units":
            if _NUMBERS_A_CLASS.search(before):
                return True
            if _IMPLIES_ONE.fullmatch(words) and not _TURNS_DOWN.search(sentence_of(mention, text)):
                return True
            is_all_hours = ALL_HOURS.match(text, mention.start) and not _BOUNDS.search(before)
            is_no_count = _NO_COUNT.match(text, mention.start) and not (
                _BOUNDS.search(before) and _TEETH_A_PERIOD.match(text, mention.end)
            )
            return bool(is_no_count or is_all_hours or _HABIT.search(before))
        case "does_not_require=prior_authorization":
            sentence = sentence_of(mention, text)
            return not _LIFTS.search(sentence) or bool(_NOT_WITHOUT.search(sentence))
        case "min_age" | "max_age":
            return bool(_A_CITATION.match(words))
        case "risk_category":
            return bool(_A_PURPOSE.search(before[-_NEAR:] + words))
        case "body_part":
            return bool(_A_LOST_TOOTH.search(before[-_NEAR * 2 :] + words))
        case "unless_modifier":
            return bool(_STILL_ONE_UNIT.match(text, mention.end))
        case "prior_service":
            return bool(_LATER.search(before))
        case "max_amount":
            return is_cost_sharing(text, mention.start) or bool(_A_PRICE.search(before))
        case "requires=documentation":
            is_a_service = _PAID_WITH.search(before + words) and _IMAGES.search(words)
            return bool(is_a_service or _A_DEADLINE.search(sentence_of(mention, text)))
        case "per=tooth" | "per=quadrant" | "per=arch":
            return bool(_BILLING_UNIT.search(before))
        case "requires=prior_authorization":
            return bool(_ABOUT_THE_PROCESS.search(sentence_of(mention, text)))
        case "requires=medical_necessity":
            is_adjective = _DESCRIBES_SERVICES.match(text, mention.start)
            sentence = sentence_of(mention, text)
            is_off_topic = not _ABOUT_PAYMENT.search(sentence)
            return bool(is_adjective or is_off_topic or CHARGES_THE_MEMBER.search(sentence))
        case "unless=medical_necessity":
            return bool(_PROCEDURAL.search(words))
    return False
