"""Says why a passage that gave no rule, or too few, may deserve a reviewer's look."""

from .assembly.draft import Draft
from .assembly.vocabulary import LIMITING, sounds_like_a_service
from .screening import LONGEST_PASSAGE

TOO_LONG = f"It has over {LONGEST_PASSAGE:,} characters and was not read. Split it into paragraphs."
LOOKS_LIKE_A_RULE = "It reads like a benefit rule, but none could be put together."


def speaks_of_a_limit(text: str, grants: list[Draft]) -> bool:
    """Whether a statement about a service has the words of a limit."""
    return any(
        LIMITING.search(text, draft.clause.start, draft.clause.end)
        and draft.clause.segment.kind != "lead_in"
        and any(f.linked or sounds_like_a_service(f.value) for f in draft.get("service"))
        for draft in grants
    )
