"""Finds tables of contents and indexes among lines of text."""

import re
from itertools import pairwise

from .wording import is_title_case

_TITLE = re.compile(r".{0,40}table of contents.{0,60}|contents:?|index", re.IGNORECASE)
# "12", "iv", "II-3", "Intro-2".
_PAGE = r"(?:(?P<part>[A-Za-z\d]{1,8})-)?(?P<page>\d{1,4})|[ivx]{1,5}"
_ENTRY = re.compile(rf"(?P<leader>[.…·_] ?[.…·_] ?[.…·_]\s*|\t)(?:{_PAGE})$")
_INDEX_TITLE = re.compile(r"(?:subject |alphabetical |general )?index", re.IGNORECASE)
_INDEX_ENTRY = re.compile(r"(?:^|[ ,.])\d{1,3}$")
_MAX_LINES_BETWEEN = 6
_MIN_TITLED, _MIN_UNTITLED = 2, 6


def contents_lines(texts: list[str]) -> set[int]:
    """The indexes of the lines in tables of contents. A tab stands for a wide gap.

    A fee list also has dots and numbers, so the numbers must rise, and unless the list is
    titled as contents it must be long and have dots.
    """
    runs: list[list[tuple[int, re.Match[str]]]] = []
    for index, text in enumerate(texts):
        if text.count("\t") < 3 and (entry := _ENTRY.search(text[-40:])):
            between = texts[runs[-1][-1][0] + 1 : index] if runs else []
            if not runs or len(between) > _MAX_LINES_BETWEEN or any(map(_is_prose, between)):
                runs.append([])
            runs[-1].append((index, entry))
    found: set[int] = set()
    for run in runs:
        first, last = run[0][0], run[-1][0]
        before = range(first + 2, max(first - _MAX_LINES_BETWEEN - 3, -1), -1)
        title = next(
            (index for index in before if index < last and _TITLE.fullmatch(texts[index].strip())),
            None,
        )
        entries = [entry for _, entry in run]
        is_dotted = sum(entry["leader"] != "\t" for entry in entries) > len(run) / 2
        if title is not None and len(run) >= _MIN_TITLED and _rises(entries):
            is_own = not any(map(_is_prose, texts[title:first]))
            found.update(range(min(title, first) if is_own else first, last + 1), [title])
        elif is_dotted and len(run) >= _MIN_UNTITLED and _rises(entries):
            found.update(range(first, last + 1))
    return found


def index_pages(pages: list[list[str]]) -> set[int]:
    """The pages of an alphabetical index: from its title, while page numbers fill the lines."""
    found: set[int] = set()
    for number, texts in enumerate(pages):
        if number - 1 in found or any(map(_INDEX_TITLE.fullmatch, texts[:3])):
            entries = [entry for text in texts for entry in text.split("\t")]
            if sum(map(bool, map(_INDEX_ENTRY.search, entries))) > 0.35 * len(entries):
                found.add(number)
    return found


def _is_prose(text: str) -> bool:
    is_closed = text.endswith((".", ":")) and not text.endswith("..")
    return is_closed and len(text.split()) > 2 and not is_title_case(text)


def _rises(entries: list[re.Match[str]]) -> bool:
    pages = [(entry["part"], int(entry["page"])) for entry in entries if entry["page"]]
    falls = sum(a[0] == b[0] and a[1] > b[1] for a, b in pairwise(pages))
    return falls <= len(pages) // 12
