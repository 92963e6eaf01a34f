"""The steps from the mentions of a passage to its drafts."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..linking.in_context import ContextLinker
from ..mention import Mention
from ..segments import Segment
from ..wording import without_parentheses
from .alternatives import split_alternatives
from .amendments import amend
from .code_lists import unmarked_codes
from .columns import heed_column
from .consolidation import consolidate
from .draft import Draft
from .facts import ANCHORS, CAPS, complete_names, having, join_lists, read_facts
from .inheritance import Inheritance
from .names import names_a_service, read_shared_cap, take_names_after_label
from .qualifiers import check_qualifiers, link_causes
from .reasons import NO_SERVICE
from .reference import check_reference
from .sides import settle_sides
from .soundness import check_soundness, only_opens_a_list, states_a_scope
from .vocabulary import LIMITING
from .waivers import read_waivers


@dataclass(slots=True)
class Assembly:
    # Those with a `problem` are withheld.
    drafts: list[Draft] = field(default_factory=list)
    # Statements that a service is covered, which make no rule.
    grants: list[Draft] = field(default_factory=list)


def assemble(
    mentions: Sequence[Mention],
    segments: list[Segment],
    text: str,
    linker: ContextLinker,
    *,
    merge: bool = True,
) -> Assembly:
    if all(mention.label == "service" for mention in mentions) and not LIMITING.search(text):
        return Assembly()
    mentions = complete_names([*mentions, *unmarked_codes(mentions, text)], text, linker)
    facts = read_facts(mentions, text, linker)
    statements = amend(Inheritance(segments, facts, text).drafts(), text)
    lists = list(join_lists(mentions, text))
    assembly = Assembly()
    for draft in statements:
        has_service = names_a_service(draft, text)
        if not draft.is_anchored and not (has_service and states_a_scope(draft, text)):
            assembly.grants += [draft] if has_service else []
            continue
        if draft.clause.segment.kind == "lead_in" and not (has_service and draft.is_anchored):
            continue  # Its items complete it.
        if is_only_a_title(draft) or only_opens_a_list(draft):
            continue
        if not has_service and not draft.get(*CAPS) and not draft.clause.segment.lead_in:
            continue
        if not has_service:
            draft.withhold(NO_SERVICE)
        take_names_after_label(draft, text, linker)
        heed_column(draft, segments, text, linker)
        read_waivers(draft, segments, text, linker)
        read_shared_cap(draft, text, linker)
        check_reference(draft, statements, text)
        check_qualifiers(draft, statements, lists, text)
        link_causes(draft, text, linker)
        if draft.type == "mutual_exclusion":
            settle_sides(draft, text)
        for alternative in split_alternatives(draft, text):
            check_soundness(alternative, text)
            if alternative.is_anchored or alternative.is_scope_alone:
                assembly.drafts.append(alternative)
    if merge:
        assembly.drafts = consolidate(assembly.drafts, text)
    return assembly


def is_only_a_title(draft: Draft) -> bool:
    """ "Prior authorization requirements" announces rules, and states none."""
    segment = draft.clause.segment
    if segment.kind == "heading" and draft.type == "non_coverage" and not segment.is_item:
        return not segment.has_verb
    is_title = segment.kind == "heading" or (
        without_parentheses(segment.text).isupper() and segment.cell is None
    )
    return (
        is_title
        and not segment.has_verb
        and not draft.get(*CAPS)
        and bool(having(draft.clause.facts, *ANCHORS))
    )
