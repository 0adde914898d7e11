"""How much a crawl read, and what it left out."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Totals:
    outcomes: dict[str, int]
    skipped: dict[str, int]  # by reason
    complete: bool  # nothing was left out by max_pages, max_time or an interruption

    @property
    def requested(self) -> int:
        return sum(self.outcomes.values())

    @property
    def saw_everything(self) -> bool:
        """Whether a URL's absence means anything."""
        return self.complete and "max_depth" not in self.skipped

    def describe_outcomes(self) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in self.outcomes.items())

    def describe_skipped(self) -> str:
        return ", ".join(f"{count:,} {reason}" for reason, count in self.skipped.items())
