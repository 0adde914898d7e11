"""The benchmark. `python -m tests.bench --help` says how to run it; pytest does not."""
