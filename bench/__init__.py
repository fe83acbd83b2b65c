"""Benchmarks and the papers' experiments, written against the public names of `oac`."""
