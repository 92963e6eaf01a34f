"""How much one request may ask of the server."""

from dataclasses import dataclass

MB = 1_000_000
# The address and the headers together. The query editor sends its query in the address.
HEAD_BYTES = 200_000
FORM_FIELDS = 1000
JSON_DEPTH = 20
JSON_FIELDS = 500


@dataclass(frozen=True, slots=True)
class Limits:
    query_seconds: float = 30
    query_memory_bytes: int = 2000 * MB
    result_bytes: int = 100 * MB
    # Queries that run at once, each in a process of its own.
    query_workers: int = 8
    update_triples: int = 200_000
    # A request without files, and one with them.
    body_bytes: int = 10 * MB
    upload_bytes: int = 2000 * MB
    # Jobs of one kind that are running or waiting.
    queued_jobs: int = 8


def in_megabytes(size: int) -> str:
    return f"{size / MB:,g} MB"
