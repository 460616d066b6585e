"""Making a store's folder."""

from pathlib import Path

from prov_memory.errors import StoreError

FOLDER = ".prov-memory"
LEDGER = "ledger.sqlite"


def prepare(folder: Path, *, create: bool) -> Path:
    """The ledger's path in `folder`. A new store is private to its owner and ignored by git."""
    ledger = folder / LEDGER
    try:
        if ledger.exists():
            return ledger
        if folder.exists() and not folder.is_dir():
            raise StoreError(f"{folder} is a file, and a store is a folder; choose another path")
        if not create:
            raise StoreError(
                f"there is no store at {folder}; name one with --store or PROV_MEMORY_STORE, "
                "or start one with remember, ingest or init"
            )
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        ours = not any(folder.iterdir())  # a folder with other things in it is not ours to hide
        ledger.touch(mode=0o600)
        if ours:
            folder.chmod(0o700)
            (folder / ".gitignore").write_text("*\n", "utf-8")
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise StoreError(f"cannot use {folder} as a store: {cause}; choose a folder that you can write to") from None
    return ledger
