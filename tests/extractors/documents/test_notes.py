from random import Random

import pytest
from policy_files import find, read_written

TABLE = "| Service | Limit |\n|---|---|\n| Cleanings{} | 2 a year |\n| Exams | 1 a year |\n\n"


@pytest.mark.parametrize(
    ("mark", "footnote", "note"),
    [
        (r"\*", r"\* One additional in pregnancy.", "* One additional in pregnancy."),
        (r"\*\*", r"\*\*One additional in pregnancy.", "**One additional in pregnancy."),
        ("†", "† Needs prior authorization.", "† Needs prior authorization."),
        (" [2]", "[2] Only for children.", "[2] Only for children."),
        (" (b)", "Notes:\n\n(a) Only once.\n\n(b) Only for children.", "[b] Only for children."),
        ("²", "² Only for children.", "² Only for children."),
        (" (2)", "Notes:\n\n(1) Only once.\n\n(2) Only for children.", "[2] Only for children."),
        ("[^1]", "[^1]: Only for children.\n[^2]: Only once.", "[^1]: Only for children."),
        ("†", "† Not payable with a scaling.", "† Not payable with a scaling."),
    ],
)
def test_a_footnote_goes_with_the_row_that_has_its_mark(tmp_path, mark, footnote, note):
    passages = read_written(tmp_path / "plan.md", TABLE.format(mark) + footnote)
    cleanings = find(passages, "Cleanings")
    assert cleanings.notes == cleanings.footnotes == (note,)
    assert find(passages, "Exams").notes == ()


def test_a_footnote_that_bears_on_no_rule_is_left_alone(tmp_path):
    passages = read_written(tmp_path / "plan.md", TABLE.format("†") + "† Ask your dentist.")
    assert find(passages, "Cleanings").notes == ()


def test_a_sign_that_is_used_again_goes_with_its_own_footnote(tmp_path):
    text = (
        "We pay for crowns.†\n\n† Only on molars.\n\nWe pay for bridges.†\n\n† Only for adults.\n"
    )
    passages = read_written(tmp_path / "plan.md", text)
    assert find(passages, "crowns").notes == ("† Only on molars.",)
    assert find(passages, "bridges").notes == ("† Only for adults.",)


def test_an_exception_goes_with_the_paragraph_before_it(tmp_path):
    exception = "However, we pay for another after an injury."
    text = f"Exams are paid twice a year.\n\nCrowns are paid once.\n\n{exception}\n"
    passages = read_written(tmp_path / "plan.md", text)
    assert [passage.notes for passage in passages] == [(), (exception,), ()]
    assert find(passages, "Crowns").footnotes == ()


def test_these_limits_are_all_those_under_the_heading(tmp_path):
    exception = "These limits may be exceeded with prior authorization."
    text = f"# Vision\n\nOne exam.\n\n# Dental\n\n- Two exams.\n- Two cleanings.\n\n{exception}\n"
    passages = read_written(tmp_path / "plan.md", text)
    assert [passage.notes for passage in passages] == [(), (exception,), (exception,), ()]


def test_a_citation_reaches_the_item_and_all_under_it(tmp_path):
    exception = "A limit in subsection (a) may be exceeded when medically necessary."
    lines = ["(a) For children we cover:", "(1) two exams;", "(2) two cleanings."]
    lines += ["(b) For adults we cover one exam.", f"(c) {exception}"]
    passages = read_written(tmp_path / "rule.md", "\n\n".join(lines))
    assert [bool(passage.notes) for passage in passages] == [True, True, True, False, False]
    assert find(passages, "two exams").notes == (exception,)


def test_a_yearly_maximum_has_what_is_kept_apart_from_it(tmp_path):
    apart = ["Cleanings do not count toward the annual maximum.", "Braces: $900 lifetime maximum."]
    lines = [
        apart[0],
        "The annual maximum is $1,000.",
        "Fillings: $20, once per lifetime.",
        apart[1],
    ]
    passages = read_written(tmp_path / "plan.md", "\n\n".join(lines))
    assert find(passages, "$1,000").notes == tuple(apart)


def test_each_line_with_leading_dots_is_a_passage(tmp_path):
    lines = ["Deductible ............ $50 for each person", "Maximum ............... $900 a year"]
    passages = read_written(tmp_path / "plan.txt", "\n".join(lines))
    assert [passage.text for passage in passages] == lines


def test_each_note_stands_at_its_place_in_the_full_text(tmp_path):
    random = Random(0)
    lines = ["Crowns†", "† Only once.", "However, we pay more.", "# Dental", "1. Exams once [1]"]
    lines += ["[1] Only adults.", "Item 1 does not apply to children.", "We cover:", "- Fluoride"]
    noted = 0
    for _ in range(40):
        text = "\n\n".join(random.choices(lines, k=12))
        for passage in read_written(tmp_path / "plan.md", text):
            places = [passage.full_text[start:end] for start, end in passage.note_places]
            assert tuple(places) == passage.notes
            noted += bool(passage.notes)
    assert noted > 40


