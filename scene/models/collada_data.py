"""A COLLADA file's storage: its XML, the references between elements, and the numbers in them."""

import re
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import numpy as np

from scene.errors import SceneError
from scene.support import values
from scene.support.arrays import Floats
from scene.support.files import read_bytes, text_of, truncated

_CUT_SHORT = (expat.errors.XML_ERROR_NO_ELEMENTS, expat.errors.XML_ERROR_UNCLOSED_TOKEN)


class ColladaFile:
    """Elements go by their tags alone, as each version of the format has a namespace of its own."""

    def __init__(self, path: Path) -> None:
        self.root = _parse(text_of(read_bytes(path), errors="replace"))
        if self.root.tag != "COLLADA":
            raise SceneError(f"this is not a COLLADA file: its first element is {self.root.tag[:40]!r}")
        # Exporters give a node and its mesh the same id, so the tag is part of the key.
        self._named = {(element.tag, element.get("id")): element for element in self.root.iter() if element.get("id")}

    def find(self, url: str, *tags: str) -> Element:
        """The element with one of these tags that a reference names."""
        for name in (url.removeprefix("#"), unquote(url.removeprefix("#"))):
            for tag in tags:
                if (tag, name) in self._named:
                    return self._named[tag, name]
        raise SceneError(f"there is no <{tags[0]}> with the id {url[:80]!r}; export the model again")

    def source(self, owner: Element, semantic: str) -> Element:
        """The <source> that one of an element's inputs names."""
        return self.find(child(owner, f"input[@semantic='{semantic}']").attrib["source"], "source")

    def positions(self, vertices: Element) -> Floats:
        """The (n, 3) positions of a <vertices> element."""
        accessor = child(self.source(vertices, "POSITION"), "technique_common/accessor")
        stored = numbers(self.find(accessor.attrib["source"], "float_array", "int_array"))
        count = int(accessor.attrib["count"])
        stride = int(accessor.get("stride", 3))
        offset = int(accessor.get("offset", 0))
        # A parameter with no name is a gap in each row.
        columns = [at for at, param in enumerate(accessor.findall("param")) if param.get("name")][:3] or [0, 1, 2]
        if len(columns) < 3 or stride <= columns[-1] or offset < 0:
            raise SceneError("its positions do not have an X, a Y and a Z")
        if count < 0 or (count and offset + (count - 1) * stride + columns[-1] >= len(stored)):
            raise SceneError(f"its {count:,} positions do not fit in their array of {len(stored):,} numbers")
        return stored[offset + stride * np.arange(count)[:, None] + columns]


def child(element: Element, path: str) -> Element:
    """An element that the format requires."""
    if (found := element.find(path)) is None:
        raise SceneError(f"<{element.tag}> has no {path}; export the model again")
    return found


def numbers(element: Element) -> Floats:
    """The numbers in an element's text. Some exporters follow the user's locale, and write a decimal comma."""
    text = (element.text or "").replace(",", ".").replace("\n", " ").strip()
    try:
        return np.loadtxt([text], ndmin=1, comments=None) if text else np.empty(0)
    except ValueError as error:
        raise SceneError(f"<{element.tag}> holds something that is not a number ({str(error)[:100]})") from None


def exactly(count: int, element: Element) -> Floats:
    """The finite numbers of a transform."""
    found = numbers(element)
    if len(found) != count:
        raise values.wrong(f"<{element.tag}>", f"{count} numbers", found)
    return np.array([values.number(f"each entry of <{element.tag}>", entry) for entry in found.tolist()])


def _parse(text: str) -> Element:
    """The tree of elements. Expat opens no other file or address unless it is given a handler that does."""

    def refuse_definitions(name: str, system: str | None, public: str | None, has_definitions: bool) -> None:
        if has_definitions:
            raise SceneError("its DOCTYPE defines entities or the like, which are never expanded; export it again")

    builder = TreeBuilder()
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartDoctypeDeclHandler = refuse_definitions
    parser.StartElementHandler = lambda tag, attributes: builder.start(tag.rpartition(":")[2], attributes)
    parser.EndElementHandler = lambda tag: builder.end(tag.rpartition(":")[2])
    parser.CharacterDataHandler = builder.data
    try:
        # The text is decoded already, and a declaration is an error after a blank line.
        parser.Parse(re.sub(r"\A(\s*)<\?xml[^>]*>", r"\1", text.replace("\xa0", " ")).rstrip("\0"), True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        if cause in _CUT_SHORT:
            raise truncated(f"it stops in line {error.lineno} with an element still open") from None
        raise SceneError(f"line {error.lineno}, column {error.offset + 1}: not valid XML: {cause}") from None
    return builder.close()
