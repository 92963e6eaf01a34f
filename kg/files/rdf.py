"""Reads Turtle, N-Triples and RDF/XML. Nothing that a file refers to is fetched."""

import re
from pathlib import Path

from pyoxigraph import RdfFormat, Triple, parse

from ..errors import InputError
from .text import read_text

MAX_BYTES = 200_000_000
MAX_ENTITY_LENGTH = 200
MAX_TRIPLE_TERMS = 1_000

_XML_START = re.compile(r"\s*<(\?xml|!--|!DOCTYPE|[\w:]+\s+(xml|rdf:))")
_PLAIN_ENTITY = re.compile(rf"""<!ENTITY\s+[\w.-]+\s+(["'])[^&%"'<]{{0,{MAX_ENTITY_LENGTH}}}\1""")


def read_triples(path: Path) -> list[Triple]:
    text = read_text(path, limit=MAX_BYTES)
    # Protégé saves every syntax as .owl, so the content decides. N-Triples is Turtle too.
    syntax = RdfFormat.RDF_XML if _XML_START.match(text) else RdfFormat.TURTLE
    _refuse_unbounded_expansion(path, text)
    if syntax == RdfFormat.RDF_XML:
        # The text is already decoded, whatever encoding the declaration names.
        text = re.sub(r"^\s*<\?xml[^>]*>", "", text)
    try:
        return [quad.triple for quad in parse(text, syntax, base_iri="file:///terms")]
    except (SyntaxError, ValueError) as error:
        raise InputError(
            f"{path} is not valid {syntax.name}: {str(error)[:300]}. "
            "Mend it, or save it as Turtle or RDF/XML."
        ) from error


def _refuse_unbounded_expansion(path: Path, text: str) -> None:
    """The parser expands entities, and follows nested triples, without a limit of its own."""
    if text.count("<!ENTITY") != len(_PLAIN_ENTITY.findall(text)):
        raise InputError(
            f"{path} has an XML entity that refers to a file or another entity, or is longer than "
            f"{MAX_ENTITY_LENGTH} characters. Save it as Turtle."
        )
    if len(re.findall(r"""<<\(|parseType\s*=\s*["']Triple""", text)) > MAX_TRIPLE_TERMS:
        raise InputError(
            f"{path} has more than the limit of {MAX_TRIPLE_TERMS:,} RDF 1.2 triple terms. "
            "Save it without them."
        )
