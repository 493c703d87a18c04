"""Opens font files, and rasterises their glyphs with HarfBuzz."""

import io
import logging

import numpy as np
import uharfbuzz as hb
from fontTools.ttLib import TTCollection, TTFont

from synthgen.renderers.arrays import Floats, Grey

MAX_GLYPH_EMS = 6  # a larger glyph is an ornament, or damaged
SHAPING_TABLES = {"cmap", "head", "hhea", "hmtx", "maxp", "GDEF", "GPOS", "GSUB", "kern", "morx", "kerx"}

logging.getLogger("fontTools").setLevel(logging.CRITICAL)  # It warns of every harmless quirk.


class DamagedFont(Exception):
    """Its text says what is wrong."""


def read_fonts(data: bytes) -> list["Outlines"]:
    """Each font of a TTF, OTF, TTC, WOFF or WOFF2 file."""
    try:
        stream = io.BytesIO(data)
        fonts = TTCollection(stream).fonts if data[:4] == b"ttcf" else [TTFont(stream)]
        return [Outlines({tag: font.reader[tag] for tag in font.reader.keys()}) for font in fonts]  # noqa: SIM118
    except DamagedFont:
        raise
    except Exception as error:  # fontTools reports damage with a dozen different types.
        raise DamagedFont(str(error) or type(error).__name__) from None


def font_file(tables: dict[str, bytes]) -> bytes:
    from fontTools.ttLib.sfnt import SFNTWriter

    stream = io.BytesIO()
    writer = SFNTWriter(stream, len(tables), "OTTO" if "CFF " in tables else "\0\1\0\0")
    for tag, table in sorted(tables.items()):
        writer[tag] = table
    writer.close()
    return stream.getvalue()


class Outlines:
    """One font. A variable font is taken at its default instance."""

    def __init__(self, tables: dict[str, bytes]) -> None:
        if tables.keys().isdisjoint({"glyf", "CFF ", "CFF2"}) or not {"cmap", "head", "hmtx"} <= tables.keys():
            raise DamagedFont("it has no outlines or no character map")
        self._tables = tables
        self.face = hb.Face(font_file(tables))
        self.font = hb.Font(self.face)
        self.glyph_of = {
            chr(code): self.font.get_nominal_glyph(code) for code in self.face.unicodes if code <= 0x10FFFF
        }
        self.name: str = self.face.get_name(hb.OTNameIdPredefined.FULL_NAME) or ""
        self.licence: str = self.face.get_name(hb.OTNameIdPredefined.LICENSE) or ""

    def without_outlines(self) -> bytes:
        """A font file that shapes text as this one does, and holds neither its outlines nor its names."""
        return font_file({tag: table for tag, table in self._tables.items() if tag in SHAPING_TABLES})

    def glyphs_reached(self, characters: set[str]) -> set[int]:
        """All that shaping these characters can give: ligatures and contextual forms too."""
        request = hb.SubsetInput()
        request.unicode_set.update(map(ord, characters))
        return set(hb.SubsetPlan(self.face, request).old_to_new_glyph_mapping)

    def rasterise(self, glyph: int, pixels_per_em: float) -> tuple[Grey, Floats] | None:
        """Its ink as 0 and 1 with y down, and the first pixel's offset from the glyph's origin. None if it is blank."""
        extents, scale = self.font.get_glyph_extents(glyph), pixels_per_em / self.face.upem
        if not extents or max(abs(extents.width), abs(extents.height)) > MAX_GLYPH_EMS * self.face.upem:
            return None
        pen = hb.RasterDraw()
        pen.transform = (scale, 0, 0, -scale, 0, 0)
        pen.draw_glyph(self.font, glyph)
        if (image := pen.render()) is None or not image.extents.width:
            return None
        box = image.extents
        coverage = np.frombuffer(image.buffer, np.uint8).reshape(box.height, box.stride)[:, : box.width]
        ink = (coverage > 80).astype(np.uint8)  # under half, so that hairlines hold together
        return (ink, np.array([box.x_origin, box.y_origin]) + 0.5) if ink.any() else None
