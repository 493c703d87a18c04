"""Recognises files that are not prose, whose tags, timestamps or code would otherwise become labels."""

import re
from collections.abc import Sequence

AS_TEXT = "Save its text as a .txt or .csv file."
BINARY = {
    b"%PDF-": "a PDF. Extract its text first, such as with `pdftotext`.",
    b"PK\x03\x04": f"a Word, Excel or other zipped document. {AS_TEXT}",
    b"\xd0\xcf\x11\xe0": f"a Word or Excel document. {AS_TEXT}",
    b"PAR1\x15": f"a Parquet table. {AS_TEXT}",
    b"ARROW1\x00": f"an Arrow table. {AS_TEXT}",
    b"SQLite format 3\x00": f"a database. {AS_TEXT}",
    **dict.fromkeys((b"\x89PNG", b"\xff\xd8\xff"), "a picture. Photos of handwriting go to --styles."),
    **dict.fromkeys(
        (b"\x1f\x8b", b"BZh91AY", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"Rar!\x1a"),
        "compressed. Unpack it first.",
    ),
}
CODE_SUFFIXES = {
    *(".c", ".cpp", ".css", ".go", ".ini", ".java", ".js", ".php", ".py", ".rs", ".sh", ".sql", ".toml", ".ts"),
    *(".adoc", ".bib", ".eml", ".org", ".rst", ".tex", ".yaml", ".yml"),
}
# What such a file begins with.
OPENINGS = {
    "HTML or XML": r"<\?xml\s|<!doctype\s|<html[\s>]",
    "RTF": r"\{\\rtf",
    "a subtitle file": r"WEBVTT\b|\[Script Info\]",
    "LaTeX": r"(%.*\n)*\\documentclass",
    "a Praat TextGrid": r'File type = "ooTextFile',
}
# What its lines hold, and the least share of them that must.
LINES = {
    "CoNLL-U": (r"^\d+([-.]\d+)?(\t[^\t]+){5}\t(\d+|_)(\t[^\t]+){3}$|^# (sent_id|text) = ", 0.5),
    "tagged in the CoNLL way": (r"^\S+(\s+\S+){0,3}\s+(O|[BIESM]-[A-Za-z_.]+)$", 0.9),
    "a subtitle file": (r"\d:\d\d[.,]\d+ ?(-->|,) ?\d+:\d\d|^\[\d+:\d\d[.:]\d+\]|^\{\d+\}\{\d+\}", 0.15),
    "a gettext catalogue": (r'^msg(id|str) "', 0.15),
    "LaTeX": (r"^\\(begin|end|(sub)*section|item|usepackage)\b", 0.2),
    "HTML with escaped characters": (r"&(amp|quot|lt|gt|nbsp|apos|#\d+|#x[\da-fA-F]+);", 0.3),
    "BBCode": (r"\[/(b|i|u|url|quote|img|color|size)\]", 0.3),
    "JSON": (r'^\[?\{\s*"[^"]*"\s*:.*\}\]?$', 0.9),
    "wiki markup": (r"\[\[[^\]]+\]\]|^==+[^=]+==+$|'''\w", 0.3),
}
TAG = re.compile(r"</[a-zA-Z][\w:.-]*>|<[a-zA-Z][\w:.-]*(\s+[\w:.-]+=[^<>]*|\s*/)?>")
MARKDOWN = [r"^#{1,6} \S", r"^(```|~~~)", r"\[[^\]]*\]\([^)\s]+\)", r"\*\*\S[^*]*\*\*", r"`[^`]+`", r"\| ?:?-{3,}"]
MARKDOWN_ONLY = [r"^([-*+>]) \S", r"^(===+|---+)$", r"(^|\s)[*_]\w[^*_]*[*_]"]  # Plain text has these too.


def binary_kind(data: bytes) -> str | None:
    """What the file is, and what to do about it."""
    return next((kind for start, kind in BINARY.items() if data.startswith(start)), None)


def markup_kind(lines: Sequence[str], suffix: str = "") -> str | None:
    """`lines` are a file's first lines that are not blank. A stray tag or asterisk in prose is not markup."""
    lines = [line.strip()[:2000] for line in lines]
    head = "\n".join(lines[:20])
    for kind, opening in OPENINGS.items():
        if re.match(opening, head, re.IGNORECASE):
            return kind
    for kind, (pattern, share) in LINES.items():
        if matching(pattern, lines) >= max(1 if suffix in (".srt", ".lrc", ".sbv") else 2, share * len(lines)):
            return kind
    if is_tagged(lines, suffix):
        return "HTML or XML"
    if is_markdown(lines, suffix):
        return "Markdown"
    return "code or markup" if suffix in CODE_SUFFIXES else None


def matching(pattern: str, lines: Sequence[str]) -> int:
    return sum(map(bool, map(re.compile(pattern).search, lines)))


def is_tagged(lines: Sequence[str], suffix: str) -> bool:
    tags = [len(TAG.findall(line)) for line in lines]
    tagged = sum(map(bool, tags))
    if suffix in (".htm", ".html", ".sgm", ".svg", ".tmx", ".xhtml", ".xml"):
        return tagged > 0
    # A first line that is one opening tag, which a later line closes, wraps a document.
    root = re.fullmatch(r"<([\w:.-]+)(\s[^<>]*)?>", lines[0]) if lines else None
    wrapped = root and (root[2] or any(line.endswith(f"</{root[1]}>") for line in lines[1:]))
    return bool(wrapped and tagged > 1) or (sum(tags) >= 4 and 2 * tagged > len(lines))


def is_markdown(lines: Sequence[str], suffix: str) -> bool:
    counts = [matching(pattern, lines) for pattern in MARKDOWN]
    if suffix in (".md", ".markdown", ".mdx"):
        return any(counts) or any(matching(pattern, lines) for pattern in MARKDOWN_ONLY)
    return sum(map(bool, counts)) >= 2 and sum(counts) >= max(3, 0.15 * len(lines))
