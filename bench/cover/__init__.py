"""Batch ACTIVE COVER beside its baselines."""
