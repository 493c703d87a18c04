"""Scanned pages of a PDF. PDFium is not thread-safe, so only the thread that feeds the decoders calls it."""

import io
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any

from synthgen.renderers.files import Member
from synthgen.renderers.styles.pictures import Picture

PDF_SUFFIX = ".pdf"
DRAWN_SCALE = 200 / 72  # pixels for each point, where a page has no image to take them from
MAX_SIDE = 5000  # pixels; A4 at 400 dpi fits


def scanned_pages(member: Member) -> list[bool] | None:
    """For each page, whether it may hold handwriting. None for a damaged or locked file."""
    import pypdfium2

    try:
        with closing(pypdfium2.PdfDocument(member.read())) as document:
            return [scale_of(page) is not None for page in pages_of(document, range(len(document)))]
    except pypdfium2.PdfiumError:
        return None


def pdf_images(member: Member, pictures: list[Picture]) -> Iterator[tuple[Picture, bytes]]:
    """As BMP files. A page that cannot be drawn is empty, and so counted as corrupt."""
    import pypdfium2

    with closing(pypdfium2.PdfDocument(member.read())) as document:
        pages = pages_of(document, (int(picture.key or 0) for picture in pictures))
        for page, picture in zip(pages, pictures, strict=True):
            scale = min(scale_of(page) or DRAWN_SCALE, MAX_SIDE / max(*page.get_size(), 1))
            file = io.BytesIO()
            try:  # PDFium rounds the size up, and one pixel too many would blur the scan.
                page.render(scale * (1 - 1e-6)).to_pil().save(file, "BMP")
            except (pypdfium2.PdfiumError, ValueError):
                file.truncate(0)
            yield picture, file.getvalue()


def pages_of(document: Any, numbers: Iterable[int]) -> Iterator[Any]:
    for number in numbers:
        with closing(document[number]) as page:
            yield page


def scale_of(page: Any) -> float | None:
    """The scan's own pixels for each point. None for a page that is typeset or empty."""
    from pypdfium2 import raw

    width, height = page.get_size()
    scales, covered, kinds = [], 0.0, set()
    for item in page.get_objects():
        if item.type == raw.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = item.get_bounds()
            columns, rows = item.get_px_size()
            if (area := (right - left) * (top - bottom)) > 0:
                covered += area
                scales.append((columns * rows / area) ** 0.5)
        # A scanner's OCR lays invisible text over the page.
        is_text = item.type == raw.FPDF_PAGEOBJ_TEXT
        if not is_text or raw.FPDFTextObj_GetTextRenderMode(item) != raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            kinds.add(item.type)
    if not kinds or (raw.FPDF_PAGEOBJ_TEXT in kinds and covered < width * height / 2):
        return None
    return max(scales, default=DRAWN_SCALE)
