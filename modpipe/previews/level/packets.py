"""Numbers and pixels for the page's GPU. They are not compressed, which would take longer than sending."""

import struct
from typing import Any

import msgspec


def packet(head: object, *body: bytes) -> bytes:
    """Two lengths, JSON and a body, each in whole words of four bytes. `page/level/packets.js` reads it."""
    json, length = msgspec.json.encode(head), sum(map(len, body))
    json += b" " * (-len(json) % 4)
    padding = bytes(-length % 4)
    return b"".join((struct.pack("<2I", len(json), length + len(padding)), json, *body, padding))


def opened(data: bytes) -> tuple[Any, bytes]:
    """A packet's head and body."""
    end = 8 + int.from_bytes(data[:4], "little")
    return msgspec.json.decode(data[8:end]), data[end:]


def failed_packet(reason: str) -> bytes:
    return packet({"failure": reason})
