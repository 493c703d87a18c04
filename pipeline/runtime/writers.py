"""The actors that seal shards."""

from itertools import cycle
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from synthgen.pipeline.plan import Shard
from synthgen.pipeline.runtime.flow import ACTOR_RETRIES
from synthgen.pipeline.runtime.job import Job
from synthgen.pipeline.runtime.preflight import working_nodes
from synthgen.pipeline.runtime.stages import ShardWriter

MAX_WRITERS = 8


class Writers:
    """One on each node."""

    def __init__(self, job: Job) -> None:
        actor: Any = ray.remote(num_cpus=0, **ACTOR_RETRIES)(ShardWriter)
        nodes = list(working_nodes())[:MAX_WRITERS] or [ray.get_runtime_context().get_node_id()]
        places = [NodeAffinitySchedulingStrategy(node, soft=True) for node in nodes]
        self._actors = cycle([actor.options(scheduling_strategy=place).remote(job) for place in places])
        self._running: list[Any] = []

    def seal(self, shard: Shard) -> None:
        self._running.append(next(self._actors).seal.remote(shard))

    def collect(self, wait: bool) -> None:
        """Raises what a writer raised."""
        if self._running:
            done, self._running = ray.wait(self._running, num_returns=len(self._running), timeout=None if wait else 0)
            ray.get(done)
