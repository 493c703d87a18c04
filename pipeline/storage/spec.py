"""Checks a run against the spec in its output folder, and writes, updates or removes that spec."""

from pathlib import Path

from synthgen.configs.errors import UserError
from synthgen.configs.litter import LITTER
from synthgen.pipeline.fingerprint import differences, refuse_other_generator
from synthgen.pipeline.storage.folder import EXTENSION, MANIFEST, SPEC, WORK_PREFIXES, DatasetFolder
from synthgen.pipeline.storage.receipts import DatasetSpec, to_json
from synthgen.pipeline.storage.stores import WORK


def check_folder(folder: DatasetFolder, requested: DatasetSpec) -> DatasetSpec | None:
    """Raises unless the folder is empty or holds this same job. Writes nothing, and returns the existing spec."""
    if folder.store.size("") is not None:
        raise UserError(f"--out {folder.location} is a file. Give a new or empty folder.")
    foreign = _foreign_files(folder)  # Listed before the spec is read, as a concurrent run writes its spec first.
    folder.refuse_newer_format(folder.store.read(MANIFEST))
    existing = folder.spec()
    if existing is None:
        if foreign:
            raise UserError(
                f"--out {folder.location} holds files that synthgen did not write ({', '.join(foreign[:3])}). "
                "Give a new or empty folder."
            )
        return None
    refuse_other_generator(folder.location, existing)
    if changed := differences(existing, requested):
        raise UserError(
            f"--out {folder.location} was begun with other settings or inputs: {changed}.\n"
            "Repeat that command, or give another --out."
        )
    if (held := folder.samples_held(existing)) > requested.n:
        raise UserError(
            f"--n {requested.n} is less than {folder.location} already holds ({held} samples). "
            "Raise --n, or give another --out."
        )
    return existing


def _foreign_files(folder: DatasetFolder) -> list[str]:
    names = [name for name in folder.store.names() if not LITTER.fullmatch(name)]
    if names != [WORK] or folder.store.size(WORK) is not None:
        return names
    # A run that was killed while it wrote its spec leaves only this.
    return [f"{WORK}/{name}" for name in folder.store.names(WORK) if not name.startswith(WORK_PREFIXES)]


def write_spec(folder: DatasetFolder, requested: DatasetSpec) -> DatasetSpec:
    """Writes the spec unless the folder has one, and returns the folder's, whose fingerprint its receipts hold."""
    if folder.spec() is None:
        folder.write(SPEC, requested, replace=False)
    return check_folder(folder, requested) or requested  # Another command may have come first.


def update_spec(folder: DatasetFolder, existing: DatasetSpec, spec: DatasetSpec) -> None:
    """Notes first how much was finished, so that readers can go on using that while the dataset grows."""
    plan = folder.plan(existing)
    if spec.n > plan.n and folder.published(plan.shards(), existing.fingerprint) == plan.shards():
        folder.write(EXTENSION, to_json({"n": plan.n}))
    if spec != existing:
        folder.write(SPEC, spec)


def missing_folders(location: str) -> list[Path]:
    """The local folders that writing here would create, innermost first."""
    path = Path(location)
    return [folder for folder in (path, *path.parents) if not folder.exists()] if path.is_absolute() else []


def rollback_empty_dataset(folder: DatasetFolder, created: list[Path]) -> None:
    """Removes a dataset that has no shard yet, so that the corrected command can use the folder."""
    if folder.shard_numbers("lmdb"):
        return
    folder.store.remove(SPEC)
    folder.store.remove_if_empty("receipts")
    folder.clean_work_folder()
    for path in created:
        if path.is_dir() and not any(path.iterdir()):
            path.rmdir()
