"""What a style source holds, for `synthgen inspect`."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from synthgen.configs.styles import StyleSettings
from synthgen.renderers.arrays import Rgb
from synthgen.renderers.skips import Skips
from synthgen.renderers.styles.photo_styles import PhotoStyles, open_source

LINES_SAMPLED = 200
MAX_GROUPS = 12
BLUE_CAST = 8  # grey levels; photographed paper is usually warm, so this much blue is suspect


def describe_styles(
    path: Path, settings: StyleSettings, height: int, workers: int | None = None
) -> tuple[dict[str, Any], PhotoStyles]:
    skips = Skips()
    styles = PhotoStyles([open_source(path, settings, height, skips, workers)], height, dict(skips.counts))
    rows = styles.caches[0].rows()
    groups = Counter(row["group"] for row in rows if row["group"])
    papers = [np.median(image, axis=(0, 1)) for image in example_styles(styles, LINES_SAMPLED)]
    red, green, blue = np.median(papers, axis=0).astype(int).tolist()
    description = {
        "kind": styles.provenance[0]["kind"],
        "lines": len(styles),
        "blank_lines": sum(row["blank"] for row in rows),
        "pages": len({row["page"] for row in rows}),
        "groups": dict(groups.most_common(MAX_GROUPS)),
        **{key: spread([row[key] for row in rows]) for key in ("height", "width", "contrast")},
        "paper_colour": f"#{red:02x}{green:02x}{blue:02x}",
        "skips": dict(skips.counts),
        "skipped": skips.names,
        "licence": styles.provenance[0]["licence"],
    }
    if blue - red > BLUE_CAST:
        description["note"] = "The paper looks blue. If the sheet's colours are wrong, change swap_red_blue."
    return description, styles


def spread(values: list[float]) -> dict[str, float]:
    ordered = sorted(values)
    return {"min": ordered[0], "median": ordered[len(ordered) // 2], "max": ordered[-1]}


def example_styles(styles: PhotoStyles, count: int) -> list[Rgb]:
    """Spread evenly over the source."""
    return [styles.image(index) for index in np.linspace(0, len(styles) - 1, min(count, len(styles))).astype(int)]
