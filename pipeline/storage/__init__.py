"""The output folder: chunks, shards and their receipts. Imports no Ray."""
