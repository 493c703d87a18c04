"""APRNet, its training, metrics, export and inference engines. Knows neither Ray nor shards."""
