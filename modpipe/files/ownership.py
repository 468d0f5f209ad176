"""How modpipe knows its own output, so that it is never read back as a source."""

import re
from typing import Literal

from modpipe.files.blob import Blob
from modpipe.files.disk import Disk

PACK_RECORD = ".modpipe-pack.json"
EXPORT_SEAL = b"modpipe export\0"  # near the end of each PNG that `export` writes


def manifest_writer(start: bytes) -> Literal["build", "export"] | None:
    """Told by the first keys, so that a manifest is recognised, and mended, even when it is cut short."""
    keys = re.match(rb'\s*{\s*"format":\s*1,\s*"(mod|game)"', start)
    return None if not keys else "build" if keys[1] == b"mod" else "export"


def is_pack(disk: Disk, path: str) -> bool:
    """The record is a zip's last member, so its name ends the directory of members."""
    end = Blob.of_file(disk, path).peek(-200)
    return bool(re.search(rb"(?s)%s.{0,32}PK[\x05\x06]\x06" % re.escape(PACK_RECORD.encode()), end))
