"""Data sets × algorithms × settings × permutations: run in parallel, stored, and scored."""
