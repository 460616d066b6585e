"""A new store appears with its first write in it, or not at all.

Removing a store after a failed write would not be safe, since another process may have begun to use it. So the first
write goes to a store that nobody else knows of, which is then renamed into place.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from prov_memory.storage.location import FOLDER


@contextmanager
def becoming(folder: Path) -> Iterator[Path]:
    """A path for a store that becomes `folder` after the block. Raises `OSError` if `folder` was taken meanwhile."""
    # Not beside `folder` at first: there it would be part of what directory and command evidence see.
    with TemporaryDirectory(prefix="prov-memory-") as away:
        yield Path(away, FOLDER)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=f"{FOLDER}-", dir=folder.parent, ignore_cleanup_errors=True) as beside:
            ready = Path(shutil.move(Path(away, FOLDER), beside))
            for file in filter(Path.is_file, ready.iterdir()):  # the graph is rebuilt if it is damaged
                with file.open("r+b") as opened:
                    os.fsync(opened.fileno())
            _sync_names(ready)
            ready.rename(folder)
    _sync_names(folder.parent)


def _sync_names(folder: Path) -> None:
    with suppress(OSError):  # not every system can sync a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
