"""Outside programs that some tests need. .ci/install-tools installs them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TOOLS = Path(sys.prefix, "tools")


def lacking(what):
    (pytest.fail if os.environ.get("SYNTHGEN_REQUIRE_ALL") else pytest.skip)(f"needs {what}")


def program(name):
    path = os.pathsep.join([*map(str, TOOLS.glob("*/bin")), os.environ["PATH"]])
    return shutil.which(name, path=path) or lacking(f"{name}: run .ci/install-tools")


def library(name):
    return TOOLS / name if (TOOLS / name).is_dir() else lacking(f"{name}: run .ci/install-tools")


def unshared(kind, script, *arguments):
    """A command line that runs a shell script in a new `mount` or `net` namespace."""
    command = [program("unshare"), "--map-root-user", f"--{kind}"]
    if subprocess.run([*command, "true"], capture_output=True).returncode:
        lacking("unprivileged namespaces")
    return [*command, "sh", "-c", script, "sh", *map(str, arguments)]
