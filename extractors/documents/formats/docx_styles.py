"""Word's styles and automatic numbering."""

import re
from collections import defaultdict
from typing import NamedTuple

from ..blocks import BULLET
from ..markers import spell
from .docx_package import Element, attribute, number

_SERIES = {
    **{"decimalZero": "01", "lowerLetter": "a", "upperLetter": "A"},
    **{"lowerRoman": "i", "upperRoman": "I"},
}
_MAX_INHERITANCE = 20
_LEVELS = 9


class Styles:
    def __init__(self, root: Element | None) -> None:
        styles = [] if root is None else root.findall("style")
        self._styles = {attribute(style, ".", "styleId"): style for style in styles}
        self._chains: dict[str | None, list[Element]] = {}

    def chain(self, style_id: str | None) -> list[Element]:
        """A style, then those that it is based on."""
        if style_id not in self._chains:
            chain, name = [], style_id
            while name and name in self._styles and len(chain) < _MAX_INHERITANCE:
                chain.append(self._styles[name])
                name = attribute(chain[-1], "basedOn")
            self._chains[style_id] = chain
        return self._chains[style_id]

    def sets_first_row_bold(self, table: Element) -> bool:
        chain = self.chain(attribute(table, "tblPr/tblStyle"))
        parts = [part for style in chain for part in style.findall("tblStylePr")]
        first_row = [part for part in parts if attribute(part, ".", "type") == "firstRow"]
        return attribute(table, "tblPr/tblLook", "firstRow") != "0" and is_on(first_row, "rPr/b")


def inherited(holders: list[Element], path: str, name: str = "val") -> int | None:
    """A number from the first of the holders that sets it."""
    values = (number(holder, path, name) for holder in holders)
    return next((value for value in values if value is not None), None)


def is_on(holders: list[Element], path: str) -> bool:
    setter = next((holder for holder in holders if holder.find(path) is not None), None)
    return setter is not None and attribute(setter, path) not in ("0", "false", "off")


class ListItem(NamedTuple):
    marker: str
    level: int
    definition: Element


class Numbering:
    """Counts list items as Word does when it shows them."""

    def __init__(self, root: Element | None, styles: Styles) -> None:
        def by(tag: str, key: str) -> dict[int | None, Element]:
            return {number(e, ".", key): e for e in ([] if root is None else root.findall(tag))}

        self._abstracts, self._lists = by("abstractNum", "abstractNumId"), by("num", "numId")
        self._styles = styles
        self._levels: dict[int, tuple[int | None, dict[int | None, Element]]] = {}
        # Lists that share a definition share their counters, unless one restarts them.
        self._counters: defaultdict[int | None, dict[int, int]] = defaultdict(dict)

    def next_item(self, holders: list[Element], style_id: str | None) -> ListItem | None:
        list_id = inherited(holders, "pPr/numPr/numId")
        if not list_id or list_id not in self._lists:
            return None
        if list_id not in self._levels:
            self._open(list_id)
        abstract_id, levels = self._levels[list_id]
        level = inherited(holders, "pPr/numPr/ilvl")
        if level is None:
            linked = (i for i, own in levels.items() if attribute(own, "pStyle") == style_id)
            level = (next(linked, 0) if style_id else 0) or 0
        if level not in levels or not 0 <= level < _LEVELS:
            return None
        counters = self._counters[abstract_id]
        counters[level] = counters.get(level, _start(levels[level]) - 1) + 1
        for deeper in range(level + 1, _LEVELS):
            if number(levels.get(deeper), "lvlRestart") != 0:
                counters.pop(deeper, None)
        return ListItem(_marker(levels, level, counters), level, levels[level])

    def _open(self, list_id: int) -> None:
        own = self._lists[list_id]
        abstract_id = number(own, "abstractNumId")
        if link := attribute(self._abstracts.get(abstract_id), "numStyleLink"):
            linked = inherited(self._styles.chain(link), "pPr/numPr/numId")
            abstract_id = number(self._lists.get(linked), "abstractNumId")
        abstract = self._abstracts.get(abstract_id)
        definitions = [*([] if abstract is None else abstract.findall("lvl")), *own.iter("lvl")]
        self._levels[list_id] = abstract_id, {number(d, ".", "ilvl"): d for d in definitions}
        for override in own.findall("lvlOverride"):
            start, level = number(override, "startOverride"), number(override, ".", "ilvl")
            if start is not None and level is not None:
                self._counters[abstract_id][level] = start - 1


def _start(definition: Element | None) -> int:
    start = number(definition, "start")
    return 1 if start is None else start


def _marker(levels: dict[int | None, Element], level: int, counters: dict[int, int]) -> str:
    definition = levels[level]
    if attribute(definition, "numFmt") == "bullet":
        return BULLET

    def spelled(placeholder: re.Match[str]) -> str:
        outer = int(placeholder[1]) - 1
        form = attribute(levels.get(outer), "numFmt") or ""
        if form == "none":
            return ""
        series = "1" if is_on([definition], "isLgl") else _SERIES.get(form, "1")
        return spell(counters.get(outer, _start(levels.get(outer))), series)

    return re.sub(r"%([1-9])", spelled, (attribute(definition, "lvlText") or "")[:100]).strip()
