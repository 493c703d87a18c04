"""Running a job on Ray Data."""
