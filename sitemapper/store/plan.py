"""The options that shape a map. They are stored with it, so none is a secret."""

import json
from dataclasses import asdict, dataclass, fields
from typing import Self

from sitemapper.options import CHECK_NAMES, Options
from sitemapper.scope import Scope

_SITE = ("start", "hosts", "include", "exclude", "drop_params")


@dataclass(frozen=True)
class Plan:
    start: str
    scheme_guessed: bool = False
    folder: str | None = None  # where the site is a folder, served for the run
    hosts: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    drop_params: tuple[str, ...] = ()
    max_depth: int | None = None
    max_pages: int | None = None
    robots: str = "obey"
    sitemaps: str = "auto"
    check: tuple[str, ...] = ()
    render: str = "never"

    @classmethod
    def of(cls, options: Options, folder: str | None = None) -> Self:
        start = options.scope().normalize(options.start.url)
        same = {field.name: getattr(options, field.name) for field in fields(cls) if hasattr(options, field.name)}
        same |= {"start": start, "scheme_guessed": options.start.scheme_guessed, "folder": folder}
        return cls(**same)

    @classmethod
    def from_json(cls, text: str) -> Self:
        stored = json.loads(text)
        return cls(**{name: tuple(value) if isinstance(value, list) else value for name, value in stored.items()})  # type: ignore[arg-type]

    def checks_not_made(self) -> list[str]:
        return [name for name in CHECK_NAMES if name not in self.check]

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    def scope(self) -> Scope:
        return Scope(self.start, self.hosts, self.drop_params, routes=self.render != "never")

    def other_site(self, other: "Plan") -> str | None:
        """The first option by which `other` maps something else."""
        return next((name for name in _SITE if getattr(self, name) != getattr(other, name)), None)

    def reads_like(self, other: "Plan") -> bool:
        """Whether a page stored under `other` holds all that this plan would read from it."""
        return self.render == other.render and set(self.check) - {"external"} <= set(other.check)
