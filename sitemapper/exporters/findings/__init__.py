"""The formats of `check` and `audit`, one a file. Each has `render(verdict) -> str`."""
