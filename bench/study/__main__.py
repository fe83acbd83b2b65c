"""Rerun the study of Huang et al. (2015). Run it again after a stop, and it resumes."""

import sys
from pathlib import Path

from bench import command, data
from bench.report import figures
from bench.report.record import write_json
from bench.study.paper import report
from bench.sweep.grids import full_grid, small_grid
from bench.sweep.options import parser_for, sweep_for


def main(arguments: list[str] | None = None) -> None:
    parser = parser_for("study", __doc__)
    parser.add_argument("--quick", action="store_true", help="use the grid of `bench.run --grid`")
    options = parser.parse_args(arguments)
    names = options.dataset or _sets_at_hand(options.data_dir)
    results = sweep_for(options, names, small_grid if options.quick else full_grid)
    tables = report(results)
    print(tables)
    (options.out / "tables.md").write_text(tables, "utf-8")
    write_json(results, options.out / "results.json")
    figures.figure_one(results).savefig(options.out / "figure-1.png")
    figures.learning_curves(results).savefig(options.out / "curves.png")
    if results.has_choices:
        figures.gain_maps(results).savefig(options.out / "maps.png")
    runs = results.runs.values()
    minutes = sum(each["cpu_seconds"].sum() for each in runs) / 60
    print(f"The {sum(each.size for each in runs):,} runs took {minutes:.1f} minutes of CPU time.")
    print(f"Wrote the tables, figures and JSON to {options.out}")


def _sets_at_hand(data_dir: Path | None) -> list[str]:
    names = [name for name in data.STUDY_SETS if data.can_load(name, data_dir)]
    if missing := [name for name in data.STUDY_SETS if name not in names]:
        print(f"Left out, with no file under --data-dir: {', '.join(missing)}", file=sys.stderr)
    return names


if __name__ == "__main__":
    command.run(main)
