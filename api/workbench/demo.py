"""Gives the workbench what the demo made outside the store."""

from pathlib import Path

from ..facade import BenefitGraph
from ..http.limits import Limits
from ..http.service import open_service
from .policies.originals import Originals


def furnish(graph: BenefitGraph, policy: str, samples: Path) -> None:
    with open_service(graph, Limits()) as service:
        Originals(service.private, policy).keep(samples / "policy.pdf", graph.revision)
