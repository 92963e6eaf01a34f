"""The layouts of benefit summaries, in which a limit is easily given to the wrong service."""

from random import Random

import pytest
from policy_files import TOP, drawn, find, para, read_written, table, texts, title, typeset

LINES = [("LINEBELOW", (0, 0), (-1, -1), 0.5, "black")]


def html(*rows):
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def cells(*words, tag="td"):
    return "".join(f"<{tag}>{one}</{tag}>" for one in words)


@pytest.mark.parametrize("gap", [0, 3])
@pytest.mark.parametrize("size", [6, 8.3])
def test_a_raised_number_is_a_mark_however_it_is_set(tmp_path, size, gap):
    def page(canvas):
        def raised(x, y):
            canvas.setFont("Helvetica", size)
            canvas.drawString(x, y + 3.5, "1")
            canvas.setFont("Helvetica", 10)
            return x + canvas.stringWidth("1", "Helvetica", size)

        name = "Cleanings (two a year)"
        canvas.drawString(72, 700, name)
        raised(72 + canvas.stringWidth(name) + gap, 700)
        canvas.drawString(raised(72, 600) + gap, 600, "Only for children.")

    cleanings = find(read_written(tmp_path / "a.pdf", drawn(page)), "Cleanings")
    assert cleanings.text == "Cleanings (two a year) [1]"
    assert [note.replace("] ", "]") for note in cleanings.notes] == ["[1]Only for children."]


def test_footnotes_that_run_on_in_small_print_go_with_their_rows(tmp_path):
    rows = html(cells("Sealants<sup>1</sup>", "80%"), cells("Crowns†", "50%"))
    print_ = "<p>This is a summary. <sup>1</sup>Only for children. †Once in ten years.</p>"
    passages = read_written(tmp_path / "a.html", rows + print_)
    assert find(passages, "Sealants").notes == ("[1]Only for children.",)
    assert find(passages, "Crowns").notes == ("†Once in ten years.",)


def test_a_note_on_a_column_of_percentages_changes_no_limit(tmp_path):
    rows = html(
        cells("Service", "Limit", "Other dentists*", tag="th"),
        cells("Exams", "2 a year", "80%"),
        cells("Yearly maximum", "", "$900"),
    )
    passages = read_written(tmp_path / "a.html", f"{rows}<p>*Paid up to our allowance.</p>")
    assert not find(passages, "Exams").notes
    assert find(passages, "Yearly").notes


def test_a_row_of_particulars_is_about_the_service_above_and_not_its_class(tmp_path):
    rows = html(
        f'<td rowspan="3">Preventive Care</td>{cells("Cleanings", "100%")}',
        cells("Frequency:", "Once in 6 months"),
        cells("Exams", "100%"),
        cells("Other Care", "Bleaching", "Not covered"),
    )
    passages = read_written(tmp_path / "a.html", rows)
    limit = find(passages, "Once in")
    assert (limit.headings, limit.text) == (("Preventive Care",), " | Cleanings | Once in 6 months")
    assert find(passages, "Bleaching").headings == ("Other Care",)


def test_a_service_that_spans_rows_stays_in_each(tmp_path):
    rows = html(
        f'<td rowspan="2">Bitewings</td>{cells("2 a year", "Under 19")}',
        cells("1 a year", "19 and over"),
    )
    assert texts(read_written(tmp_path / "a.html", rows)) == [
        "Bitewings | 2 a year | Under 19",
        "Bitewings | 1 a year | 19 and over",
    ]


def test_services_that_share_only_a_percentage_are_passages_of_their_own(tmp_path):
    listed = ["Exams - two a year", "Bridges", "Dentures - one in eight years"]
    rows = html(cells("<br>".join(listed), "80%", "50%"), cells("Implants", "50%", "40%"))
    assert texts(read_written(tmp_path / "a.html", rows))[:3] == listed


@pytest.mark.parametrize(
    ("limit", "codes"),
    [("Two codes from this group a year", ["D0120, D0150"]), ("Two a year", ["D0120", "D0150"])],
)
def test_rows_under_one_limit_are_joined_if_it_is_for_the_group(tmp_path, limit, codes):
    rows = html(
        f'{cells("D0120", "Recall exam")}<td rowspan="2">{limit}</td>', cells("D0150", "Full exam")
    )
    found = texts(read_written(tmp_path / "a.html", rows))
    assert [row.split(" | ")[0] for row in found] == codes


