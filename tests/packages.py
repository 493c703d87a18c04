"""Stand-ins for other releases of synthgen."""

import os
import shutil
from pathlib import Path

import synthgen


def edited_package(folder, file, old, new):
    """The environment that runs a copy of the package with one edit. Run it outside the checkout."""
    package = shutil.copytree(Path(synthgen.__file__).parent, folder / "synthgen")
    text = (package / file).read_text(encoding="utf-8")
    assert text.count(old) == 1
    (package / file).write_text(text.replace(old, new), encoding="utf-8")
    return os.environ | {"PYTHONPATH": str(folder)}
