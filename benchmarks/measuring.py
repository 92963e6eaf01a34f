"""Runs a feature in one way, at each of some sizes."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import psutil
from benefitgraph.api import BenefitGraph

from .cost import Cost, cost_of, cost_of_command
from .feature import Feature
from .inputs import new_path
from .server import PROGRAM, Server


class Bench:
    """The features of an area share copies of stores and servers, which are slow to start."""

    def __init__(self) -> None:
        self._copies: dict[tuple[str, Path], Path] = {}
        self._servers: dict[Path, Server] = {}

    def close(self) -> None:
        for server in self._servers.values():
            server.close()
        for copy in self._copies.values():
            shutil.rmtree(copy)

    def costs(self, feature: Feature, way: str, sizes: Sequence[int]) -> list[Cost]:
        needs_warming = feature.warms_up and feature.repeats == 1 and way != "command"
        warm_up = [min(feature.usual, *sizes)] if needs_warming else []
        trials = self._trials(feature, way, [*warm_up, *sizes])
        with ProcessPoolExecutor(1, get_context("spawn")) as process:

            def cost(trial: Any) -> Cost:
                if way == "http":
                    return self._served(trial)
                if way == "command":
                    words = [PROGRAM, "--store", trial.store, *trial.command()]
                    return process.submit(cost_of_command, list(map(str, words))).result()
                return process.submit(_called, trial, way).result()

            return [cost(trial) for trial in trials][len(warm_up) :]

    def _trials(self, feature: Feature, way: str, sizes: Sequence[int]) -> Iterator[Feature]:
        for size in sizes:
            trial = replace(feature, size=size, store=new_path("store"))
            if stocked := trial.stocked():
                if (way, stocked) not in self._copies:
                    self._copies[way, stocked] = shutil.copytree(stocked, trial.store)
                trial.store = self._copies[way, stocked]
            trial.prepare()
            yield trial

    def _served(self, trial: Any) -> Cost:
        if trial.store not in self._servers:
            self._servers[trial.store] = Server(trial.store)
        server = self._servers[trial.store]
        if trial.warms_up:
            server.settle()
        return _timed(partial(trial.http, server), server.process, trial.repeats)


# A graph keeps the models that it has loaded.
_graph_at = cache(BenefitGraph)


def _called(trial: Any, way: str) -> Cost:
    trial.load()
    if way == "baseline":
        return _timed(trial.baseline, psutil.Process(), trial.repeats)
    graph = _graph_at(trial.store)
    # As the manual advises for many small calls.
    with graph if trial.repeats > 1 else nullcontext():
        return _timed(partial(trial.python, graph), psutil.Process(), trial.repeats)


def _timed(work: Callable[[], object], process: psutil.Process, repeats: int) -> Cost:
    if repeats > 1:
        work()
    return cost_of(work, process, repeats)
