"""A job behind HTTP: a labelling page for people, and an API for programs."""
