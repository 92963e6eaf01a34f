"""Lead-ins and headings, on flat paragraphs: only markers and wording show the structure."""

import pytest
from benefitgraph.extractors.documents.blocks import Paragraph
from benefitgraph.extractors.documents.markers import spell
from benefitgraph.extractors.documents.structure.passages import assemble
from hypothesis import given
from hypothesis import strategies as st


def passages_of(*lines, name="policy"):
    """A leading "!" makes a line bold. Each leading ">" indents it."""
    blocks = []
    for line in lines:
        text = line.lstrip("!>")
        bold = len(text) if "!" in line[:3] else 0
        blocks.append(Paragraph(text, indent=20 * line[:3].count(">"), bold=bold))
    return assemble(name, blocks).passages


def depths(*lines):
    return [len(passage.lead_ins) for passage in passages_of(*lines)]


def test_every_lead_in_outermost_first():
    lines = ("B. We do not pay for:", "(3) Restorative services.", "(a) Inlays of:", "(i) Gold;")
    passages = passages_of(*lines, "(4) Implants.", "C. Exams are paid.")
    assert passages[3].lead_ins == lines[:3]
    assert [len(passage.lead_ins) for passage in passages] == [0, 1, 2, 3, 1, 0]


@pytest.mark.parametrize(
    ("lines", "wanted"),
    [
        (["(g) One;", "(h) Two;", "(i) Three;", "(j) Four."], [0, 0, 0, 0]),
        (["(h) Two.", "(i) Three;", "(ii) Four.", "(i) Five.", "(j) Six."], [0, 1, 1, 0, 0]),
        (["(h) Not paid:", "(1) Two.", "(i) Exams are paid."], [0, 1, 0]),
        (["(h) Two.", ">(i) Three."], [0, 1]),
        (["01. One.", "a. Two.", "i. Three.", "b. Four.", "02. Five."], [0, 1, 2, 1, 0]),
        (["1. Not paid:", "• Two", "• Three", "2. Four."], [0, 1, 1, 0]),
        (["Not paid:", "(1) One.", "(4) A number was repealed."], [0, 1, 1]),
        (["Not paid:", "1. One.", "Note that this is new.", "2. Two."], [0, 1, 0, 1]),
        (["The following are not paid. Ask us why.", "• One"], [0, 1]),
        (["Not paid:", ">Gold work.", ">Veneers.", "Exams are paid."], [0, 1, 1, 0]),
        (["Not paid:", "Gold work;", "Veneers; and", "Wigs.", "Exams are paid."], [0, 1, 1, 1, 0]),
        (["Not paid:", "!1. Gold Work", "!2. Veneers"], [0, 1, 1]),
    ],
)
def test_nesting(lines, wanted):
    assert depths(*lines) == wanted


@pytest.mark.parametrize(
    "after",
    [
        ["Exams are paid."],
        [">Exams are paid."],
        ["Ask us first.", "• Exams"],
        ["We pay for:", "(a) Exams."],
        ["1. Exams are paid."],
        ["• Exams are paid."],
        ["!Covered care", "3. Exams are paid."],
        ["!2. Covered care", "Exams are paid."],
        ["We pay for:", ">3. Exams."],
        ["!Exceptions", ">3. Exams are paid."],
    ],
)
def test_a_lead_in_never_reaches_past_its_list(after):
    opening = ["!1. Limits", "We do not cover:", ">1. Gold work;", ">2. Veneers."]
    after = [f">{line}" if line[0] == "1" else line for line in after]
    last = passages_of(*opening, *after)[-1]
    assert "Exams" in last.text and "not cover" not in last.context


def test_a_bold_line_that_announces_a_list_ends_with_it():
    _, item, after = passages_of("!The following are not paid", "• Wigs", "Exams are paid.")
    assert (item.lead_ins, after.context) == (("The following are not paid",), "")


def test_a_finished_sentence_is_no_lead_in():
    assert depths("The following are not paid: wigs and gyms.", "• Exams are paid.") == [0, 0]
    assert depths("Cosmetic work is not covered.", "• Exams are paid twice a year.") == [0, 0]


@pytest.mark.parametrize(
    "opening",
    [
        "Items not listed in the table below are not paid.",
        "We do not pay for care that is not on the following list:",
        "Except as described below, dental care is not paid.",
        "Care other than the following is not paid.",
    ],
)
def test_a_sentence_about_all_that_is_not_listed_is_no_lead_in(opening):
    assert depths(opening, "• Exams") == [0, 0]


@pytest.mark.parametrize("opening", ["We do not pay for the following.", "Not paid, except for:"])
def test_a_refusal_is_a_lead_in(opening):
    assert depths(opening, "• Wigs") == [0, 1]


