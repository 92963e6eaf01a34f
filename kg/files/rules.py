"""Files of rules: our JSON Lines, gold passages with their rules, and CMS's NCCI tables."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any

from ...ontology.namespaces import BG, OWL, RDF, RDFS, SH
from ..errors import InputError, listing
from ..own_conditions import OwnCondition, with_own_conditions
from ..policies import Policy
from ..rule import Rule
from ..schema import schema
from .dates import readings
from .rule_records import POLICY_START_FIELD, rule_from_record, rule_to_json
from .text import read_json_lines

_TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".gz", ".xlsx", ".xlsm", ".xls", ".ods"}

Own = Mapping[str, OwnCondition]


@dataclass
class RuleFile:
    # Each rule with its place in the file, for messages.
    rules: list[tuple[str, Rule]] = field(default_factory=list)
    plan_year_start: str | None = None
    # What was assumed in reading it.
    notice: str = ""


def read_rule_file(
    path: Path, *, effective_from: date | None = None, own: Own | None = None
) -> RuleFile:
    """`effective_from` is for NCCI unit limits, whose rows carry no date."""
    if path.suffix.lower() == ".zip":
        raise InputError(f"{path} is an archive. Unzip it, and import the table that it holds.")
    if path.suffix.lower() in _TABLE_SUFFIXES:
        return _read_table(path, effective_from)
    if effective_from:
        raise InputError(f"{path}: a rule in JSON Lines states its own effective_from.")
    found, problems = RuleFile(), []
    for number, line in read_json_lines(path):
        place = f"{path}, line {number}"
        try:
            for record in _rule_records(line, path):
                rule = rule_as_typed(record, own or {})
                found.rules.append((place, replace(rule, origin=rule.origin or path.name)))
                found.plan_year_start = _agreed_start(found.plan_year_start, record)
        except InputError as error:
            problems.append(f"{place}: {error}.")
    if problems:
        raise listing(problems, "Nothing was imported.")
    return found


def rule_as_typed(record: Mapping[str, Any], own: Own) -> Rule:
    """As `rule_from_record`, with dates in any spelling and the editors' own conditions."""
    record = with_own_conditions(record, own)
    for name, value in record.items():
        condition = schema().conditions.get(name)
        if condition and condition.value_type == "date" and isinstance(value, str):
            days = sorted(readings(value.strip()))
            if len(days) > 1:
                raise InputError(f'{name} "{value}" is {days[0]} or {days[1]}; write one of these')
            record[name] = days[0] if days else value
    rule = rule_from_record(record)
    if any(iri.startswith((BG, RDF, RDFS, OWL, SH)) for iri in rule.extra):
        raise InputError("extra is for properties of your own, not for those of benefitgraph")
    return rule


def rule_lines(policy: Policy, rules: Iterable[Rule]) -> Iterator[str]:
    """Each line carries the policy's plan year, without which it would mean something else."""
    start = {POLICY_START_FIELD: policy.plan_year_start} if policy.plan_year_start else {}
    return (rule_to_json(rule, **start) + "\n" for rule in rules)


def _read_table(path: Path, effective_from: date | None) -> RuleFile:
    from .ncci import read_ncci

    found = RuleFile(read_ncci(path, effective_from=effective_from))
    if not effective_from and found.rules and (first := found.rules[0][1]).get("service"):
        found.notice = (
            f"The limits are in force from {first.get('effective_from')}, as the file's name says. "
            "For earlier claims, give --effective-from."
        )
    return found


def _rule_records(line: dict[str, Any], path: Path) -> list[dict[str, Any]]:
    if "rules" not in line:
        return [line]
    rules = line["rules"]
    if not isinstance(rules, list) or not all(isinstance(rule, dict) for rule in rules):
        raise InputError("rules must be a list of objects")
    if "text" not in line:
        return rules
    evidence = {"document": path.name, "text": line["text"]}
    return [{"passage": line.get("id"), "evidence": evidence, **rule} for rule in rules]


def _agreed_start(so_far: str | None, record: dict[str, Any]) -> str | None:
    stated = record.get(POLICY_START_FIELD) and str(record[POLICY_START_FIELD])
    if stated and so_far and stated != so_far:
        raise InputError(f"{POLICY_START_FIELD} is {stated} here and {so_far} on an earlier line")
    return stated or so_far
