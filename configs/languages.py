"""The languages of the default text."""

from typing import Final

# Each language's script, by its ISO 15924 code.
SCRIPTS: Final = {
    "zh": "Hans",
    "zh-Hant": "Hant",
    "ja": "Jpan",
    "ko": "Kore",
    "el": "Grek",
    "hi": "Deva",
    **dict.fromkeys(["ar", "fa", "ur"], "Arab"),
    **dict.fromkeys(["bg", "mk", "ru", "uk"], "Cyrl"),
    **dict.fromkeys(["bs", "ca", "cs", "da", "de", "en", "es", "fi", "fil", "fr", "hr", "hu", "id", "is"], "Latn"),
    **dict.fromkeys(["it", "lt", "lv", "ms", "nb", "nl", "pl", "pt", "ro", "sk", "sl", "sr-Latn", "sv"], "Latn"),
    **dict.fromkeys(["tr", "vi"], "Latn"),
}
ALIASES: Final = {"no": "nb", "tl": "fil", "sh": "hr", **dict.fromkeys(["zh-tw", "zh-hk", "zh-mo"], "zh-Hant")}


def known_language(code: str) -> str:
    """The key of `SCRIPTS` for a code in any letter case. A region is dropped, so `pt_BR` is `pt`."""
    known = {key.lower(): key for key in SCRIPTS} | ALIASES
    language, *subtags = code.strip().lower().replace("_", "-").split("-")
    found = known.get("-".join([language, *subtags[:1]])) or known.get(language)
    scripts = {subtag.title() for subtag in subtags if len(subtag) == 4}
    if found is None or not scripts <= {SCRIPTS[found]}:
        raise ValueError(f"unknown language '{code}'; choose from {', '.join(sorted(SCRIPTS))}")
    return found
