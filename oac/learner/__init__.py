"""What every learner shares: labels, the budget, pending queries, the public calls, saving."""
