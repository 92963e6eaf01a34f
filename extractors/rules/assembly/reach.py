"""Confines a cap to what a later sentence or a note says that it applies to."""

import re

from ....kg.passage import Passage
from ..linking.in_context import ContextLinker
from ..mention import Mention
from ..wording import pattern
from .draft import Draft
from .facts import AGES, CAPS, SCOPES, read_facts, within
from .maximum_classes import leave_out_other_classes
from .reasons import depends_on
from .whole_plan import is_on_whole_plan

_APPLIES_TO = pattern(
    r"""(?:(?<=\.\s)|(?<=\n))[\s:]{0,8}
    (?:(?:it|this|(?:[\w-]+\s){0,4}(?:limit|limitation|maximum|cap|amount))\s)?
    (?:only\s)?applies (?:only\s)?to (?!(?:all|any|both|each|every)\b)
    (?P<it>[^.;\n]+?)(?: only| combined)?(?=[.;\n]|$)"""
)
_ONLY = pattern(r"\bonly\b")


def confine_caps(
    drafts: list[Draft], passage: Passage, text: str, linker: ContextLinker
) -> list[Draft]:
    """ "The limit applies to adults only" neither caps children nor refuses them."""
    caps = [draft for draft in drafts if draft.get(*CAPS)]
    for said in _APPLIES_TO.finditer(text, len(passage.context)):
        earlier = [cap for cap in caps if cap.clause.end <= said.start()]
        if not earlier:
            continue
        scopes = [d for d in drafts if d.is_scope_alone and d.clause.start < said.end()]
        scopes = [d for d in scopes if within(d.get(*SCOPES), *said.span()) and not d.problem]
        drafts = [draft for draft in drafts if draft not in scopes]
        for cap in earlier:
            if cap.clause.segment is earlier[-1].clause.segment:
                _confine(cap, said, scopes, linker)
    return drafts


def _confine(cap: Draft, said: re.Match[str], scopes: list[Draft], linker: ContextLinker) -> None:
    text, place = said.string, said.span("it")
    is_broad = is_on_whole_plan(cap, linker)
    if within(cap.facts, *place) or (
        is_broad and leave_out_other_classes(cap, *place, text, linker)
    ):
        return
    if not is_broad and not _ONLY.search(said[0]):
        return  # "It applies to replacements" adds to what the cap names.
    names = read_facts([Mention("service", *place)], text, linker)
    if names and all(name.linked and not name.loose for name in names):
        cap.drop("service")
        cap.facts += names
    elif len(scopes) == 1 and not cap.get(*AGES) and not scopes[0].partial:
        cap.facts += within(scopes[0].get(*SCOPES), *place)
    elif _ONLY.search(said[0]):
        cap.withhold(depends_on(said["it"]))
