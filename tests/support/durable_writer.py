"""Writers that run in a process of their own, for the tests that stop them."""

import resource
import signal

from benefitgraph.api import BenefitGraph, InputError
from rule_records import cap

RULES_PER_COMMIT = 10


def write_once(graph):
    """Each commit sets every rule's cap to its own revision, so a partial one shows."""
    revision = graph.revision + 1
    graph.rules.add("p", [cap(f"r{n}", max_units=revision) for n in range(RULES_PER_COMMIT)])
    return revision


def write_forever(folder, acknowledgements):
    graph = BenefitGraph(folder)
    while True:
        with graph:
            for _ in range(2):
                acknowledgements.send(write_once(graph))


def write_to_full_disk(folder):
    """A limit on the size of files makes writes fail midway, as a full disk does."""
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    with BenefitGraph(folder) as graph:
        acknowledged = write_once(graph)
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, resource.RLIM_INFINITY))
        try:
            while True:
                acknowledged = write_once(graph)
        except InputError as error:
            return acknowledged, str(error)
