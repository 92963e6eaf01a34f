"""The one object behind every interface."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self

import pyoxigraph

from ..kg.change import Change
from ..kg.errors import InputError
from ..kg.history import head_revision
from ..kg.nodes import BG, RDF, statements
from ..kg.policies import Policy, policy_names, policy_or_new, policy_triples, read_policy
from ..kg.progress import Progress, no_progress
from ..kg.sparql import run_query
from ..kg.store import STORE_NODE, VISIBLE, Answer, describe, in_graph
from ..queries.catalog import stored_queries
from .code_training import CodeTraining
from .coding import ClinicalCoding
from .extraction import Edition, ExtractionResult, extract
from .history import History
from .ontology import Ontology
from .rules import Rules
from .terms import Terms
from .training import Training
from .workspace import FilePath, Workspace

if TYPE_CHECKING:
    import rdflib

    from ..reasoning.claims.results import CheckResult
    from .claims import Checker, Files


class BenefitGraph:
    """A store, which is created with the built-in terms on first use.

    Each call holds the store only while it needs it, so other programs can take turns.
    Inside a `with` block the store stays held, and many small calls are quicker.
    """

    def __init__(
        self,
        store: FilePath | None = None,
        *,
        author: str | None = None,
        bare: bool = False,
        progress: Progress = no_progress,
    ) -> None:
        workspace = Workspace(store, author=author, bare=bare, progress=progress)
        self._attach(workspace, ClinicalCoding(workspace))

    def acting_as(self, author: str) -> "BenefitGraph":
        """The same store and gate, with another name for the history."""
        other = BenefitGraph.__new__(BenefitGraph)
        workspace = self.workspace.acting_as(author)
        other._attach(workspace, self.coding.within(workspace))
        return other

    def _attach(self, workspace: Workspace, coding: ClinicalCoding) -> None:
        self.workspace = workspace
        self.rules = Rules(self.workspace)
        self.terms = Terms(self.workspace)
        self.training = Training(self)
        self.coding = coding
        self.code_training = CodeTraining(self.workspace, self.coding)
        self.ontology = Ontology(self.workspace)
        self.history = History(self.workspace)
        self._store = self.workspace.store
        self._held: list[ExitStack] = []

    def __enter__(self) -> Self:
        held = ExitStack()
        held.enter_context(self._store.session())
        self._held.append(held)
        return self

    def __exit__(self, *error: object) -> None:
        self._held.pop().close()

    @property
    def revision(self) -> int:
        with self:
            return head_revision(self._store)

    @contextmanager
    def at(self, revision: int | None) -> Iterator["BenefitGraph"]:
        """The graph as it was at a revision, for reading. None is the present."""
        if revision is None or revision == self.revision:
            yield self
            return
        self.history.commit(revision)
        with self._copy() as past:
            past.workspace.gate.rewind(revision)
            yield past

    def backup(self, path: FilePath) -> int:
        """Writes the store as N-Quads from a snapshot, and returns the number of quads."""
        from ..kg.backup import write_backup

        with self._copy() as copy:
            return write_backup(copy.workspace.store, Path(path))

    def restore(self, backup: FilePath) -> None:
        """Fills a store that does not exist yet."""
        self.workspace.restore(Path(backup))

    @contextmanager
    def _copy(self) -> Iterator["BenefitGraph"]:
        with TemporaryDirectory() as scratch:
            with self:
                self._store.snapshot(Path(scratch))
            with BenefitGraph(scratch, progress=self.workspace.progress) as copy:
                yield copy

    def policies(self) -> list[Policy]:
        with self:
            return [policy_or_new(self._store, name) for name in policy_names(self._store)]

    def policy(self, name: str) -> Policy:
        with self:
            return read_policy(self._store, name)

    def set_plan_year_start(self, policy: str, month_and_day: str) -> None:
        with self:
            changed = replace(self.policy(policy), plan_year_start=month_and_day)
            self.workspace.commit(Change(policy_triples(changed)), "Set the plan year")

    @property
    def default_rule_model(self) -> Path | None:
        """The trained model that `extract` uses. None is the shipped one."""
        with self:
            folder = describe(self._store, STORE_NODE).one(BG.defaultRuleModel)
        return Path(folder) if folder else None

    def set_default_rule_model(self, folder: FilePath | None) -> None:
        stated = str(Path(folder).resolve()) if folder else None
        facts = [(RDF.type, BG.Store), (BG.defaultRuleModel, stated)]
        self.workspace.commit(Change(statements(STORE_NODE, facts)), "Set the default rule model")

    def extract(
        self,
        documents: FilePath | Sequence[FilePath],
        policy: str,
        *,
        model: FilePath | None = None,
        edition: Edition | None = None,
        dry_run: bool = False,
        **options: Any,
    ) -> ExtractionResult:
        """Proposes the rules of some documents. `options` are fields of ExtractionOptions."""
        paths = [documents] if isinstance(documents, str | PathLike) else documents
        folder = Path(model) if model else self.default_rule_model
        return extract(
            self.workspace, paths, policy, model=folder, edition=edition, dry_run=dry_run, **options
        )

    def checker(self, policy: str, *, at: int | None = None, **options: bool) -> "Checker":
        """Compiles a policy's rules as of a revision. `options` are fields of CheckOptions."""
        from .claims import Checker, CheckOptions

        with self.at(at) as graph:
            return Checker(graph, policy, CheckOptions(**options))

    def check(self, claims: "Files", policy: str, **inputs: Any) -> "CheckResult":
        """Checks files of claims against the accepted rules, as `Checker.check_files` does."""
        return self.checker(policy).check_files(claims, **inputs)

    def query(self, sparql: str, *, value: str | None = None, name: str = "query") -> Answer:
        """Answers SPARQL, or the stored query of that name, asked about `value`.

        `name` stands for the query in error messages.
        """
        stored = stored_queries().get(sparql)
        if value is not None and not (stored and stored.parameter):
            raise InputError(f"{stored.name if stored else name} takes no value.")
        with self:
            return run_query(self._store, stored.about(value) if stored else sparql, name=name)

    def as_rdflib(self) -> "rdflib.Graph":
        """A copy of all that a plain query sees. Changing it does not change the store."""
        import rdflib
        from oxrdflib import OxigraphStore

        copy = pyoxigraph.Store()
        with self:
            for graph in VISIBLE:
                copy.extend(in_graph(STORE_NODE, self._store.about(None, graph)))
        return rdflib.Graph(OxigraphStore(store=copy), identifier=STORE_NODE.value)
