import pytest
from policy_files import GRID, TOP, drawn, find, item, para, read_written, table, texts, typeset
from reportlab.lib.pagesizes import landscape, letter

COLUMNS = ("Code", "Description", "Frequency", "Age", "Prior approval")
WIDTHS = [50, 160, 120, 55, 70]
STYLES = {
    "grid": GRID,
    "row lines": [("LINEBELOW", (0, 0), (-1, -1), 0.5, "black")],
    "column lines": [
        ("BOX", (0, 0), (-1, -1), 1, "black"),
        ("LINEAFTER", (0, 0), (-1, -1), 1, "black"),
    ],
    "header line": [("LINEBELOW", (0, 0), (-1, 0), 1, "black")],
    "header grid": [
        ("GRID", (0, 0), (-1, 0), 1, "black"),
        ("LINEBELOW", (0, 0), (-1, -1), 1, "black"),
    ],
    "stripes": [("ROWBACKGROUNDS", (0, 0), (-1, -1), ["lightgrey", "white"])],
    "nothing": [],
}
AFTER = "Claims must reach us within one year of the visit, or they are returned to the sender."


def schedule(count):
    names = ["Exam", "Resin filling on one surface of a back tooth, with liner", "Fluoride varnish"]
    limits = ["2 per year", "Once per tooth in any period of 24 months", "", "1 per lifetime"]
    return [
        [
            f"D{1000 + n}",
            names[n % 3],
            limits[n % 4],
            ["0-20", "", "21+"][n % 3],
            ["No", "Yes"][n % 2],
        ]
        for n in range(count)
    ]


def bold(cells):
    return [f"<b>{cell}</b>" for cell in cells]


@pytest.fixture
def read_story(tmp_path):
    return lambda story, **options: read_written(tmp_path / "plan.pdf", typeset(story, **options))


@pytest.mark.parametrize("align", ["TOP", "MIDDLE", "BOTTOM"])
@pytest.mark.parametrize("repeat", [0, 1])
@pytest.mark.parametrize("style", STYLES)
def test_a_schedule_over_several_pages(read_story, style, repeat, align):
    rows = schedule(60)
    commands = [*STYLES[style], ("VALIGN", (0, 0), (-1, -1), align)]
    grid = table([bold(COLUMNS), *rows], WIDTHS, commands, repeatRows=repeat)
    passages = read_story([para("Benefits vary by age."), grid, para(AFTER)])
    assert texts(passages) == ["Benefits vary by age.", *map(" | ".join, rows), AFTER]
    assert [passage.columns for passage in passages] == [(), *[COLUMNS] * 60, ()]


def test_a_cell_that_nearly_touches_the_next(read_story):
    rows = [["Exam", "$5", "40%"], ["Aid", "No charge", "Not paid"], ["Mold", "$9", "50%"]] * 2
    tight = [(side, (0, 0), (-1, -1), 3) for side in ("LEFTPADDING", "RIGHTPADDING")]
    grid = table([bold(["Item", "In", "Out"]), *rows], [90, 53, 90], STYLES["stripes"] + tight)
    assert texts(read_story([grid])) == list(map(" | ".join, rows))


def test_rows_with_no_room_between_them(read_story):
    rows = schedule(12)
    tight = [(side, (0, 0), (-1, -1), 0) for side in ("TOPPADDING", "BOTTOMPADDING")]
    passages = read_story([table([bold(COLUMNS), *rows], WIDTHS, tight + TOP), para(AFTER)])
    assert texts(passages) == [*map(" | ".join, rows), AFTER]


@pytest.mark.parametrize("style", ["grid", "row lines", "nothing"])
def test_section_rows_are_headings_inside_the_table_only(read_story, style):
    rows = schedule(6)
    names = ["Preventive and diagnostic care", "Services that are not covered"]
    first, second = ([*bold([name]), "", "", "", ""] for name in names)
    spans = [("SPAN", (0, row), (-1, row)) for row in (1, 5)]
    body = [bold(COLUMNS), first, *rows[:3], second, *rows[3:]]
    passages = read_story([table(body, WIDTHS, STYLES[style] + spans + TOP), para(AFTER)])
    assert [p.headings for p in passages] == [(names[0],)] * 3 + [(names[1],)] * 3 + [()]


