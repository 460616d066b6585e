"""A file's bytes, unpacked if they are gzip."""

import errno
import gzip
import io
import zlib
from typing import Any, BinaryIO

from prov_memory.errors import InvalidInputError
from prov_memory.model import limits
from prov_memory.model.decoding import require_size

_GZIP = b"\x1f\x8b"


def unpacked(file: io.BufferedReader) -> BinaryIO:
    """The content of a file or a pipe. Its first bytes decide, not its name."""
    return io.BufferedReader(_Unpacking(file)) if file.peek(2).startswith(_GZIP) else file


class _Counting(io.RawIOBase):
    def __init__(self, source: io.BufferedIOBase) -> None:
        self._source = source
        self.size = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._source.readinto(buffer)
        self.size += count
        require_size(self.size, limits.FILE_BYTES)
        return count


class _Unpacking(_Counting):
    def __init__(self, file: io.BufferedReader) -> None:
        self._packed = _Counting(file)
        super().__init__(gzip.GzipFile(fileobj=io.BufferedReader(self._packed)))

    def readinto(self, buffer: Any) -> int:
        try:
            count = super().readinto(buffer)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InvalidInputError(f"it is gzip, but damaged or cut short ({error}); fetch it again") from None
        if self.size > max(limits.UNPACKED_BYTES, self._packed.size * limits.UNPACKED_RATIO):
            cause = f"it unpacks to over {limits.UNPACKED_RATIO} times its size; if you trust it, unpack it first"
            raise OSError(errno.EFBIG, cause)
        return count
