from io import BytesIO

import pypdfium2
import pytest
from PIL import Image
from policy_files import drawn, find, item, para, read_written, table, texts, title, typeset
from reportlab.platypus import Image as Pasted
from reportlab.platypus import PageBreak, Spacer

SERVICES = ["Sealants", "Crowns", "Eye exams", "Walkers", "Speech therapy", "Hearing aids"]


def prose(number):
    return (
        f"{SERVICES[number % 6]} in group {number} are paid when the treating provider keeps a "
        "record of the visit and sends it with the claim. The plan reviews each record against "
        + "the member's history and " * (number % 4)
        + "the schedule before it pays."
    )


def running(canvas, document):
    canvas.setFont("Helvetica", 8)
    canvas.drawString(72, 750, "Harbor Mutual Provider Handbook")
    canvas.drawString(72, 40, f"Edition 7, sheet {document.page + 11}")
    canvas.drawRightString(540, 28, f"Page {document.page} of 9")


@pytest.fixture
def read_pdf(tmp_path):
    return lambda data: read_written(tmp_path / "policy.pdf", data)


@pytest.mark.parametrize("columns", [1, 2, 3])
@pytest.mark.parametrize(
    "style",
    [
        {},
        {"alignment": 4},
        {"firstLineIndent": 18, "spaceAfter": 0},
        {"leading": 20, "spaceAfter": 12},
    ],
    ids=["ragged", "justified", "indented", "double-spaced"],
)
def test_paragraphs_are_whole_and_in_order_across_columns_and_pages(read_pdf, columns, style):
    wanted = [prose(number) for number in range(45)]
    story = [para(text, **style) for text in wanted]
    passages = read_pdf(typeset(story, columns=columns, on_page=running))
    assert texts(passages) == wanted
    assert passages[0].page == 1 < passages[-1].page


def test_columns_under_a_title_that_spans_them(read_pdf):
    sides = [[para(prose(number)) for number in numbers] for numbers in ((0, 1, 2), (3, 6, 5))]
    story = [title("What the plan pays for and how to send us a claim for it", 16)]
    story += [table([sides], [230, 230], [("VALIGN", (0, 0), (-1, -1), "TOP")]), para(prose(7))]
    assert texts(read_pdf(typeset(story))) == [prose(number) for number in (0, 1, 2, 3, 6, 5, 7)]


@pytest.mark.parametrize("columns", [1, 2])
@pytest.mark.parametrize("numbered", [True, False])
def test_a_list_keeps_its_lead_in_over_pages_and_loses_it_after(read_pdf, columns, numbered):
    story = [title("Exclusions"), para("We never pay for:")]
    story += [item(f"{n}." if numbered else "•", prose(n)) for n in range(1, 40)]
    story += [para("Fillings are paid twice a year.")]
    passages = read_pdf(typeset(story, columns=columns, on_page=running))
    assert [p.lead_ins for p in passages] == [(), *[("We never pay for:",)] * 39, ()]
    assert {p.headings for p in passages} == {("Exclusions",)}


def test_bullets_nest_by_indent_alone(read_pdf):
    story = [para("Limits:"), item("•", "Lenses"), item("•", "One pair a year", 2)]
    story += [item("•", "Frames"), para("Ask us first.")]
    passages = read_pdf(typeset(story))
    assert find(passages, "One pair").lead_ins == ("Limits:", "Lenses")
    assert find(passages, "Frames").lead_ins == ("Limits:",)


def test_bullets_that_are_drawn_as_shapes(read_pdf):
    def page(canvas):
        canvas.drawString(72, 700, "We do not pay for:")
        for y, text in ((686, "Whitening"), (674, "Veneers")):
            canvas.circle(84, y + 3, 1.5, fill=1)
            canvas.drawString(94, y, text)

    assert find(read_pdf(drawn(page)), "Veneers").lead_ins == ("We do not pay for:",)


def test_headings_rank_by_size_and_run_in_headings_end_with_their_paragraph(read_pdf):
    story = [title("Dental", 18), title("Adults"), para("<b>Crowns.</b> One every five years.")]
    story += [para("Claims are due in a year."), title("Children"), para("Sealants are paid.")]
    assert [p.headings for p in read_pdf(typeset(story))] == [
        ("Dental", "Adults", "Crowns"),
        ("Dental", "Adults"),
        ("Dental", "Children"),
    ]


