"""What the gate says when it refuses a change."""

from collections.abc import Iterable
from dataclasses import dataclass

from pyoxigraph import NamedNode, Triple

from ..kg.errors import InputError, listing
from ..kg.nodes import RDF, SH, Node, mint, short, statements


@dataclass(frozen=True, slots=True)
class Violation:
    node: NamedNode
    message: str
    # The shape, constraint, path and value, as a SHACL report states them.
    details: tuple[tuple[NamedNode, Node], ...] = ()

    def __str__(self) -> str:
        return f"{short(self.node)}: {self.message}."


class Refused(InputError):
    """The change breaks a shape or an axiom, and nothing was written."""

    def __init__(self, violations: Iterable[Violation]) -> None:
        self.violations = set(violations)
        self.reasons: dict[NamedNode, list[str]] = {}
        for violation in sorted(self.violations, key=str):
            self.reasons.setdefault(violation.node, []).append(violation.message)
        problems = sorted({str(violation) for violation in self.violations})
        super().__init__(str(listing(problems, "The gate refused the change. Nothing was stored.")))

    def report(self) -> list[Triple]:
        """A SHACL validation report."""
        report = mint("report")
        triples = statements(report, [(RDF.type, SH.ValidationReport), (SH.conforms, False)])
        for number, violation in enumerate(sorted(self.violations, key=str), 1):
            result = mint("report", str(number))
            facts = [
                (RDF.type, SH.ValidationResult),
                (SH.resultSeverity, SH.Violation),
                (SH.focusNode, violation.node),
                (SH.resultMessage, violation.message),
                *violation.details,
            ]
            triples += [Triple(report, SH.result, result), *statements(result, facts)]
        return triples
