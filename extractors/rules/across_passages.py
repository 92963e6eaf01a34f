"""Checks on a draft that need the rest of its document."""

from collections.abc import Sequence

from ...kg.terminology import Terminology
from .assembly.draft import Draft
from .assembly.facts import SCOPES
from .assembly.soundness import only
from .reading import Reading
from .wording import plain


def withhold_partial_coverage(readings: Sequence[Reading], terminology: Terminology) -> None:
    """ "X is covered for children" is no limit where another passage covers X for others."""
    others = [
        (reading.passage, draft)
        for reading in readings
        for draft in (*reading.grants, *reading.drafts)
        if draft.is_scope_alone and (draft.problem or draft in reading.grants)
    ]
    for reading in readings:
        for draft in reading.drafts:
            if not draft.is_scope_alone or only(draft, plain(reading.passage.full_text)):
                continue
            related = _with_relatives(draft, terminology)
            for passage, other in others:
                linked = {fact.value for fact in other.get("service") if fact.linked}
                if (
                    passage is not reading.passage
                    and linked & related
                    and other.values(*SCOPES) - draft.values(*SCOPES)
                ):
                    place = f" ({passage.place})" if passage.place else ""
                    draft.withhold(
                        f"It says whom a service is covered for, but not only for them, and the "
                        f"policy also speaks of that service for others{place}."
                    )
                    break


def _with_relatives(draft: Draft, terminology: Terminology) -> set[str]:
    return {
        relative
        for service in draft.values("service")
        for relative in terminology.ancestors("service", service)
        | terminology.descendants("service", service)
    }
