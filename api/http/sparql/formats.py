"""Chooses the format of an answer from what a client accepts."""

import re
from dataclasses import dataclass

from pyoxigraph import QueryResultsFormat, RdfFormat

# Each with the names that ask for it beside its own media type. The first is the default.
RESULT_FORMATS = {
    QueryResultsFormat.JSON: ("json", "application/json"),
    QueryResultsFormat.XML: ("xml", "application/xml", "text/xml"),
    QueryResultsFormat.CSV: ("csv",),
    QueryResultsFormat.TSV: ("tsv",),
}
RDF_FORMATS = {
    RdfFormat.TURTLE: ("turtle", "ttl", "application/turtle", "application/x-turtle", "text/n3"),
    RdfFormat.RDF_XML: ("xml", "rdf+xml", "application/xml", "text/xml"),
    RdfFormat.N_TRIPLES: ("nt", "text/plain"),
    RdfFormat.JSON_LD: ("json", "json-ld", "application/json"),
    RdfFormat.N_QUADS: ("nq",),
    RdfFormat.TRIG: ("trig",),
}


@dataclass(frozen=True, slots=True)
class Formats:
    """Media types for either kind of answer, since only the worker learns which a query gives."""

    results: str = QueryResultsFormat.JSON.media_type
    triples: str = RdfFormat.TURTLE.media_type


def negotiate(accept: str, asked: str | None = None) -> Formats | None:
    """`asked` is a `format` parameter, which goes first. None if no format is acceptable."""
    weights = {asked.lower(): 2.0} if asked else {}
    for entry in (accept.lower().strip() or "*/*").split(","):
        quality = re.search(r";\s*q=([01](\.\d*)?)", entry)
        weights.setdefault(entry.partition(";")[0].strip(), float(quality[1]) if quality else 1.0)
    results, triples = _best(RESULT_FORMATS, weights), _best(RDF_FORMATS, weights)
    usual = Formats()
    return (
        Formats(results or usual.results, triples or usual.triples) if results or triples else None
    )


def _best(offers: dict, weights: dict[str, float]) -> str | None:
    positions = {name: position for position, name in enumerate(weights)}

    def rank(offer: QueryResultsFormat | RdfFormat) -> tuple[float, bool, int]:
        own = offer.media_type.partition(";")[0]
        if named := [name for name in (own, *offers[offer]) if name in weights]:
            return max((weights[name], True, -positions[name]) for name in named)
        return weights.get(own.partition("/")[0] + "/*", weights.get("*/*", 0)), False, 0

    best = max(offers, key=rank)
    return best.media_type if rank(best)[0] else None
