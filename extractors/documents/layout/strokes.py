"""Tells underlines and strikeouts from the rules of tables."""

from collections import defaultdict
from dataclasses import replace

from .page import Box, Page, Word


def without_text_strokes(page: Page) -> Page:
    """Drops underlines, and struck-out words with their strokes: a redline's old text is void."""
    if not page.rules:
        return page
    by_baseline: defaultdict[int, list[Word]] = defaultdict(list)
    for word in page.words:
        by_baseline[round(word.baseline)].append(word)
    rules, struck = [], set()
    for rule in page.rules:
        heights = range(round(rule.top) - 3, round(rule.top) + 7) if rule.left < rule.right else ()
        words = [
            word
            for height in heights
            for word in by_baseline.get(height, ())
            if rule.left < (word.left + word.right) / 2 < rule.right
        ]
        if not _is_as_long_as(words, rule):
            rules.append(rule)
        else:
            struck.update(id(w) for w in words if 0.15 < (w.baseline - rule.top) / w.size < 0.5)
    return replace(page, rules=rules, words=[w for w in page.words if id(w) not in struck])


def _is_as_long_as(words: list[Word], rule: Box) -> bool:
    """The stroke may take in a space, or leave out a punctuation mark."""
    if not words:
        return False
    slack = 0.4 * words[0].size
    left, right = min(word.left for word in words), max(word.right for word in words)
    inked = sum(word.right - word.left for word in words)
    is_flush = abs(left - rule.left) < slack and abs(right - rule.right) < slack
    return is_flush and inked > 0.65 * (right - left)
