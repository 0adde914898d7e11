"""How a crawl ends: its first failure, and its exit status."""

from sitemapper.model.errors import Exit


class CrawlOutcome:
    """Failed until the crawl says otherwise, so one that ends in an unforeseen way never exits 0."""

    def __init__(self) -> None:
        self.failure: str | None = None
        self.flaw: str | None = None
        self.exit_status = Exit.FAILED

    def fail(self, why: str, status: Exit = Exit.FAILED) -> None:
        """Stop the crawl, and write no output. The first cause is the one reported."""
        if not self.failure:
            self.failure, self.exit_status = why, status

    def mark_flawed(self, why: str) -> None:
        """Go on, but the map is partial."""
        self.flaw = self.flaw or why
