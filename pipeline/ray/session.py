"""Starts a private Ray that stays on loopback, or joins the user's cluster.

Ray reads its switches as it is imported, so nothing imports it earlier. Its undocumented names are used only here.
"""

import os
import secrets
import shutil
import signal
import site
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager, suppress
from pathlib import Path
from typing import TextIO
from unittest.mock import patch

import psutil

from synthgen.configs.base import absolute
from synthgen.configs.errors import UserError
from synthgen.configs.machine import usable_memory
from synthgen.pipeline.errors import RESUME_ADVICE, JobError
from synthgen.pipeline.ray.limits import check_limits, temporary_root, watch_limits, with_likely_cause
from synthgen.pipeline.ray.logs import print_on_crash, redirect_output
from synthgen.renderers.cache import cache_folder

ALWAYS = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_DATA_USAGE_DISABLED": "1", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
LOCAL = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On Linux too, this is what keeps every port on loopback.
    "RAY_AUTH_MODE": "token",  # Other users of the machine can reach loopback.
    "ORT_DISABLE_TELEMETRY": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "ARROW_DEFAULT_MEMORY_POOL": "system",  # Arrow's own allocator keeps about 50 MB in each process that writes.
    "RAY_enable_metrics_collection": "0",
    "RAY_task_events_report_interval_ms": "0",
    # One node with fixed workers has little to report, and each report takes a core from a worker.
    "RAY_event_stats": "0",
    "RAY_debug_dump_period_milliseconds": "0",
    "RAY_io_context_event_loop_lag_collection_interval_ms": "-1",
    "RAY_raylet_report_resources_period_milliseconds": "1000",
    "RAY_raylet_check_gc_period_milliseconds": "1000",
    "RAY_gcs_pull_resource_loads_period_milliseconds": "5000",
    "RAY_report_worker_backlog_interval_ms": "5000",
    "RAY_kill_idle_workers_interval_ms": "2000",
}
# A GPU's groups are tens of megabytes, which glibc would give back and fault in again for each one.
KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(256 << 20)}
KILLED = "the job was killed, or Ray lost its node (as it can when TMPDIR fills up or `ulimit -n` is low)."
LOG_MONITOR = "ray._private.node.Node.start_log_monitor"  # It would copy the workers' logs within the same folder.
# How often Ray Data hands out chunks. A GPU's feeders hold seconds of work, so they need it seldom.
DATA_POLL_SECONDS = "ray.data._internal.execution.streaming_executor_state.WAIT_FOR_TASK_COMPLETION_TIMEOUT_S"
SMALLEST_STORE = 80 << 20  # that Ray accepts
STORE_PER_CORE = 192 << 20  # for full chunks on their way to and from a GPU
LEAST_STORE_PER_CORE = 32 << 20
LARGEST_STORE_ON_DISK = 9 * 10**9  # Ray refuses a larger object store that does not fit in /dev/shm.


def check_address(address: str) -> None:
    """Ray would wait a minute for a dead address."""
    if address == "auto":
        return
    if "@" in address or "?" in address:
        raise UserError("--address takes HOST:PORT without credentials. Ray reads its token from RAY_AUTH_TOKEN.")
    host, _, port = address.rpartition(":")
    if "://" in address or not host or not port.isdigit() or int(port) > 65535:
        raise UserError(f"--address {address}: give the head node's HOST:PORT (usually port 6379), or auto.")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=5).close()
    except OSError as error:
        raise UserError(f"--address {address}: no Ray cluster answers ({error.strerror or error}).") from None


