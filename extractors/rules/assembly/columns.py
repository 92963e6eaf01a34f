"""A table may have a column for each age group, plan or network. A cell holds for that alone."""

from collections import Counter

from ..linking.in_context import ContextLinker
from ..mention import Mention
from ..patterns.tables import column_kind
from ..segments import Segment
from ..values.ages import find_ages, read_ages
from ..wording import pattern
from .draft import Draft
from .facts import AGES, SCOPES, having, read_facts, within
from .reasons import NO_SERVICE, depends_on

_AGE_GROUP = pattern(r"^(?:adults?|child(?:ren)?|pediatric)\b(?! (?:and|or)\b)|\b\d\d?\s?\+")
_A_PLAN = pattern(
    r"(?!(?:the|our|your|this)\b)(?:[\w-]+\s){1,3}(?:plan|option|tier|package|waiver)|plan [A-Z\d]"
)
_A_TIME = pattern(r"^(?:old|previous|former)\b|^(?:19|20)\d\d\b|\b(?:last|this|next) year")
_NOT_COVERED = pattern(r"not (?:covered|a benefit)\W*")
_A_SHARE = pattern(r"[1-9]\d*\s?%")
_IN_OR_OUT = pattern(r"network|participating")
_A_NETWORK = pattern(rf"{_IN_OR_OUT.pattern}|\bPPO\b")
_OUT_OF_NETWORK = pattern(
    r"\b(?:out[-\s]of|non)[-\s]?(?:network|participating|contracted|preferred)"
)


def heed_column(draft: Draft, segments: list[Segment], text: str, linker: ContextLinker) -> None:
    _leave_out_of_network(draft, segments)
    _leave_out_scope_of_other_cells(draft, segments)
    _leave_out_the_plans_name(draft, segments)
    header = draft.clause.segment.header
    if not header or not draft.is_anchored:
        return
    mentions = []
    ages = [*find_ages(header.text)] or [m.span() for m in _AGE_GROUP.finditer(header.text)]
    for start, end in ages if not draft.get(*AGES) else ():
        bounds = read_ages(header.text[start:end])
        mentions += [Mention(bound, header.start + start, header.start + end) for bound in bounds]
    if _A_PLAN.fullmatch(header.text) and not within(draft.facts, header.start, header.end):
        mentions.append(Mention("program", header.start, header.end))
    draft.facts += read_facts(mentions, text, linker)
    is_for_some = draft.type == "non_coverage" and _refuses_in_one_column(draft, header, segments)
    if is_for_some or _A_TIME.search(header.text):
        draft.withhold(depends_on(header.text or "the column"))


def _refuses_in_one_column(draft: Draft, header: Segment, segments: list[Segment]) -> bool:
    cells = _without_the_members_share([cell for cell in segments if cell.own and cell.cell])
    networks = {cell.text for cell in cells if _A_NETWORK.search(cell.column)}
    # A cell that spans the networks stands in the first of their columns.
    titles = [title for title in segments if title.kind == "column" and title.cell]
    is_alone = sum(bool(_A_NETWORK.search(title.text)) for title in titles) == 1
    is_outside = _OUT_OF_NETWORK.search(header.text) and len(cells) == 1
    is_for_all = networks == {draft.clause.segment.text} and not is_outside
    is_for_all = is_for_all and not (is_alone and _IN_OR_OUT.search(header.text))
    return bool(_A_NETWORK.search(header.text) and not is_for_all) or _is_paid_beside(draft, cells)


def check_lists_side_by_side(drafts: list[Draft], segments: list[Segment], text: str) -> None:
    """Beside a list of services in another cell, nothing says which of them a limit is for."""
    cells: Counter[int | None] = Counter(
        s.cell for s in segments if s.cell is not None and text.endswith("• ", 0, s.start)
    )
    for draft in drafts:
        homes = {s.cell for s in segments if within(draft.get(draft.subject), s.start, s.end)}
        own = [s for s in segments if s.own and s.cell == draft.clause.segment.cell]
        is_elsewhere = draft.clause.segment.cell not in homes
        if is_elsewhere and len(own) > 1 and any(cells[home] > 1 for home in homes):
            draft.withhold(NO_SERVICE)


def _without_the_members_share(cells: list[Segment]) -> list[Segment]:
    """For each network, "Not covered | 100%" is what the plan pays and what the member does."""
    is_in_pairs = len(cells) > 2 and all(cell.text == "100%" for cell in cells[1::2])
    is_refused = all(_NOT_COVERED.fullmatch(cell.text) for cell in cells[::2])
    return cells[::2] if is_in_pairs and is_refused else cells


def _is_paid_beside(refusal: Draft, cells: list[Segment]) -> bool:
    """ "Not covered | 50%" are two plans, and nothing says which one a claim is under."""
    is_bare = _NOT_COVERED.fullmatch(refusal.clause.segment.text) and not refusal.get(*SCOPES)
    return bool(is_bare) and any(_A_SHARE.match(cell.text) for cell in cells)


def _leave_out_scope_of_other_cells(draft: Draft, segments: list[Segment]) -> None:
    """An age in a list of other services, or in the column for approval, is for those alone."""
    for cell in segments:
        is_another = cell.own and cell.cell not in (None, draft.clause.segment.cell)
        stated = within(draft.facts, cell.start, cell.end) if is_another else []
        is_apart = cell.text.count("; ") > 1 or column_kind(cell.column) == "prior_authorization"
        if stated and is_apart and stated == having(stated, *SCOPES, "covered_only"):
            draft.facts = [fact for fact in draft.facts if fact not in stated]
        if is_another and cell.header and column_kind(cell.column) == "covered" and not stated:
            titled = within(draft.get(*AGES), cell.header.start, cell.header.end)
            draft.facts = [fact for fact in draft.facts if fact not in titled]


def _leave_out_the_plans_name(draft: Draft, segments: list[Segment]) -> None:
    """A name over the columns of every network is the plan's own, and picks no members."""
    titles = [s for s in segments if s.kind == "column" and _A_NETWORK.search(s.text)]
    for program in draft.get("program") if len(titles) > 1 else ():
        is_in_a_title = any(title.start <= program.start < title.end for title in titles)
        is_of_all = all(program.name in title.text for title in titles)
        if is_in_a_title and not program.linked and (is_of_all or program.name.lower() == "non-"):
            draft.facts.remove(program)


def _leave_out_of_network(draft: Draft, segments: list[Segment]) -> None:
    """Less is paid out of network, and no claim line shows which network it is in."""
    for cell in segments:
        is_outside = cell.own and _OUT_OF_NETWORK.search(cell.column)
        amounts = within(draft.get("max_amount"), cell.start, cell.end) if is_outside else []
        others = [fact for fact in draft.get("max_amount") if fact not in amounts]
        if amounts and others and all((a.value or 0) <= (others[0].value or 0) for a in amounts):
            draft.facts = [fact for fact in draft.facts if fact not in amounts]
        elif amounts:
            draft.withhold(depends_on(cell.column))
