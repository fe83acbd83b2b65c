"""Benchmarks of the default learner."""