@pytest.mark.parametrize("aside", ["Example", "!Example 2", "!Note", "!Exceptions"])
def test_a_list_goes_on_after_an_aside(aside):
    lines = ("!Limits", "Not paid:", "1. Wigs.", aside, "A member buys a hairpiece.", "2. Gyms.")
    *_, inside, after = passages_of(*lines)
    assert (inside.headings[-1], inside.lead_ins) == (aside.lstrip("!"), ())
    assert after.context == "Limits\nNot paid:\n"


def test_an_example_heads_one_paragraph():
    lines = ("!Limits", "One a year.", "!Example", "A member comes twice.", "Exams are paid.")
    assert [p.headings for p in passages_of(*lines)] == [("Limits",), ("Example",), ("Limits",)]


def test_a_whole_statement_does_not_lead_into_the_next_paragraph_of_its_item():
    item = "1. Surgery that is done only to change how a member looks, for whatever reason."
    blocks = [Paragraph("Not paid:"), Paragraph(item, text_indent=20)]
    blocks += [Paragraph("Repair after an injury is paid.", indent=20), Paragraph("2. Wigs.")]
    assert [len(p.lead_ins) for p in assemble("policy", blocks).passages] == [0, 1, 0, 1]


@pytest.mark.parametrize("word", ["AND", "!OR", "or", "!-and-"])
def test_a_conjunction_between_items_joins_the_one_above(word):
    _, first, second = passages_of("Paid when:", "• Pain lasts;", word, "• Rest has failed.")
    assert first.text == f"Pain lasts; {word.lstrip('!')}"
    assert second.context == "Paid when:\n"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("!What we do not cover", "!What we cover"),
        ("!Exclusions", "!What is covered?"),
        ("EXCLUSIONS:", "BENEFITS:"),
        ("!A. Exclusions", "!B. Benefits"),
        ("4.1 Exclusions", "4.2 Benefits"),
        ("Section 4 Exclusions", "Section 5 Benefits"),
        ("Excluded Services", "Covered Services"),
    ],
)
def test_a_heading_ends_at_its_peer(first, second):
    passages = passages_of(first, "Gold work is costly.", second, "Exams are cheap.")
    assert [p.headings for p in passages] == [(first.lstrip("!"),), (second.lstrip("!"),)]


def test_numbered_headings_nest():
    lines = ("!CHAPTER 2", "!Dental", "2.1 Adults", "2.1.1 Crowns", "One a year.", "2.2 Children")
    first, second = passages_of(*lines, "Two a year.")
    assert first.headings == ("CHAPTER 2 Dental", "2.1 Adults", "2.1.1 Crowns")
    assert second.headings == ("CHAPTER 2 Dental", "2.2 Children")


def test_a_bold_rule_is_not_lost_as_a_heading():
    passages = passages_of("!Wigs are not covered", "!Exams are paid once.", "!Lenses", "One pair.")
    assert "Wigs are not covered" in passages[0].full_text
    assert passages[0].text == "Exams are paid once."
    assert passages_of("!No wigs", "!Lenses", "One pair.")[0].text == "No wigs"


def test_ids_depend_on_name_context_and_text_but_not_on_position():
    lines = ("Not paid:", "• Wigs", "• Wigs", "Paid:", "• Wigs")
    ids = [passage.id for passage in passages_of(*lines)]
    assert len(set(ids)) == 5
    assert [passage.id for passage in passages_of("A new opening.", *lines)][1:] == ids
    assert not {passage.id for passage in passages_of(*lines, name="other")} & set(ids)


TREES = st.recursive(
    st.just([]), lambda tree: st.lists(tree, min_size=2, max_size=10), max_leaves=40
)
SCHEMES = [("A.", "(1)", "(a)", "(i)"), ("1.", "a.", "i.", "(1)"), ("(a)", "(1)", "(A)", "1)")]


@given(TREES, st.sampled_from(SCHEMES))
def test_markers_alone_give_back_the_outline(tree, scheme):
    def walk(children, above):
        series = scheme[len(above)]
        for number, child in enumerate(children, 1):
            kind = series.strip("().")
            text = f"{series.replace(kind, spell(number, kind))} Some words."
            yield text, above
            if len(above) < 3:
                yield from walk(child, (*above, text))

    wanted = list(walk(tree, ()))
    assert [(p.text, p.lead_ins) for p in passages_of(*(text for text, _ in wanted))] == wanted


def test_a_section_may_be_named_in_a_sentence_with_no_verb():
    passages = passages_of(
        *("§ 9.1. Prevention.", "Sealants are paid once."),
        *("§ 9.2. Crowns and bridges.", "They are paid in part."),
        *("§ 9.3 Implants are not covered.", "Ask for a list."),
    )
    assert passages[1].headings == ("§ 9.2. Crowns and bridges.",)
    assert passages[2].text == "§ 9.3 Implants are not covered."


def test_a_first_item_after_a_colon_is_under_it_wherever_it_is_set():
    lines = ("(a) Limits:", ">1. One exam:", "(i) Yearly; and", "(ii) At need.", ">2. One film.")
    assert depths(*lines) == [0, 1, 2, 2, 1]
