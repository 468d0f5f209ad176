"""Running the user's own upscaler over a folder."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO

from modpipe.problems.errors import ModpipeError, cause

_EXAMPLE = 'Write it like --with "realesrgan-ncnn-vulkan -i {in} -o {out}".'
_POLL_SECONDS = 0.25
_LAST_LINES = 3


class Upscaler:
    """A command line in which `{in}` and `{out}` stand for folders. No shell ever sees it."""

    def __init__(self, command: str, patience: float) -> None:
        words = shlex.shlex(command, posix=True)
        words.whitespace_split, words.escape, words.commenters = True, "", ""  # paths have backslashes
        try:
            self._words = list(words)
        except ValueError:
            raise ModpipeError("The upscaler's command has a quote that is not closed.", _EXAMPLE) from None
        if "{in}" not in command or "{out}" not in command:
            raise ModpipeError("The upscaler's command needs {in} and {out} for its folders.", _EXAMPLE)
        if not (program := shutil.which(self._words[0])):
            hint = "Give its whole path, and put that in single quotes if it has spaces."
            raise ModpipeError(f"The upscaler {self._words[0]} was not found.", hint)
        self._program = program
        self._patience = patience

    def run(self, inputs: str, outputs: str, count_results: Callable[[], int]) -> str:
        """Returns what went wrong as a sentence, or nothing. It is stopped once no more results come."""
        arguments = [word.replace("{in}", inputs).replace("{out}", outputs) for word in self._words[1:]]
        with tempfile.TemporaryFile() as log:
            try:
                process = subprocess.Popen(
                    [self._program, *arguments],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            except OSError as error:
                raise ModpipeError(f"The upscaler {self._words[0]} cannot start: {cause(error)}.") from None
            try:
                status = self._wait(process, count_results)
            finally:
                if process.poll() is None:
                    _stop(process)
            if status is None:
                return f"The upscaler was stopped after {self._patience:g} s with no new picture.{_said(log)}"
            return f"The upscaler failed with status {status}.{_said(log)}" if status else ""

    def _wait(self, process: subprocess.Popen[bytes], count_results: Callable[[], int]) -> int | None:
        known, deadline = 0, time.monotonic() + self._patience
        while time.monotonic() < deadline:
            if (results := count_results()) > known:
                known, deadline = results, time.monotonic() + self._patience
            with suppress(subprocess.TimeoutExpired):
                return process.wait(_POLL_SECONDS)
        return None


def _stop(process: subprocess.Popen[bytes]) -> None:
    """With all that it has started, since many upscalers are scripts around another program."""
    if sys.platform == "win32":
        taskkill = os.path.join(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
        subprocess.run([taskkill, "/F", "/T", "/PID", str(process.pid)], capture_output=True)
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _said(log: IO[bytes]) -> str:
    log.seek(max(0, log.seek(0, os.SEEK_END) - 600))
    lines = [line.strip() for line in log.read().decode(errors="replace").splitlines() if line.strip()]
    return f" Its last words were: {' / '.join(lines[-_LAST_LINES:])}" if lines else ""
