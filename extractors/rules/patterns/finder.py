"""Runs the patterns over each sentence of a passage, in the order in which they depend."""

from ..linking.in_context import ContextLinker
from ..mention import Mention
from ..screening import has_a_rule_word
from ..segments import Segment
from ..values.periods import ALL_HOURS
from ..wording import pattern
from .phrases import Phrases
from .quantities import mark_caps, mark_circumstances
from .refusals import mark_refusals
from .requirements import mark_clinical_criteria, mark_requirements
from .scopes import mark_scopes
from .services import ServiceFinder
from .sheet import Sheet
from .tables import column_kind, mark_cell, mark_header

_IDIOM = pattern(
    rf"\b(?:but\s)?(?:is\s|are\s)?not limited to\b|\bwhether or not\b|\b(?:{ALL_HOURS.pattern})"
)


def find_mentions(segments: list[Segment], linker: ContextLinker) -> list[Mention]:
    return [mention for segment in segments for mention in _read(segment, linker).mentions()]


def _read(segment: Segment, linker: ContextLinker) -> Sheet:
    sheet = Sheet(segment)
    if segment.kind == "column":
        mark_header(sheet)
        return sheet
    if segment.describes_code:
        return sheet
    if segment.cell is not None and mark_cell(sheet):
        return sheet
    for idiom in sheet.find(_IDIOM):
        sheet.unread = sheet.unread.replace(idiom[0], " " * len(idiom[0]))
    phrases = Phrases(sheet, linker)
    if segment.has_verb and not has_a_rule_word(segment.text):
        ServiceFinder(sheet, phrases).mark_topic()
        return sheet
    mark_circumstances(sheet)
    mark_requirements(sheet)
    mark_refusals(sheet)
    mark_caps(sheet)
    mark_clinical_criteria(sheet, linker.is_dental)
    mark_scopes(sheet, phrases)
    is_a_statement = segment.has_verb or sheet.marked("max_units", "type=mutual")
    if column_kind(segment.column) is None or is_a_statement:
        ServiceFinder(sheet, phrases).mark()
    return sheet
