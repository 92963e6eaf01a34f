"""Reads Turtle, N-Triples and RDF/XML. Nothing that a file refers to is fetched."""

import re
from pathlib import Path

from pyoxigraph import RdfFormat, Triple, parse

from ..errors import InputError
from .text import read_text

MAX_BYTES = 200_000_000
MAX_TRIPLE_TERMS = 1_000

_XML_START = re.compile(r"\s*<(\?xml|!--|!DOCTYPE|[\w:]+\s+(xml|rdf:))")


def read_triples(path: Path) -> list[Triple]:
    text = read_text(path, limit=MAX_BYTES)
    # Protégé saves every syntax as .owl, so the content decides. N-Triples is Turtle too.
    syntax = RdfFormat.RDF_XML if _XML_START.match(text) else RdfFormat.TURTLE
    # The parser follows nested triples without a limit of its own.
    if len(re.findall(r"""<<\(|parseType\s*=\s*["']Triple""", text)) > MAX_TRIPLE_TERMS:
        raise InputError(
            f"{path} has more than the limit of {MAX_TRIPLE_TERMS:,} RDF 1.2 triple terms. "
            "Save it without them."
        )
    try:
        source = _plain_xml(text) if syntax == RdfFormat.RDF_XML else text
        return [quad.triple for quad in parse(source, syntax, base_iri="file:///terms")]
    except (SyntaxError, ValueError) as error:
        raise InputError(
            f"{path} is not valid {syntax.name}: {str(error)[:300]}. "
            "Mend it, or save it as Turtle or RDF/XML."
        ) from error


def _plain_xml(text: str) -> bytes:
    """Unlike Oxigraph, libxml2 limits nesting and the expansion of entities."""
    from lxml import etree  # type: ignore[attr-defined]

    parser = etree.XMLParser(encoding="utf-8", resolve_entities="internal", no_network=True)
    return etree.tostring(etree.fromstring(text.lstrip().encode(), parser), encoding="utf-8")
