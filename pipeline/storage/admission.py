"""Decides whether a run may write into a folder."""

from pathlib import Path

from synthgen.configs.errors import UserError
from synthgen.configs.litter import LITTER
from synthgen.pipeline.fingerprint import differences, refuse_other_generator
from synthgen.pipeline.storage.folder import CLAIM, EXTENSION, MANIFEST, WORK_PREFIXES, DatasetFolder
from synthgen.pipeline.storage.records import Claim, to_json
from synthgen.pipeline.storage.store import WORK


def check_folder(folder: DatasetFolder, wanted: Claim) -> Claim | None:
    """Raises unless the folder is empty or holds this same job. Writes nothing, and returns the standing claim."""
    if folder.store.size("") is not None:
        raise UserError(f"--out {folder.location} is a file. Give a new or empty folder.")
    strangers = _strangers(folder)  # Listed before the claim is read, as a run beside this one writes its claim first.
    folder.refuse_newer_format(folder.store.read(MANIFEST))
    standing = folder.claim()
    if standing is None:
        if strangers:
            raise UserError(
                f"--out {folder.location} holds files that synthgen did not write ({', '.join(strangers[:3])}). "
                "Give a new or empty folder."
            )
        return None
    refuse_other_generator(folder.location, standing)
    if changed := differences(standing, wanted):
        raise UserError(
            f"--out {folder.location} was begun with other settings or inputs: {changed}.\n"
            "Repeat that command, or give another --out."
        )
    if (held := folder.samples_held(standing)) > wanted.n:
        raise UserError(
            f"--n {wanted.n} is less than {folder.location} already holds ({held} samples). "
            "Raise --n, or give another --out."
        )
    return standing


def _strangers(folder: DatasetFolder) -> list[str]:
    names = [name for name in folder.store.names() if not LITTER.fullmatch(name)]
    if names != [WORK] or folder.store.size(WORK) is not None:
        return names
    # A run that was killed while it wrote its claim leaves only this.
    return [f"{WORK}/{name}" for name in folder.store.names(WORK) if not name.startswith(WORK_PREFIXES)]


def claim_folder(folder: DatasetFolder, wanted: Claim) -> Claim:
    """Returns the standing claim. Its identity is kept, as the receipts' fingerprint derives from it."""
    if folder.claim() is None:
        folder.write(CLAIM, wanted, replace=False)
    return check_folder(folder, wanted) or wanted  # Another command may have come first.


def update_claim(folder: DatasetFolder, standing: Claim, claim: Claim) -> None:
    """Notes first how much was finished, so that readers can go on using that while the dataset grows."""
    plan = folder.plan(standing)
    if claim.n > plan.n and folder.published(plan.shards(), standing.fingerprint) == plan.shards():
        folder.write(EXTENSION, to_json({"n": plan.n}))
    if claim != standing:
        folder.write(CLAIM, claim)


def absent_folders(location: str) -> list[Path]:
    """The local folders that writing here would create, innermost first."""
    path = Path(location)
    return [folder for folder in (path, *path.parents) if not folder.exists()] if path.is_absolute() else []


def withdraw(folder: DatasetFolder, created: list[Path]) -> None:
    """Undoes a claim under which nothing was published, so that the mended command can use the folder."""
    if folder.shard_numbers("lmdb"):
        return
    folder.store.remove(CLAIM)
    folder.store.remove_if_empty("receipts")
    folder.sweep_work()
    for path in created:
        if path.is_dir() and not any(path.iterdir()):
            path.rmdir()
