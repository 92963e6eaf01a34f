"""Reads PDF, and says so when pages cannot be read."""

from collections import defaultdict

from ....kg.progress import Progress
from ..blocks import Block
from ..layout.flow import blocks_of
from ..layout.page import Page
from ..limits import MAX_PAGES, MAX_WORDS, UnreadableError, check_limit
from ..unread import page_list, warn
from .pdf_process import unpacking

_OCR = "Run text recognition (OCR) on it, for example with ocrmypdf, and read the result."


def read_pdf(data: bytes, name: str, progress: Progress, *, whole: bool = False) -> list[Block]:
    pages: list[Page] = []
    words = 0
    with unpacking(data) as receive:
        total = receive()
        check_limit(total, MAX_PAGES, "pages")
        while len(pages) < total:
            pages.append(receive())
            words += len(pages[-1].words)
            check_limit(words, MAX_WORDS, "words")
            progress(f"Reading {name}", len(pages), total)
    _report_faults(name, pages, has_text=words > 0)
    return blocks_of(pages, whole=whole)


def _report_faults(name: str, pages: list[Page], has_text: bool) -> None:
    unread: defaultdict[str, list[int]] = defaultdict(list)
    for number, page in enumerate(pages, 1):
        if page.fault:
            unread[page.fault].append(number)
    if not unread:
        return
    faults = "; ".join(
        f"{page_list(numbers)} {'is' if len(numbers) == 1 else 'are'} {fault}"
        for fault, numbers in unread.items()
    )
    advice = "Download or export it again." if list(unread) == ["damaged"] else _OCR
    if not has_text or sum(map(len, unread.values())) > len(pages) / 2:
        raise UnreadableError(f"has too little text to read: {faults}. {advice}")
    warn(f"{name}: {faults}, so what stands there is missed. {advice}")
