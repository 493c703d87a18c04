#!/bin/bash
# Each array task makes its share of the shards. With synthgen on PATH and --out on a shared file system:
#
#   sbatch configs/cluster/generate.sbatch --n 1000000 --out /shared/dataset --styles /shared/photos
#
# For GPUs, add --gpus=1 before the script's name and --device cuda after it.
# To redo some tasks only, keep the number of parts: PARTS=10 sbatch --array=3,7 ...
#
#SBATCH --job-name=synthgen
#SBATCH --array=0-9
#SBATCH --nodes=1
#SBATCH --cpus-per-task=16
#SBATCH --mem=16G
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --output=synthgen-%A-%a.log
set -euo pipefail

# exec, so that a pre-emption's SIGTERM reaches synthgen. The requeued task goes on where it stopped.
exec synthgen generate \
    --part "${SLURM_ARRAY_TASK_ID}/${PARTS:-$SLURM_ARRAY_TASK_COUNT}" \
    --workers "${SLURM_CPUS_PER_TASK}" \
    "$@"
