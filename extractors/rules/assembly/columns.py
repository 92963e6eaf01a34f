"""A table may have a column for each age group, plan or network. A cell holds for that alone."""

from ..linking.in_context import ContextLinker
from ..mention import Mention
from ..values.ages import find_ages, read_ages
from ..wording import pattern
from .draft import Draft
from .facts import AGES, read_facts, within
from .qualifiers import depends_on

_AGE_GROUP = pattern(r"^(?:adults?|child(?:ren)?|pediatric)\b(?! (?:and|or)\b)|\b\d\d?\s?\+")
_A_PLAN = pattern(
    r"(?!(?:the|our|your|this)\b)(?:[\w-]+\s){1,3}(?:plan|option|tier|package|waiver)|plan [A-Z\d]"
)
_A_TIME = pattern(r"^(?:old|previous|former)\b|^(?:19|20)\d\d\b|\b(?:last|this|next) year")
_A_NETWORK = pattern(r"network|participating|\bPPO\b")


def heed_column(draft: Draft, text: str, linker: ContextLinker) -> None:
    header = draft.clause.segment.header
    if not header or not draft.is_anchored:
        return
    mentions = []
    ages = [*find_ages(header.text)] or [m.span() for m in _AGE_GROUP.finditer(header.text)]
    for start, end in ages if not draft.get(*AGES) else ():
        bounds = read_ages(header.text[start:end])
        mentions += [Mention(bound, header.start + start, header.start + end) for bound in bounds]
    if _A_PLAN.fullmatch(header.text) and not within(draft.facts, header.start, header.end):
        mentions.append(Mention("program", header.start, header.end))
    draft.facts += read_facts(mentions, text, linker)
    is_for_a_network = draft.type == "non_coverage" and _A_NETWORK.search(header.text)
    if is_for_a_network or _A_TIME.search(header.text):
        draft.withhold(depends_on(header.text))
