"""Each algorithm's default settings: its best fixed setting in the study (docs/study.md)."""

DEFAULTS: dict[str, dict[str, float]] = {
    "passive": {"learning_rate": 1.6},
    "iwal0": {"learning_rate": 1.6, "c0": 2**-10},
    "iwal1": {"learning_rate": 1.6, "c0": 2**-10},
    "oac": {"learning_rate": 1.6, "c0": 4.0, "cover_size": 12, "beta_squared": 10},
    "ora-iwal0": {"learning_rate": 1.6, "c0": 2**-6},
    "ora-iwal1": {"learning_rate": 1.6, "c0": 2**-7},
    "ora-oac": {"learning_rate": 1.6, "c0": 2**-2},
}