@pytest.mark.parametrize("style", ["grid", "row lines", "nothing"])
def test_two_wordy_columns_are_a_table_not_a_page_in_columns(read_story, style):
    rows = [
        [
            f"Treatment {n} of the gums and of the bone that holds the teeth in place",
            "Paid once for each quadrant in any two years" + " with charts and films" * (n % 3),
        ]
        for n in range(8)
    ]
    grid = table([bold(["Service", "Limit"]), *rows], [220, 220], STYLES[style] + TOP)
    assert texts(read_story([grid])) == list(map(" | ".join, rows))


def test_spanning_cells_and_a_header_of_two_rows(read_story):
    rows = [
        bold(["Service", "You pay", ""]),
        bold(["", "In network", "Outside"]),
        ["Lenses", "$10", "$40"],
        ["", "$20 | bifocal", "$60"],
    ]
    spans = [("SPAN", (0, 0), (0, 1)), ("SPAN", (1, 0), (2, 0)), ("SPAN", (0, 2), (0, 3))]
    passages = read_story([table(rows, [120] * 3, GRID + spans)], pagesize=landscape(letter))
    assert texts(passages) == ["Lenses | $10 | $40", "Lenses | $20 / bifocal | $60"]
    assert passages[0].columns == ("Service", "You pay In network", "You pay Outside")


def test_a_row_that_a_page_break_cuts(read_story):
    long = "Paid when " + "the films and the charts show the need and " * 9 + "we agree."
    rows = [*schedule(19), ["D9000", "Night guard", long, "21+", "Yes"], *schedule(22)[20:]]
    grid = table(
        [bold(COLUMNS), *rows], WIDTHS, GRID + TOP, repeatRows=1, splitByRow=0, splitInRow=1
    )
    passages = read_story([grid])
    assert texts(passages) == list(map(" | ".join, rows))
    assert (passages[19].page, passages[20].page) == (1, 2)


@pytest.mark.parametrize("style", ["grid", "row lines"])
def test_a_benefit_chart_is_read_as_prose_under_each_service(read_story, style):
    def entry(name, count):
        bullets = [item("•", f"{name} item {n}, once in any year.") for n in range(count)]
        return [[para(f"<b>{name}</b>"), para("We cover:"), *bullets], "$15 for each visit."]

    rows = [bold(["Service", "You pay"]), entry("Foot care", 2), entry("Hearing", 2)]
    rows += [entry("Eye care", 50 if style == "grid" else 3), entry("Wigs", 2)]
    options = {"repeatRows": 1, "splitByRow": 0, "splitInRow": 1}
    passages = read_story([table(rows, [320, 130], STYLES[style] + TOP, **options)])
    bullets = [passage for passage in passages if " item " in passage.text]
    assert len(bullets) == (56 if style == "grid" else 9)
    for passage in bullets:
        assert passage.text.startswith(passage.headings[-1]) and "$" not in passage.text
        assert passage.lead_ins == ("We cover:",)
    costs = [passage.headings for passage in passages if "$15" in passage.text]
    assert costs == [(name, "You pay") for name in ("Foot care", "Hearing", "Eye care", "Wigs")]


def test_a_lead_in_governs_the_table_and_nothing_after_it(read_story):
    grid = table([bold(COLUMNS), *schedule(3)], WIDTHS, GRID)
    passages = read_story([para("These are not covered:"), grid, para(AFTER)])
    assert [len(passage.lead_ins) for passage in passages] == [0, 1, 1, 1, 0]


def test_a_boxed_running_header_is_not_a_table(read_story):
    def header(canvas, document):
        canvas.grid([72, 300, 540], [770, 755, 740])
        for x, y, text in ((76, 759, "Policy"), (304, 759, "Therapy"), (76, 744, "Number 12")):
            canvas.drawString(x, y, text)
        canvas.drawString(304, 744, f"Page {document.page}")

    wanted = [f"Visit {n} is paid." for n in range(90)]
    assert texts(read_story([para(text) for text in wanted], on_page=header)) == wanted


def test_column_titles_set_sideways(tmp_path):
    def page(canvas):
        canvas.grid([72, 200, 240], [700, 620, 600, 580])
        for y, name, answer in ((626, "Service", ""), (606, "Crown", "Yes"), (586, "Exam", "No")):
            canvas.drawString(76, y, name)
            canvas.drawString(204, y, answer)
        canvas.rotate(90)
        canvas.drawString(626, -222, "Age limit")

    passages = read_written(tmp_path / "plan.pdf", drawn(page))
    assert find(passages, "Crown | Yes").columns == ("Service", "Age limit")
