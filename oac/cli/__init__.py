"""The `oac` command. Modules here import NumPy, Arrow and Rich inside functions, to start fast."""