def test_a_colon_does_not_lower_a_large_heading(read_pdf):
    story = [title("Not paid"), para(prose(0)), title("Paid:"), para(prose(1))]
    assert read_pdf(typeset(story))[-1].headings == ("Paid:",)


def test_line_end_hyphens(read_pdf):
    lines = [
        "The plan asks for a written request and prior authori-",
        "zation before any surgery and before any other non-",
        "emergency care, and it pays for one routine follow-",
        "up visit and for the films that are billed as D0270-",
        "D0274 and it also pays in full for all of the pre-",
        "and postoperative care. A follow-up is brief.",
    ]
    (text,) = texts(read_pdf(drawn(lines)))
    for words in ("authorization", "non-emergency", "follow-up visit", "D0270-D0274", "pre- and"):
        assert words in text


@pytest.mark.parametrize(
    ("end", "start"),
    [("two", "(2) exams."), ("one", "(1) Medicaid exam."), ("those in (a)–", "(c) above.")],
)
def test_a_wrapped_number_is_not_a_list_marker(read_pdf, end, start):
    lines = ["The plan pays for the", f"cleanings of a member and for no more than {end}", start]
    assert len(read_pdf(drawn(lines))) == 1


def test_a_pasted_picture_is_named_and_uses_up_its_lead_in(read_pdf):
    Image.new("L", (40, 20)).save(file := BytesIO(), "png")
    story = [para(prose(1)), para("Not paid:"), Pasted(file, 400, 120), para(prose(2))]
    with pytest.warns(UserWarning, match=r"picture .* not read \(page 1\)"):
        assert read_pdf(typeset(story))[-1].lead_ins == ()


def test_a_footnote_number_stays_out_of_an_amount(read_pdf):
    story = [para("The maximum is $500<super size=6 rise=3>1</super> a year.")]
    assert texts(read_pdf(typeset(story))) == ["The maximum is $500 [1] a year."]


def test_a_footnote_does_not_end_a_list_that_goes_on(read_pdf):
    story = [para("We never pay for:"), item("•", prose(1)), Spacer(1, 30)]
    story += [para("1 Ask us for the schedule.", fontSize=7), PageBreak(), item("•", prose(2))]
    *_, second, note = read_pdf(typeset(story))
    assert second.lead_ins == ("We never pay for:",)
    assert (note.full_text, note.page) == ("Notes\n1 Ask us for the schedule.", 1)


def test_struck_out_text_is_void_and_underlined_text_is_not(read_pdf):
    story = [para("We pay for <strike>three</strike> <u>two</u> exams a year.")]
    assert texts(read_pdf(typeset(story))) == ["We pay for two exams a year."]


def test_watermarks_and_overprinting(read_pdf):
    def page(canvas):
        canvas.drawString(72, 600, "Exams are paid once a year.")
        canvas.drawString(72.3, 600, "Exams are paid once a year.")
        canvas.rotate(45)
        canvas.drawString(450, 350, "DRAFT COPY")

    assert texts(read_pdf(drawn(page))) == ["Exams are paid once a year."]


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_turned_pages(read_pdf, angle):
    def page(canvas):
        canvas.translate(300, 400)
        canvas.rotate(angle)
        canvas.drawString(-100, 0, "We do not pay for:")
        canvas.drawString(-90, -14, "(a) Whitening.")

    document, file = pypdfium2.PdfDocument(drawn(page)), BytesIO()
    document[0].set_rotation(angle)
    document.save(file)
    assert find(read_pdf(file.getvalue()), "(a) Whitening.").lead_ins == ("We do not pay for:",)


def test_contents_are_dropped_but_a_dotted_list_of_limits_is_not(read_pdf):
    story = [title("Contents")]
    story += [para(f"{name} {'.' * 40} {page}") for page, name in enumerate(SERVICES, 2)]
    story += [PageBreak(), para(prose(0)), Spacer(1, 10), title("Visits each year")]
    story += [para(f"{name} {'.' * 40} {n}") for name, n in zip(SERVICES, "413212", strict=True)]
    passages = read_pdf(typeset(story))
    assert [passage.page for passage in passages] == [2] * 7


def test_an_index_is_dropped(read_pdf):
    index = ["Index", *(f"{name}, {page}" for page, name in enumerate(SERVICES, 3))]
    assert texts(read_pdf(drawn(["Exams are paid."], index))) == ["Exams are paid."]
