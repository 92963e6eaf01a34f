from benefitgraph.api import BenefitGraph
from benefitgraph.kg.nodes import BG
from benefitgraph.kg.policies import policy_node
from benefitgraph.kg.rules import rule_node
from benefitgraph.kg.store import FEWEST_READ_TOGETHER, INFERRED
from rule_records import cap


def filled(folder):
    graph = BenefitGraph(folder, bare=True)
    rules = [
        cap(f'r "{n}" é', max_units=1 + n % 3, service=["D1110", f"D{2000 + n % 7}"])
        | {"passage": f"p{n // 2}", "evidence": {"text": f"Words\t{n // 2}.", "document": "a.pdf"}}
        for n in range(2 * FEWEST_READ_TOGETHER + 2)
    ]
    graph.rules.add("p", rules)
    return graph, [rule["id"] for rule in rules]


def test_rules_read_together_are_those_read_alone(tmp_path):
    graph, ids = filled(tmp_path)
    with graph:
        assert graph.rules.of("p") == [graph.rules.get("p", rule_id) for rule_id in ids]


def test_what_is_read_ahead_is_true_and_ends_with_a_commit(tmp_path):
    graph, ids = filled(tmp_path)
    store = graph.workspace.store
    with graph:
        nodes = [*store.subjects(BG.policy, policy_node("p")), rule_node("p", "absent")]

        def read():
            return [(set(store.about(node)), set(store.about(node, INFERRED))) for node in nodes]

        alone = read()
        store.read_ahead(nodes)
        store.read_ahead(nodes, INFERRED)
        assert read() == alone
        graph.rules.accept("p", ids[:1])
        assert graph.rules.get("p", ids[0]).status == "accepted"
