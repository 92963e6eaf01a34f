"""Checking claims, in each format of input and output."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl
from benefitgraph.api import BenefitGraph
from benefitgraph.reasoning.claims.outputs.writing import write_comparison, write_findings
from benefitgraph.reasoning.claims.readers.reading import read_claims
from benefitgraph.reasoning.claims.results import Comparison

from ..feature import Feature
from ..inputs import new_number, new_path
from ..inputs.claims import claim_lines, claims_file, limits_store, plan_store, policy_rules
from ..server import Server


@dataclass(kw_only=True)
class OnClaims(Feature):
    """Against a plan of 142 rules, to a file of findings."""

    unit: str = "lines"
    form: str = "parquet"
    out_form: str = "parquet"

    def stocked(self) -> Path:
        return plan_store()

    def prepare(self) -> None:
        self.file, self.out = self.claims(), new_path(f"findings.{self.out_form}")

    def claims(self) -> Path:
        return claims_file(self.form, self.size)

    def check_words(self, *options: str) -> list:
        return ["check", self.file, "--policy", "plan", "--out", self.out, *options]


class Check(OnClaims):
    def command(self) -> list:
        return self.check_words()

    def python(self, graph: BenefitGraph) -> None:
        write_findings(graph.check(self.file, "plan"), self.out)

    def http(self, server: Server) -> None:
        run = server.job("/api/policies/plan/runs", {"claims": self.file})
        server.get(f"/api/runs/{run['id']}/findings.{self.out_form}")

    def baseline(self) -> None:
        from ..baselines import sql

        sql.check(policy_rules(), self.file, self.out)


class OneMember(Check):
    def claims(self) -> Path:
        return claims_file(self.form, self.size, members=1)


class ManyRules(Check):
    """20 lines for each rule. After a commit, no cache has the rules."""

    def prepare(self) -> None:
        super().prepare()
        BenefitGraph(self.store).terms.set_synonyms("D1110", add=[f"name {new_number()}"])

    def stocked(self) -> Path:
        return limits_store(self.size)

    def claims(self) -> Path:
        return claims_file(self.form, 20 * self.size, codes=self.size)


class ManyRulesAgain(ManyRules):
    def prepare(self) -> None:
        super().prepare()
        BenefitGraph(self.store).checker("plan")


class Compare(OnClaims):
    def command(self) -> list:
        return self.check_words("--compare", "looser")

    def python(self, graph: BenefitGraph) -> None:
        results = (graph.check(self.file, policy) for policy in ("plan", "looser"))
        write_comparison(Comparison(*results), self.out)


class OnSpark(OnClaims):
    def command(self) -> list:
        return self.check_words("--engine", "spark")


class ReadOnly(OnClaims):
    """The part of a run that one driver would do for a cluster."""

    def python(self, _: BenefitGraph) -> None:
        assert sum(map(len, read_claims(self.file).batches()))


class OneClaim(Feature):
    """Four lines, by a checker that is compiled already."""

    def stocked(self) -> Path:
        return plan_store()

    def prepare(self) -> None:
        lines = next(claim_lines(self.size + 4, members=1)).sort("service_date")
        records = lines.cast(pl.String).to_dicts()
        self.history, self.lines = records[:-4], records[-4:]

    def python(self, graph: BenefitGraph) -> None:
        _checker(graph).check_claim(self.lines, history=self.history)

    def http(self, server: Server) -> None:
        claim = {"lines": self.lines, "history": self.history}
        server.post("/api/policies/plan/checks", json=claim)


@cache
def _checker(graph: BenefitGraph) -> Any:
    return graph.checker("plan")


_SQL = "a DuckDB query for each rule"

FEATURES = [
    OneClaim(name="check-claim", usual=50, unit="earlier lines", repeats=21),
    Check(name="check-x12", form="x12", usual=3_000),
    Check(name="check-fhir", form="fhir", usual=1_000),
    Check(name="check-xlsx", form="xlsx", usual=1_000),
    Check(name="check-jsonl", form="jsonl", usual=3_000),
    Check(name="check-desynpuf", form="desynpuf", usual=10_000),
    Check(name="check-export", form="export", usual=10_000, by_default=False),
    Check(name="check-csv", form="csv", usual=20_000, baseline_name=_SQL),
    Check(name="check-parquet", usual=100_000, baseline_name=_SQL),
    OneMember(name="check-one-member", usual=20_000, by_default=False),
    ManyRules(name="check-many-rules", usual=100, unit="rules"),
    ManyRulesAgain(name="check-many-rules-again", usual=100, unit="rules", by_default=False),
    Check(name="findings-csv", out_form="csv", usual=20_000),
    Check(name="findings-jsonl", out_form="jsonl", usual=20_000),
    Check(name="findings-xlsx", out_form="xlsx", usual=1_000),
    Check(name="findings-html", out_form="html", usual=20_000),
    Compare(name="check-compare", out_form="html", usual=20_000),
    OnSpark(name="spark", usual=100_000, by_default=False),
    ReadOnly(name="read-claims", usual=500_000, by_default=False),
]
