"""Give it a URL, get the whole site as an exact map."""

__version__ = "0.1.0"
