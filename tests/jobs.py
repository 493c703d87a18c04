"""Runs `synthgen generate` as real processes, breaks it, and compares what it wrote."""

import hashlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import psutil

from synthgen.pipeline import generate
from synthgen.pipeline.generator import LineGenerator
from synthgen.pipeline.plan import gaps
from synthgen.pipeline.storage.chunks import Chunks, to_table
from synthgen.pipeline.storage.shards import commit_shard

GENERATE = [sys.executable, "-m", "synthgen", "generate"]
FAULT_HOOKS = Path(__file__).parent / "faults"


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return result


def contents(folder):
    """Every file's hash, and every folder."""
    return {
        path.relative_to(folder).as_posix(): path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest()
        for path in Path(folder).rglob("*")
    }


def build_without_ray(settings):
    """`generate` with the samples made in this process, and a chunk for each gap."""

    def build(job, inputs, folder, found):
        chunks, generator = Chunks(folder.store, job.spec.fingerprint), LineGenerator.from_inputs(inputs)
        for shard in found.to_build:
            for span in gaps(shard.span, chunks.spans()):
                chunks.write(span, to_table(list(generator.generate(range(*span)))))
            commit_shard(folder, shard, job.spec.fingerprint)

    with patch.object(generate, "_run_on_ray", build):
        generate.generate(settings)
    return Path(settings.out)


class Faults:
    """Steers tests/faults/sitecustomize.py."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(exist_ok=True)
        paths = os.pathsep.join(filter(None, [str(FAULT_HOOKS), os.environ.get("PYTHONPATH")]))
        self.env = os.environ | {"TEST_FAULTS": str(folder), "PYTHONPATH": paths}

    def set(self, name, value):
        (self.folder / "new").write_text(json.dumps(value))
        (self.folder / "new").rename(self.folder / name)

    def clear(self, *names):
        for path in [self.folder / name for name in names] or list(self.folder.iterdir()):
            path.unlink(missing_ok=True)

    def seen(self, event, field="pid"):
        """The distinct values of `field` with which workers have noted `event`."""
        return {entry[field] for entry in self.entries(event)}

    def entries(self, event):
        file = self.folder / "events"
        lines = file.read_text().split("\n")[:-1] if file.exists() else []
        return [entry for entry in map(json.loads, lines) if entry["event"] == event]


class Run:
    """A command in its own process group, as a shell would start it, with a temporary folder of its own."""

    def __init__(self, command, env=None, **options):
        self._scratch = tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True)
        self.scratch = Path(self._scratch.name)
        self.process = subprocess.Popen(
            list(map(str, command)),
            env=(env or os.environ) | {"TMPDIR": str(self.scratch)},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            # A shell's background jobs ignore Ctrl-C, and the tests may be one.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **options,
        )

    def until(self, condition):
        wait_for(lambda: condition() or self.process.poll() is not None)
        assert condition(), self.process.communicate()

    def family(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def finish(self, code=0, seconds=400):
        """Returns stderr."""
        try:
            stdout, stderr = self.process.communicate(timeout=seconds)
        finally:
            self.process.kill()
        assert (self.process.returncode, stdout) == (code, ""), f"{self.process.returncode} {stdout!r}\n{stderr}"
        assert "Traceback" not in stderr
        return stderr


def alive(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found
