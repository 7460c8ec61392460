"""Reads a file of any supported format. A format's libraries are imported only when it is met."""

from pathlib import Path
from typing import IO

from tfbidaf import limits
from tfbidaf.console import log
from tfbidaf.data.files import decode, open_bytes
from tfbidaf.documents.document import Document
from tfbidaf.documents.formats import Format, detect

_PACKED = (".gz", ".xz")


def read_document(path: Path, name: str | None = None) -> Document:
    """Returns the text that a person sees in `path`, or raises an error that calls it `name`."""
    name = name or str(path)
    inner = path.with_suffix("") if path.suffix.lower() in _PACKED else path
    with open_bytes(path) as file:
        if path.stat().st_size > limits.DOCUMENT_BYTES:
            raise limits.exceeded(name, limits.DOCUMENT_BYTES, "bytes")
        content = _content(file, name)
    return parse_document(content, name, inner.suffix)


def read_stream(stream: IO[bytes], name: str) -> Document:
    return parse_document(_content(stream, name), name)


def _content(stream: IO[bytes], name: str) -> bytes:
    content = stream.read(limits.DOCUMENT_BYTES + 1)
    if len(content) > limits.DOCUMENT_BYTES:
        raise limits.exceeded(name, limits.DOCUMENT_BYTES, "bytes")
    return content


def parse_document(content: bytes, name: str, suffix: str = "") -> Document:
    """`name` is for messages. `suffix`, such as ".md", decides where the content does not."""
    document = _parse(detect(content, suffix.lower(), name), content, name)
    limits.check_document(document.text, name)
    if not document.text or document.text.isspace():
        log.warning(f"{name} shows no text.")
    return document


def _parse(kind: Format, content: bytes, name: str) -> Document:
    if kind is Format.PDF:
        from tfbidaf.documents.pdf import read_pdf

        return read_pdf(content, name)
    if kind is Format.DOCX:
        from tfbidaf.documents.docx import read_docx

        return read_docx(content, name)
    if len(content) > limits.TEXT_BYTES:
        raise limits.exceeded(name, limits.TEXT_BYTES, f"bytes of {kind.value}")
    text = decode(content, name)
    if kind is Format.HTML:
        from tfbidaf.documents.html import read_html

        return read_html(text, name)
    if kind is Format.MARKDOWN:
        from tfbidaf.documents.markdown import read_markdown

        return read_markdown(text, name)
    return Document.verbatim(text)
