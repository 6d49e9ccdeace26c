"""Output that survives a crash: whole files, whole folders, and folders that a job resumes."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock, Timeout

from lemmata.errors import InputError

JOB_NAME = "job.json"
_LOCK_NAME = ".lock"
_PARTIAL = ".partial"


def write_atomically(path: Path, data: bytes) -> None:
    """Write a file so that, after a crash, it is either as it was or whole."""
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}{_PARTIAL}")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror}") from error
    finally:
        partial.unlink(missing_ok=True)


def check_vacant(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} already exists: move it away, or choose another --out")


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yields a draft that becomes `path` by one rename, so it appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as scratch:
        draft = Path(scratch) / path.name
        draft.mkdir()
        yield draft
        check_vacant(path)
        if path.exists():
            path.rmdir()
        draft.rename(path)


@contextmanager
def claim(folder: Path, job: Mapping[str, Any]) -> Iterator[None]:
    """Lock `folder`, which must be new, empty or begun by an equal `job`."""
    record = folder / JOB_NAME
    folder.mkdir(parents=True, exist_ok=True)
    if not record.exists() and any(
        file.name != _LOCK_NAME and file.suffix != _PARTIAL for file in folder.iterdir()
    ):
        raise InputError(f"{folder} holds other files: choose a new or empty folder")
    lock = FileLock(folder / _LOCK_NAME)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(f"{folder} is in use by another Lemmata process") from None
    try:
        if record.exists():
            _check_same(folder, job)
        else:
            write_atomically(record, json.dumps(job, indent=1).encode())
        for leftover in folder.glob(f".*{_PARTIAL}"):
            leftover.unlink()
        yield
    finally:
        lock.release()


def _check_same(folder: Path, job: Mapping[str, Any]) -> None:
    try:
        begun = json.loads((folder / JOB_NAME).read_bytes())
    except ValueError:
        raise InputError(f"{folder / JOB_NAME} is damaged: delete {folder} to start anew") from None
    if changed := [key for key, value in job.items() if begun.get(key) != value]:
        raise InputError(
            f"{folder} was begun with other {', '.join(changed)}: "
            "repeat that command to resume it, or delete the folder to start anew"
        )
