"""The seven online learners of Huang et al. (2015)."""
