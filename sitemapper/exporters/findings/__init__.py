"""The formats of `check` and `audit`, one a file. Each has `render(audit) -> str`."""

TEXT_FORMATS = ("text", "json", "csv", "junit", "markdown", "github", "sarif")
