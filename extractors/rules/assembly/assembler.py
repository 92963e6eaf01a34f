"""The steps from the mentions of a passage to its drafts."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..linking.in_context import ContextLinker
from ..mention import Mention
from ..segments import Segment
from .amendments import amend
from .consolidation import consolidate
from .draft import Draft
from .facts import join_lists, read_facts
from .inheritance import Inheritance
from .qualifiers import check_qualifiers
from .soundness import check_soundness, names_a_service, states_a_scope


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
    facts = read_facts(mentions, text, linker)
    statements = amend(Inheritance(segments, facts, text).drafts(), text)
    read = [(mention.start, mention.end) for mention in join_lists(mentions, text)]
    assembly = Assembly()
    for draft in statements:
        has_service = names_a_service(draft)
        if not draft.is_anchored and not (has_service and states_a_scope(draft, text)):
            assembly.grants += [draft] if has_service else []
            continue
        if draft.clause.segment.kind == "lead_in" and not (has_service and draft.is_anchored):
            continue  # Its items complete it.
        if not has_service:
            draft.withhold("It states a limit, but the service could not be told.")
        check_qualifiers(draft, statements, read, text)
        check_soundness(draft, text)
        assembly.drafts.append(draft)
    if merge:
        assembly.drafts = consolidate(assembly.drafts, text)
    return assembly
