"""What the shapes ask of single conditions, for forms."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from pyoxigraph import RdfFormat, parse

from .. import shapes
from .change import by_subject
from .nodes import SH, Description, named
from .schema import schema


@dataclass(frozen=True, slots=True)
class Constraint:
    # In every type of rule that can have the condition.
    is_required: bool
    least: int | None
    most: int | None


@cache
def constraints() -> dict[str, Constraint]:
    """By the name of the condition."""
    texts = [(files(shapes) / name).read_bytes() for name in ("conditions.ttl", "rules.ttl")]
    triples = (quad.triple for text in texts for quad in parse(text, RdfFormat.TURTLE))
    described = [Description(about) for about in by_subject(triples).values()]

    def of(iri: str) -> Constraint:
        own = [shape for shape in described if shape.one(SH.path) == named(iri)]
        return Constraint(
            is_required=any(shape.one(SH.minCount) and shape.one(SH.targetClass) for shape in own),
            least=max((n for shape in own for n in shape.all(SH.minInclusive)), default=None),
            most=min((n for shape in own for n in shape.all(SH.maxInclusive)), default=None),
        )

    return {name: of(condition.iri) for name, condition in schema().conditions.items()}
