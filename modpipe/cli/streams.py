"""Standard output and error, made to behave alike on every system."""

import errno
import io
import os
import stat
import sys
from typing import Any, TextIO


class _WindowsPipe(io.FileIO):
    """Windows reports a pipe whose reader has gone as an invalid argument, which click would not expect."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno == errno.EINVAL:
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None
            raise


def prepared(stream: TextIO) -> TextIO:
    """A character that the stream cannot hold is spelled out, and a closed pipe ends the command quietly."""
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    if sys.platform == "win32" and stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode):
        pipe = io.BufferedWriter(_WindowsPipe(stream.fileno(), "w", closefd=False))
        stream = io.TextIOWrapper(pipe, stream.encoding, line_buffering=True)
    stream.reconfigure(errors="backslashreplace")
    return stream
