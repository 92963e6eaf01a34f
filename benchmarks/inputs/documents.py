"""A made-up policy manual, in each format that is read."""

from collections.abc import Iterator
from functools import cache
from html import escape
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from benefitgraph.ontology.builtin import builtin_terms

from . import new_path
from .stores import json_lines, text_file

_WHO = ["The provider", "The billing office", "A member's guardian", "The department", "A clinic"]
_DOES = ["keeps a copy of", "may ask for", "signs and dates", "reviews", "sends the plan"]
_WHAT = ["the treatment plan", "each referral", "the enrolment form", "the remittance advice"]
_WHEN = ["before the first visit", "when an address changes", "on request", "after an appeal"]


class Paragraph(NamedTuple):
    text: str
    rule: dict | None = None


class Section(NamedTuple):
    """It fills one page with 12 passages, of which three state a rule."""

    title: str
    paragraphs: list[Paragraph]
    # Code, service and limit.
    rows: list[list[str]]


def sections(count: int) -> Iterator[Section]:
    random = Random(0)
    services = [term for term in builtin_terms() if term.is_billable_service]

    def prose() -> Paragraph:
        sentences = (" ".join(map(random.choice, (_WHO, _DOES, _WHAT, _WHEN))) for _ in range(3))
        return Paragraph(". ".join(sentences) + ".")

    for number in range(1, count + 1):
        first, *others = random.sample(services, 3)
        units, months = random.randint(2, 4), random.choice([6, 12, 24])
        limit = Paragraph(
            f"The plan pays for {first.label.lower()} ({first.id}) at most {units} times in "
            f"{months} months.",
            {"type": "service_limitation", "service": [first.id], "max_units": units}
            | {"period_amount": months, "period_unit": "month"},
        )
        paragraphs = [prose() for _ in range(9)]
        paragraphs.insert(random.randrange(9), limit)
        rows = [[s.id, s.label[:50], f"Once every {random.randint(2, 5)} years"] for s in others]
        yield Section(f"{number}. {first.label}", paragraphs, [["Code", "Service", "Limit"], *rows])


@cache
def manual_file(pages: int, suffix: str) -> Path:
    return {"pdf": _pdf, "docx": _docx, "html": _html, "md": _markdown}[suffix](pages)


@cache
def gold_file(passages: int) -> Path:
    """Every other passage has a rule."""
    paragraphs = (
        next(p for p in section.paragraphs if bool(p.rule) == (number % 2 == 0))
        for number, section in enumerate(sections(passages))
    )
    return json_lines(
        "gold.jsonl",
        (
            {"id": f"g{number}", "text": text, "rules": [rule] if rule else []}
            for number, (text, rule) in enumerate(paragraphs)
        ),
    )


def _markdown(pages: int) -> Path:
    lines = []
    for title, paragraphs, (header, *rows) in sections(pages):
        lines += [f"## {title}\n", *(f"{p.text}\n" for p in paragraphs)]
        lines += [*(f"| {' | '.join(row)} |" for row in (header, ["---"] * 3, *rows)), ""]
    return text_file("manual.md", lines)


def _html(pages: int) -> Path:
    from markdown_it import MarkdownIt

    body = MarkdownIt().enable("table").render(_markdown(pages).read_text(encoding="utf-8"))
    return text_file("manual.html", [f"<!doctype html><meta charset=utf-8><body>{body}"])


def _docx(pages: int) -> Path:
    import docx

    document = docx.Document()
    for title, paragraphs, rows in sections(pages):
        document.add_heading(title, 2)
        for paragraph in paragraphs:
            document.add_paragraph(paragraph.text)
        table = document.add_table(0, 3)
        for row in rows:
            for cell, text in zip(table.add_row().cells, row, strict=True):
                cell.text = text
    document.save(str(path := new_path("manual.docx")))
    return path


def _pdf(pages: int) -> Path:
    from reportlab import platypus
    from reportlab.lib.styles import getSampleStyleSheet

    def footer(canvas: Any, document: Any) -> None:
        canvas.drawString(72, 36, f"Provider manual, page {document.page}")

    styles, story = getSampleStyleSheet(), []
    for title, paragraphs, rows in sections(pages):
        story.append(platypus.Paragraph(escape(title), styles["Heading2"]))
        story += [platypus.Paragraph(escape(p.text), styles["BodyText"]) for p in paragraphs]
        grid = [("GRID", (0, 0), (-1, -1), 0.5, "black")]
        story += [platypus.Table(rows, style=grid, spaceBefore=12), platypus.PageBreak()]
    path = new_path("manual.pdf")
    platypus.SimpleDocTemplate(str(path)).build(story, onFirstPage=footer, onLaterPages=footer)
    return path
