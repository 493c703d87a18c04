import sys
from typing import Annotated

from typer import Argument, Exit


def verify(dataset: Annotated[str, Argument(metavar="DIR", help="generate's --out.")]) -> None:
    """Check every shard against its receipt. Exits 0 only if all are present and intact."""
    from synthgen.pipeline.plan import Span, gaps
    from synthgen.pipeline.storage.folder import open_dataset
    from synthgen.pipeline.storage.readable import repair_advice
    from synthgen.pipeline.storage.verify import verify_dataset

    with open_dataset(dataset) as folder:
        spec = folder.require_spec()
        plan = folder.plan(spec)
        faults, intact = verify_dataset(folder, spec)
        earlier = folder.size_before_extension()
    if faults:
        print(*faults, sep="\n")
        summary = f"{sum(shard.span.size for shard in intact):,} of {plan.n:,} samples are intact."
        if earlier and not gaps(Span(0, earlier), (shard.span for shard in intact)):
            summary += f" An extension is unfinished; export and LineDataset read the {earlier:,} finished before it."
        print(summary, repair_advice(spec), sep="\n", file=sys.stderr)
        raise Exit(1)
    print(f"OK: {plan.n:,} samples in {plan.shard_count:,} intact shard(s).")
