"""Notes that have been scored and wait for a coder. They are kept in memory alone."""

import secrets
import threading
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fastapi import HTTPException

from ...extractors.codes.budgets.budget import Budget
from ...kg.coding import Assignment, Coding

if TYPE_CHECKING:
    from ...extractors.codes.scored import Scored

MOST_DRAFTS = 100
_WIDEST_BUDGET = 60


@dataclass(frozen=True)
class Draft:
    id: str
    scored: "Scored"
    # The widest budget's codes, best first, and how many of them the default budget takes.
    ranked: list[Assignment]
    default_size: int

    def coding(self, size: int) -> Coding:
        return self.scored.choose(Budget(top_k=max(0, min(size, len(self.ranked)))))[0]

    @property
    def key(self) -> tuple[str, str]:
        return self.scored.system.name, self.scored.notes[0].id


class Drafts:
    def __init__(self) -> None:
        self._drafts: dict[str, Draft] = {}
        self._lock = threading.Lock()

    def add(self, scored: "Scored") -> Draft:
        """Of one note. It takes the place of an earlier draft of that note."""
        widest = scored.choose(Budget(top_k=_WIDEST_BUDGET))[0]
        ranked = [entry for entry in widest.codes if entry.score]
        size = min(len(scored.choose()[0].codes), len(ranked))
        draft = Draft(secrets.token_hex(8), scored, ranked, size)
        with self._lock:
            others = [other for other in self._drafts.values() if other.key != draft.key]
            self._drafts = {each.id: each for each in [*others, draft][-MOST_DRAFTS:]}
        return draft

    def all(self) -> list[Draft]:
        return list(reversed(self._drafts.values()))

    def get(self, draft_id: str) -> Draft:
        if not (draft := self._drafts.get(draft_id)):
            raise HTTPException(404, "The server no longer holds this note. Code it again.")
        return draft

    def forget(self, note_id: str) -> None:
        with self._lock:
            self._drafts = {d.id: d for d in self._drafts.values() if d.key[1] != note_id}
