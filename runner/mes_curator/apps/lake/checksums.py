"""Parquet does not notice damage, so the name of each data file ends with its checksum."""

import re
import uuid
import zlib

CHECKSUM = re.compile(r"-crc32-([0-9a-f]{8})\.parquet$")


def new_name(content: bytes) -> str:
    return f"{uuid.uuid4()}-crc32-{zlib.crc32(content):08x}.parquet"


def is_damaged(name: str, content: bytes) -> bool:
    """The file of another program, or of an earlier release, has no checksum to tell by."""
    found = CHECKSUM.search(name)
    return found is not None and int(found[1], 16) != zlib.crc32(content)
