import random

import pytest
from benefitgraph.api import InputError, Term
from benefitgraph.kg.store import ASSERTED, INFERRED, in_graph
from rule_records import cap


def content(graph):
    with graph:
        return {name: set(graph.workspace.store.about(None, name)) for name in (ASSERTED, INFERRED)}


def test_every_revision_can_be_read_again_exactly(bare):
    rng, states = random.Random(0), {1: content(bare)}
    for step in range(14):
        group = f"group-{'abcdefghijklmn'[step]}"
        rng.choice(
            [
                lambda: bare.rules.add("p", [cap(rng.choice("ab"), max_units=rng.randint(1, 9))]),
                lambda: bare.policies() and bare.rules.accept("p"),
                lambda name=group: bare.terms.add(
                    [Term("service", name, name), Term("service", "D1110", "x", parents=(name,))]
                ),
                lambda: bare.terms.get("service", "D1110") and bare.terms.move("D1110", []),
            ]
        )()
        states[bare.revision] = content(bare)
    assert len(states) > 5
    for revision, state in states.items():
        with bare.at(revision) as past:
            assert (past.revision, content(past)) == (revision, state)
            assert len(past.history.log()) == revision
        effect = bare.history.diff(revision, bare.revision)
        assert (state[ASSERTED] - set(effect.removed)) | set(effect.added) == content(bare)[
            ASSERTED
        ]
    assert bare.history.validate() == []


def test_a_revert_undoes_one_commit_and_counts_as_a_new_version(bare):
    bare.rules.add("p", [cap()])
    bare.rules.edit("p", "r1", {"max_units": 3})
    bare.rules.add("p", [cap("other")])
    assert bare.history.revert(3, dry_run=True).commit is None
    effect = bare.history.revert(3)
    rule = bare.rules.get("p", "r1")
    assert (rule.get("max_units"), rule.version, effect.touched_rules) == (2, 3, [("p", "r1")])
    assert bare.history.log(limit=1)[0].reason == "Revert revision 3 (Edit rule r1 of p)"

    bare.history.revert(4)
    assert [rule.id for rule in bare.rules.of("p")] == ["r1"]


def test_a_revert_that_later_commits_stand_in_the_way_of_is_refused(bare):
    bare.rules.add("p", [cap()])
    bare.rules.accept("p")
    with pytest.raises(InputError, match="Revert revision 3 first"):
        bare.history.revert(2)
    bare.history.revert(3)
    bare.history.revert(2)
    assert bare.policies() == []
    with pytest.raises(InputError, match="no revision 9"):
        bare.history.revert(9)


@pytest.mark.parametrize(
    ("damaged", "predicate", "message"),
    [(ASSERTED, "#service", "names no service"), (INFERRED, "#type", "out of date")],
)
def test_validate_finds_what_went_past_the_gate(bare, damaged, predicate, message):
    bare.rules.add("p", [cap()])
    store = bare.workspace.store
    with bare:
        lost = [t for t in store.about(None, damaged) if t.predicate.value.endswith(predicate)]
        store.commit(add=[], remove=in_graph(damaged, lost))
    assert message in str(bare.history.validate()[0])
