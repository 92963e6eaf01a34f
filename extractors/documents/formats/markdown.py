"""Reads Markdown, by way of HTML."""

import re

from markdown_it import MarkdownIt

from ..blocks import Block
from ..limits import MAX_MARKUP_DEPTH, check_length, check_limit
from ..markers import find_marker
from .html import read_html

_FRONT_MATTER = re.compile(r"\A--- *\n(?:[\w-]+:.*\n|[ -] .*\n){1,50}--- *\n")
_OPEN_BRACKETS = re.compile(r"\[[^\]]*")


def read_markdown(text: str) -> list[Block]:
    check_length(text)
    # The parser takes time for each open bracket at every level of nesting.
    brackets = max((run[0].count("[") for run in _OPEN_BRACKETS.finditer(text)), default=0)
    check_limit(brackets, MAX_MARKUP_DEPTH // 2, "nested elements", "Close its brackets.")
    # Without "code", an indented "(a) ..." stays text. Past maxNesting, text would be dropped.
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_MARKUP_DEPTH + 2})
    parser.enable(["table", "strikethrough"]).disable("code")
    tokens = parser.parse(_FRONT_MATTER.sub("", re.sub(r"\r\n?", "\n", text)))
    for token in tokens:
        check_limit(token.level, MAX_MARKUP_DEPTH // 2, "nested elements", "Flatten its lists.")
        children = token.children or []
        for index, child in enumerate(children[:-1]):
            if child.type == "softbreak":
                before, after = children[index - 1].content, children[index + 1].content
                if _starts_item(before, after):
                    child.type = "hardbreak"
    return read_html(parser.renderer.render(tokens, parser.options, {}))


def _starts_item(before: str, line: str) -> bool:
    """Markdown knows no "(a)" lists, but people type them, one item a line."""
    marker = find_marker(line)
    if marker is None:
        return False
    return line[marker.end].isupper() or before.endswith((":", ";", ".", "; and", "; or"))
