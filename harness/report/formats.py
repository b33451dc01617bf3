"""Tables as CSV, Markdown and LaTeX, in which every name stays text."""

import csv
import re
from pathlib import Path

import numpy as np
import rich.console
import rich.table

from harness.report.runs import Run, median
from harness.report.tables import HEADINGS, Table, error_names

FACTS = ("experiment", "style", "dataset", "model", "seed", "videos", "device", "fit_seconds", "predict_seconds")
LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "–": "--", "ρ": r"$\rho$"}
)


def _as_text(value: object) -> object:
    """Keep a spreadsheet from running a name as a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value


def write_csv(path: Path, runs: list[Run]) -> None:
    """A row for each run, with its medians in full."""
    names = [*HEADINGS, *error_names(runs)]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(map(_as_text, [*FACTS, "failed_videos", *names, "variant", "peak_megabytes", "failure"]))
        for run in runs:
            facts = [run.metrics.get(fact) for fact in FACTS]
            medians = [value if np.isfinite(value := median(run.values(name))) else None for name in names]
            failed = None if run.failure else len(run.metrics["failed_videos"])
            more = [run.variant, run.metrics.get("peak_megabytes"), run.failure]
            writer.writerow(map(_as_text, [*facts, failed, *medians, *more]))


def print_tables(tables: list[Table]) -> None:
    console = rich.console.Console(markup=False, emoji=False, highlight=False, width=140)
    for table in tables:
        grid = rich.table.Table(*table.rows[0], box=None)
        for row in table.rows[1:]:
            grid.add_row(*row)
        console.print(f"{table.title}. {table.note}", grid, "", sep="\n")


def _markdown(text: str) -> str:
    # An underscore inside a word is no markup.
    return re.sub(r"([\\`*<>|\[\]&~$]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", " ".join(text.split()))


def write_markdown(path: Path, tables: list[Table]) -> None:
    lines = []
    for table in tables:
        heading, *rows = ("| " + " | ".join(map(_markdown, row)) + " |" for row in table.rows)
        note = [_markdown(table.note), ""] if table.note else []
        lines += [f"## {_markdown(table.title)}", "", *note, heading, "|---" * len(table.rows[0]) + "|", *rows, ""]
    path.write_text("\n".join(lines), encoding="utf-8")


def _latex(text: str) -> str:
    return " ".join(text.split()).translate(LATEX)


def write_latex(path: Path, tables: list[Table]) -> None:
    lines = [r"% Needs \usepackage{booktabs,adjustbox}."]
    for table in tables:
        heading, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in table.rows)
        columns = "l" * table.labels + "r" * (len(table.rows[0]) - table.labels)
        lines += [r"\begin{table}[!htbp]\centering", rf"\caption{{{_latex(f'{table.title}. {table.note}')}}}"]
        lines += [rf"\begin{{adjustbox}}{{max width=\linewidth}}\begin{{tabular}}{{{columns}}}", r"\toprule", heading]
        lines += [r"\midrule", *rows, r"\bottomrule", r"\end{tabular}\end{adjustbox}", r"\end{table}", ""]
    path.write_text("\n".join(lines), encoding="utf-8")
