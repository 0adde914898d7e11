"""From bytes to links and facts. Nothing here does I/O."""
