"""A sweep's results as tables, figures and JSON."""
