"""The output folder: chunks, shards and the receipts that vouch for them. Knows no Ray."""
