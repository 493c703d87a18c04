"""What a finished dataset gives its trainer: manifest, charset, report and exports."""
