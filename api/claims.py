"""Checking claims against the rules of a policy."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from ..kg.errors import InputError
from ..kg.memo import remembered
from ..kg.sentence import sentence
from ..reasoning.claims.batch import findings_alone
from ..reasoning.claims.plan.compiling import Plan
from ..reasoning.claims.readers.options import ReadingOptions
from ..reasoning.claims.readers.reading import as_paths, read_claims
from ..reasoning.claims.readers.records import Record, lines_from_records
from ..reasoning.claims.results import CheckOptions, CheckResult, NotChecked, RuleNote
from ..reasoning.claims.running import check_locally, gather
from ..reasoning.claims.timelines import keeping
from ..reasoning.claims.wording import policy_words
from .workspace import FilePath

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from .facade import BenefitGraph

Files = FilePath | Sequence[FilePath]


@dataclass(frozen=True)
class Spark:
    """Where to run. On a cluster, `staging` is a folder that every worker sees at the same path."""

    master: str | None = None
    staging: FilePath | None = None


@dataclass(frozen=True)
class Inputs:
    """What goes with the claim files, and how to read them all."""

    members: Files = ()
    history: Files = ()
    # The header for a column of ours, as in {"code": "Proc"}.
    column_map: Mapping[str, str] = field(default_factory=dict)
    # Unreadable rows are set aside in this CSV file. Without it they stop the run.
    rejects: FilePath | None = None
    date_order: str | None = None
    decimal_mark: str | None = None
    tooth_numbering: str = "universal"
    # A new folder in which to keep the lines, for showing a member's timeline later.
    timelines: FilePath | None = None


class Checker:
    """A policy's rules as they stood at one revision. It needs the store no more."""

    def __init__(self, graph: "BenefitGraph", policy: str, options: CheckOptions) -> None:
        statuses = ["accepted", "proposed"] if options.include_proposed else ["accepted"]
        with graph:
            stored = graph.policy(policy)
            rules, terminology = remembered(
                graph.workspace.store,
                f"{statuses} rules of {stored.name}",
                lambda: (graph.rules.of(policy, statuses=statuses), graph.terms.terminology()),
            )
            if not rules:
                raise _no_rules(stored.name, graph.rules.counts(policy)["proposed"])
            asks = any(rule.values("diagnosis") or rule.values("no_diagnosis") for rule in rules)
            matches = graph.coding.edited_matches() if asks else {}
            self.revision = graph.revision
        self.policy = stored.name
        self._progress = graph.workspace.progress
        self._plan = Plan(
            rules,
            terminology,
            plan_year_start=stored.plan_year_start,
            options=options,
            edited_matches=matches,
        )
        self._reading = ReadingOptions(known_codes=_NamedCodes(self._plan))

    @property
    def not_checked(self) -> tuple[NotChecked, ...]:
        return self._plan.not_checked

    def check_claim(
        self, lines: Sequence[Record], *, history: Sequence[Record] = ()
    ) -> list[dict[str, Any]]:
        """The findings of some lines, given as mappings with the columns of a claims file."""
        rows = lines_from_records(lines, history=history, options=self._reading)
        return findings_alone(self._plan, rows).to_dicts() if rows.height else []

    def check_files(
        self, claims: Files, *, spark: Spark | None = None, **inputs: Any
    ) -> CheckResult:
        """`claims` are files or folders. `inputs` are fields of Inputs."""
        paths, given = as_paths(claims), Inputs(**inputs)
        read = read_claims(
            paths,
            members=given.members,
            history=given.history,
            column_map=given.column_map,
            rejects=Path(given.rejects) if given.rejects else None,
            options=replace(
                self._reading,
                date_order=given.date_order,
                decimal_mark=given.decimal_mark,
                tooth_numbering=given.tooth_numbering,
            ),
            progress=self._progress,
        )
        batches = read.batches()
        if given.timelines:
            batches = keeping(batches, Path(given.timelines))
        if spark:
            from ..reasoning.claims.spark import check_on_spark

            staging = Path(spark.staging) if spark.staging else None
            results = check_on_spark(self._plan, batches, master=spark.master, staging=staging)
        else:
            results = check_locally(self._plan, batches, self._progress)
        scratch = TemporaryDirectory(prefix="benefitgraph-")
        files = Path(scratch.name, "findings.parquet"), Path(scratch.name, "duplicates.parquet")
        try:
            with closing(results):
                counts = gather(self._plan, results, *files, self._progress)
        except BaseException:
            scratch.cleanup()
            raise
        return CheckResult(
            policy=self.policy,
            revision=str(self.revision),
            options=self._plan.options,
            claim_files=tuple(paths),
            notes=read.notes,
            rules=_RuleNotes(self._plan),
            not_checked=self.not_checked,
            lines_judged=counts.lines_judged,
            by_provider=counts.by_provider,
            by_code=counts.by_code,
            findings_file=files[0],
            duplicates_file=files[1],
            scratch=scratch,
        )

    def check_spark_frame(self, lines: "DataFrame", *, partitions: int) -> "DataFrame":
        """The findings of clean lines that are on a cluster already, as a Spark DataFrame."""
        from ..reasoning.claims.spark import findings_frame

        return findings_frame(self._plan, lines, partitions)


class _NamedCodes:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    def __contains__(self, code: object) -> bool:
        code = str(code)
        return bool(self._plan.rules_naming(code) or self._plan.watches_entered_by(code))


class _RuleNotes(Mapping[str, RuleNote]):
    """Worded on demand, since a report shows few of 100,000 rules."""

    def __init__(self, plan: Plan) -> None:
        self._terminology = plan.terminology
        self._rules = {reading.rule.id: reading.rule for reading in plan.readings}

    def __getitem__(self, rule_id: str) -> RuleNote:
        rule = self._rules[rule_id]
        return RuleNote(sentence(rule, self._terminology), rule.status, *policy_words(rule))

    def __iter__(self) -> Iterator[str]:
        return iter(self._rules)

    def __len__(self) -> int:
        return len(self._rules)


def _no_rules(policy: str, proposed: int) -> InputError:
    advice = "Add some with `extract` or `rules import`."
    if proposed:
        advice = (
            f"It has {proposed:,} proposed: accept them with `rules accept`, "
            "or try them out with `check --proposed`."
        )
    return InputError(
        f'The policy "{policy}" has no accepted rule, so nothing was checked. {advice}'
    )
