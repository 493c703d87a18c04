import sys
from typing import Annotated

from typer import Argument, Exit


def verify(dataset: Annotated[str, Argument(metavar="DIR", help="generate's --out.")]) -> None:
    """Check every shard against its receipt. Exits 0 only if all are present and intact."""
    from synthgen.pipeline.storage.audit import dataset_faults
    from synthgen.pipeline.storage.folder import open_dataset

    with open_dataset(dataset) as folder:
        claim = folder.require_claim()
        plan = folder.plan(claim)
        faults = dataset_faults(folder, claim)
    if faults:
        print(*faults, sep="\n")
        print("Run the same generate command again to rebuild what is missing or damaged.", file=sys.stderr)
        raise Exit(1)
    print(f"OK: {plan.n:,} samples in {plan.shard_count:,} intact shard(s).")
