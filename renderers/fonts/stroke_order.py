"""A plausible order and direction for a glyph's recovered strokes. Points are complex, x + iy, with y down."""

import numpy as np

from synthgen.renderers.arrays import Points

PART_OVERLAP = 0.12  # of the glyph's size: parts that overlap less are written one after the other


def in_square_order(strokes: list[Points]) -> list[Points]:
    """As hanzi, kana and hangul are written: downwards and to the right, the left part first, then the upper."""
    strokes = [stroke if downhill(stroke[-1] - stroke[0]) >= 0 else stroke[::-1] for stroke in strokes]
    boxes = np.array([(s.real.min(), s.imag.min(), s.real.max(), s.imag.max()) for s in strokes])
    overlap = PART_OVERLAP * (boxes[:, 2:].max(0) - boxes[:, :2].min(0)).max()

    def ordered(part: list[int]) -> list[int]:
        cuts = []
        for axis in (0, 1) if len(part) > 1 else ():
            along = sorted(part, key=lambda stroke: boxes[stroke, axis] + boxes[stroke, axis + 2])
            reached = np.maximum.accumulate(boxes[along, axis + 2])[:-1]
            gaps = np.minimum.accumulate(boxes[along[::-1], axis])[::-1][1:] - reached
            cuts.append((gaps.max(), along, int(gaps.argmax()) + 1))
        if cuts and (best := max(cuts))[0] > -overlap:
            return ordered(best[1][: best[2]]) + ordered(best[1][best[2] :])
        return sorted(part, key=lambda stroke: downhill(strokes[stroke][0]))

    return [strokes[stroke] for stroke in ordered(list(range(len(strokes))))]


def downhill(step: complex) -> float:
    return step.imag + 0.45 * step.real


def in_running_order(strokes: list[Points], leftwards: bool) -> list[Points]:
    """As letters are written: along the line, and stems from the top."""
    forward = -1 if leftwards else 1

    def progress(step: complex) -> float:
        return forward * step.real + 0.45 * step.imag

    strokes = [stroke if progress(stroke[-1] - stroke[0]) >= 0 else stroke[::-1] for stroke in strokes]
    return sorted(strokes, key=lambda stroke: forward * stroke.real.mean())
