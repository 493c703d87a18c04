"""An InkML file's XML, with its ids and the byte offset of each element."""

from typing import Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from synthgen.renderers.ink.formats.binary import MalformedFile

MAX_DEPTH = 64
GROUPS = ("traceGroup", "traceView")
ID_KEYS = ("{http://www.w3.org/XML/1998/namespace}id", "id")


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
            offset = max(0, builder.expat.ErrorByteIndex)
            raise MalformedFile(offset, f"it is not well-formed UTF-8 XML ({error})") from None
        self._offsets = builder.offsets
        if self.root.tag != "ink":
            raise self.error(self.root, "the outermost element is not <ink>")
        # By tag as well, since CROHME's traces, groups and MathML may share ids. The first of equal ids counts.
        self._by_id = {
            (node.tag, node.attrib[key]): node
            for node in reversed(list(self.root.iter()))
            for key in ID_KEYS
            if key in node.attrib
        }

    def error(self, element: Element, problem: str) -> MalformedFile:
        return MalformedFile(self._offsets[element], problem)

    def referred(self, element: Element, attribute: str, *tags: str) -> Element | None:
        """What the attribute refers to. None if it is absent, or names one of the standard's defaults."""
        name = element.get(attribute, "").strip().removeprefix("#")
        for tag in tags:
            if name and (tag, name) in self._by_id:
                return self._by_id[tag, name]
        if name and name.lower() != f"default{tags[0].lower()}":
            raise self.error(element, f"no {tags[0]} is named {name[:40]!r}")
        return None

    def parts(self, element: Element) -> list[Element]:
        """The element and every trace and group that it holds or refers to, each once."""
        found: dict[Element, None] = {}
        waiting = [element]
        while waiting:
            if (part := waiting.pop()) in found:
                continue
            found[part] = None
            waiting += [child for child in reversed(part) if child.tag in ("trace", *GROUPS)]
            if (target := self.referred(part, "traceDataRef", "trace", *GROUPS)) is not None:
                waiting.append(target)
        return list(found)
