"""Runs the deterministic extractor on a text, and writes its rules in one line each."""

from functools import cache

from benefitgraph.extractors.rules.options import ExtractionOptions
from benefitgraph.extractors.rules.pipeline import RuleExtractor
from benefitgraph.kg.passage import CELL_SEPARATOR, Passage
from benefitgraph.kg.terminology import Terminology
from benefitgraph.ontology.builtin import builtin_terms

BY_PATTERNS = ExtractionOptions(method="rule", classifier=False)


@cache
def terminology():
    return Terminology(builtin_terms())


@cache
def extractor():
    return RuleExtractor(terminology())


def passage(source, passage_id="p"):
    """Lines that start with `H: `, `L: `, `C: ` or `N: ` are headings, lead-ins, columns, notes."""
    lines = source.split("\n")
    above = {key: [line[3:] for line in lines if line[:3] == f"{key}: "] for key in "HLCN"}
    return Passage(
        passage_id,
        "\n".join(lines[sum(map(len, above.values())) :]),
        headings=tuple(above["H"]),
        lead_ins=tuple(above["L"]),
        notes=tuple(above["N"]),
        columns=tuple(cell for row in above["C"] for cell in row.split(CELL_SEPARATOR)),
    )


def extract(*sources, options=BY_PATTERNS):
    passages = [passage(source, f"p{number}") for number, source in enumerate(sources)]
    return extractor().extract(passages, {}, options)


def in_brief(rule):
    """Such as `non_coverage; min_age=21; service=D1351,~whitening`, where `~` is unlinked."""
    stated = {name: list(rule.values(name)) for name in rule.unlinked}
    for name, value in rule.conditions.items():
        stated[name] = list(value) if isinstance(value, tuple) else [str(value)]
    for name, phrases in rule.unlinked.items():
        stated[name] += [f"~{phrase}" for phrase in phrases]
    if "period_unit" in stated:
        stated["period"] = [f"{stated.pop('period_amount')[0]} {stated.pop('period_unit')[0]}"]
    kind = [] if rule.type == "service_limitation" else [rule.type]
    return "; ".join(kind + [f"{name}={','.join(stated[name])}" for name in sorted(stated)])


def rules_of(source):
    return [in_brief(rule) for rule in extract(source).rules]


def linked(linker, phrase, kind="service"):
    links = linker.link(kind, phrase)
    return [term for link in links for term in link.term_ids or [f"~{link.name}"]]
