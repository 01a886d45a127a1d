"""The settings of `curator run`, with their defaults."""

import socket
from dataclasses import dataclass, field

from mes_curator.base.staleness import LEASE_TIMEOUT_SECONDS


@dataclass(frozen=True)
class RunOptions:
    host: str = field(default_factory=socket.gethostname)
    once: bool = False
    force: bool = False
    select: tuple[str, ...] = ()
    marts: bool = True
    interval: float = 60
    lease_timeout: float = LEASE_TIMEOUT_SECONDS
    build_timeout: float = 1800
    # The types that --accept-deletes names. They are built whatever their frequency and back-off.
    accept_deletes: tuple[str, ...] = ()
