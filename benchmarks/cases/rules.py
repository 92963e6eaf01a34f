"""Importing, reviewing and reading rules."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benefitgraph.api import BenefitGraph

from ..feature import Feature
from ..inputs import new_number
from ..inputs.stores import json_lines, manual, mixed_rules, pair_table, unit_limit_table
from ..server import Server

_MANUAL = "/api/policies/manual"


@cache
def _rule_file(count: int) -> Path:
    return json_lines("rules.jsonl", mixed_rules(count, seed=0))


@dataclass(kw_only=True)
class Import(Feature):
    """Into a new policy."""

    usual: int = 100
    unit: str = "rules"
    make_file: Callable[[int], Path]

    def prepare(self) -> None:
        self.file, self.policy = self.make_file(self.size), f"import{new_number()}"

    def command(self) -> list:
        return ["rules", "import", self.file, "--policy", self.policy]

    def python(self, graph: BenefitGraph) -> None:
        graph.rules.import_file(self.file, self.policy)

    def http(self, server: Server) -> None:
        server.job(f"/api/policies/{self.policy}/imports", {"file": self.file})


class Accept(Import):
    def prepare(self) -> None:
        super().prepare()
        with BenefitGraph(self.store) as graph:
            super().python(graph)
            self.ids = [rule.id for rule in graph.rules.of(self.policy)]

    def command(self) -> list:
        return ["rules", "accept", "--policy", self.policy, "--all"]

    def python(self, graph: BenefitGraph) -> None:
        graph.rules.accept(self.policy)

    def http(self, server: Server) -> None:
        review = {"decision": "accept", "rules": [{"id": each, "version": 1} for each in self.ids]}
        server.post(f"/api/policies/{self.policy}/reviews", json=review)


@dataclass(kw_only=True)
class InManual(Feature):
    usual: int = 200
    unit: str = "rules"

    def stocked(self) -> Path:
        return manual(self.size)


class Edit(InManual):
    """One commit through the gate."""

    def command(self) -> list:
        return ["rules", "edit", "r1", "--policy", "manual", "max_units=99"]

    def python(self, graph: BenefitGraph) -> None:
        graph.rules.edit("manual", "r1", {"max_units": 100 + new_number()})

    def http(self, server: Server) -> None:
        version = server.get(f"{_MANUAL}/rules/r1").json()["version"]
        edit = {"version": version, "changes": {"max_units": 100 + version}}
        server.send("PATCH", f"{_MANUAL}/rules/r1", json=edit)


class Update(InManual):
    def http(self, server: Server) -> None:
        units = "rule:manual:r2 bg:maxUnits"
        update = f"""DELETE {{ {units} ?old }} INSERT {{ {units} ?new }}
            WHERE {{ {units} ?old BIND(?old + 1 AS ?new) }}"""
        server.post("/sparql", data={"update": update})


class Revert(InManual):
    def prepare(self) -> None:
        with BenefitGraph(self.store) as graph:
            graph.rules.edit("manual", "r3", {"max_age": 20})
            self.revision = graph.revision

    def command(self) -> list:
        return ["revert", self.revision]

    def python(self, graph: BenefitGraph) -> None:
        graph.history.revert(self.revision)

    def http(self, server: Server) -> None:
        server.post(f"/api/commits/{self.revision}/revert")


class List(InManual):
    """With their sentences. HTTP gives the first hundred."""

    def command(self) -> list:
        return ["rules", "list", "--policy", "manual"]

    def python(self, graph: BenefitGraph) -> None:
        graph.rules.sentences(graph.rules.of("manual"))

    def http(self, server: Server) -> None:
        server.get(f"{_MANUAL}/rules")


class Export(InManual):
    def command(self) -> list:
        return ["rules", "export", "--policy", "manual"]

    def python(self, graph: BenefitGraph) -> None:
        list(graph.rules.export("manual"))

    def http(self, server: Server) -> None:
        server.get(f"{_MANUAL}/export")


class Conflicts(InManual):
    def command(self) -> list:
        return ["rules", "lint", "--policy", "manual"]

    def python(self, graph: BenefitGraph) -> None:
        graph.rules.lint("manual")

    def http(self, server: Server) -> None:
        server.get(f"{_MANUAL}/problems")


FEATURES = [
    Import(name="rules-import", make_file=_rule_file),
    Import(name="ncci-limits", make_file=unit_limit_table),
    Import(name="ncci-pairs", make_file=pair_table),
    Accept(name="rules-accept", make_file=unit_limit_table),
    Edit(name="rule-edit", is_flat=True, repeats=11),
    Update(name="rule-update", is_flat=True, repeats=5),
    Revert(name="revert", is_flat=True),
    List(name="rules-list"),
    Export(name="rules-export"),
    Conflicts(name="conflicts"),
]
