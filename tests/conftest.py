import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["SYNTHGEN_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def real_data():
    """Real ink and photos, which the project may not redistribute."""
    folder = Path(os.environ.get("SYNTHGEN_TEST_DATA", Path(__file__).parents[2] / "shared/data"))
    if not folder.is_dir():
        missing = pytest.fail if os.environ.get("SYNTHGEN_REQUIRE_ALL") else pytest.skip
        missing("no real data: set SYNTHGEN_TEST_DATA (docs/development.md)")
    return folder.resolve()


@pytest.fixture(scope="session")
def cli():
    """Runs the real command in its own process."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "synthgen", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=900, **options)

    return run
