"""Speed and memory of `synthgen generate`, beside trdg and beside the bare stages in one process.

Lines have 15 characters and height 64. Every process of a command counts. Start-up is subtracted by running each
command at two sizes. Run it on an idle Linux machine.
"""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import psutil
from peers import add_trdg_options, synthgen_command, trdg_command

from synthgen import LineGenerator
from synthgen.pipeline.generator import CPU_GROUP

STAGES = ("prepare", "network", "finish")
# The 3,755 common hanzi of GB2312.
HANZI = [bytes([0xB0 + code // 94, 0xA1 + code % 94]).decode("gb2312") for code in range(3755)]


@dataclass(frozen=True)
class Usage:
    lines: int
    wall: float
    cpu: float
    peak_bytes: int

    def per_line(self, smaller: "Usage") -> tuple[float, float]:
        """Wall and CPU seconds."""
        lines = self.lines - smaller.lines
        return (self.wall - smaller.wall) / lines, (self.cpu - smaller.cpu) / lines


def measure(command: Sequence[str], lines: int, cores: int) -> Usage:
    """Polls the process tree, since nobody waits for Ray's workers. Memory is proportional set size."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    cpu: dict[int, float] = {}
    peak, polls, start = 0, 0, time.perf_counter()
    with tempfile.TemporaryFile() as log:
        root = psutil.Popen(command, stdout=log, stderr=log, preexec_fn=lambda: os.sched_setaffinity(0, allowed))
        while root.poll() is None:
            memory = 0
            for process in (root, *root.children(recursive=True)):
                with contextlib.suppress(psutil.Error):
                    cpu[process.pid] = sum(process.cpu_times()[:2])
                    memory += process.memory_full_info().pss if polls % 10 == 0 else 0  # dear, so less often
            peak, polls = max(peak, memory), polls + 1
            time.sleep(0.5)
        if root.returncode:
            log.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{log.read().decode()}")
    return Usage(lines, time.perf_counter() - start, sum(cpu.values()), peak)


def bare_stages(texts: Path, first: int, last: int) -> Counter[str]:
    """CPU seconds a line in each stage, over the same samples as the commands' difference."""
    cv2.setNumThreads(1)
    generator = LineGenerator(n=last, text=texts)
    generator[0]  # opens the engine
    for style in range(len(generator.inputs.styles)):
        generator.inputs.styles.image(style)  # made on first use, which is start-up
    spent: Counter[str] = Counter()
    for start in range(first, last, CPU_GROUP):
        times = [time.process_time()]
        prepared = [generator.prepare(index) for index in range(start, min(start + CPU_GROUP, last))]
        times.append(time.process_time())
        rendered = generator.render(prepared)
        times.append(time.process_time())
        list(map(generator.finish, prepared, rendered))
        times.append(time.process_time())
        spent.update(dict(zip(STAGES, np.diff(times) / (last - first), strict=True)))
    return spent


def start_up_seconds(*arguments: str) -> float:
    command = [sys.executable, "-m", "synthgen", *arguments]
    times = []
    for _ in range(3):
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, default=5_000)
    parser.add_argument("--large", type=int, default=50_000)
    parser.add_argument("--one-core", type=int, default=9_000, help="the larger size of the one-core runs")
    add_trdg_options(parser)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        texts = Path(scratch, "texts.txt")
        lines = np.random.default_rng(0).choice(HANZI, (5000, 15))
        texts.write_text("\n".join(map("".join, lines)), encoding="utf-8")

        def run(command: Callable[[Path], list[str]], count: int, cores: int) -> Usage:
            with tempfile.TemporaryDirectory(dir=scratch) as out:
                usage = measure(command(Path(out)), count, cores)
            print(f"  {count} lines, {cores} cores: {usage}", file=sys.stderr)
            return usage

        def generate(count: int, cores: int) -> Usage:
            return run(lambda out: synthgen_command(texts, count, out), count, cores)

        def trdg(count: int) -> Usage:
            return run(lambda out: trdg_command(options, texts, count, out), count, 1)

        print(f"--help: {start_up_seconds('--help'):.2f} s")
        print(f"preview: {start_up_seconds('preview', f'--out={scratch}/sheet.png'):.1f} s")
        stages = bare_stages(texts, options.small, options.small + 2000)
        print("bare stages, ms a line:", ", ".join(f"{name} {1000 * time:.2f}" for name, time in stages.items()))
        print(f"everything but the network: {1000 * (stages.total() - stages['network']):.2f} ms")
        small, large = generate(options.small, 2), generate(options.large, 2)
        print(f"{large.lines} lines over {small.lines}: {large.wall / small.wall:.1f} times the time, ", end="")
        print(f"{large.peak_bytes / small.peak_bytes:.2f} times the memory ({large.peak_bytes / 1e9:.2f} GB)")
        peer_cpu = trdg(1100).per_line(trdg(100))[1] if options.trdg else None
        one = generate(options.one_core, 1).per_line(generate(options.one_core // 3, 1))
        two = large.per_line(small)
        print(f"two cores over one: {one[0] / two[0]:.2f} times")
        for cores, (wall, cpu) in (("one core", one), ("two cores", two)):
            print(f"{cores}: {1 / wall:.1f} lines a second, {1 / cpu:.1f} per CPU-second, ", end="")
            print(f"{cpu / stages.total() - 1:+.0%} CPU over the bare stages")
            if peer_cpu:
                print(f"  {peer_cpu / cpu:.2f} times trdg's {1 / peer_cpu:.1f} lines per CPU-second")


if __name__ == "__main__":
    main()
