"""Copying a store to a new folder, which appears whole or not at all."""

import os
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from prov_memory.errors import InvalidInputError, StoreError
from prov_memory.model.progress import Progress
from prov_memory.model.store_files import FOLDER
from prov_memory.model.text import one_line
from prov_memory.storage import location
from prov_memory.storage.copying import copy_into
from prov_memory.storage.diagnosis import UnwritableError
from prov_memory.storage.ledger import Ledger
from prov_memory.storage.sqlite import SqliteLedger


def back_up(
    ledger: Ledger, folder: Path | None, target: Path, progress: Progress | None = None, word: str = "backup"
) -> int:
    """Make `target` a store with what `ledger`, which is in `folder`, has now. Gives the number of records."""
    shown = one_line(str(target))
    if os.path.lexists(target):
        raise InvalidInputError(f"{shown} exists, and a {word} overwrites nothing; name a new folder")
    if folder and Path(os.path.realpath(target)).is_relative_to(folder):
        raise InvalidInputError(f"{shown} is inside the store; name a folder outside it")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(".part", f"{FOLDER}-", target.parent, ignore_cleanup_errors=True) as draft:
            records = _filled(location.prepare(Path(draft, "store").resolve(), create=True), ledger, progress)
            location.publish(Path(draft, "store"), target)
    except (OSError, UnwritableError) as error:  # the ledger's own message would blame the original
        cause = getattr(error, "strerror", None) or error.__cause__ or error
        raise StoreError(f"no {word} was made at {shown}: {cause}; check the folder and the free space") from None
    except StoreError as error:
        raise StoreError(f"no {word} was made at {shown}: {error}") from None
    return records


def _filled(file: Path, ledger: Ledger, progress: Progress | None) -> int:
    if isinstance(ledger, SqliteLedger):
        return ledger.copy_to(file)
    with closing(SqliteLedger(file)) as copy:
        return copy_into(ledger, copy, progress)
