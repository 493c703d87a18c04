"""The `synthgen` command."""

import logging
import sys

import typer

from synthgen.commands.evaluate import evaluate
from synthgen.commands.export import export
from synthgen.commands.generate import generate
from synthgen.commands.inspect import inspect
from synthgen.commands.preview import preview
from synthgen.commands.train import train
from synthgen.commands.verify import verify
from synthgen.configs.errors import UserError
from synthgen.pipeline.errors import JobError

app = typer.Typer(
    help="Labelled, photo-like handwritten text lines for training OCR.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (generate, preview, train, evaluate, inspect, verify, export):
    app.command()(command)


def main() -> None:
    log = logging.getLogger("synthgen")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app()
    except (UserError, JobError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UserError) else 1)
