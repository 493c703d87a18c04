"""Making samples, and running the job that stores them. The only package that imports Ray."""
