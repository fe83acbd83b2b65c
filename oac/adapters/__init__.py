"""Any online learner as a classifier of scikit-learn (`.sklearn`) or of River (`.river`)."""
