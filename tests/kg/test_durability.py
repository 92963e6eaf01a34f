"""What a store survives. KILLS=200 runs the long version."""

import multiprocessing
import os
import random
import time

import pytest
from benefitgraph.api import BenefitGraph, InputError
from durable_writer import RULES_PER_COMMIT, write_forever, write_to_full_disk
from rule_records import cap

PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["benefitgraph.api", "benefitgraph.reasoning.gate"])


def assert_whole(folder, acknowledged):
    with BenefitGraph(folder) as graph:
        assert graph.history.validate() == []
        assert graph.revision >= acknowledged
        if graph.revision > 1:
            caps = [rule.get("max_units") for rule in graph.rules.of("p")]
            assert caps == [graph.revision] * RULES_PER_COMMIT
        return graph.revision


def test_a_kill_loses_no_acknowledged_commit_and_leaves_no_partial_one(tmp_path):
    rng, revision = random.Random(0), BenefitGraph(tmp_path, bare=True).revision
    for _ in range(int(os.environ.get("KILLS", 8))):
        receiver, sender = PROCESSES.Pipe(duplex=False)
        writer = PROCESSES.Process(target=write_forever, args=(tmp_path, sender))
        writer.start()
        acknowledged = receiver.recv()
        time.sleep(rng.uniform(0, 0.15))
        writer.kill()
        writer.join()
        while receiver.poll():
            acknowledged = receiver.recv()
        assert acknowledged > revision
        revision = assert_whole(tmp_path, acknowledged)


def test_a_full_disk_gives_a_clear_error_and_leaves_the_store_whole(tmp_path):
    BenefitGraph(tmp_path, bare=True).policies()
    with PROCESSES.Pool(1) as pool:
        acknowledged, message = pool.apply(write_to_full_disk, [tmp_path])
    assert "Nothing was stored. Is the disk full?" in message
    assert assert_whole(tmp_path, acknowledged) == acknowledged > 1


@pytest.mark.parametrize("name", ["store.nq", "store.nq.gz"])
def test_a_backup_restores_everything(bare, tmp_path, name):
    bare.rules.add("p", [cap(evidence={"text": "a\r\nb"})])
    bare.rules.edit("p", "r1", {"max_units": 3})
    bare.backup(tmp_path / name)
    copy = BenefitGraph(tmp_path / "copy")
    copy.restore(tmp_path / name)
    with bare, copy:
        assert set(copy.workspace.store.quads()) == set(bare.workspace.store.quads())
    with pytest.raises(InputError, match="is a store already"):
        copy.restore(tmp_path / name)


def test_a_backup_moves_a_store_to_a_server(tmp_path, server_url):
    source = BenefitGraph(tmp_path / "source", bare=True)
    source.rules.add("p", [cap()])
    source.backup(tmp_path / "store.nq")
    BenefitGraph(server_url).restore(tmp_path / "store.nq")
    assert BenefitGraph(server_url).rules.history("p", "r1") == source.rules.history("p", "r1")


def test_a_backup_that_was_cut_short_restores_nothing(tmp_path):
    path = tmp_path / "store.nq"
    BenefitGraph(tmp_path / "source", bare=True).backup(path)
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-9]))
    copy = BenefitGraph(tmp_path / "copy")
    with pytest.raises(InputError, match="cut short"):
        copy.restore(path)
    assert copy.workspace.store.is_empty()
