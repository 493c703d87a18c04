# A small network that trains in minutes on a CPU and needs no download.
# Its values are the defaults in configs/train.py, and NETWORK_PRESETS["lite"].
preset: lite
