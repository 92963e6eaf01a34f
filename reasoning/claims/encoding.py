"""Lays a plan and some ordered lines out as the kernel's arrays."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from .columns import combinations, distinct, numbers
from .kernel import layout
from .kernel.dates import MONTH_STARTS
from .kernel.layout import ANY_VALUE, BOUNDLESS, CELLS, FACETS, NEVER, NONE, SITE_FACETS, UNIT
from .kernel.truth import NO, PRIOR_AUTHORIZATION, YES
from .ordering import OrderedLines
from .plan.answers import Token
from .plan.compiling import Plan
from .plan.sites import narrowed, side_of, site_facets, site_named

_CELL_KINDS = {
    "place": "place",
    "modifiers": "modifier",
    "programs": "program",
    "risk_categories": "risk_category",
    "diagnoses": "diagnosis",
    "member_diagnoses": "diagnosis",
}
_FACET_COLUMNS = {
    "surface": "surface",
    "provider": "provider_id",
    "rendering_provider": "rendering_provider_id",
}


class Encoding:
    """Only the columns that some rule reads are encoded."""

    def __init__(self, plan: Plan, ordered: OrderedLines) -> None:
        self._plan, self._ordered, self._rows = plan, ordered, ordered.rows
        size = self._rows.height
        self._distinct: dict[str, tuple[np.ndarray, list[str]]] = {}
        self.lines = np.zeros(size, layout.LINE)
        facets = max((FACETS.index(name) + 1 for name in plan.facets_used), default=0)
        self._facets = np.zeros((facets, size), np.int64)
        self._cells = np.zeros((len(CELLS) if len(plan.answers) else 0, size), np.int64)
        # Cell 0 holds token 0, which may pass any test.
        self._cell_sizes = [np.ones(1, np.int64)]
        self._cell_tokens = [np.zeros(1, np.int32)]
        self._token_answers = [np.full(len(plan.answers), layout.MAY_PASS, np.int8)]
        # What each cell says, for findings to quote.
        self.cell_texts: list[str] = [""]

        self.code_ids, codes = self.column("code")
        self.codes: list[str] = ["", *codes]
        self._encode_lines()
        self._encode_facets()
        self._encode_sites()
        for name, kind in _CELL_KINDS.items():
            if name in self._rows and plan.answers.asks_about(kind):
                self._encode_list(name, kind)
        self._lay_out_steps()

    def scan(self, findings: int) -> layout.Scan:
        """With fresh working space, and room for so many findings."""
        plan, entries = self._plan, self._most_entries
        state = np.zeros(1, layout.STATE)
        state["history_complete"] = plan.options.history_complete
        findings += self._most_steps
        return layout.Scan(
            plan.rules,
            plan.conditions,
            plan.watch_rows,
            MONTH_STARTS,
            *self._code_tables,
            member_starts=self._ordered.member_starts,
            lines=self.lines,
            facets=self._facets,
            cells=self._cells,
            cell_starts=_starts(np.concatenate(self._cell_sizes)),
            tokens=np.concatenate(self._cell_tokens),
            answers=np.stack(self._token_answers),
            state=state,
            buckets=np.empty(entries, layout.BUCKET),
            entries=np.empty(entries, layout.ENTRY),
            matches=np.empty(layout.MOST_COMPARED + 2, layout.MATCH),
            slots=np.zeros(2 << entries.bit_length(), np.int64),
            newest=np.zeros(plan.owner_count, np.int64),
            onsets=np.zeros(len(plan.answers), layout.ONSET),
            rooms=np.zeros(self._most_steps, layout.ROOM),
            findings=np.empty(findings, layout.FINDING),
            citations=np.empty(findings * layout.MOST_CITED, np.int32),
            lines_judged=np.zeros(len(plan.rules), np.int64),
        )

    def column(self, name: str) -> tuple[np.ndarray, list[str]]:
        """As `distinct` gives it. A missing column is all null."""
        if name not in self._distinct:
            absent = np.zeros(self._rows.height, np.int64), []
            self._distinct[name] = distinct(self._rows[name]) if name in self._rows else absent
        return self._distinct[name]

    def _encode_lines(self) -> None:
        rows, lines = self._rows, self.lines
        lines["code"] = self.code_ids
        lines["day"] = numbers(rows["service_date"], 0)
        lines["last_day"] = lines["day"]
        if "service_end" in rows:
            last_days = numbers(rows["service_end"], layout.DAWN)
            lines["last_day"] = np.clip(last_days, lines["day"], layout.LAST_DAY)
        lines["born"] = numbers(rows["birth_date"], NEVER) if "birth_date" in rows else NEVER
        units = rows["units"].to_numpy() if "units" in rows else 1.0
        lines["units"] = np.clip(np.rint(units * UNIT), 0, BOUNDLESS - 1)
        for field, name in (("paid", "amount_cents"), ("billed", "billed_cents")):
            lines[field] = _cents(rows[name]) if name in rows else NONE
        lines["authorized"] = PRIOR_AUTHORIZATION
        if "prior_auth" in rows:
            truths = np.array([NO, YES, PRIOR_AUTHORIZATION])
            lines["authorized"] = truths[numbers(rows["prior_auth"].cast(pl.Int8), 2)]
        if "is_history" in rows:
            lines["is_history"] = rows["is_history"].to_numpy()
        if self._plan.answers.asks_about("diagnosis"):
            claims, _ = combinations(self._ordered.visits >> 32, self.column("claim_id")[0])
            lines["claim_start"] = np.unique(claims, return_index=True)[1][claims]

    def _encode_facets(self) -> None:
        if "code" in self._plan.facets_used:
            self._facets[FACETS.index("code")] = self.code_ids
        for facet in self._plan.facets_used & _FACET_COLUMNS.keys():
            ids, _ = self.column(_FACET_COLUMNS[facet])
            self._facets[FACETS.index(facet)] = np.where(ids > 0, ids, ANY_VALUE)

    def _encode_sites(self) -> None:
        plan = self._plan
        facets = [n for n in range(SITE_FACETS) if FACETS[n] in plan.facets_used]
        if not facets and not plan.answers.asks_about("body_part"):
            return
        # The clues to a line's site, the most trusted first: each row's text, and all the texts.
        clues = [self.column(name) for name in ("tooth", "quadrant", "arch")]
        texts = [["", *values] for _, values in clues]
        named = [[site_named(text) for text in each] for each in texts]
        modifier_ids, modifiers = self.column("modifiers")
        rows = [ids for ids, _ in clues]
        for ids, each in (
            (self.code_ids, [plan.site_of(code) for code in self.codes]),
            (modifier_ids, [side_of(text) for text in ["", *modifiers]]),
        ):
            positions = {site: n for n, site in enumerate(dict.fromkeys(each))}
            named.append(list(positions))
            rows.append(
                np.array([positions[site] for site in each])[ids]
                if len(positions) > 1
                else rows[0] * 0
            )
        positions, found = combinations(*rows)
        sites = [narrowed(*(each[n] for each, n in zip(named, row, strict=True))) for row in found]
        table = np.array([site_facets(site) for site in sites], np.int64).reshape(-1, SITE_FACETS)
        for facet in facets:
            self._facets[facet] = table[:, facet][positions]
        self.lines["teeth"] = np.array([max(1, len(named[0][row[0]])) for row in found])[positions]
        if plan.answers.asks_about("body_part"):
            words = [_site_words(*(texts[n][row[n]] for n in range(3))) for row in found]
            tokens = [("body_part", site) for site in sites]
            first = self._add_cells(words, np.ones(len(sites)), np.arange(len(sites)), tokens)
            self._cells[CELLS.index("site")] = first + positions

    def _encode_list(self, name: str, kind: str) -> None:
        ids, cells = self.column(name)
        if not cells:
            return
        lists = pl.Series(cells).str.split("|")
        token_ids, values = distinct(lists.explode())
        tokens = [(kind, value) for value in values]
        first = self._add_cells(cells, lists.list.len().to_numpy(), token_ids - 1, tokens)
        self._cells[CELLS.index(name)] = np.where(ids > 0, first + ids - 1, 0)

    def _add_cells(
        self,
        texts: Iterable[str],
        sizes: np.ndarray,
        token_ids: np.ndarray,
        tokens: Iterable[Token],
    ) -> int:
        first = len(self.cell_texts)
        self.cell_texts.extend(texts)
        self._cell_sizes.append(sizes.astype(np.int64))
        self._cell_tokens.append((token_ids + len(self._token_answers)).astype(np.int32))
        self._token_answers += map(self._plan.answers.of, tokens)
        return first

    def _lay_out_steps(self) -> None:
        each = [self._plan.steps(code) for code in self.codes]
        parts = [[code.steps for code in each], [code.links for code in each]]
        parts.append([code.watches for code in each])
        steps, links, watches = (_starts(np.array([len(a) for a in part])) for part in parts)
        codes = np.zeros(len(each), layout.CODE)
        codes["step_start"], codes["step_stop"] = steps[:-1], steps[1:]
        codes["watch_start"], codes["watch_stop"] = watches[:-1], watches[1:]
        codes["link_start"] = links[:-1]
        self._code_tables = (codes, *map(_joined, parts))
        self._most_steps = int(np.diff(steps).max()) + 1
        entries = _starts((np.array([code.entries for code in each]))[self.code_ids])
        self._most_entries = int(np.diff(entries[self._ordered.member_starts]).max(initial=0)) + 1
        self.work = len(self.lines) + int(np.diff(steps + watches)[self.code_ids].sum())


def _cents(column: pl.Series) -> np.ndarray:
    cents = np.clip(numbers(column, 0), 0, BOUNDLESS - 1)
    return np.where(column.is_null().to_numpy(), NONE, cents) if column.null_count() else cents


def _starts(sizes: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], sizes.cumsum()])


def _joined(arrays: list[np.ndarray]) -> np.ndarray:
    """NumPy's own concatenation compares the fields of every array, which is far slower."""
    return np.frombuffer(bytearray(b"".join(map(np.ndarray.tobytes, arrays))), arrays[0].dtype)


def _site_words(tooth: str, quadrant: str, arch: str) -> str:
    if tooth:
        return f"{'teeth' if '|' in tooth else 'tooth'} {tooth}"
    return f"quadrant {quadrant}" if quadrant else arch and f"the {arch} arch"
