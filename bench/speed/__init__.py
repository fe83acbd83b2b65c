"""Speed beside the fastest peer, measured in one run."""
