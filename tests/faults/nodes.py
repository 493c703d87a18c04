"""A real Ray cluster on loopback, with two nodes that each declare a GPU. Reads `add` or `lose` from stdin."""

import sys

from ray.cluster_utils import Cluster

NODE = {"num_cpus": 1, "num_gpus": 1, "object_store_memory": 100 << 20, "include_log_monitor": False}

cluster = Cluster()
try:
    cluster.add_node(**NODE, include_dashboard=False, no_monitor=True)
    second = cluster.add_node(**NODE)
    print("ready", cluster.address, flush=True)
    for line in sys.stdin:
        if line.strip() == "add":
            cluster.add_node(**NODE)
        else:
            cluster.remove_node(second, allow_graceful=False)
        print("ready", flush=True)
finally:
    cluster.shutdown()
