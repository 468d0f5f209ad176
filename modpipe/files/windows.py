"""What Python's `os` leaves out on Windows: NTFS's change time, and reading a file without locking it."""

import ctypes
import msvcrt
import os
import struct
import sys
from codecs import utf_16_le_decode
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from ctypes import wintypes

assert sys.platform == "win32"

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateFileW.restype = wintypes.HANDLE

_LIST_FOLDER, _READ_ATTRIBUTES, _GENERIC_READ = 0x1, 0x80, 0x80000000
_SHARE_ALL, _OPEN_EXISTING, _ALLOW_FOLDERS = 7, 3, 0x2000000
_INVALID_HANDLE = wintypes.HANDLE(-1).value
_BASIC_INFO, _ID_BOTH_DIRECTORY_INFO = 0, 10
_UNIX_EPOCH = 116_444_736_000_000_000  # in Windows' ticks of 100 nanoseconds since 1601

# FILE_BASIC_INFO: the change time.
_BASIC = struct.Struct("<24xq8x")
# FILE_ID_BOTH_DIR_INFO: the next entry's offset, write time, change time, size, name length and file id.
_ENTRY = struct.Struct("<I20xqqq12xI32xQ")

_keeps_change_times: dict[int, bool] = {}  # by volume


def open_shared(path: str) -> int:
    """A descriptor for reading. Unlike with `os.open`, a paint program may move the file meanwhile."""
    return msvcrt.open_osfhandle(_open(path, _GENERIC_READ, 0), os.O_RDONLY | os.O_NOINHERIT)


def change_time(path: str, volume: int, descriptor: int | None) -> int:
    """In nanoseconds, or 0 if the volume keeps none. The file's `descriptor` spares opening it."""
    info = ctypes.create_string_buffer(_BASIC.size)
    given = None if descriptor is None else nullcontext(wintypes.HANDLE(msvcrt.get_osfhandle(descriptor)))
    with suppress(OSError), given or _opened(path, _READ_ATTRIBUTES) as handle:
        if volume not in _keeps_change_times:
            _keeps_change_times[volume] = _is_local_ntfs(path, handle)
        if _keeps_change_times[volume]:
            _kernel.GetFileInformationByHandleEx(handle, _BASIC_INFO, info, len(info))
    ticks: int = _BASIC.unpack(info)[0]
    return max(0, (ticks - _UNIX_EPOCH) * 100)


def listed_stamps(folder: str) -> dict[str, tuple[int, int, int, int]]:
    """Each entry's size, modification time, change time and file id, by path, without opening any of them."""
    stamps, prefix = {}, os.path.join(folder, "")
    buffer = ctypes.create_string_buffer(1 << 16)
    with suppress(OSError, ValueError), _opened(folder, _LIST_FOLDER) as handle:
        while _kernel.GetFileInformationByHandleEx(handle, _ID_BOTH_DIRECTORY_INFO, buffer, len(buffer)):
            data, start, step = buffer.raw, 0, 1
            while step:
                step, written, changed, size, length, file_id = _ENTRY.unpack_from(data, start)
                name, _ = utf_16_le_decode(
                    data[start + _ENTRY.size : start + _ENTRY.size + length], "replace"
                )
                stamps[prefix + name] = (
                    size,
                    (written - _UNIX_EPOCH) * 100,
                    (changed - _UNIX_EPOCH) * 100,
                    file_id,
                )
                start += step
    return stamps


def _open(path: str, access: int, flags: int) -> int:
    if "\0" in path:
        raise ValueError("embedded null character")
    handle: int = _kernel.CreateFileW(
        path, wintypes.DWORD(access), _SHARE_ALL, None, _OPEN_EXISTING, flags, None
    )
    if handle == _INVALID_HANDLE:
        code = ctypes.get_last_error()
        raise ctypes.WinError(code, ctypes.FormatError(code).rstrip(". "))
    return handle


@contextmanager
def _opened(path: str, access: int) -> Iterator[wintypes.HANDLE]:
    handle = wintypes.HANDLE(_open(path, access, _ALLOW_FOLDERS))
    try:
        yield handle
    finally:
        _kernel.CloseHandle(handle)


def _is_local_ntfs(path: str, handle: wintypes.HANDLE) -> bool:
    """A network drive may call itself NTFS and pass off the modification time as the change time."""
    name = ctypes.create_unicode_buffer(32)
    _kernel.GetVolumeInformationByHandleW(handle, None, 0, None, None, None, name, len(name))
    is_remote = os.path.splitdrive(os.path.realpath(path))[0][-1:] != ":"
    return name.value in ("NTFS", "ReFS") and not is_remote
