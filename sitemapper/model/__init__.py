"""The types that every part shares. Nothing here reads a file or the network."""
