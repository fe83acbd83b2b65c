"""`python -m oac` is the `oac` command."""

from oac.cli.main import start

if __name__ == "__main__":
    start()
