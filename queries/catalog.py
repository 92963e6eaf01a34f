"""Lists the stored queries."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pyoxigraph import Literal

_PARAMETER = re.compile(r'VALUES \?(\w+) \{ ("[^"]*"|UNDEF) \}')


@dataclass(frozen=True, slots=True)
class StoredQuery:
    name: str
    question: str
    sparql: str

    @property
    def parameter(self) -> str | None:
        match = _PARAMETER.search(self.sparql)
        return match[1] if match else None

    def about(self, value: str | None) -> str:
        """The query with a value in the place of its example, or of UNDEF, which means any."""
        if value is None:
            return self.sparql
        return _PARAMETER.sub(lambda m: f"VALUES ?{m[1]} {{ {Literal(value)} }}", self.sparql)


@cache
def stored_queries() -> dict[str, StoredQuery]:
    queries = {}
    for path in sorted(Path(__file__).parent.glob("*.rq")):
        sparql = path.read_text(encoding="utf-8")
        queries[path.stem] = StoredQuery(path.stem, sparql.partition("\n")[0].lstrip("# "), sparql)
    return queries
