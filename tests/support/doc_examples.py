"""Finds the examples on a page of the manual, and compares the output that they show.

| Block                    | Is                                                                |
| sh                       | commands; one that is to fail ends with `# exits with N`          |
| console                  | the same after `$ `, each with its output                         |
| python, sparql           | a program or a query                                              |
| text                     | the output of the block before it                                 |
| json, csv, turtle, other | a file, whose name is the last code span of the paragraph above   |

Output is shown as a run of whole lines, in which `...` stands for whatever is left out.
"""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt

# What a model or the clock decides. Later commands get the real ids in place of the page's.
IDS = [r"\br[0-9a-f]{9}\b", r"\b[0-9a-f]{12}\b", r"\bbg_\w+"]
FIGURES = [
    r"(?<![\w$,.])[01]\.\d{2,}\b",
    r"\b\d+ (?:rule|passage|code|statement|quad)s?\b",
    r"\b\d+(?= benefitgraph )",
    r"\d{4}-\d\d-\d\d \d\d:[\d:]+",
]
_VARYING = re.compile("|".join(f"({pattern})" for pattern in IDS + FIGURES))
_FILE_NAME = re.compile(r"`([\w-]+\.\w+)`[^`]*$")


@dataclass
class Example:
    kind: str
    text: str
    line: int
    output: str = ""
    file_name: str | None = None


def examples(page):
    found, paragraph = [], ""
    for token in MarkdownIt().parse(page.read_text(encoding="utf-8")):
        paragraph = token.content if token.type == "inline" else paragraph
        if token.type not in ("fence", "code_block") or token.info == "mermaid":
            continue
        kind, line, name = token.info, token.map[0] + 1, _FILE_NAME.search(paragraph)
        text = re.sub(r"\\\n\s*", "", token.content) if kind in ("sh", "console") else token.content
        if kind == "sh":
            found += [Example("sh", command, line) for command in text.splitlines() if command]
        elif kind == "console":
            steps = (step.partition("\n") for step in re.split(r"(?m)^\$ ", text)[1:])
            found += [Example("sh", command, line, output) for command, _, output in steps]
        elif kind == "text":
            found[-1].output = text
        elif kind == "python" or (kind == "sparql" and not name):
            found.append(Example(kind, text, line))
        else:
            assert kind and name, f"{page.name}:{line}: this block needs a language or a file name"
            found.append(Example("file", text, line, file_name=name[1]))
        paragraph = ""
    return found


def real_ids(shown, printed):
    """The real id for each one that is shown, or None if the output is another."""
    ids = []

    def pattern_of(words):
        parts, end = [], 0
        for varying in _VARYING.finditer(words):
            pattern = (IDS + FIGURES)[varying.lastindex - 1]
            if pattern in IDS:
                ids.append(varying[0])
                pattern = f"({pattern})"
            parts += [re.escape(words[end : varying.start()]), pattern]
            end = varying.end()
        return "".join(parts) + re.escape(words[end:])

    lines = [
        r"(?:.*\n)*?" if line == "..." else ".*?".join(map(pattern_of, line.split("..."))) + "\n"
        for line in _lines(shown)
    ]
    found = re.search("(?m)^" + "".join(lines), "".join(f"{line}\n" for line in _lines(printed)))
    return found and dict(zip(ids, found.groups(), strict=True))


def _lines(text):
    """Without blank lines, padding and a table's rules, which follow its widest cell."""
    return [" ".join(line.split()) for line in text.splitlines() if line.strip(" ─┌┬┐├┼┤└┴┘")]
