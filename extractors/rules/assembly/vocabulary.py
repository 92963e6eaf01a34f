"""Words that frame a rule without narrowing it, and nouns that tell services from other things."""

import re

from ..linking.words import EMPTY_WORDS, SERVICE_NOUN, head, stems
from ..values.ages import PERSON
from ..wording import pattern, without_parentheses

_FILLER = frozenset(
    stems(
        """
        about above according additional again allow allowable allowance allowed also amount another
        apply applies applicable approved approval as at authorized available be been being below
        benefit beyond bill billable billed both but can cannot case charge claim combination
        combined
        compensable completed conjunction consecutive considered count cover coverage covered
        day date delivered denied department described did dispensed do does dollar done during each
        either eligible enrolled entitled every exceed excess fee follow following for frequency
        frequently from furnished get given had has have he her here his however if include included
        individual is issued it its limit limitation limited listed made many maximum may medicaid
        medicare medically more most much must necessary need no nor not obtained of often once only
        other our out over paid part pay payable payment per perform performed period placed plan
        program provide provided provider purchased reasonable receive received reimbursable
        reimburse
        reimbursed reimbursement render rendered report reportable reported require required
        requires same section separate separately session set shall she should state still subject
        submitted such taken than that their them then there therefore these they this those through
        time to together toward towards total under unit up upon us visit was we well were what when
        where which who whom whose will within would you your
        member participant patient recipient beneficiary enrollee person people client child
        children
        adult women men dependent age aged old anyone subscriber insured
        cpt cdt hcpcs uos dos descriptor chapter rule policy regulation subsection manual division
        agency
        addition along concurrently subsequent history past previous prior after before
        dentist physician practitioner supplier doctor dental
        share existing itself added supplied bought applied order advance greater usual group
        eligibility identical pair supply quantity number spend worth aftercare
        beginning starting qualified
        """
    )
)
# The subject of "must not exceed" or "is not allowed" is often one of these.
_NOT_A_SERVICE = frozenset(
    stems(
        """
        cost rate expense charge fee payment reimbursement compensation salary wage interest amount
        depreciation lease rent tax insurance premium deductible copay copayment coinsurance income
        budget fund revenue percentage total number limit limitation maximum minimum exclusion
        exception claim request appeal complaint grievance application form record report notice
        documentation information statement signature contract agreement rule section chapter policy
        regulation manual edit modifier value unit quantity date day time year month period
        provider physician practitioner dentist doctor agency facility supplier contractor employee
        staff owner department program plan state medicare medicaid company organization pharmacy
        authorization preauthorization approval decision determination eligibility enrollment
        membership coverage requirement criterion criteria condition circumstance reason purpose
        example note definition term word this that these those it they there we you who what which
        each other following below above one both either neither none nothing anything everything
        spouse parent guardian relative family person caregiver quadrant tooth arch descriptor line
        penalty fine change aide assistant therapist nurse paraprofessional user file refund
        situation operation review sharing mue ncci ptp cms list table chart
        """
    )
)
LIMITING = pattern(
    r"""\b(?:(?<!not\s)limited to|(?:not|cannot) exceed|(?:no|not) more than|maximum of
    |only (?:when|if|for)|eligible for additional|optional treatment
    |(?:least|less) (?:costly|expensive))\b"""
)
_NOT_A_NAME = pattern(
    r"""^(?:some$|please|call|contact|keep|view|show|see|refer|ask|use|report|send|submit|bill|get
    |general$|(?:upper|lower)$|schedule an?|includes?|describing|causing|when|whether|if|who|its)\b
    |\b(?:you|we|our|us|their|global package|(?-i:Section|SECTION|Chapter|Step)|member services)\b
    |^\W*[\d/]+$|[=$]|^\(.*\)$|^(?:\w+\s){0,2}(?:HCPCS|CPT)$|^(?:amounts?|costs?)\b
    |\bmarked (?:with|by)\b|^asterisk|\b(?:disabled|impaired)$"""
)
_A_CLAUSE = pattern(r"\s(?:is|are|includes|performs|requires)\s|\s--\s")
_AN_ACTIVITY = pattern(r"\b(?:condition|nurs)ing$")
_AFTER_THE_NOUN = re.compile(
    r"\s(?:that|which|who|when|in|with|not|replacing|involving|using|\w+ed (?:by|in|to|for|as))\b"
)
# What follows these words is a part of the service, and no service beside it.
MADE_OF = r"(?:(?:consisting|composed|made up) of|comprising)"
DONE_FOR_LOOKS = r"\w[\w\s]*\b(?:cosmetic|a?esthetic|appearance)[\w\s]{0,50}?"
FOR_EXAMPLE = r"\b(?:including(?:,? but not limited to)?|such as|for example|e\.g\.)"
_PERSON = re.compile(rf"{PERSON}$", re.IGNORECASE)


def is_filler(word_stem: str) -> bool:
    return word_stem in _FILLER or word_stem in EMPTY_WORDS or len(word_stem) < 2


def says_what(name: str) -> bool:
    """False for "services which are experimental", which names none in particular."""
    return not all(is_filler(word) or word.isdigit() for word in stems(_first_noun(name)))


def may_be_a_service(name: str) -> bool:
    first_noun = _first_noun(name)
    if not says_what(name) or _PERSON.search(first_noun) or _NOT_A_NAME.search(name):
        return False
    if _A_CLAUSE.search(without_parentheses(first_noun)):
        return False
    is_service = re.search(
        r"(?i)(?:services?|codes?|care|\w case rate)$", re.split(r"\s(?:of|for)\s", first_noun)[0]
    )
    return head(first_noun) not in _NOT_A_SERVICE or bool(is_service or _AN_ACTIVITY.search(name))


def _first_noun(name: str) -> str:
    return _AFTER_THE_NOUN.split(name)[0]


def sounds_like_a_service(name: str) -> bool:
    return (
        may_be_a_service(name)
        and SERVICE_NOUN.search(re.split(r"\s(?:of|for)\s(?=the|a)", name)[0]) is not None
    )
