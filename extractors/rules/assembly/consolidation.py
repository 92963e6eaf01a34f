"""Merges statements of one passage that belong in one rule."""

from ..wording import pattern
from .draft import Draft
from .facts import ANCHORS, CAPS, DATES, EXCEPTIONS, SCOPES
from .soundness import only

_COMBINED = pattern(r"\bcombin")
_APPROVAL = pattern(r"\b(?:be approved|be granted|requests? for)\b")


def consolidate(drafts: list[Draft], text: str) -> list[Draft]:
    merged: list[Draft] = []
    for draft in _with_joint_restrictions(_without_approval_criteria(drafts, text), text):
        host = next((other for other in merged if _belong_together(other, draft)), None)
        if host is None:
            merged.append(draft)
        else:
            _absorb(host, draft, text)
    return [draft for draft in merged if not any(_implies(other, draft) for other in merged)]


def _implies(general: Draft, special: Draft) -> bool:
    """What a service always requires, it requires of some teeth or members too."""
    required = special.get("requires")
    return (
        not general.problem
        and bool(required and special.get(*SCOPES))
        and required == special.get(*ANCHORS)
        and not general.get(*SCOPES, *DATES, *EXCEPTIONS, "min_units")
        and special.values("service") <= general.values("service")
        and special.values("requires") <= general.values("requires")
    )


def _without_approval_criteria(drafts: list[Draft], text: str) -> list[Draft]:
    """The criteria for granting an authorization are no second requirement."""
    authorized = {
        service
        for draft in drafts
        if "prior_authorization" in draft.values("requires")
        for service in draft.values("service")
    }
    return [
        draft
        for draft in drafts
        if not (
            draft.get("requires") == draft.get(*ANCHORS)
            and draft.values("requires") <= {"medical_necessity", "documentation"}
            and draft.values("service") & authorized
            and _APPROVAL.search(draft.clause.segment.text)
        )
    ]


def _with_joint_restrictions(drafts: list[Draft], text: str) -> list[Draft]:
    """ "Only on molars. Only for children." As two rules, either would be enough."""
    scopes = [d for d in drafts if d.is_scope_alone and not d.problem and only(d, text)]
    joined = []
    for first in scopes:
        stated = {fact.condition for fact in first.get(*SCOPES)}
        for later in scopes:
            is_later = later.clause.segment.start > first.clause.segment.start
            if (
                is_later
                and later.values("service") == first.values("service")
                and _stated(later, *stated) <= _stated(first, *stated)
            ):
                later.facts += [] if later.get(*stated) else first.get(*SCOPES)
                joined.append(first)
    return [draft for draft in drafts if draft not in joined]


def _absorb(host: Draft, draft: Draft, text: str) -> None:
    exclusive = [only(part, text) for part in (host, draft) if part.is_scope_alone]
    host.facts += [fact for fact in draft.facts if fact not in host.facts]
    host.partial |= draft.partial
    host.confidence = min(host.confidence, draft.confidence)
    if host.is_anchored:
        host.facts += filter(None, exclusive)
    if "medical_necessity" in host.values("requires"):
        # Records that prove necessity add no second requirement.
        host.facts = [fact for fact in host.facts if fact.value != "documentation"]


def _stated(draft: Draft, *conditions: str) -> set[tuple[str, object]]:
    return {(fact.condition, fact.value) for fact in draft.get(*conditions)}


def _share_a_cap(first: Draft, second: Draft) -> bool:
    """Whether the one number is for the services of both together."""
    mine, theirs = (
        {(f.condition, f.start) for f in draft.facts if f.condition != "service"}
        for draft in (first, second)
    )
    return mine == theirs and bool(first.get(*CAPS) and _COMBINED.search(first.clause.segment.text))


def _are_one_or_the_other(first: Draft, second: Draft) -> bool:
    """ "One series or one panoramic film in 36 months" is one in all."""
    sentence, caps = first.clause.segment, second.get("max_units")
    if second.clause.segment is not sentence or second.values("max_units") != {1}:
        return False
    terms = [
        {(f.condition, f.value) for f in d.facts if f.condition != "service"}
        for d in (first, second)
    ]
    return terms[0] == terms[1] and sentence.text[: caps[0].start - sentence.start].endswith(" or ")


def _belong_together(first: Draft, second: Draft) -> bool:
    """A cap and a requirement on the same services and scope are one rule; two caps are two."""
    if first.problem or second.problem or {first.type, second.type} != {"service_limitation"}:
        return False
    if _share_a_cap(first, second) or _are_one_or_the_other(first, second):
        return True
    if _stated(first, "service", *DATES) != _stated(second, "service", *DATES):
        return False
    scope, other_scope = _stated(first, *SCOPES), _stated(second, *SCOPES)
    # What follows "covered for children when ..." is about those children.
    describes_coverage = not first.get(*CAPS) and first.values("requires") <= {"medical_necessity"}
    if scope != other_scope and not (
        describes_coverage and not other_scope and not first.get("does_not_require")
    ):
        return False
    both = (first, second)
    if all(draft.get(*CAPS, "min_units") for draft in both):
        return False
    # An exception holds for a whole rule, so it would spread to the other statement.
    anchored = [draft for draft in both if draft.is_anchored]
    if len({frozenset(_stated(draft, "unless", "excluded_service")) for draft in anchored}) > 1:
        return False
    required = first.values("requires") | second.values("requires")
    return not required & (first.values("does_not_require") | second.values("does_not_require"))
