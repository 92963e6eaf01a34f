from benefitgraph.api.drafting import Drafter
from benefitgraph.api.index import Index
from benefitgraph.kg.passage import Passage
from benefitgraph.ontology.term import Term


def test_the_index_says_what_the_store_says_after_each_commit(graph, tmp_path):
    index, document = Index(graph.workspace.store), tmp_path / "plan.txt"
    twin = {"type": "non_coverage", "service": ["D9972"]}

    def extract(text):
        document.write_text(text)
        graph.extract(document, "p:1", method="rule", classifier=False)

    steps = [
        lambda: graph.rules.add("p:1", [{"id": "r10", **twin}, {"id": "r:2", **twin}]),
        lambda: extract("Sealants are not covered.\n\nCleanings are not covered."),
        lambda: graph.rules.accept("p:1"),
        lambda: extract("Dental sealants are not covered.\n\nCleanings are not covered."),
        lambda: graph.rules.add("p:1", [{"id": f"t{n}", **twin} for n in range(3)]),
        lambda: graph.rules.reject("p:1", ["t1"]),
        lambda: graph.rules.reject("p:1", ["r10"]),
        lambda: graph.terms.add([Term("service", "zz", "sealant glaze")]),
        lambda: graph.terms.merge("D9972", "zz"),
        lambda: graph.history.revert(graph.revision),
    ]
    with graph:
        for step in steps:
            step()
            counted = Index(graph.workspace.store).counts()
            assert [*index.rules("p:1").by_id.values()] == graph.rules.of("p:1", statuses=None)
            assert index.counts() == counted
            assert [*index.text("p:1").by_fingerprint.values()] == graph.rules.passages("p:1")
            problems = index.problems("p:1"), graph.rules.lint("p:1")
            ours, theirs = ([(p.kind, [r.id for r in p.rules]) for p in side] for side in problems)
            assert ours == theirs
            assert index.search("Seal", "service", 9) == graph.terms.search(
                "Seal", kind="service", limit=9
            )


def test_a_draft_reads_only_the_chosen_words(graph):
    chosen = "Cleanings are limited to one every six months."
    passage = Passage("p", f"Sealants are not covered. {chosen}", headings=("Benefits",))
    rule = Drafter(graph.terms.terminology()).draft(passage, chosen.replace(" ", "\n", 1)).rule
    assert (rule.type, rule.get("max_units"), rule.passage) == ("service_limitation", 1, passage)
    assert rule.spans[0].text == chosen
    assert all(passage.full_text[span.start : span.end] == span.text for span in rule.spans)
