"""Chooses between the drafts that the patterns and the model made of one passage."""

from collections.abc import Mapping

from .assembly.draft import Draft


def merge(opinions: Mapping[str, list[Draft]]) -> list[Draft]:
    if len(opinions) < 2:
        return [draft for drafts in opinions.values() for draft in drafts]
    ruled = {draft.clause.segment for draft in opinions["rule"] if not draft.problem}
    learned = [d for d in opinions["learn"] if d.clause.segment not in ruled]
    done = {draft.clause.segment for draft in learned if not draft.problem}
    return [d for d in opinions["rule"] if d.clause.segment not in done] + learned
