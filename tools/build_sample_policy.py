"""Builds api/samples/policy.pdf, the fictional dental plan of the demo.

usage: python tools/build_sample_policy.py [OUT.pdf]

The same script gives the same bytes. After changing a limit, mend api/samples/claims.csv and
tests/support/sample_verdicts.csv to match.
"""

import sys
from pathlib import Path

from reportlab.lib import colors
from reportlab.lib.pagesizes import LETTER
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import inch
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, PageBreak, Paragraph, SimpleDocTemplate, Table

PLAN = "Larkspur Valley Dental Plan"
DEFAULT_OUT = Path(__file__).resolve().parents[1] / "api" / "samples" / "policy.pdf"

BODY = ParagraphStyle("body", fontName="Helvetica", fontSize=11, leading=15, spaceAfter=10)
BOLD = ParagraphStyle("bold", BODY, fontName="Helvetica-Bold", keepWithNext=True)
TITLE = ParagraphStyle("title", BOLD, fontSize=20, leading=26, spaceAfter=14)
HEADING = ParagraphStyle("heading", BOLD, fontSize=14, leading=18, spaceBefore=14)
SUBHEADING = ParagraphStyle("subheading", BOLD, fontSize=12, spaceBefore=6, spaceAfter=6)

BENEFIT_TABLE = [
    ["Code", "Service", "Frequency", "Prior authorization"],
    ["D0274", "Bitewing x-rays, set of four", "1 per 12 months", "No"],
    ["D0330", "Panoramic x-ray", "1 per 5 years", "No"],
    ["D2740", "Porcelain crown", "1 per tooth per 5 years", "Yes"],
    ["D4341", "Scaling and root planing", "1 per quadrant per 24 months", "No"],
]


def text(words: str) -> Paragraph:
    return Paragraph(words, BODY)


def item(marker: str, words: str, depth: int = 1) -> Paragraph:
    indent = 24 * depth
    style = ParagraphStyle("item", BODY, bulletIndent=indent - 10, leftIndent=indent + 12)
    style.spaceAfter, style.bulletFontSize = 5, BODY.fontSize
    return Paragraph(words, style, bulletText=marker)


def benefit_table() -> Table:
    style = [
        ("GRID", (0, 0), (-1, -1), 0.5, colors.grey),
        ("BACKGROUND", (0, 0), (-1, 0), colors.whitesmoke),
        ("FONTNAME", (0, 0), (-1, 0), "Helvetica-Bold"),
        ("TOPPADDING", (0, 0), (-1, -1), 5),
        ("BOTTOMPADDING", (0, 0), (-1, -1), 5),
    ]
    return Table(BENEFIT_TABLE, [50, 145, 155, 106], style=style, spaceAfter=10)


def story() -> list[Flowable]:
    return [
        Paragraph("Summary of Dental Benefits", TITLE),
        Paragraph("1. About this booklet", HEADING),
        text(
            f"Welcome to the {PLAN}. This booklet explains how the plan works and where its "
            "limits lie. Keep it with your member card, and take both to your appointments."
        ),
        text("You may choose any licensed dentist. Your dentist will send the claim to us."),
        Paragraph("2. Keeping your teeth healthy", HEADING),
        Paragraph("Check-ups", SUBHEADING),
        text("Regular visits let your dentist find small problems before they grow."),
        text("Oral exams are covered twice per calendar year."),
        text("Cleanings are limited to one every six months."),
        Paragraph("Protection against decay", SUBHEADING),
        text("Fluoride treatments are covered once every 12 months for members under age 19."),
        text(
            "Members at high risk for caries may receive up to four fluoride treatments "
            "every 12 months."
        ),
        text("Sealants are covered only on permanent molars, once per tooth every three years."),
        Paragraph("3. Your yearly maximum", HEADING),
        text("The plan pays up to $1,500 per member per calendar year for all dental services."),
        PageBreak(),
        Paragraph("4. Schedule of other benefits", HEADING),
        benefit_table(),
        text("Complete dentures are covered once per arch every seven years."),
        Paragraph("5. Services that are paid as one", HEADING),
        text("A cleaning is not payable on the same day as scaling and root planing."),
        text("Denture relines are not payable within six months after complete dentures."),
        Paragraph("6. Exclusions", HEADING),
        text("The plan does not cover:"),
        item("(a)", "Dental implants;"),
        item("(b)", "Orthodontic treatment for members age 19 and older; or"),
        item("(c)", "Any of the following:"),
        item("(i)", "Teeth whitening; and", depth=2),
        item("(ii)", "Veneers.", depth=2),
        Paragraph("7. Questions and appeals", HEADING),
        text(
            "If you disagree with a decision, write to us within 180 days. We will answer within "
            "30 days of receiving your letter."
        ),
    ]


def draw_header_and_footer(canvas: Canvas, document: SimpleDocTemplate) -> None:
    width, height = LETTER
    canvas.setFont("Helvetica", 8)
    canvas.drawString(inch, height - 0.6 * inch, PLAN)
    canvas.drawRightString(width - inch, height - 0.6 * inch, "Member booklet")
    canvas.drawString(inch, 0.6 * inch, "A fictional plan, written as a sample for benefitgraph")
    canvas.drawRightString(width - inch, 0.6 * inch, f"Page {document.page}")


def build(out: Path) -> None:
    document = SimpleDocTemplate(str(out), pagesize=LETTER, title=PLAN, invariant=True)
    document.build(story(), onFirstPage=draw_header_and_footer, onLaterPages=draw_header_and_footer)


if __name__ == "__main__":
    build(Path(sys.argv[1]) if len(sys.argv) > 1 else DEFAULT_OUT)
