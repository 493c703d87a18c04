"""Numbers, amounts and dates as a language writes them, by Unicode's CLDR."""

from datetime import date
from random import Random

from babel import Locale
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal, format_percent

from synthgen.renderers.text.cleaning import clean
from synthgen.renderers.text.conventions import conventions_of


class Numbers:
    def __init__(self, language: str) -> None:
        self._locale = Locale.parse(language, sep="-")
        self._conventions = conventions_of(language)

    def sample(self, rng: Random) -> str:
        digits = rng.choice(self._conventions.digits)
        return clean(self._formatted(rng)).translate(str.maketrans("0123456789", digits))

    def _formatted(self, rng: Random) -> str:
        kind, locale = rng.random(), self._locale
        year, large = rng.randint(1800 if rng.random() < 0.2 else 1940, 2039), int(10 ** rng.uniform(2, 6))
        if kind < 0.35:
            return str(rng.randint(1, rng.choice([9, 31, 99, 999])))
        if kind < 0.55:
            return str(year)
        if kind < 0.75:
            day = date(year, rng.randint(1, 12), rng.randint(1, 28))
            return format_date(day, rng.choice(["short", "long"]), locale)
        if kind < 0.85:
            return format_decimal(large / rng.choice([1, 1, 100]), locale=locale)
        if kind < 0.9:
            return format_currency(large / 100, self._conventions.currency, locale=locale)
        if kind < 0.95:
            return format_percent(rng.randint(1, 100) / 100, locale=locale)
        return f"{rng.randint(0, 23)}:{rng.randint(0, 59):02}"
