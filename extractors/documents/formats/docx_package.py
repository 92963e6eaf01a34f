"""Opens the XML parts of a Word file, within limits."""

import posixpath
import zipfile
import zlib
from io import BytesIO

import lxml.etree as etree
from lxml.etree import _Element as Element

from ..limits import MAX_UNZIPPED_BYTES, UnreadableError, check_limit
from .markup import check_depth, check_tags

# The container of both .doc files and encrypted .docx files.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_DAMAGE = (zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, EOFError, RuntimeError, ValueError)
_DAMAGED = "is damaged or is not a Word document. Open it in Word and save it again as .docx."


def read_parts(data: bytes) -> dict[str, Element]:
    """The main part, as "document", and its styles, numbering and notes. Tags lose namespaces."""
    if data.startswith(_COMPOUND_FILE):
        raise UnreadableError(
            "is locked with a password, or is an old .doc file. "
            "Open it in Word and save it as .docx without a password."
        )
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            main = _targets(archive, "").get("officeDocument", "word/document.xml")
            related = _targets(archive, main)
            wanted = ("styles", "numbering", "footnotes", "endnotes")
            names = {"document": main} | {kind: related[kind] for kind in wanted if kind in related}
            parts = {kind: _parse(archive, name) for kind, name in names.items()}
    except (*_DAMAGE, KeyError, OSError) as error:
        raise UnreadableError(_DAMAGED) from error
    if parts["document"].find("body") is None:
        raise UnreadableError(_DAMAGED)
    return parts


def attribute(element: Element | None, path: str, name: str = "val") -> str | None:
    """An attribute of the element at a path, whatever its namespace."""
    found = None if element is None else element.find(path)
    if found is None:
        return None
    return next((value for key, value in found.items() if key.rpartition("}")[2] == name), None)


def number(element: Element | None, path: str, name: str = "val") -> int | None:
    value = attribute(element, path, name) or ""
    return int(value) if value.removeprefix("-").isdecimal() and len(value) < 10 else None


def _targets(archive: zipfile.ZipFile, part: str) -> dict[str, str]:
    """The parts inside the archive that a part refers to, by kind."""
    folder, name = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    if listing not in archive.namelist():
        return {}
    return {
        link.get("Type", "").rpartition("/")[2]: posixpath.normpath(
            posixpath.join(folder, link.get("Target", ""))
        ).lstrip("/")
        for link in _parse(archive, listing)
        if link.get("TargetMode") != "External"
    }


def _parse(archive: zipfile.ZipFile, name: str) -> Element:
    # zipfile stops at the declared size, so a false one cannot get past this.
    check_limit(archive.getinfo(name).file_size, MAX_UNZIPPED_BYTES, "bytes when unzipped")
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    with archive.open(name) as file:
        check_tags(markup := file.read(MAX_UNZIPPED_BYTES))
    root = etree.fromstring(markup, parser)
    if root.getroottree().docinfo.doctype:
        raise UnreadableError(_DAMAGED)
    check_depth(root)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root
