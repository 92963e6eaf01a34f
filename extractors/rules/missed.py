"""Says why a passage that gave no rule, or too few, may deserve a reviewer's look."""

from .assembly.draft import Draft
from .assembly.vocabulary import sounds_like_a_service
from .wording import pattern

INEXPRESSIBLE = "It seems to state a limit that the rule format cannot say in full."
LOOKS_LIKE_A_RULE = "It reads like a benefit rule, but none could be put together."

_LIMITING = pattern(
    r"""\b(?:(?<!not\s)limited to|(?:not|cannot) exceed|(?:no|not) more than|maximum of|only (?:when|if|for)
    |eligible for additional|optional treatment|(?:least|less) (?:costly|expensive))\b"""
)


def speaks_of_a_limit(text: str, grants: list[Draft]) -> bool:
    """Whether a statement about a service has the words of a limit."""
    return any(
        _LIMITING.search(text, draft.clause.start, draft.clause.end)
        and draft.clause.segment.kind != "lead_in"
        and any(f.linked or sounds_like_a_service(f.value) for f in draft.get("service"))
        for draft in grants
    )
