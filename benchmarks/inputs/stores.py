"""Stores with rules in them, and files of rules and terms."""

import json
import shutil
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from random import Random

import pyoxigraph
from benefitgraph.api import BenefitGraph, Passage, Rule
from benefitgraph.api.extraction import store_extraction
from benefitgraph.kg.rule import Extraction, Span
from benefitgraph.ontology.builtin import builtin_terms

from . import new_path

RULES_PER_POLICY = 200
FIRST_CODE = 10_000
_MOST_PASSAGES, _PASSAGES_PER_PAGE = 3_400, 12
_FILLER = " Providers should keep the records that support each unit that they report." * 4


@cache
def new_store(*, bare: bool = False) -> Path:
    with BenefitGraph(folder := new_path("store"), bare=bare):
        return folder


def copy_of(store: Path) -> Path:
    return shutil.copytree(store, new_path("store"))


@cache
def library(rules: int, *, bare: bool = False) -> Path:
    """So many proposed rules, in the policies p0, p1 and so on."""
    with BenefitGraph(folder := copy_of(new_store(bare=bare))) as graph:
        for number, start in enumerate(range(0, rules, RULES_PER_POLICY)):
            graph.rules.add(f"p{number}", mixed_rules(min(RULES_PER_POLICY, rules - start), number))
    # A server would compact its copy in the background, and then outrun the bare engine.
    pyoxigraph.Store(folder / "graph").optimize()
    return folder


@cache
def manual(size: int) -> Path:
    """The policy "manual", as extracted: a limit for each code, some of them in conflict."""
    random, passages, rules = Random(0), [], []
    for n in range(min(size, _MOST_PASSAGES)):
        text = f"{FIRST_CODE + n // 5} is limited to 2 units a day.{_FILLER}"
        page, start = n // _PASSAGES_PER_PAGE + 1, n * 400
        passages.append(Passage(f"p{n}", text, "manual.pdf", page, start, start + len(text)))
    for n in range(size):
        code = str(FIRST_CODE + n - (n % 50 == 49))
        source = passages[5 * n] if 5 * n < len(passages) else None
        rules.append(
            Rule(
                f"r{n}",
                "service_limitation",
                {"service": (code,), "max_units": random.randint(1, 9), "period_unit": "day"},
                unlinked={"program": (f"waiver {n}",)} if source and n % 4 == 0 else {},
                passage=source,
                spans=(Span("service", code, 0, 5, source.text[:5]),) if source else (),
                confidence=random.random(),
            )
        )
    missed = {passage.id: "It reads like a rule." for passage in passages[1::10]}
    with BenefitGraph(folder := copy_of(new_store())) as graph:
        store_extraction(graph.workspace, "manual", passages, Extraction(rules, missed))
    return folder


def mixed_rules(count: int, seed: int) -> list[dict]:
    """Rules of every type on the built-in services, each with its evidence."""
    random = Random(seed)
    codes = [term.id for term in builtin_terms() if term.is_billable_service]
    rules = []
    for n in range(count):
        other, *services = random.sample(codes, random.randint(2, 4))
        period = {"period_amount": random.choice([6, 12, 36]), "period_unit": "month"}
        limitation = {"type": "service_limitation", "service": services}
        kinds = [
            limitation | period | {"max_units": random.randint(1, 4)},
            limitation | period | {"max_units": 1, "per": ["tooth"], "max_age": 20},
            limitation | {"requires": ["prior_authorization"]},
            {"type": "non_coverage", "service": services},
            {"type": "mutual_exclusion", "payable_service": services, "not_payable_service": other},
        ]
        evidence = {"text": f"Limit {n} of this manual.", "document": "manual.pdf"}
        source = {"passage": f"p{n}", "evidence": evidence, "confidence": 0.9}
        rules.append({"id": f"r{n}", **source, **random.choice(kinds)})
    return rules


def json_lines(name: str, records: Iterable[object]) -> Path:
    return text_file(name, map(json.dumps, records))


def text_file(name: str, lines: Iterable[str]) -> Path:
    path = new_path(name)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def term_table(count: int, seed: int) -> Path:
    """Codes that no other seed has, in groups of 50."""
    groups = (f"service,set-{seed}-{n},Set {n} of list {seed},," for n in range(count // 50 + 1))
    codes = (
        f"service,T{seed}X{n},Item {n} of list {seed},article {seed} {n},set-{seed}-{n // 50}"
        for n in range(count)
    )
    return text_file("terms.csv", ["kind,id,label,synonyms,parents", *groups, *codes])


@cache
def unit_limit_table(count: int) -> Path:
    """Laid out as CMS's table of unit limits, for up to 90,000 codes."""
    scopes = ("1 Line Edit", "2 Date of Service Edit: Policy", "3 Date of Service Edit: Clinical")
    header = "HCPCS/CPT Code,Practitioner Services MUE Values,MUE Adjudication Indicator,Rationale"
    rows = (f"{FIRST_CODE + n},{1 + n % 7},{scopes[n % 3]},Nature of Service" for n in range(count))
    return text_file("MUE_Eff_01-01-2020.csv", [header, *rows])


@cache
def pair_table(count: int) -> Path:
    """Laid out as CMS's table of pairs, with 20 for each code of the first column."""
    header = "Column 1,Column 2,Effective Date,Deletion Date,Modifier,PTP Edit Rationale"
    rows = (
        f"{FIRST_CODE + n // 20},{60_000 + n % 5_000},{2005 + n % 15}0101,"
        f"{'*' if n % 9 else '20230101'},{n % 2},More extensive procedure"
        for n in range(count)
    )
    return text_file("pairs.csv", [header, *rows])
