"""Logging in, and staying so: no page of the logged-out site may pass for one of the logged-in site."""
