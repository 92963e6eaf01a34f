"""Says why a passage that gave no rule, or too few, may deserve a reviewer's look."""

from .assembly.draft import Draft
from .assembly.facts import within
from .assembly.reasons import gave_no_rule
from .assembly.vocabulary import LIMITING, sounds_like_a_service
from .prediction import Prediction
from .screening import LONGEST_PASSAGE
from .segments import Segment

TOO_LONG = f"It has over {LONGEST_PASSAGE:,} characters and was not read. Split it into paragraphs."
LOOKS_LIKE_A_RULE = "It reads like a benefit rule, but none could be put together."
_SURE = 0.9
_MAKES_A_RULE = ("max_units", "max_amount", "min_units", "period", "type", "requires=prior")


def speaks_of_a_limit(text: str, grants: list[Draft]) -> bool:
    """Whether a statement about a service has the words of a limit."""
    return any(
        LIMITING.search(text, draft.clause.start, draft.clause.end)
        and draft.clause.segment.kind != "lead_in"
        and any(f.linked or sounds_like_a_service(f.value) for f in draft.get("service"))
        for draft in grants
    )


def unread_limit(
    segments: list[Segment], drafts: list[Draft], prediction: Prediction
) -> str | None:
    """A passage that gave rules may hold one more, in a sentence that none of them rests on."""
    facts = [fact for draft in drafts for fact in draft.facts]
    sure = [m for m in prediction.mentions if m.score >= _SURE]
    for sentence in segments:
        labels = [m.label for m in sure if sentence.start <= m.start < sentence.end]
        is_a_limit = len(labels) > 1 and any(label.startswith(_MAKES_A_RULE) for label in labels)
        if sentence.own and is_a_limit and not within(facts, sentence.start, sentence.end):
            return gave_no_rule(sentence.text)
    return None
