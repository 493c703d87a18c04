"""An evaluation's figures, each with its sample count and the weights behind it."""

from pydantic import BaseModel
from rich import box
from rich.console import Console
from rich.table import Table

FORMAT_VERSION = 1
FID_MIN_LINES = 10_000

# How each figure is titled and written, in the order shown.
ROWS = {
    "psnr": ("PSNR ↑", "{:.2f} dB"),
    "ssim": ("SSIM ↑", "{:.3f}"),
    "lpips": ("LPIPS ↓", "{:.3f}"),
    "fid": ("FID ↓", "{:.1f}"),
    "kid": ("KID ↓", "{:.4f}"),
    "kid_deviation": ("KID's deviation", "{:.4f}"),
    "whole_lines": ("Lines keeping 98% of strokes ↑", "{:.1%}"),
    "ghost_lines": ("Lines with ghost text ↓", "{:.1%}"),
    "grain": ("Grain's strength matched ↑", "{:.2f}"),
    "residue": ("Residue of faint writing ↓", "{:.3f}"),
    "restored_whole_lines": ("Paper restored: 98% of strokes ↑", "{:.1%}"),
    "restored_ghost_lines": ("Paper restored: ghost text ↓", "{:.1%}"),
    "restored_grain": ("Paper restored: grain matched ↑", "{:.2f}"),
    "restored_residue": ("Paper restored: residue ↓", "{:.3f}"),
    "character_errors": ("Characters misread ↓", "{:.1%}"),
}


class Figure(BaseModel):
    value: float
    samples: int
    weights: str | None = None


class Report(BaseModel):
    format_version: int = FORMAT_VERSION
    model: str
    variant: str
    style_lines: int
    skips: dict[str, int]
    figures: dict[str, Figure]
    notes: list[str]


def print_report(report: Report) -> None:
    table = Table("Measure", "Value", "Samples", "Weights", box=box.SIMPLE_HEAD)
    for key, (title, form) in ROWS.items():
        if figure := report.figures.get(key):
            table.add_row(title, form.format(figure.value), f"{figure.samples:,}", figure.weights)
    console = Console(markup=False, highlight=False)
    console.print(f"{report.variant} on {report.style_lines:,} real lines", table, sep="\n")
    for note in (*(f"Left out, {reason}: {count:,}" for reason, count in report.skips.items()), *report.notes):
        console.print(note)
