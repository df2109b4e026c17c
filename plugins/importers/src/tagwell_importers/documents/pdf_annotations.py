"""What people add to a PDF's page: the values in its form, and their comments."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

# The value of a box that is not ticked.
UNTICKED = "Off"


def annotation_texts(page: Any) -> Iterator[str]:
    """A line for each. `page` is a `pypdfium2.PdfPage`."""
    from pypdfium2 import raw

    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        if not (annotation := raw.FPDFPage_GetAnnot(page, number)):
            continue
        try:
            name, text = _named_text(annotation, page.formenv)
        finally:
            raw.FPDFPage_CloseAnnot(annotation)
        if text:
            yield f"{name}: {text}" if name else text


def _named_text(annotation: Any, form: Any) -> tuple[str, str]:
    """A field's name and value, or a comment's author and text."""
    from pypdfium2 import raw

    def entry(key: bytes) -> str:
        return _string(raw.FPDFAnnot_GetStringValue, annotation, key)

    kind = raw.FPDFAnnot_GetSubtype(annotation)
    # A pop-up repeats its comment.
    if kind in (raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_LINK):
        return "", ""
    if kind != raw.FPDF_ANNOT_WIDGET:
        return entry(b"T"), entry(b"Contents")
    name, value = entry(b"TU") or entry(b"T"), entry(b"V")
    if form:
        # The form also knows what a field inherits.
        name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, annotation) or name
        name = name or _string(raw.FPDFAnnot_GetFormFieldName, form, annotation)
        value = _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation) or value
    return name, "" if value == UNTICKED else value


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    """PDFium gives a string's size first, and then fills a buffer with it in UTF-16."""
    size = getter(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    getter(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0").replace("\r", "\n").strip()