def test_a_bold_row_with_the_same_titles_is_a_new_header(tmp_path):
    rows = html(
        cells("<b>Type A</b>", "<b>How often</b>"),
        cells("Exams", "2 a year"),
        cells("<b>Type B</b>", "<b>How often</b>"),
        cells("Fillings", "1 a year"),
    )
    assert find(read_written(tmp_path / "a.html", rows), "Fill").columns == ("Type B", "How often")


def test_rows_with_no_line_between_them_are_parted_beside_their_class(tmp_path):
    def band(label, names):
        values = ["Once in 6 months" if name == "Frequency:" else "80%" for name in names]
        return [label, *("<br/>".join(column) for column in (names, values, values))]

    rows = [
        ["<b>Class</b>", "<b>Service</b>", "<b>In network</b>", "<b>Outside</b>"],
        band("Preventive Care", ["Cleanings", "Frequency:", "Exams", "Fluoride"]),
        band("Basic Care", ["Fillings", "Root Canal", "Extractions"]),
        band("Major Care", ["Crowns", "Bridges", "Dentures"]),
    ]
    story = [table(rows, [100, 130, 110, 110], [*LINES, *TOP])]
    limit = find(read_written(tmp_path / "a.pdf", typeset(story)), "Once in")
    assert limit.text == " | Cleanings | Once in 6 months | Once in 6 months"


def test_a_list_of_services_is_paired_with_the_sentences_beside_it(tmp_path):
    limits = {
        "Exams": "Two in a calendar year, however many dentists the member may see.",
        "Fillings": "",
        "Sealants": "One for each tooth.",
        "Crowns": "Once in five years.",
    }
    rows = [["<b>Service</b>", "<b>Limit</b>"], *([f"• {n}", text] for n, text in limits.items())]
    box = [(line, (0, 0), (-1, -1), 0.5, "black") for line in ("BOX", "LINEAFTER")]
    style = [*box, ("LINEBELOW", (0, 0), (-1, 0), 0.5, "black"), *TOP]
    found = texts(read_written(tmp_path / "a.pdf", typeset([table(rows, [150, 200], style)])))
    assert found == [f"• {name} | {text}" for name, text in limits.items()]


def test_spaces_that_line_up_by_chance_do_not_hide_the_gutter(tmp_path):
    def page(canvas):
        for row in range(20):
            y = 700 - 12 * row
            if row < 5:
                canvas.drawString(72, y, "we pay for the work that")
                canvas.drawString(200, y, "is done on a left")
            else:
                canvas.drawString(72, y, "we pay for the work that is done on a tooth at the left")
            canvas.drawString(320, y, "and we refuse what is done on a tooth at the right")

    words = " ".join(texts(read_written(tmp_path / "a.pdf", drawn(page))))
    assert words.rindex("left") < words.index("right")


def test_a_title_under_two_columns_does_not_head_the_second(tmp_path):
    def listed(first):
        return [
            para(f"{n}. Work of kind number {n} on any tooth;") for n in range(first, first + 4)
        ]

    story = [
        title("Exclusions"),
        table([[listed(1), listed(5)]], [230, 230], TOP),
        title("Questions"),
        para("You may choose any dentist, and the office will send us the claim for you. " * 3),
    ]
    passages = read_written(tmp_path / "a.pdf", typeset(story))
    assert find(passages, "number 7").headings == ("Exclusions",)


def test_no_value_is_lost_from_a_table_however_its_cells_span(tmp_path):
    words = ["Basic Care", "Frequency:", "Individual", "Two from this group", "80%", "", "Exams"]
    for seed in range(150):
        rng, values, rows = Random(seed), [], []
        for _ in range(rng.randint(2, 6)):
            row = ""
            for _ in range(rng.randint(1, 4)):
                if rng.random() < 0.4:
                    values.append(f"value{len(values)}x")
                    text = values[-1]
                else:
                    text = rng.choice(words)
                spans = f'rowspan="{rng.choice([1, 1, 2, 3])}" colspan="{rng.choice([1, 1, 2])}"'
                row += f"<td {spans}>{text}</td>"
            rows.append(row)
        passages = read_written(tmp_path / "a.html", f"{html(*rows)}<p>The end.</p>")
        read = " ".join(passage.full_text for passage in passages)
        assert [value for value in values if value not in read] == [], f"seed {seed}"
