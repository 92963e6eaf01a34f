"""What is asked of a first denture is not asked of the one that replaces it."""

from dataclasses import replace

from ..linking.in_context import ContextLinker
from ..wording import pattern
from .draft import Draft
from .facts import ANCHORS, Fact

# A first evaluation, unlike a first appliance, comes again with each course of treatment.
_A_FIRST_ONE = pattern(
    r"""(?:initial|first-time|first(?= pair))\s(?:(?:placement|pair|purchase) of\s(?:an?\s)?)?
    (?P<it>.*(?:denture|bridge|crown|prosthes[ie]s|glasses|wheelchair|hearing aid)s?)"""
)


def confine_to_first_ones(draft: Draft, linker: ContextLinker) -> list[Draft]:
    """A requirement on "an initial denture" is one on dentures, for members who had none."""
    if draft.problem or not draft.is_anchored:
        return [draft]
    if draft.get(*ANCHORS) != draft.get("requires", "does_not_require"):
        return [draft]
    names = draft.get("service")
    firsts = {name: found for name in names if (found := _without_first(name, linker))}
    shared = [fact for fact in draft.facts if fact not in names]
    groups = [[name for name in names if name not in firsts], *dict.fromkeys(firsts.values())]
    drafts = [replace(draft, facts=[*shared, *group]) for group in groups if group]
    return drafts if firsts else [draft]


def _without_first(name: Fact, linker: ContextLinker) -> tuple[Fact, ...]:
    first = _A_FIRST_ONE.fullmatch(name.name)
    if not first or not linker.is_linked("service", first["it"]):
        return ()
    return tuple(
        replace(name, condition=condition, value=term_id, linked=True)
        for link in linker.link("service", first["it"])
        for term_id in link.term_ids
        for condition in ("service", "no_prior_service")
    )