@contextmanager
def ray_session(address: str | None, cpus: int, gpus: int) -> Iterator[TextIO]:
    """Yields the user's stderr. Ray's own output goes to a log, which is kept only if the job fails."""
    check_limits(0 if address else cpus)
    scratch = Path(tempfile.mkdtemp(prefix="sg-", dir=temporary_root()))
    advice, keep = f"{RESUME_ADVICE} Logs: {scratch}", False
    try:
        with ExitStack() as stack:
            stack.enter_context(print_on_crash(f"error: {KILLED}\n{advice}"))
            terminal = stack.enter_context(redirect_output(scratch / "ray.log"))
            stack.enter_context(patch.dict(os.environ, ALWAYS if address else ALWAYS | _local_environment(scratch)))
            stack.callback(_stop, set(psutil.Process().children()))
            stack.enter_context(watch_limits(scratch))
            on_sigterm = signal.getsignal(signal.SIGTERM)
            with chdir(scratch):  # Ray puts this folder first on the workers' sys.path.
                if address:
                    _join(address)
                else:
                    _start(scratch, cpus, gpus, stack)
            signal.signal(signal.SIGTERM, on_sigterm)  # Ray has replaced it.
            yield terminal
    except (JobError, OSError) as error:
        keep = True
        raise JobError(f"{with_likely_cause(scratch, str(error))}\n{advice}") from None
    finally:
        if not keep:
            shutil.rmtree(scratch, ignore_errors=True)


def _local_environment(scratch: Path) -> dict[str, str]:
    """Workers get another HOME and working folder, so paths that depend on those are resolved here."""
    return LOCAL | {
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
        "SYNTHGEN_CACHE": str(cache_folder().absolute()),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONPATH": os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path),
        "TMPDIR": tempfile.gettempdir(),
    }


def _schedule_as_batch(stack: ExitStack) -> None:
    """Ray's idle threads wake a thousand times a second. Under this policy, which they inherit, they wait for their
    turn on a core and do not interrupt a worker."""
    with suppress(OSError):  # A sandbox may refuse.
        if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
            stack.callback(os.sched_setscheduler, 0, os.SCHED_OTHER, os.sched_param(0))


def store_size(cpus: int, memory: int, shared_memory: int) -> int:
    """Within /dev/shm. Only where that is tiny, as by Docker's default, does Ray get a store on disk."""
    wanted, fitting = min(STORE_PER_CORE * cpus, memory // 4), shared_memory * 9 // 10
    if fitting < max(SMALLEST_STORE, LEAST_STORE_PER_CORE * cpus):
        fitting = LARGEST_STORE_ON_DISK
    return max(SMALLEST_STORE, min(wanted, fitting))


def _start(scratch: Path, cpus: int, gpus: int, stack: ExitStack) -> None:
    # Without this file in HOME, Ray probes cloud metadata addresses even with usage statistics off.
    (scratch / "ray_bootstrap_config.yaml").write_text("{}")
    (scratch / ".aws").symlink_to(absolute(Path("~/.aws")))
    os.environ.pop("RAY_ADDRESS", None)
    import ray

    _schedule_as_batch(stack)
    with suppress(ImportError, AttributeError):  # A Ray without these names is only a little slower.
        stack.enter_context(patch(LOG_MONITOR))
        if gpus:
            stack.enter_context(patch(DATA_POLL_SECONDS, 0.5))
    # Images pass through the object store only on their way to and from a GPU.
    store = store_size(cpus, usable_memory(), shutil.disk_usage("/dev/shm").free) if gpus else SMALLEST_STORE
    with patch.dict(os.environ, KEEP_FREED_MEMORY if gpus else {}, HOME=str(scratch)):
        try:
            ray.init(
                address="local",
                num_cpus=cpus,
                num_gpus=gpus,
                object_store_memory=store,
                include_dashboard=False,
                _temp_dir=str(scratch),
            )
        except UnicodeEncodeError:
            raise UserError(
                "Ray cannot start, as a path is not valid UTF-8. Rename it, or give a link to it."
            ) from None
        except Exception as error:
            raise JobError(f"Ray did not start: {' '.join(str(error).split())}") from None


def _join(address: str) -> None:
    import ray

    try:
        ray.init(address=address)
    except Exception as error:
        raise UserError(f"--address {address}: cannot join the cluster: {' '.join(str(error).split())}") from None


def _stop(earlier_children: set[psutil.Process]) -> None:
    """Ends Ray and all that it started. Its workers would otherwise outlive it by seconds."""
    children = set(psutil.Process().children()) - earlier_children
    started = list(children)
    for child in children:
        with suppress(psutil.Error):
            started += child.children(recursive=True)
    try:
        if ray := sys.modules.get("ray"):
            ray.shutdown()
    finally:
        for process in started:
            with suppress(psutil.Error):
                process.kill()
