"""From a plan to published shards. The only package that imports Ray."""
