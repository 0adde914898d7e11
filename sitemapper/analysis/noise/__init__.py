"""Noise: parameters and paths that multiply URLs and add no pages. Each kind is named with the flag that removes it.

A wrong hint would have the user cut real pages from the map, so a large number of URLs is never evidence by itself.
"""
