"""Reading policy documents, extracting their rules, and training the extractor."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from benefitgraph.api import BenefitGraph, Recipe
from benefitgraph.extractors.documents.reading import read_document

from ..feature import Feature
from ..inputs import new_number, new_path
from ..inputs.documents import gold_file, manual_file
from ..server import Server


@dataclass(kw_only=True)
class Read(Feature):
    suffix: str
    usual: int = 20
    unit: str = "pages"

    def prepare(self) -> None:
        self.file = manual_file(self.size, self.suffix)

    def python(self, _: BenefitGraph) -> None:
        read_document(self.file)

    def baseline(self) -> None:
        import pdfplumber

        with pdfplumber.open(self.file) as document:
            for page in document.pages:
                page.extract_text()
                page.close()


class Extract(Feature):
    """From the PDF to the commit. The baseline only runs its models on ready passages."""

    def prepare(self) -> None:
        self.file, self.policy = manual_file(self.size, "pdf"), f"manual{new_number()}"
        self.passages = read_document(self.file)

    def command(self) -> list:
        return ["extract", self.file, "--policy", self.policy]

    def python(self, graph: BenefitGraph) -> None:
        assert graph.extract(self.file, self.policy).added

    def http(self, server: Server) -> None:
        server.job(f"/api/policies/{self.policy}/extractions", {"documents": self.file})

    def baseline(self) -> None:
        with_rules = [p for p in self.passages if p.columns or "at most" in p.text]
        _paper_pipeline().run(self.passages, with_rules)


@cache
def _paper_pipeline() -> Any:
    from ..extraction import PaperPipeline

    return PaperPipeline()


@dataclass(kw_only=True)
class OnGold(Feature):
    usual: int = 20
    unit: str = "passages"

    def prepare(self) -> None:
        self.file, self.out = gold_file(self.size), new_path("model")


class Train(OnGold):
    """One epoch, with nothing held out."""

    def load(self) -> None:
        from benefitgraph.extractors.rules.neural.model import RuleModel

        RuleModel.load()

    def command(self) -> list:
        options = ["--epochs", 1, "--held-out", 0, "--no-default"]
        return ["train", "rules", self.file, "--out", self.out, *options]

    def python(self, graph: BenefitGraph) -> None:
        graph.training.train_rules(
            self.file, out=self.out, recipe=Recipe(epochs=1), held_out=0, make_default=False
        )


class Evaluate(OnGold):
    def command(self) -> list:
        return ["evaluate", "rules", self.file, "--training", "none", "--trials", 0]

    def python(self, graph: BenefitGraph) -> None:
        graph.training.evaluate_rules(self.file, methods=(), trials=0)


class Tune(OnGold):
    def command(self) -> list:
        return ["tune", self.file, "--trials", 10, "--no-default"]

    def python(self, graph: BenefitGraph) -> None:
        graph.training.tune(self.file, trials=10, make_default=False)


FEATURES = [
    Read(name="read-pdf", suffix="pdf", usual=4, baseline_name="pdfplumber's plain text"),
    Read(name="read-docx", suffix="docx"),
    Read(name="read-html", suffix="html"),
    Read(name="read-markdown", suffix="md"),
    Extract(name="extract", usual=1, unit="pages", baseline_name="the paper's BERT pipeline"),
    Train(name="train-rules", usual=3, warms_up=False),
    Evaluate(name="evaluate-rules", by_default=False),
    Tune(name="tune", by_default=False),
]
