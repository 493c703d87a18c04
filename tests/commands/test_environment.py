"""Every command, in surroundings that Python and Ray do not expect."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from jobs import Run
from tools import program, unshared

from synthgen import LineDataset
from synthgen.pipeline.ray.limits import failure_cause

SYNTHGEN = [sys.executable, "-m", "synthgen"]
DATASET = Path(__file__).parents[1] / "fixtures/0.1.0/dataset"
ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def in_shell(script, *arguments, **options):
    command = ["sh", "-c", script, "sh", *SYNTHGEN, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=400, **options)


@pytest.fixture
def job(tmp_path):
    (tmp_path / "文本.txt").write_text("天气很好", encoding="utf-8")
    (tmp_path / "job.yaml").write_text("renderer: paint\nheight: 32\nworkers: 1\ntext: 文本.txt", encoding="utf-8")
    return ["--config", "job.yaml", "--n", "2"]


def test_generate_needs_no_output_home_locale_or_high_soft_limit(job, tmp_path):
    """All at once, as each start of Ray takes seconds. A new user namespace makes even root obey the folder's mode."""
    (tmp_path / "home").mkdir(0o000)
    env = os.environ | ASCII | {"HOME": str(tmp_path / "home")}
    script = f'ulimit -Sn 40 && exec {program("unshare")} --user "$@" <&- >&- 2>&-'
    assert in_shell(script, "generate", *job, "--out", "数据", env=env, cwd=tmp_path).returncode == 0
    assert [label for _, label in LineDataset(tmp_path / "数据")] == ["天气很好"] * 2


@pytest.mark.parametrize("variables", [ASCII, {"PYTHONIOENCODING": "ascii"}])
def test_labels_and_paths_are_printed_whole_in_an_ascii_locale(job, tmp_path, variables):
    options = {"env": os.environ | variables, "cwd": tmp_path}
    assert in_shell('"$@"', "preview", *job, "--out", "图.png", **options).stdout == "天气很好\n" * 2
    assert "数据 is not a synthgen dataset" in in_shell('"$@"', "verify", "数据", **options).stderr


@pytest.mark.parametrize("arguments", [["--help"], ["verify", DATASET]])
def test_output_that_nobody_reads_is_dropped(arguments):
    result = in_shell('"$@" >&-', *arguments)
    assert (result.returncode, result.stderr) == (0, "")
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*SYNTHGEN, *arguments], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.parametrize("redirect", ["2>&-", "2>/dev/full"])
def test_an_error_keeps_its_exit_code_without_stderr(redirect, tmp_path):
    result = in_shell(f'"$@" {redirect}', "verify", tmp_path)
    assert (result.returncode, result.stdout) == (2, "")


def test_results_that_cannot_be_written_are_an_error():
    result = in_shell('"$@" >/dev/full', "verify", DATASET)
    assert (result.returncode, result.stderr) == (1, "error: standard output: No space left on device.\n")


def test_a_low_limit_on_open_files_is_named(job, tmp_path):
    result = in_shell('ulimit -n 40 && "$@"', "generate", *job, cwd=tmp_path)
    assert result.returncode == 1 and "`ulimit -n` allows (40)" in result.stderr.splitlines()[-1]


def test_a_limit_that_ray_meets_later_is_found_in_its_logs(tmp_path):
    (tmp_path / "session_latest/logs").mkdir(parents=True)
    assert failure_cause(tmp_path, "Its worker keeps dying") is None
    (tmp_path / "session_latest/logs/raylet.err").write_text("epoll: Too many open files")
    assert "ulimit -n" in failure_cause(tmp_path, "Its worker keeps dying")


@pytest.mark.slow
@pytest.mark.parametrize("moment", ["", "until [ -e /mnt/sg-*/session_latest/sockets/raylet ]; do sleep 0.1; done;"])
def test_a_temporary_folder_that_is_full_or_fills_up_is_named(job, tmp_path, moment):
    """Mounted on /mnt, as Ray needs a short path."""
    fill = f"{moment} head -c 7M /dev/zero >/mnt/ballast"
    script = f'mount -t tmpfs -o size=8m none /mnt; ({fill}) {"&" if moment else ";"} exec "$@"'
    command = unshared("mount", script, *SYNTHGEN, "generate", *job, "--n", 100_000)
    stderr = Run(["env", "TMPDIR=/mnt", *command], cwd=tmp_path).finish(code=1)
    assert "The temporary folder /mnt is full" in stderr and "set TMPDIR" in stderr


def test_a_picture_is_written_into_the_existing_file(job, tmp_path):
    sheet = tmp_path / "preview.png"
    assert in_shell('"$@" && chmod 600 preview.png && "$@"', "preview", *job, cwd=tmp_path).returncode == 0
    assert sheet.stat().st_mode & 0o777 == 0o600
