"""Writes docs/ontology.md from the Turtle. A test fails when the page is out of date."""

from pathlib import Path

from benefitgraph.kg.change import by_subject
from benefitgraph.kg.nodes import BG, OWL, RDF, RDFS, SKOS, Description, named, short
from benefitgraph.kg.schema import Condition, schema
from benefitgraph.ontology import namespaces
from benefitgraph.reasoning.seed import schema_triples

PAGE = Path(__file__).parents[1] / "docs" / "ontology.md"


def table(title: str, columns: list[str], rows: list[list[str]]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    return f"\n## {title}\n\n" + "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def value_of(condition: Condition) -> str:
    choices = ", ".join(f"`{name}`" for name in condition.choices)
    kind = f"`{condition.term_kind}` id" if condition.term_kind else choices or condition.value_type
    return f"list of {kind}" if condition.many else kind


def reference() -> str:
    described = {node: Description(about) for node, about in by_subject(schema_triples()).items()}
    ours = {
        n: described[n] for n in sorted(described, key=str) if n.value.startswith(namespaces.BG)
    }
    conditions, rule_types = schema().conditions.values(), tuple(schema().rule_types)

    def names(nodes: list[object]) -> str:
        return ", ".join(sorted(f"`{short(node)}`" for node in nodes))

    def entries(kinds: set[object], *predicates: object) -> list[list[str]]:
        return [
            [names([node]), *(names(about.all(p)) for p in predicates), about.one(SKOS.definition)]
            for node, about in ours.items()
            if kinds & set(about.all(RDF.type))
            and (OWL.Class in kinds or BG.field not in about.objects)
        ]

    condition_rows = [
        [
            f"`{condition.name}`",
            names([named(condition.iri)]),
            value_of(condition),
            "any" if condition.rule_types == rule_types else ", ".join(condition.rule_types),
            condition.definition,
        ]
        for condition in conditions
    ]
    properties = entries({OWL.ObjectProperty, OWL.DatatypeProperty}, RDFS.domain, RDFS.range)
    return (
        "# Ontology reference\n\nGenerated from `ontology/*.ttl` by "
        f"`python tools/build_ontology_reference.py`. `bg:` is `{namespaces.BG}`.\n"
        + table(
            "Conditions", ["Field", "Property", "Value", "Rule type", "Meaning"], condition_rows
        )
        + table("Classes", ["Class", "Below", "Meaning"], entries({OWL.Class}, RDFS.subClassOf))
        + table("Other properties", ["Property", "Domain", "Range", "Meaning"], properties)
    )


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
