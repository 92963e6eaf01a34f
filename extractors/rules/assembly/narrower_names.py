"""A cap inside parentheses may be on a service named there, not on the field before them."""

from ..linking.in_context import ContextLinker
from ..mention import Mention
from ..wording import parentheses, pattern
from .draft import Draft
from .facts import read_facts, within

_LAST_ITEM = pattern(r"(?:(?:[^,;]*[,;])*\s)?(?P<it>[a-z][^,;:]*?)(?::|\s[-–—])?\s$")


def take_names_in_aside(draft: Draft, text: str, linker: ContextLinker) -> None:
    """ "Periodontics (maintenance 4 a year, surgery 1 in 3 years)" does not cap the field."""
    caps = draft.get("max_units")
    aside = (
        next((p for p in parentheses(text) if p[0] < caps[0].start < p[1]), None) if caps else None
    )
    if not aside:
        return
    inner = within(draft.get("service"), *aside)
    item = None if inner else _LAST_ITEM.match(text, aside[0] + 1, caps[0].start)
    if item and not within(draft.facts, *item.span("it")):
        inner = read_facts([Mention("service", *item.span("it"))], text, linker)
    if inner and all(name.linked for name in inner):
        outer = within(draft.get("service"), 0, aside[0])
        draft.facts = [fact for fact in draft.facts if fact not in outer + inner] + inner
