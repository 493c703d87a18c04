"""W3C InkML: traces, with transcriptions on the whole file or on groups of traces."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from xml.etree.ElementTree import Element

import numpy as np

from synthgen.renderers.arrays import Floats
from synthgen.renderers.ink.formats.binary import RawLine
from synthgen.renderers.ink.formats.inkml_contexts import read_traces
from synthgen.renderers.ink.formats.inkml_document import GROUPS, Document
from synthgen.renderers.ink.strokes import Strokes
from synthgen.renderers.text.cleaning import clean

TRANSCRIPTIONS = ("truth", "transcription", "normalizedlabel", "label", "text")
WRITERS = ("writer", "writerid", "authorid")
# Values of <annotation type="type">. Such a group's transcription describes it, as `canceling` or `top-left` do.
STRUCK_OUT = re.compile(r"correction|garbage|cancel|delet|eras|strike|struck|scratch|scribble|cross(ed)?[\W_]?out")
NOT_WRITING = re.compile(r"marking|drawing|diagram|arrow|structure")
LATEX = re.compile(r"^\$.*\$$|\\[a-zA-Z{]|\^|_\s*[{\\]|\b\w\s*_\s*\w\b", re.S)
SYMBOL = re.compile(r"\\[a-zA-Z]+|\\?.")
PLACEHOLDER = re.compile(r"<\w+ ?/>")  # IAMonDo's <Symbol/>
SPACE_BEFORE_PUNCTUATION = re.compile(r"(?<=\S) (?=[,.;:!?]+( |$))")


def read_inkml(data: bytes, skips: Counter[str]) -> list[RawLine]:
    page = Page(Document(data))
    writer = clean(annotation(page.document.root, WRITERS)) or None
    lines, used = [], set()
    for element in page.line_elements(page.document.root):
        parts = page.document.parts(element)
        used.update(parts)
        if reason := page.reason_to_skip(element, parts):
            skips[reason] += 1
            continue
        strokes = page.strokes(parts)
        origin = strokes[0][0]  # Tablet coordinates can be too large for float32.
        ink = Strokes.of([stroke - origin for stroke in strokes])
        lines.append(RawLine(label_of(element), ink, writer, is_formula(element)))
    skips.update("trace with no transcription" for trace in page.traces if trace not in used)
    return lines


def annotation(element: Element, types: tuple[str, ...]) -> str:
    notes = {note.get("type", "").strip().lower(): "".join(note.itertext()) for note in element.iterfind("annotation")}
    return next((notes[kind].strip() for kind in types if clean(notes.get(kind, ""))), "")


def type_of(element: Element) -> str:
    return annotation(element, ("type",)).lower()


def transcription(element: Element) -> str:
    kind = type_of(element)
    return "" if STRUCK_OUT.search(kind) or NOT_WRITING.match(kind) else annotation(element, TRANSCRIPTIONS)


def label_of(element: Element) -> str:
    label = clean(transcription(element))
    if type_of(element) == "textline":  # IAMonDo joins words with spaces, and counts punctuation as words.
        return SPACE_BEFORE_PUNCTUATION.sub("", label)
    return label


def is_formula(element: Element) -> bool:
    return bool(
        LATEX.search(transcription(element))
        or type_of(element) in ("formula", "math", "equation")
        or element.find("annotationXML//math") is not None  # CROHME
        or annotation(element, ("normalizedlabel",))  # MathWriting
    )


def characters_of(*elements: Element) -> Counter[str]:
    return Counter("".join("".join(map(transcription, elements)).casefold().split()))


class Page:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.traces = read_traces(document)
        struck = [group for tag in GROUPS for group in document.root.iter(tag) if STRUCK_OUT.search(type_of(group))]
        self._struck_out = {part for group in struck for part in document.parts(group)}

    def strokes(self, parts: list[Element]) -> list[Floats]:
        return [points for part in parts if (points := self.traces.get(part)) is not None]

    def line_elements(self, element: Element) -> Iterator[Element]:
        """The outermost transcribed elements. A paragraph gives its parts instead."""
        inner = self._inner_lines(element)
        yield from inner if not transcription(element) or self._is_paragraph(element, inner) else [element]

    def reason_to_skip(self, element: Element, parts: list[Element]) -> str | None:
        label = transcription(element)
        if not self._struck_out.isdisjoint(parts):
            return "line with struck-out ink"
        if "\n" in label and not is_formula(element):
            return "transcription of several lines"
        if any("from" in part.attrib or "to" in part.attrib for part in parts):
            return "line that takes part of a trace"
        if any(part in self.traces and self.traces[part] is None for part in parts):
            return "line whose canvas transform is not affine"
        if self._is_symbol_list(element):
            return "formula with no transcription"
        if has_unlabelled_ink(label, parts[1:]):
            return "line with unlabelled ink"
        return None if self.strokes(parts) else "line with no ink"

    def _inner_lines(self, element: Element) -> list[Element]:
        return [line for child in element if child.tag in GROUPS for line in self.line_elements(child)]

    def _is_paragraph(self, element: Element, inner: list[Element]) -> bool:
        # A formula's parts lie under one another too, but they do not spell its label.
        if not inner or (is_formula(element) and characters_of(element) != characters_of(*inner)):
            return False
        return "\n" in transcription(element) or self._are_stacked(inner)

    def _are_stacked(self, elements: list[Element]) -> bool:
        """Whether one group of several characters lies under the one before, as a new line does."""
        phrases = [element for element in elements if not SYMBOL.fullmatch(transcription(element))]
        inks = [np.vstack(strokes) for element in phrases if (strokes := self.strokes(self.document.parts(element)))]
        return any(
            np.median(lower[:, 1]) > upper[:, 1].max() and lower[:, 0].min() < np.median(upper[:, 0])
            for upper, lower in pairwise(inks)
        )

    def _is_symbol_list(self, element: Element) -> bool:
        """CROHME groups a formula's symbols under a heading such as `Segmentation`, which is not their label."""
        if element is self.document.root or not re.fullmatch(r"[A-Za-z ]{4,}", transcription(element)):
            return False
        inner = self._inner_lines(element)
        symbols = bool(inner) and all(SYMBOL.fullmatch(transcription(part)) for part in inner)
        return symbols and not characters_of(*inner) <= characters_of(element)


def has_unlabelled_ink(label: str, parts: list[Element]) -> bool:
    """A drawing, a placeholder, or a word without a transcription among words that have one."""
    words = [transcription(part) for part in parts if type_of(part) in ("word", "symbol")]
    drawings = any(NOT_WRITING.match(type_of(part)) for part in parts)
    return drawings or bool(words and PLACEHOLDER.search(label)) or (any(words) and not all(words))
