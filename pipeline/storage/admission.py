"""Decides whether a run may write into a folder."""

import json
from pathlib import Path
from typing import Any

from synthgen.configs.errors import UserError
from synthgen.pipeline.storage.folder import CLAIM, LITTER, MANIFEST, WORK_PREFIXES, DatasetFolder
from synthgen.pipeline.storage.records import Claim
from synthgen.pipeline.storage.store import WORK


def differences(old: dict[str, Any], new: dict[str, Any], prefix: str = "") -> list[str]:
    found = []
    for key in sorted(old.keys() | new.keys()):
        before, after = old.get(key), new.get(key)
        if isinstance(before, dict) and isinstance(after, dict):
            found += differences(before, after, f"{prefix}{key}.")
        elif before != after:
            found.append(f"{prefix}{key} ({_brief(before)} there, {_brief(after)} here)")
    return found


def _brief(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 24 else text[:12] + "..."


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
    if changed := differences(standing.terms, wanted.terms):
        raise UserError(
            f"--out {folder.location} was begun with other settings or inputs: {'; '.join(changed)}.\n"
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


def claim_folder(folder: DatasetFolder, wanted: Claim) -> None:
    folder.write(CLAIM, wanted, replace=False)
    standing = check_folder(folder, wanted)  # Another command may have come first.
    if standing and standing.n != wanted.n:
        folder.write(CLAIM, wanted)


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
