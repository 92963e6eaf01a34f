"""What both extraction methods find in a passage, and what assembly builds rules from."""

from dataclasses import dataclass

# The label of words that narrow a rule in a way that no condition can say.
CAVEAT = "caveat"


@dataclass(frozen=True, slots=True)
class Mention:
    """Words that play one role. Words with several roles give several mentions.

    The label is a condition of the ontology (`service`, `max_age`), a condition with its choice
    (`per=tooth`, `requires=prior_authorization`), `period` for a length and unit together,
    a cue for a rule type (`type=non_coverage`), or CAVEAT. Offsets refer to the passage's
    `full_text`.
    """

    label: str
    start: int
    end: int
    score: float = 1.0
