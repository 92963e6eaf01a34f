"""Times reading PDFs into passages, beside pdfplumber's plain text extraction.

    python benchmarks/documents.py POLICY.pdf...

"Words kept" is the share of pdfplumber's words that the document's text also holds. The rest
should be running headers, page numbers, contents pages and repeated header rows.
"""

import argparse
import re
import time
from collections import Counter
from pathlib import Path

import pdfplumber
from benefitgraph.extractors.documents.reading import document_text, read_document


def plain_text(path: Path) -> list[str]:
    texts = []
    with pdfplumber.open(path) as document:
        for page in document.pages:
            texts.append(page.extract_text())
            page.close()
    return texts


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text))


def main() -> None:
    parser = argparse.ArgumentParser(description="Times reading PDFs, beside pdfplumber.")
    parser.add_argument("pdfs", nargs="+", type=Path)
    paths = parser.parse_args().pdfs
    print("| Document | Pages | Passages | benefitgraph | pdfplumber | Faster by | Words kept |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for path in paths:
        # The first reading also imports the PDF library, so the second is timed.
        kept = words(document_text(path))
        start = time.perf_counter()
        passages = read_document(path)
        middle = time.perf_counter()
        pages = plain_text(path)
        ours, theirs = middle - start, time.perf_counter() - middle
        every = words("\n".join(pages))
        share = (every & kept).total() / max(every.total(), 1)
        print(
            f"| {path.name} | {len(pages)} | {len(passages):,} | {ours:.2f} s | {theirs:.2f} s "
            f"| {theirs / ours:.1f}x | {share:.1%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
