"""All sources of ink and text, opened in this process and mixed by weight."""

import hashlib
import json
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

from synthgen.configs.content import BUILTIN, ContentSettings, InkSetting
from synthgen.configs.errors import UserError
from synthgen.renderers.files import clean_name
from synthgen.renderers.ink import builtin
from synthgen.renderers.ink.glyph_bank import GlyphBank
from synthgen.renderers.ink.hands import Hands
from synthgen.renderers.ink.index import InkIndex
from synthgen.renderers.ink.line_bank import LineBank
from synthgen.renderers.ink.schedule import Schedule, Turns
from synthgen.renderers.ink.strokes import GlyphText, InkLine
from synthgen.renderers.text.labels import Labels
from synthgen.renderers.text.order import shuffled

CASIA_LICENCE = "CASIA's data is for research only; commercial use is licensed separately."
OWN_LICENCE = "Your own ink: its licence applies."


class Mixer:
    def __init__(self, settings: ContentSettings, seed: int) -> None:
        self._seed = seed
        self._banks: list[GlyphBank | LineBank | None] = []  # None is the built-in strokes
        self._weights: list[float] = []
        self._digests: list[str] = []
        self.skips: Counter[str] = Counter()
        self.provenance: list[dict[str, Any]] = []
        self.longest_label = 0
        for source in settings.ink or [InkSetting(path=BUILTIN)]:
            if isinstance(source.path, Path):
                self._add_files(source.path, source.weight)
            else:
                self._banks.append(None)
                self._weights.append(source.weight)
                self._digests.append(BUILTIN)
        self._schedule = Schedule(self._weights)
        self._turns = [Turns(self._schedule, [source]) for source in range(len(self._banks))]
        glyph_sources = [source for source, bank in enumerate(self._banks) if not isinstance(bank, LineBank)]
        self._text_turns = Turns(self._schedule, glyph_sources)
        self.notices: list[str] = []
        self.least_count = 0
        if glyph_sources:
            self._add_text(settings)
        elif settings.text or settings.dictionary:
            raise UserError(
                f"Nothing would use {'--text' if settings.text else 'the dictionary'}: line ink brings its own labels. "
                "Leave it out, or add glyph ink with --ink builtin or a POT file."
            )
        self.digest = hashlib.sha256(json.dumps([self._digests, self._schedule.slots]).encode()).hexdigest()

    def _add_files(self, path: Path, weight: float) -> None:
        index = InkIndex(path)
        banks = [bank for bank in (index.glyphs, index.lines) if bank is not None]
        if not banks:
            reasons = "; ".join(f"{reason}: {count:,}" for reason, count in index.skips.items()) or "it is empty"
            advice = "Give other --ink." if index.files else "To use a test split, name its archive or file directly."
            raise UserError(f"{path} holds no usable ink ({reasons}). {advice}")
        self._banks += banks
        self._weights += [weight / len(banks)] * len(banks)
        self._digests.append(index.digest)
        self.skips.update({f"ink: {reason}": count for reason, count in index.skips.items()})
        licence = OWN_LICENCE if index.kinds == ["InkML"] else CASIA_LICENCE
        kind, count = f"{', '.join(index.kinds)} ink", sum(map(len, banks))
        self.provenance.append({"name": clean_name(path.name), "kind": kind, "count": count, "licence": licence})
        if index.lines is not None:
            self.longest_label = max(self.longest_label, *map(len, index.lines.labels))

    def _add_text(self, settings: ContentSettings) -> None:
        self._hands = Hands([bank for bank in self._banks if isinstance(bank, GlyphBank)])
        self._labels = labels = Labels(settings, self._hands.alphabet, self._seed)
        self._digests += [builtin.builtin_digest(), labels.digest]
        self.skips.update(labels.skips)
        count = len(builtin.builtin_characters())
        self.provenance += [{"name": BUILTIN, "kind": "strokes", "count": count, "licence": builtin.LICENCE}]
        self.provenance += labels.provenance
        self.longest_label = max(self.longest_label, labels.longest)
        self.notices = labels.notices
        if labels.balancing:
            self.least_count = self._text_turns.index_of(labels.balancing - 1) + 1

    def draw(self, index: int) -> GlyphText | InkLine:
        source = self._schedule.pattern[index % len(self._schedule.pattern)]
        bank = self._banks[source]
        if isinstance(bank, LineBank):
            return bank.line(shuffled(self._turns[source].turn_of(index), len(bank), f"{self._seed}/lines/{source}"))
        label = self._labels.label(self._text_turns.turn_of(index))
        return self._hands.write(label, bank, Random(f"{self._seed}/writer/{index}"))
