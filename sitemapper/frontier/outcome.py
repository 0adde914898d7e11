"""How a crawl ends: its first failure, the outputs that it owes, and its exit status."""

from typing import Protocol

from sitemapper.model.errors import Exit


class Output(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def published(self) -> bool: ...


class CrawlOutcome:
    """Failed until `succeed` is called, so a crawl that ends in an unforeseen way never exits 0."""

    def __init__(self) -> None:
        self.failure: str | None = None
        self.flaw: str | None = None
        self.exit_status = Exit.FAILED
        self.outputs: list[Output] = []

    def fail(self, why: str, status: Exit = Exit.FAILED) -> None:
        """Stop the crawl, and write no output. The first cause is the one reported."""
        if not self.failure:
            self.failure, self.exit_status = why, status

    def mark_flawed(self, why: str) -> None:
        """Go on, but do not call the map whole, and replace no file with it."""
        self.flaw = self.flaw or why

    def expect(self, output: Output) -> None:
        self.outputs.append(output)

    def check_outputs(self) -> None:
        """Scrapy only logs an exporter's exception."""
        for output in self.outputs:
            if not output.published:
                self.fail(f"{output.name}: it was not written")

    def succeed(self) -> None:
        if not (self.failure or self.flaw):
            self.exit_status = Exit.DONE
