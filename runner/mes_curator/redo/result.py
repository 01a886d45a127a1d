"""What a drain did."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DrainResult:
    processed: int = 0
    failed: int = 0
    # Every row in the queue, failed ones included. None when it was not counted.
    remaining: int | None = None
    error: str | None = None
    # The error ended the drain, so another one straight away is of no use. Failing rows do not.
    stopped: bool = False

    def __add__(self, later: "DrainResult") -> "DrainResult":
        """Sum two drains of one cycle: the later one knows what remains."""
        return DrainResult(
            processed=self.processed + later.processed,
            failed=self.failed + later.failed,
            remaining=later.remaining,
            error=later.error or self.error,
            stopped=later.stopped,
        )
