"""The actors that turn chunks into shards."""

from itertools import cycle
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from synthgen.pipeline.plan import Shard
from synthgen.pipeline.ray.graph import ACTOR_RETRIES
from synthgen.pipeline.ray.job import Job
from synthgen.pipeline.ray.preflight import working_nodes
from synthgen.pipeline.ray.workers import ShardWriter

MAX_WRITERS = 8


class ShardWriterPool:
    """One ShardWriter on each node, used in turn."""

    def __init__(self, job: Job) -> None:
        actor: Any = ray.remote(num_cpus=0, **ACTOR_RETRIES)(ShardWriter)
        nodes = list(working_nodes())[:MAX_WRITERS] or [ray.get_runtime_context().get_node_id()]
        places = [NodeAffinitySchedulingStrategy(node, soft=True) for node in nodes]
        self._actors = cycle([actor.options(scheduling_strategy=place).remote(job) for place in places])
        self._running: list[Any] = []

    def commit(self, shard: Shard) -> None:
        self._running.append(next(self._actors).commit.remote(shard))

    def collect(self, wait: bool) -> None:
        """Raises any error from the commits that have ended. With `wait`, waits for all of them."""
        if self._running:
            done, self._running = ray.wait(self._running, num_returns=len(self._running), timeout=None if wait else 0)
            ray.get(done)
