"""A project's history as a series of snapshots, from a git repository or from release archives."""

import io
import re
import subprocess
import tarfile
import zipfile
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import NamedTuple

LARGEST_FILE = 1_000_000


class Snapshot(NamedTuple):
    """The UTF-8 text files of one version, by path."""

    name: str
    at: datetime
    files: dict[str, str]


def commits(repository: Path, most: int) -> Iterator[Snapshot]:
    """The last commits on the first-parent line of HEAD, oldest first. The repository is only read."""

    def git(*arguments: str) -> bytes:
        return subprocess.run(["git", "-C", repository, *arguments], check=True, capture_output=True).stdout

    for line in git("log", "--first-parent", "--reverse", f"-{most}", "--format=%H %ct").decode().splitlines():
        commit, seconds = line.split()
        with tarfile.open(fileobj=io.BytesIO(git("archive", commit))) as archive:
            yield Snapshot(commit[:12], datetime.fromtimestamp(int(seconds), UTC), _texts(_members(archive)))


def releases(archives: Iterable[Path]) -> Iterator[Snapshot]:
    """Wheels or .tar.gz source archives, in the order of the numbers in their names, each dated by its newest file."""
    for path in sorted(archives, key=_version):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as wheel:
                at = datetime(*max(info.date_time for info in wheel.infolist()), tzinfo=UTC)
                names = [name for name in wheel.namelist() if ".dist-info/" not in name and not name.endswith("/")]
                files = _texts((name, wheel.read(name)) for name in names)
        else:
            with tarfile.open(path) as archive:
                at = datetime.fromtimestamp(max(member.mtime for member in archive), UTC)
                files = _texts((name.partition("/")[2], data) for name, data in _members(archive))
        yield Snapshot(".".join(map(str, _version(path))), at, files)


def _version(path: Path) -> list[int]:
    found = re.search(r"-(\d+(?:\.\d+)*)", path.name)
    if not found:
        raise SystemExit(f"{path} is neither a git repository nor an archive with a version in its name")
    return [int(part) for part in found[1].split(".")]


def _members(archive: tarfile.TarFile) -> Iterator[tuple[str, bytes]]:
    for member in archive:
        if member.isfile() and (file := archive.extractfile(member)):
            yield member.name, file.read()


def _texts(files: Iterable[tuple[str, bytes]]) -> dict[str, str]:
    texts = {}
    for name, data in files:
        path = PurePosixPath(name)
        inside = name and not path.is_absolute() and {"..", ".git"}.isdisjoint(path.parts)
        if inside and len(data) <= LARGEST_FILE and b"\0" not in data:
            try:
                texts[name] = data.decode()
            except UnicodeDecodeError:
                continue
    return texts
