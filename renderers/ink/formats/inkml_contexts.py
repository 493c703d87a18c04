"""InkML's contexts, which say where X and Y stand in each trace's points and how they map to the page."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

import numpy as np

from synthgen.renderers.arrays import Floats
from synthgen.renderers.ink.formats.inkml_document import MAX_DEPTH, Document
from synthgen.renderers.ink.formats.inkml_mappings import canvas_matrix
from synthgen.renderers.ink.formats.inkml_traces import parse_trace

MAX_COORDINATE = 1e12


@dataclass(frozen=True)
class TraceFormat:
    channels: tuple[str, ...] = ("X", "Y")
    signs: tuple[int, int] = (1, 1)  # -1 where X runs left, or Y up


@dataclass(frozen=True)
class Context:
    format: TraceFormat
    canvas: TraceFormat = TraceFormat()
    transform: Element | None = None


def read_traces(document: Document) -> dict[Element, Floats | None]:
    """The points of each trace that leaves ink, with x to the right and y down. None where the transform is of a
    kind that cannot be followed."""
    contexts = Contexts(document)
    matrices: dict[Context, Floats | None] = {}
    traces: dict[Element, Floats | None] = {}
    for trace, context in contexts.traces_in(document.root, contexts.default):
        if context not in matrices:
            matrices[context] = page_matrix(document, context)
        try:
            points = parse_trace(trace.text or "", context.format.channels)
        except ValueError as error:
            raise document.error(trace, f"in a trace, {error}") from None
        if not len(points) or trace.get("type") == "penUp":
            continue
        if (matrix := matrices[context]) is None:
            traces[trace] = None
            continue
        with np.errstate(all="ignore"):
            points = points @ matrix[:2, :2].T + matrix[:2, 2]
        if not (np.abs(points) < MAX_COORDINATE).all():
            raise document.error(trace, "in a trace, a coordinate is out of range")
        prior = document.referred(trace, "priorRef", "trace")
        if prior is not None and (before := traces.get(prior)) is not None:  # one stroke, stored in pieces
            points = np.vstack([before[-1:], points])
        traces[trace] = points
    return traces


def page_matrix(document: Document, context: Context) -> Floats | None:
    """The 3 x 3 matrix from a trace's (x, y, 1) to the page."""
    source, canvas = np.diag([*context.format.signs, 1.0]), np.diag([*context.canvas.signs, 1.0])
    matrix = canvas_matrix(document, context.transform, context.format.channels)
    if matrix is None:
        return None
    # A reversed axis is turned round once: not again if the canvas or a mirroring transform accounts for it.
    if -1 in context.canvas.signs or max(np.linalg.det(matrix), np.linalg.det(source)) < 0:
        return canvas @ matrix
    return matrix @ source


class Contexts:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._resolved: dict[Element, Context] = {}
        on_canvas = set(document.root.iterfind(".//canvas/traceFormat"))
        formats = {self._format(node) for node in document.root.iter("traceFormat") if node not in on_canvas}
        # Many files define one format and never refer to it.
        self.default = Context(formats.pop() if len(formats) == 1 else TraceFormat())

    def traces_in(self, parent: Element, current: Context) -> Iterator[tuple[Element, Context]]:
        """Each trace and its context. A context or format outside <definitions> holds for the traces after it."""
        for child in parent:
            if child.tag == "trace":
                yield child, self._inherited(child, current)
            elif child.tag == "context" and parent.tag != "definitions":
                current = self._resolve(child, current)
            elif child.tag == "traceFormat" and parent.tag != "definitions":
                current = replace(current, format=self._format(child))
            elif child.tag in ("definitions", "traceGroup", "traceView"):
                yield from self.traces_in(child, self._inherited(child, current))

    def _inherited(self, element: Element, current: Context, depth: int = 0) -> Context:
        if not element.get("contextRef"):
            return current
        if depth > MAX_DEPTH:
            raise self._document.error(element, f"contexts refer to each other in a circle or over {MAX_DEPTH} deep")
        context = self._document.referred(element, "contextRef", "context")
        return self.default if context is None else self._resolve(context, self.default, depth + 1)

    def _resolve(self, element: Element, current: Context, depth: int = 0) -> Context:
        if element in self._resolved:
            return self._resolved[element]
        context = self._inherited(element, current, depth)
        if sets(element, "traceFormat"):
            context = replace(context, format=self._format(self._part(element, "traceFormat")))
        elif (source := self._part(element, "inkSource")) is not None and sets(source, "traceFormat"):
            context = replace(context, format=self._format(self._part(source, "traceFormat")))
        if sets(element, "canvas"):
            canvas = self._part(element, "canvas")
            context = replace(
                context, canvas=self._format(None if canvas is None else self._part(canvas, "traceFormat"))
            )
        if sets(element, "canvasTransform"):
            context = replace(context, transform=self._part(element, "canvasTransform"))
        self._resolved[element] = context
        return context

    def _part(self, element: Element, tag: str) -> Element | None:
        child = element.find(tag)
        return self._document.referred(element, f"{tag}Ref", tag) if child is None else child

    def _format(self, element: Element | None) -> TraceFormat:
        if element is None:
            return TraceFormat()
        channels = {channel.get("name", "").upper(): channel for channel in element.iter("channel")}
        if not {"X", "Y"} <= channels.keys():
            raise self._document.error(element, "a traceFormat has no X and Y")
        x, y = (-1 if channels[name].get("orientation") == "-ve" else 1 for name in "XY")
        return TraceFormat(tuple(channel.get("name", "").upper() for channel in element.iter("channel")), (x, y))


def sets(element: Element, tag: str) -> bool:
    """Whether the element gives this part itself, as a child or by reference."""
    return element.find(tag) is not None or bool(element.get(f"{tag}Ref"))
