"""Real processes meet real faults, and must end byte-equal to the unbroken run."""

import os
import signal

import pytest
from jobs import GENERATE, Run, alive, build_without_ray, contents, wait_for
from tools import unshared

from synthgen.configs.base import load_settings
from synthgen.configs.generate import GenerateSettings

pytestmark = pytest.mark.slow


def only_whole_shards(out):
    return all([path.name for path in shard.iterdir()] == ["data.mdb"] for shard in out.glob("lmdb/*"))


def test_a_larger_n_extends_a_short_shard_while_an_actor_and_the_writer_are_killed(
    generate, config, faults, reference, tmp_path
):
    out = build_without_ray(load_settings(GenerateSettings, [config], out=tmp_path / "out", n=75))
    first = (out / "lmdb/shard-00000/data.mdb").stat().st_ino
    faults.set("kill-worker-once", 130)
    faults.set("kill-writer-once", 60)
    generate(out, "--workers", 1, env=faults.env).finish()
    assert faults.seen("kill-worker-once") and faults.seen("kill-writer-once")
    assert contents(out) == reference.contents
    assert (out / "lmdb/shard-00000/data.mdb").stat().st_ino == first


def test_ctrl_c_then_sigterm_then_a_killed_driver_then_two_commands_at_once(generate, faults, reference, tmp_path):
    out = tmp_path / "out"
    for send, number, held_at in ((os.killpg, signal.SIGINT, 70), (os.kill, signal.SIGTERM, 130)):
        faults.clear()
        faults.set("hold-workers", held_at)  # They would never finish, so a stop cannot be waiting for them.
        run = generate(out, env=faults.env)
        run.until(lambda: len(faults.seen("hold-workers")) == 2)
        family = run.family()
        send(run.process.pid, number)
        run.finish(code=128 + number, seconds=60)
        assert not alive(family) and not list(run.scratch.iterdir())
        assert only_whole_shards(out)
    assert "seed (0 there, 1 here)" in generate(out, "--seed", 1).finish(code=2)

    faults.clear()
    faults.set("hold-workers", 270)
    faults.set("hold-writer", 120)
    run = generate(out, env=faults.env)
    run.until(lambda: faults.seen("hold-writer") and faults.seen("hold-workers"))
    assert min(entry["index"] for entry in faults.entries("prepare")) >= 70, "finished work was done again"
    family = run.family()
    run.process.kill()
    faults.clear()  # The writer and the workers go on publishing with no driver.
    twins = [generate(out, "--workers", 1) for _ in range(2)]
    assert "the job was killed" in run.finish(code=-signal.SIGKILL)
    wait_for(lambda: not alive(family))
    for twin in twins:
        twin.finish()
    assert contents(out) == reference.contents


def test_a_full_disk_stops_the_job_and_loses_nothing(generate, config, reference, tmp_path):
    disk, out = tmp_path / "disk", tmp_path / "out"
    disk.mkdir()
    kilobytes = sum(path.stat().st_size for path in reference.out.rglob("*")) * 2 // 3 // 1024
    script = f'mount -t tmpfs -o size={kilobytes}k none disk && "$@"; code=$?; cp -r disk/out out; exit $code'
    command = unshared("mount", script, *GENERATE, "--config", config, "--workers", 1, "--out", disk / "out")
    stderr = Run(command, cwd=tmp_path).finish(code=1)
    assert "No space left on device" in stderr and "run the same command" in stderr
    assert only_whole_shards(out) and list(out.glob("**/*.parquet"))
    generate(out).finish()
    assert contents(out) == reference.contents


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("raise", "failed: ValueError: the ink ran dry (in sample 3)"),
        ("kill-worker", "begins at sample 0. Its worker keeps dying"),
    ],
)
def test_a_chunk_that_always_fails_ends_the_job_with_its_cause(generate, faults, tmp_path, fault, cause):
    faults.set(fault, 3)
    stderr = generate(tmp_path / "out", "--workers", 1, "--n", 20, env=faults.env).finish(code=1)
    assert cause in stderr and len(stderr) < 1200


def test_verify_names_exactly_the_damaged_shards_and_generate_rebuilds_exactly_those(cli, generate, copy, reference):
    files = sorted(copy.glob("lmdb/*/data.mdb"))
    inodes = [file.stat().st_ino for file in files]
    files[0].unlink()
    os.truncate(files[2], 8192)
    with files[3].open("r+b") as file:
        file.seek(20_000)
        file.write(b"rot")
    (copy / "samples/shard-00005.parquet").write_bytes(b"")

    result = cli("verify", copy)
    named = [" ".join(line.split()[:2]) for line in result.stdout.splitlines()]
    assert result.returncode == 1
    assert named == ["shard-00000: missing", "shard-00002: truncated", "shard-00003: altered", "shard-00005: truncated"]

    assert "Building 4 shard(s)" in generate(copy).finish()
    assert contents(copy) == reference.contents
    assert [files[number].stat().st_ino for number in (1, 4)] == [inodes[1], inodes[4]]
    assert cli("verify", copy).returncode == 0
