"""One reader for each kind of ink file. Each takes bytes and says at which byte they stop making sense."""
