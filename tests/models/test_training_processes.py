"""The command, in processes of its own: killed, resumed and spread over two."""

import json
import os
import signal
import socket
import subprocess
import sys
import time

import pytest
import torch
from safetensors.torch import load_file
from toy_training import toy_settings, write_config, write_photos

from synthgen.models.training.trainer import train

RECIPE = {"steps": 40, "log_every": 2, "loss": {"adversarial": {"weight": 0.1, "width": 4, "start": 0.05}}}


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return write_photos(tmp_path_factory.mktemp("photos"))


@pytest.fixture(autouse=True)
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def logged(folder):
    rows = (folder / "log.jsonl").read_text().split("\n")[:-1] if (folder / "log.jsonl").exists() else []
    return [row for row in map(json.loads, rows) if row["kind"] == "train"]


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_weights(tmp_path, photos, caplog):
    unbroken = train(toy_settings(tmp_path, photos, out="unbroken", **RECIPE))

    config, out = write_config(tmp_path, **RECIPE, checkpoint_seconds=0, workers=2), tmp_path / "killed"
    command = [sys.executable, "-m", "synthgen", "train", "--styles", photos, "--config", config, "--out", out]
    process = subprocess.Popen(command, env={**os.environ, "OMP_NUM_THREADS": "1"})
    while process.poll() is None and len(logged(out)) < 4:
        time.sleep(0.01)
    process.kill()
    assert process.wait() == -signal.SIGKILL
    assert not (out / "model.json").exists()

    with caplog.at_level("INFO"):
        train(toy_settings(tmp_path, photos, out="killed", **RECIPE))
    assert "Resuming after step" in caplog.text
    for name in ("model.safetensors", "model.onnx", "checkpoint.safetensors"):
        assert (out / name).read_bytes() == (unbroken / name).read_bytes()
    assert [row["step"] for row in logged(out)] == list(range(2, 41, 2))


@pytest.mark.slow
def test_two_processes_learn_what_one_does(tmp_path, photos):
    recipe = {**RECIPE, "steps": 4}
    # A crop at a time, as each of the two has: Adam's first steps would magnify any difference in rounding.
    alone = train(toy_settings(tmp_path, photos, out="alone", crops_at_once=1, **recipe))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    arguments = ["train", "--styles", photos, "--config", write_config(tmp_path, **recipe), "--out", tmp_path / "two"]
    loopback = {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1)}
    result = subprocess.run(
        [sys.executable, *torchrun, "-m", "synthgen", *arguments],
        env={**os.environ, **loopback, "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == 0, result.stderr
    assert result.stderr.count("Training on") == 1

    one, two = (load_file(folder / "checkpoint.safetensors") for folder in (alone, tmp_path / "two"))
    for owner in ("network", "discriminator"):
        names = [name for name in one if name.startswith(f"adam/{owner}") and name.endswith("exp_avg")]
        ours, theirs = (torch.cat([state[name].flatten() for name in names]) for state in (one, two))
        assert (ours - theirs).norm() < 1e-5 * ours.norm()


@pytest.mark.parametrize("command", ["train", "evaluate"])
def test_the_command_says_what_to_give_or_install(tmp_path, cli, command):
    result = cli(command, cwd=tmp_path)
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)
    assert "--styles" in result.stderr

    without_torch = "import sys; sys.modules['torch'] = None; from synthgen.cli import main; main()"
    arguments = [sys.executable, "-c", without_torch, command, "--styles", "."]
    result = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)
    assert "'.[train]'" in result.stderr
    assert not list(tmp_path.iterdir())
