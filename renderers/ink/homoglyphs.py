"""Characters that a pen writes alike, so that one may borrow the other's ink while the label keeps its own."""

FULL_WIDTH = {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}
SAME_SHAPE = dict(
    zip("￥￡￠―─－−‐‑・•‧∙⋯〜｡､｢｣﹑﹐﹔﹕﹖﹗○∶⟨⟩", "¥£¢——----····…~。、「」、,;:?!〇:〈〉", strict=True)
)
HOMOGLYPHS = FULL_WIDTH | SAME_SHAPE


def canonical_form(character: str) -> str:
    """The character under which the shared ink is stored: `,` for `，`."""
    return HOMOGLYPHS.get(character, character)
