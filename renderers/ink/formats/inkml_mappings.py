"""InkML's canvas transforms, as 3 x 3 matrices on (x, y, 1). None stands for one that is no such matrix."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

import numpy as np

from synthgen.renderers.arrays import Floats
from synthgen.renderers.ink.formats.inkml_document import Document

AXES = ("X", "Y")
MAX_COEFFICIENT = 1e12


def canvas_matrix(document: Document, transform: Element | None, channels: Sequence[str]) -> Floats | None:
    """A transform holds the mapping to the canvas, and may hold its inverse as a second one."""
    mappings = [] if transform is None else transform.findall("mapping")
    if not mappings:
        return np.eye(3)
    for is_inverse, mapping in enumerate(mappings[:2]):
        referred = document.referred(mapping, "mappingRef", "mapping")
        matrix = mapping_matrix(document, mapping if referred is None else referred, channels)
        if matrix is not None and np.linalg.matrix_rank(matrix[:2, :2]) == 2:
            return np.linalg.inv(matrix) if is_inverse else matrix
    return None


def mapping_matrix(document: Document, mapping: Element, channels: Sequence[str]) -> Floats | None:
    matrix = np.eye(3)
    for part in mapping.iter("mapping"):  # A product holds a mapping for each set of target channels.
        sources, targets = bound_channels(part, "source"), bound_channels(part, "target")
        if part.get("type") == "product" or (targets and set(AXES).isdisjoint(targets)):
            continue
        # The standard calls the element <affine>. Its 2006 draft, which IAMonDo follows, calls it <matrix>.
        table = next((child for child in part if child.tag in ("affine", "matrix")), None)
        if table is not None:
            rows = parse_matrix(document, table)
        elif part.get("type") == "identity":
            rows = np.eye(len(sources or AXES))
        else:
            return None
        sources = sources or list(AXES if rows.shape[1] <= 3 else channels)[: rows.shape[1]]
        if rows.shape[1] - len(sources) not in (0, 1) or len(rows) < len(targets):
            raise document.error(part, "a mapping's matrix does not match its channels")
        for target, row in zip(targets or sources, rows, strict=False):
            if target in AXES:
                weights = dict(zip(sources, row, strict=False))
                matrix[AXES.index(target)] = weights.pop("X", 0), weights.pop("Y", 0), row[len(sources) :].sum()
                if any(weights.values()):
                    return None
    return matrix


def bound_channels(mapping: Element, side: str) -> list[str]:
    binds = [bind for bind in mapping.iterfind("bind") if bind.get(side)]
    if all(bind.get("column", "").isdecimal() for bind in binds):
        binds.sort(key=lambda bind: float(bind.attrib["column"]))
    return [bind.attrib[side].rpartition("#")[2].upper() for bind in binds]


def parse_matrix(document: Document, table: Element) -> Floats:
    try:
        rows = np.array([row.split() for row in (table.text or "").split(",") if row.strip()], float)
    except ValueError:
        rows = np.empty(0)
    if rows.ndim != 2 or not (np.abs(rows) < MAX_COEFFICIENT).all():
        raise document.error(table, "a matrix is not comma-separated rows of numbers")
    return rows
