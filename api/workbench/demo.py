"""Gives the workbench the demo's document, a run of its claims, and its coded notes."""

import shutil
from pathlib import Path

from ..facade import BenefitGraph
from ..http.limits import Limits
from ..http.runs.records import RunSettings
from ..http.service import open_service
from ..http.uploads import Upload
from .policies.originals import Originals


def furnish(graph: BenefitGraph, policy: str, samples: Path) -> None:
    with open_service(graph, Limits()) as service:
        Originals(service.private, policy).keep(samples / "policy.pdf", graph.revision)
        if not service.runs.all():
            with Upload(service.scratch / "demo").used_once() as files:
                (files.folder / "claims").mkdir(parents=True)
                shutil.copy(samples / "claims.csv", files.folder / "claims")
                service.runs.create(graph, policy, files, RunSettings())
    if not graph.coding.stored():
        graph.coding.commit(graph.coding.code(samples / "notes.jsonl"), keep_text=True)
