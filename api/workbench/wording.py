"""Messages are worded for the command line and the API. Here they speak of the page."""

import re

_CONTROLS = {
    r"give --rejects FILE": "go back and tick “Set unreadable rows aside”",
    r"--effective-from( YYYY-MM-DD)?": "“In force from”",
    r"--date-order": "“Dates” as",
    r"--decimal-mark": "“Decimal mark” as",
    r"--tooth-numbering fdi": "“Teeth” as FDI",
    r"Name your header with --map, as in --map \"[^\"]*\"": "Choose the columns, or rename them",
    r"accept them with `rules accept`, or try them out with `check --proposed`": (
        "accept them under Policies, or go back and tick “What if: run proposed rules too”"
    ),
    r"(?m)^(?:query|path)\.(\w+)\S*:": r"This link is incomplete or damaged, at “\1”:",
    r"(?m)^body\.(\w+)\S*:": r"In the form, at “\1”:",
    r", or pass --amended for the same one": "",
    r" (Try|See) `(terms search|codings (list|search))`\.": "",
}


def for_pages(message: str) -> str:
    for option, control in _CONTROLS.items():
        message = re.sub(option, control, message)
    return message
