"""What users install, run outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from tools import lacking

ROOT = Path(__file__).parents[1]


def install(requirement, target):
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--no-compile", "--target", target]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, requirement], check=True)
    return {path.relative_to(target) for path in (target / "synthgen").rglob("*")}


@pytest.mark.slow
def test_a_wheel_and_a_git_url_install_the_same_and_generate_beside_a_trainers_own_packages(tmp_path):
    if not (ROOT / ".git").exists():
        lacking("a git checkout")
    clone, site, project = tmp_path / "clone", tmp_path / "site", tmp_path / "trainer"
    subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", clone], check=True, capture_output=True)
    assert install(*clone.glob("dist/*.whl"), site) == install(f"git+{clone.as_uri()}", tmp_path / "from-git")
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {"bin", "synthgen"}

    for name in ("models", "pipeline", "configs"):
        (project / name).mkdir(parents=True)
        (project / name / "__init__.py").write_text("raise ImportError('this belongs to the trainer')")
    # -S skips the editable install's hook, so that only the wheel can be found.
    libraries = [entry for entry in sys.path if entry.endswith("site-packages")]
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), *libraries])}
    for arguments in (["generate", "--n", "8", "--workers", "1"], ["verify", "dataset"]):
        subprocess.run([sys.executable, "-S", "-m", "synthgen", *arguments], cwd=project, env=env, check=True)
    assert (project / "dataset/report.html").stat().st_size > 10_000
