"""Separates a web page's document from its menus, banners and hidden parts."""

import re

import lxml.etree as etree
from lxml.etree import _Element as Element

from ..wording import introduces

_NEVER_TEXT = {
    *("head", "script", "style", "template", "noscript", "svg", "canvas", "iframe", "object"),
    *("nav", "select", "textarea", "dialog", "del", "s", "strike"),
}
_CHROME_ROLES = {"navigation", "banner", "contentinfo", "search", "menu", "menubar", "dialog"}
_CHROME_NAME = re.compile(
    r"(?:(?:site|page|global|main|top|side|left)[-_]?)?"
    r"(?:nav|navbar|navigation|menu|breadcrumbs?|sidebar|footer|masthead|toc|pagination)"
    r"|cookies?[-_].*|skip[-_].*|(?:site|global)[-_]?header|table-of-contents",
    re.IGNORECASE,
)
_HIDDEN = re.compile(r"display\s*:\s*none|line-through")
# Closed panels hold real text, which a click would show.
_PANEL = re.compile(r"accordion|collaps|expand|panel|answer|tab-?(?:pane|content)", re.IGNORECASE)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_DROPPED = "dropped-chrome"


def content_of(root: Element) -> list[Element]:
    """The elements that hold the document, with the chrome inside them removed."""
    mains = [main for main in root.xpath("//main | //*[@role='main']") if _length(main)]
    chosen = set(mains)
    tops = [main for main in mains if chosen.isdisjoint(main.iterancestors())] or [root]
    total = sum(map(_length, tops))
    panels = {name for names in root.xpath("//@aria-controls") for name in names.split()}
    for top in tops:
        pending = [(child, top is not root) for child in top]
        while pending:
            element, in_article = pending.pop()
            if _is_chrome(element, in_article, total, panels):
                element.tag = _DROPPED
            else:
                in_article |= element.tag in ("article", "section")
                pending += [(child, in_article) for child in element]
        etree.strip_elements(top, _DROPPED, with_tail=False)
    return tops


def is_link_list(element: Element) -> bool:
    """A list of nothing but links is a menu or table of contents, unless text leads into it."""
    if next(element.iterancestors("li"), None) is not None:
        return False
    before = element.getprevious()
    lead_in = element.getparent().text if before is None else "".join(before.itertext())
    if introduces(" ".join((lead_in or "")[-500:].split())):
        return False
    links = element.xpath(".//a[@href]")
    if len(links) < 2 or sum(map(_length, links)) < 0.95 * _length(element):
        return False
    # Under a heading such as "Not covered", links to other pages are the items themselves.
    is_headed = before is not None and before.tag in _HEADINGS
    return not is_headed or all(link.get("href").startswith("#") for link in links)


def _is_chrome(element: Element, in_article: bool, total: int, panels: set[str]) -> bool:
    if element.tag in _NEVER_TEXT or element.get("role") in _CHROME_ROLES:
        return True
    names = f"{element.get('id', '')} {element.get('class', '')}"
    if element.tag in ("header", "footer", "aside", "button") and not in_article:
        return not _is_title(element, names)
    if element.get("hidden") is not None or _HIDDEN.search(element.get("style", "")):
        return not (element.get("id") in panels or _PANEL.search(names + element.get("role", "")))
    # Themes also put such names on wrappers of the whole page.
    return any(map(_CHROME_NAME.fullmatch, names.split())) and _length(element) < total / 3


def _is_title(element: Element, names: str) -> bool:
    """Whether a header or button is the title of a part of the document."""
    parent = element.getparent()
    if element.tag == "button":
        opens = element.get("aria-expanded") is not None or bool(_PANEL.search(names))
        return opens or parent.tag in _HEADINGS
    tags = _HEADINGS if element.tag == "header" and parent.tag != "body" else ("h1",)
    return next(element.iter(*tags), None) is not None


def _length(element: Element) -> int:
    text = etree.tostring(element, method="text", encoding=str, with_tail=False)
    return len(text) - sum(map(text.count, " \t\r\n\xa0"))
