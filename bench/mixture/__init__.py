"""Figures, speed and real-data trials for the Gaussian-mixture theory."""