def test_approval_of_an_earlier_service_goes_with_the_limit_before_it(tmp_path):
    more = "An earlier exam is covered when prior approval is given."
    passages = read_written(tmp_path / "plan.md", f"Exams are paid yearly.\n\n{more}\n")
    assert find(passages, "yearly").notes == (more,)


@pytest.mark.parametrize(
    ("mark", "legend"),
    [
        ("\\*", "Services marked with an asterisk (\\*)"),
        ("\\*", "Covered services that are marked with an asterisk"),
        ("†", "Procedures noted with a †"),
    ],
)
def test_a_legend_above_the_table_is_the_footnote_of_its_sign(tmp_path, mark, legend):
    text = f"{legend} need approval in advance. Call us.\n\n{TABLE.format(mark)}"
    passages = read_written(tmp_path / "plan.md", text)
    assert find(passages, "Cleanings").footnotes == (f"{mark[-1]} need approval in advance.",)
    assert find(passages, "Exams").notes == ()


def test_a_sign_with_two_legends_gets_neither(tmp_path):
    legends = "Codes marked with a † need approval.\n\nItems marked with a † are for adults only."
    passages = read_written(tmp_path / "plan.md", f"{legends}\n\n{TABLE.format('†')}")
    assert find(passages, "Cleanings").notes == ()


@pytest.mark.parametrize(
    ("sentence", "is_a_note"),
    [
        ("More than 24 visits are covered if the member has not recovered.", True),
        ("An additional six visits will be covered for members who improve.", True),
        ("More than 30 visits are covered if they follow surgery.", False),
        ("No more than 24 visits are covered for each injury.", False),
        ("More than 24 visits will not be covered for any reason.", False),
    ],
)
def test_a_grant_of_more_goes_with_the_count_that_it_passes(tmp_path, sentence, is_a_note):
    text = f"We pay for up to 24 visits a year.\n\nAsk your therapist.\n\n{sentence}\n"
    passages = read_written(tmp_path / "plan.md", text)
    assert find(passages, "up to 24").notes == ((sentence,) if is_a_note else ())


def test_a_citation_finds_its_item_behind_others_of_that_number(tmp_path):
    waiver = "The limit in subsection (a)(1) may be exceeded with approval."
    text = (
        "(a) We pay for no more than:\n\n(1) One exam a year;\n\n(2) One x-ray a year.\n\n"
        "(b) We do not pay for:\n\n(1) Veneers;\n\n(2) Implants.\n\n"
        f"(c) {waiver}\n"
    )
    passages = read_written(tmp_path / "plan.md", text)
    assert find(passages, "One exam").notes == (waiver,)
    assert find(passages, "Veneers").notes == ()


def test_what_also_counts_toward_a_limit_goes_with_it(tmp_path):
    also = "D4910 also counts toward this limit."
    passages = read_written(tmp_path / "plan.md", f"- Two cleanings a year.\n- {also}\n")
    assert [passage.notes for passage in passages] == [(also,), ()]


def test_a_maximum_whose_title_has_a_row_of_its_own_gets_its_notes(tmp_path):
    rows = ["Feature | Amount", "--- | ---", "Yearly maximum | ", "Per person | $900"]
    rows += ["Lifetime maximum for braces | ", "Individual | $700"]
    passages = read_written(tmp_path / "plan.md", "".join(f"| {row} |\n" for row in rows))
    yearly = find(passages, "$900")
    assert yearly.text == "Yearly maximum, Per person | $900"
    assert yearly.notes == ("Lifetime maximum for braces, Individual | $700",)


@pytest.mark.parametrize("gap", ["\n\n", " "])
def test_lettered_paragraphs_under_a_table_are_its_footnotes(tmp_path, gap):
    rows = TABLE.format(" (b) Adult").replace("Exams", "Exams (a)")
    text = rows + gap.join(["(a) Only once.", "(b) Only for children.", "(c) Only twice."])
    assert find(read_written(tmp_path / "a.md", text), "Clean").notes == ("[b] Only for children.",)


def test_the_age_for_staying_on_the_plan_is_no_note(tmp_path):
    text = TABLE.format("†") + "† Dependent children are covered to age 26."
    assert find(read_written(tmp_path / "a.md", text), "Cleanings").notes == ()


def test_a_waiver_of_every_limit_goes_with_each_count(tmp_path):
    waiver = "A limit in this section may be exceeded with prior authorization."
    text = f"# Exams\n\nTwice a year.\n\nWe pay the dentist.\n\n# Children\n\n{waiver}"
    assert [p.notes for p in read_written(tmp_path / "a.md", text)] == [(waiver,), (), ()]
