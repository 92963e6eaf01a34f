"""A cap inside parentheses may be on a service named there, not on the field before them."""

from ..linking.in_context import ContextLinker
from ..mention import Mention
from ..wording import parentheses, pattern
from .draft import Draft
from .facts import read_facts, within

_LAST_ITEM = pattern(r"(?:(?:[^,;]*[,;])*\s)?(?P<it>[a-z][^,;:]*?)(?::|\s[-–—])?\s$")


def take_names_in_aside(draft: Draft, text: str, linker: ContextLinker) -> None:
    """ "Periodontics (maintenance 4 a year, surgery 1 in 3 years)" does not cap the field."""
    for cap in draft.get("max_units")[:1]:
        start, end = next((p for p in parentheses(text) if p[0] < cap.start < p[1]), (0, 0))
        if not end:
            return
        outer = [name for name in draft.get("service") if name.start < start]
        inner = within(draft.get("service"), start, end)
        if not inner and (item := _LAST_ITEM.match(text, start + 1, cap.start)):
            is_unread = not within(draft.facts, *item.span("it"))
            inner = read_facts([Mention("service", *item.span("it"))] * is_unread, text, linker)
        if inner and all(name.linked for name in inner):
            draft.facts = [fact for fact in draft.facts if fact not in outer + inner] + inner
