"""Finds the claims that a replacement or a void claim undoes."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date

import polars as pl

from .source import ACTION, ALIAS, SENT, SOURCE, SUBMISSION, Action

_ON_CLAIMS = [Action.REPLACE, Action.SUPERSEDE, Action.CANCEL]
_POSITION = "#position"
# Of claims for one service, the earliest few: comparing them all would take quadratic time.
_MOST_COMPARED = 20


@dataclass(eq=False)
class _Claim:
    member: str
    id: str | None
    alias: str | None
    provider: str | None
    sent: str
    action: str | None
    names: list[str]
    services: set[tuple[date, str]]
    positions: list[int]
    fate: str | None = None


def mark_undone_claims(lines: pl.DataFrame, is_negative: pl.Expr) -> pl.DataFrame:
    """Sets `status` to "replaced" or "void" on their lines. Needs the columns that it reads."""
    names_another = pl.col("original_claim_id").ne_missing(pl.col("claim_id"))
    names_another &= pl.col("original_claim_id").is_not_null()
    replaces = names_another & (pl.col(ACTION).fill_null(Action.CORRECT) == Action.CORRECT)
    action = pl.when(replaces).then(pl.lit(Action.REPLACE)).otherwise(ACTION)
    # A denied replacement leaves the original standing. A denied EOB still settles its claim.
    acts = (pl.col("status").fill_null("replaced") == "replaced") | action.is_in(
        [Action.SUPERSEDE, Action.CANCEL]
    )
    action = pl.when(acts & action.is_in(_ON_CLAIMS)).then(action).alias(ACTION)
    rows = lines.with_row_index(_POSITION).with_columns(action)
    rows = rows.filter(~is_negative | (pl.col(ACTION) == Action.CANCEL))
    members = rows.filter(pl.col(ACTION).is_not_null())["member_id"]
    if members.is_empty():
        return lines
    claims = _claims(rows.filter(pl.col("member_id").is_in(members.implode())))
    _decide_fates(claims)
    undone = [
        (position, claim.fate) for claim in claims if claim.fate for position in claim.positions
    ]
    if not undone:
        return lines
    positions, fates = zip(*sorted(undone), strict=True)
    fate = pl.repeat(None, lines.height, dtype=pl.String, eager=True).scatter(positions, fates)
    # A void claim has done its work here, and must not undo single lines as well.
    was_void = pl.col(ACTION).eq_missing(Action.CANCEL)
    return lines.with_columns(
        status=pl.when(was_void).then(fate).otherwise(pl.coalesce("status", fate)),
        **{ACTION: pl.when(fate == "void").then(pl.lit(Action.CANCEL)).otherwise(ACTION)},
    )


def _claims(rows: pl.DataFrame) -> list[_Claim]:
    # In a table, a replacement that keeps its claim id differs from the original by its action.
    key = [
        pl.col("member_id", "claim_id", ALIAS, SUBMISSION, ACTION),
        pl.when(pl.col(SUBMISSION).is_not_null()).then(SOURCE).alias(SOURCE),
        pl.when(pl.col("claim_id").is_null()).then(_POSITION).alias("#alone"),
    ]
    grouped = rows.group_by(key, maintain_order=True).agg(
        pl.col("provider_id", SENT, "original_claim_id").first(),
        "service_date",
        "code",
        _POSITION,
    )
    return [
        _Claim(
            row["member_id"],
            row["claim_id"],
            row[ALIAS],
            row["provider_id"],
            row[SENT] or "",
            row[ACTION],
            row["original_claim_id"].split("|") if row["original_claim_id"] else [],
            set(zip(row["service_date"], row["code"], strict=True)),
            row[_POSITION],
        )
        for row in grouped.iter_rows(named=True)
    ]


def _decide_fates(claims: list[_Claim]) -> None:
    originals: dict[tuple, list[_Claim]] = defaultdict(list)
    for claim in sorted(claims, key=lambda c: (c.sent, c.id or ""), reverse=True):
        if not claim.action:
            for name in {claim.id, claim.alias} - {None}:
                originals[claim.member, name].append(claim)
            for service in claim.services:
                originals[claim.member, claim.provider, service].append(claim)
    named = {(c.member, name) for c in claims if c.action for name in c.names if name != c.id}

    def order(claim: _Claim) -> tuple:
        is_named = any((claim.member, name) in named for name in (claim.id, claim.alias))
        return not is_named, claim.sent, claim.action == Action.CANCEL, claim.id or ""

    # The newest version so far, under each name that the claim has gone by.
    versions: dict[tuple, list[_Claim]] = defaultdict(list)
    for claim in sorted((claim for claim in claims if claim.action), key=order):
        names = [(claim.member, name) for name in {claim.id, claim.alias, *claim.names} - {None}]
        earlier = [c for name in names for c in (*originals.get(name, ()), *versions[name])]
        # Providers reuse an id for other visits, which are left alone if the visit is found.
        days = {day for day, _ in claim.services}
        same_visit = {c for c in earlier if any(day in days for day, _ in c.services)}
        undone = [c for c in earlier if c.id != claim.id or c in same_visit or not same_visit]
        if not earlier and claim.action != Action.SUPERSEDE:
            undone = _best_match(claim, originals)
        is_void = claim.action == Action.CANCEL
        for other in undone:
            # An original that was sent after the void bills the service anew.
            if other.action or not (is_void and other.sent > claim.sent > ""):
                other.fate = other.fate or ("void" if is_void else "replaced")
        if is_void:
            claim.fate = "void"
        for name in names:
            versions[name] = [*(c for c in versions[name] if not c.fate), claim]


def _best_match(claim: _Claim, originals: dict[tuple, list[_Claim]]) -> list[_Claim]:
    """An 837 names the payer's number for the original, which the original does not carry."""
    alike = []
    for service in claim.services:
        others = originals.get((claim.member, claim.provider, service), [])
        while others and others[-1].fate:
            others.pop()
        alike += (other for other in others[-_MOST_COMPARED:] if not other.fate)
    return sorted(alike, key=lambda c: (-len(c.services & claim.services), c.sent, c.id or ""))[:1]
