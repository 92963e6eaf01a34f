"""Lists the stored queries."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class StoredQuery:
    name: str
    question: str
    sparql: str


def stored_queries() -> dict[str, StoredQuery]:
    queries = {}
    for path in sorted(Path(__file__).parent.glob("*.rq")):
        sparql = path.read_text(encoding="utf-8")
        queries[path.stem] = StoredQuery(path.stem, sparql.partition("\n")[0].lstrip("# "), sparql)
    return queries
