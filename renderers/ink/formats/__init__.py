"""One reader for each kind of ink file. Each takes bytes and raises MalformedFile with the offset of a fault."""
