"""Each algorithm's default settings: its best fixed setting in the study (docs/study.md)."""

DEFAULTS: dict[str, dict[str, float]] = {
    "passive": {"learning_rate": 1.6},
    "iwal0": {"learning_rate": 1.6, "c0": 0.01},
    "iwal1": {"learning_rate": 1.6, "c0": 0.01},
    "oac": {"learning_rate": 1.6, "c0": 0.01, "cover_size": 12, "beta_squared": 10},
    "ora-iwal0": {"learning_rate": 1.6, "c0": 0.01},
    "ora-iwal1": {"learning_rate": 1.6, "c0": 0.01},
    "ora-oac": {"learning_rate": 1.6, "c0": 0.01},
}
