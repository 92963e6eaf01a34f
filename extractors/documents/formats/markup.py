"""The limits that HTML and the XML of Word files share."""

import re

import lxml.etree as etree
from lxml.etree import _Element as Element

from ..limits import MAX_LINES, MAX_MARKUP_DEPTH, MAX_TAGS, check_limit

_PARAGRAPH = re.compile(rb"<(?:\w+:)?(?:p|li)[\s/>]")
_ADVICE = "Print it to PDF and read that."


def check_tags(markup: bytes) -> None:
    """Before parsing, as a tree takes a hundred bytes for each tag and attribute."""
    check_limit(markup.count(b"<") + markup.count(b"="), MAX_TAGS, "tags and attributes", _ADVICE)
    check_limit(sum(1 for _ in _PARAGRAPH.finditer(markup)), MAX_LINES, "paragraphs")


def check_depth(root: Element) -> None:
    depth = 0
    for event, _ in etree.iterwalk(root, events=("start", "end")):
        depth += 1 if event == "start" else -1
        check_limit(depth, MAX_MARKUP_DEPTH, "nested elements", _ADVICE)
