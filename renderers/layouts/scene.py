"""A sample from ink on paper to the finished picture, in any layout."""

from dataclasses import dataclass, replace
from typing import Any, Self

import cv2
import numpy as np

from synthgen.renderers.arrays import Floats, Grey, Rgb
from synthgen.renderers.compositing import paint
from synthgen.renderers.compositing.camera import Camera
from synthgen.renderers.compositing.check import find_fault
from synthgen.renderers.layouts import marks
from synthgen.renderers.layouts.draft import Draft
from synthgen.renderers.layouts.photograph import View, boxes_of, outline_of
from synthgen.renderers.layouts.printing import prompts_for


@dataclass(frozen=True)
class Scene:
    draft: Draft
    image: Rgb  # A page is still flat.
    pen: Floats
    known: Grey | None  # non-zero on print and marks that are there on purpose

    @classmethod
    def of(
        cls,
        draft: Draft,
        paper: Rgb,
        ruling: Grey | None,
        pen: Floats,
        width: float,
        rendered: Rgb | None,
        flow: Grey | None = None,
    ) -> Self:
        """The network's strokes on the paper, or else those of a flat pen."""
        if printed := draft.printed:
            paper, ruling = paint.apply_ink(paper, paint.tinted(printed.coverage, printed.absorbed)), printed.coverage
        column = 0
        for left, top, skeleton in places_of(draft):
            at = window_of((left, top, skeleton))
            window, own_flow = paper[at], None if flow is None else flow[at]
            if rendered is None:
                window[:] = paint.paint_on(window, skeleton, pen, width, own_flow)
            else:
                strokes = rendered[:, column : column + skeleton.shape[1]]
                window[:] = paint.move_ink(strokes, skeleton, window, pen, own_flow)
            column += skeleton.shape[1]
        return cls(draft, paper, pen, ruling)

    @classmethod
    def plain(cls, draft: Draft) -> Self:
        """A fine dark pen on blank paper, with nothing added: legible whatever the styles are."""
        if mess := draft.draws.get("mess"):
            kept = {kind: mess[kind] for kind in mess.keys() - {*marks.KINDS, "black_and_white"}}
            draft = replace(draft, draws=draft.draws | {"mess": dict(sorted(kept.items()))})
        size = (draft.sheet.height, draft.sheet.width) if draft.sheet else draft.skeleton.shape
        paper = np.full((*size, 3), paint.PLAIN_PAPER, np.uint8)
        return cls.of(draft, paper, None, paint.PLAIN_PEN, paint.plain_pen_width(len(draft.skeleton)), None)

    @property
    def mess(self) -> dict[str, Any]:
        return self.draft.draws.get("mess", {})

    @property
    def strokes(self) -> Grey:
        """The skeleton of all the writing."""
        strokes = np.zeros(self.image.shape[:2], np.uint8)
        for place in places_of(self.draft):
            strokes[window_of(place)] |= place[2]
        return strokes

    def exposed(self, camera: Camera, language: str | None, rng: np.random.Generator) -> Self:
        image, known, height = self.image, self.known, len(self.draft.skeleton)
        if not self.mess.keys().isdisjoint(marks.KINDS):
            words = list(prompts_for(language, self.draft.label).values())
            image, marked = marks.add_marks(image, places_of(self.draft), self.mess, self.pen, words, rng)
            known = marked if known is None else known | marked
        image = camera.apply(image, rng, height)
        if "black_and_white" in self.mess:
            image = marks.in_black_and_white(image, self.strokes, height, rng)
        return replace(self, image=image, known=known)

    def fault(self) -> str | None:
        """Why some line does not truly show its writing."""
        if not (sheet := self.draft.sheet):
            return find_fault(self.image, self.draft.skeleton, self.draft.boxes, self.known)
        known = self.strokes if self.known is None else self.strokes | self.known  # A row's neighbours are no fault.
        windows = ((row, window_of((row.left, row.top, row.skeleton))) for row in sheet.rows)
        faults = (find_fault(self.image[at], row.skeleton, row.boxes, known[at]) for row, at in windows)
        return next(filter(None, faults), None)

    def photograph(
        self, is_negative: bool, scale: float, rng: np.random.Generator
    ) -> tuple[Rgb, list[list[int]] | None, list[dict[str, Any]] | None]:
        """The image as it is stored, its characters' boxes, and a page's lines."""
        image, boxes, lines = self.image, self.draft.boxes, None
        if is_negative:
            image = 255 - image
        elif "dark_ground" in self.mess:
            image = marks.on_dark_ground(image, rng)
        if sheet := self.draft.sheet:
            view = View.sample(sheet, "tilt" in self.mess, "curve" in self.mess, rng)
            image, boxes = view.photograph(image, rng), boxes_of(sheet, view)
            lines = [outline_of(row, view, scale) for row in sheet.rows]
        if scale != 1:
            size = [max(1, round(side * scale)) for side in image.shape[1::-1]]
            image = cv2.resize(image, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
        return image, None if boxes is None else np.rint(boxes * scale).astype(int).tolist(), lines


def places_of(draft: Draft) -> list[marks.Place]:
    return [(row.left, row.top, row.skeleton) for row in draft.sheet.rows] if draft.sheet else [(0, 0, draft.skeleton)]


def window_of(place: marks.Place) -> tuple[slice, slice]:
    left, top, skeleton = place
    return np.s_[top : top + len(skeleton), left : left + skeleton.shape[1]]
