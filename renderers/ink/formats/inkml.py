"""W3C InkML: traces, with transcriptions on the whole file or on groups of traces."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

import numpy as np
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from synthgen.renderers.arrays import Floats
from synthgen.renderers.ink.formats.binary import MalformedFile, RawLine
from synthgen.renderers.ink.formats.inkml_traces import parse_trace
from synthgen.renderers.ink.strokes import Strokes
from synthgen.renderers.text.cleaning import clean

MAX_BYTES = 64 << 20
MAX_DEPTH = 64
TRANSCRIPTIONS = ("truth", "transcription", "label", "text")
GROUPS = ("traceGroup", "traceView")
ID_KEYS = ("{http://www.w3.org/XML/1998/namespace}id", "id")


def read_inkml(data: bytes, skips: Counter[str]) -> list[RawLine]:
    if len(data) > MAX_BYTES:
        raise MalformedFile(MAX_BYTES, f"it passes the limit of {MAX_BYTES >> 20} MiB")
    document = Document(data)
    writer = clean(annotation(document.root, ("writer",))) or None
    lines, used = [], set()
    for element in document.line_elements(document.root):
        label, parts = annotation(element, TRANSCRIPTIONS), document.parts(element)
        used.update(parts)
        if "\n" in label:
            skips["transcription of several lines"] += 1
        elif any("from" in part.attrib or "to" in part.attrib for part in parts):
            skips["line that takes part of a trace"] += 1
        elif strokes := document.strokes(parts):
            origin = strokes[0][0]  # Tablet coordinates can be too large for float32.
            lines.append(RawLine(clean(label), Strokes.of([stroke - origin for stroke in strokes]), writer))
        else:
            skips["line with no ink"] += 1
    skips.update("trace with no transcription" for trace in document.traces if trace not in used)
    return lines


def annotation(element: Element, types: tuple[str, ...]) -> str:
    notes = {note.get("type", "").strip().lower(): "".join(note.itertext()) for note in element.iterfind("annotation")}
    return next((notes[kind].strip() for kind in types if clean(notes.get(kind, ""))), "")


class LocatingBuilder(TreeBuilder):
    """Drops namespaces, and notes the byte at which each element starts."""

    def __init__(self) -> None:
        super().__init__()
        self.parser: Any = DefusedXMLParser(target=self)  # refuses entities and outside references
        self.expat = self.parser.parser
        self.offsets: dict[Element, int] = {}
        self.depth = 0

    def start(self, tag: Any, attributes: Any, /) -> Element:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise MalformedFile(self.expat.CurrentByteIndex, f"elements nest over {MAX_DEPTH} deep")
        element = super().start(tag.rpartition("}")[2], attributes)
        self.offsets[element] = self.expat.CurrentByteIndex
        return element

    def end(self, tag: Any, /) -> Element:
        self.depth -= 1
        return super().end(tag.rpartition("}")[2])


class Document:
    def __init__(self, data: bytes) -> None:
        builder = LocatingBuilder()
        try:
            builder.parser.feed(data)
            self.root: Element = builder.parser.close()
        except DefusedXmlException:
            raise MalformedFile(builder.expat.CurrentByteIndex, "it declares XML entities, which are refused") from None
        except (ParseError, ValueError, LookupError) as error:
            raise MalformedFile(
                max(0, builder.expat.ErrorByteIndex), f"it is not well-formed UTF-8 XML ({error})"
            ) from None
        self.offsets = builder.offsets
        if self.root.tag != "ink":
            raise MalformedFile(self.offsets[self.root], "the outermost element is not <ink>")
        self.by_id = {node.attrib[key]: node for node in self.root.iter() for key in ID_KEYS if key in node.attrib}
        self.traces = self.read_traces()

    def read_traces(self) -> dict[Element, Floats]:
        columns, signs, channels = self.trace_format()
        traces = {}
        for trace in self.root.iter("trace"):
            try:
                points = parse_trace(trace.text or "", columns, channels)
            except ValueError as error:
                raise MalformedFile(self.offsets[trace], f"in a trace, {error}") from None
            if len(points) and trace.get("type") != "penUp":
                traces[trace] = points * signs
        return traces

    def trace_format(self) -> tuple[tuple[int, int], tuple[int, ...], int | None]:
        """Where X and Y stand in a point, which way they run, and the most values that a point has."""
        layouts, most = set(), 0
        for layout in self.root.iter("traceFormat"):
            channels = list(layout.iter("channel"))
            names = [channel.get("name", "").upper() for channel in channels]
            if not {"X", "Y"} <= set(names):
                raise MalformedFile(self.offsets[layout], "a traceFormat has no X and Y")
            columns = names.index("X"), names.index("Y")
            layouts.add((columns, tuple(-1 if channels[at].get("orientation") == "-ve" else 1 for at in columns)))
            most = max(most, len(channels))
            if len(layouts) > 1:
                raise MalformedFile(self.offsets[layout], "two traceFormats place X and Y differently")
        return (*layouts.pop(), most) if layouts else ((0, 1), (1, 1), None)

    def parts(self, element: Element) -> list[Element]:
        """The element and every trace and group that it holds or refers to, each once."""
        found: dict[Element, None] = {}
        waiting = [element]
        while waiting:
            if (part := waiting.pop()) in found:
                continue
            found[part] = None
            waiting += [child for child in reversed(part) if child.tag in ("trace", *GROUPS)]
            if reference := part.get("traceDataRef", "").removeprefix("#"):
                if reference not in self.by_id:
                    raise MalformedFile(self.offsets[part], f"no trace is named {reference[:40]!r}")
                waiting.append(self.by_id[reference])
        return list(found)

    def strokes(self, parts: list[Element]) -> list[Floats]:
        return [self.traces[part] for part in parts if part in self.traces]

    def line_elements(self, element: Element) -> Iterator[Element]:
        """The outermost transcribed elements, passing into those that are paragraphs."""
        inner = [line for child in element if child.tag in GROUPS for line in self.line_elements(child)]
        label = annotation(element, TRANSCRIPTIONS)
        yield from inner if not label or (inner and ("\n" in label or self.stacked(inner))) else [element]

    def stacked(self, elements: list[Element]) -> bool:
        """Whether one group of several characters lies under the one before, as a new line does."""
        phrases = [element for element in elements if len(annotation(element, TRANSCRIPTIONS)) > 1]
        inks = [np.vstack(strokes) for element in phrases if (strokes := self.strokes(self.parts(element)))]
        return any(
            np.median(lower[:, 1]) > upper[:, 1].max() and lower[:, 0].min() < np.median(upper[:, 0])
            for upper, lower in pairwise(inks)
        )
