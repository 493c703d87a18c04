"""The Dockerfile, the Slurm script and the KubeRay job."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from jobs import Run, contents
from tools import library, program

ROOT = Path(__file__).parents[2]
SBATCH = ROOT / "configs/cluster/generate.sbatch"


@pytest.mark.slow
def test_concurrent_slurm_tasks_make_one_dataset(cli, config, faults, reference, tmp_path):
    out = tmp_path / "out"
    faults.set("hold-workers", 0)
    runs = []
    for task, env in enumerate((os.environ, faults.env)):
        slurm = {"SLURM_ARRAY_TASK_ID": str(task), "SLURM_ARRAY_TASK_COUNT": "2", "SLURM_CPUS_PER_TASK": "1"}
        path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        runs.append(Run([SBATCH, "--config", config, "--out", out], env | slurm | path))

    assert "3 of 6 are left to other parts" in runs[0].finish()
    result = cli("verify", out)
    assert result.returncode == 1 and not (out / "manifest.json").exists()
    assert [line[:11] for line in result.stdout.splitlines()] == ["shard-00001", "shard-00003", "shard-00005"]

    faults.clear("hold-workers")
    runs[1].finish()
    assert cli("verify", out).returncode == 0
    assert contents(out) == reference.contents


def test_the_linters_pass():
    subprocess.run([program("hadolint"), ROOT / "Dockerfile"], check=True)
    subprocess.run([program("shellcheck"), SBATCH, ROOT / ".ci/install-tools"], check=True)


def test_the_ray_jobs_pods_are_valid_kubernetes(tmp_path):
    cluster = yaml.safe_load((ROOT / "configs/cluster/rayjob.yaml").read_text())["spec"]["rayClusterSpec"]
    assert f"ARG RAY_VERSION={cluster['rayVersion']}\n" in (ROOT / "Dockerfile").read_text()
    groups = [cluster["headGroupSpec"], *cluster["workerGroupSpecs"]]
    pods = [{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "ray"}, **group["template"]} for group in groups]
    (tmp_path / "pods.yaml").write_text(yaml.safe_dump_all(pods))
    command = [sys.executable, program("kubernetes-validate"), "--strict", tmp_path / "pods.yaml"]
    subprocess.run(command, env=os.environ | {"PYTHONPATH": str(library("kubernetes"))}, check=True)
