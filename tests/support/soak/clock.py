"""A time of day that can step, for the processes that are started with its environment."""

import mmap
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path


def build_library(folder):
    library, source = folder / "clock.so", Path(__file__).with_suffix(".c")
    subprocess.run(["cc", "-O", "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
    return library


class Clock:
    def __init__(self, library, path, least, most):
        """It stays between `least` and `most` ahead of the true time."""
        self.least, self.most = least, most
        self.environment = {"LD_PRELOAD": str(library), "SOAK_CLOCK": str(path)}
        path.write_bytes(bytes(8))
        with path.open("r+b") as file:
            self._nanoseconds = memoryview(mmap.mmap(file.fileno(), 8)).cast("q")

    @property
    def offset(self):
        return timedelta(microseconds=self._nanoseconds[0] // 1000)

    @offset.setter
    def offset(self, offset):
        self._nanoseconds[0] = offset // timedelta(microseconds=1) * 1000

    def now(self):
        return datetime.now(UTC).replace(tzinfo=None) + self.offset
