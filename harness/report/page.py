"""index.html, which holds its own pictures, and the same tables as files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.report.comparison import comparison_tables
from harness.report.conditions import CHARACTERIZATION, VARIANT, condition_pages
from harness.report.entries import TRIVIAL, Entry, by_model, contenders
from harness.report.filmed import filmed_summary
from harness.report.formats import write_csv, write_latex, write_markdown
from harness.report.latents import LATENTS, LEFT_OUT, latent_pages
from harness.report.layout import ALL_COLUMNS, PAPER_COLUMNS, Layout
from harness.report.pictures import horizon_picture, run_pictures
from harness.report.runs import by_videos, files_under, find_runs
from harness.report.side_by_side import side_by_side
from harness.report.summaries import ablations, beside_the_study, headline
from harness.report.tables import Bold, Page, Table
from harness.runs.results import Run
from harness.support.files import output_folder
from harness.support.pages import write_page
from harness.support.spelling import distinct

PAGE = "index.html"


@dataclass(frozen=True)
class Section:
    """One set of test videos. A picture is a caption and an address, and `own_pictures` holds each model's."""

    tables: list[Table]
    pictures: list[tuple[str, str]]
    own_pictures: dict[str, list[tuple[str, str]]]


def _section(runs: list[Run], entries: dict[str, Entry], models: list[str], layout: Layout) -> Section:
    shown = contenders(entries)
    names = distinct(map(layout.label, shown))
    first_runs = {name: entry.finished[0] for name, entry in zip(names, shown.values(), strict=True)}
    together = side_by_side(first_runs)
    return Section(
        comparison_tables(runs, entries, layout),
        together + horizon_picture({layout.label(name): entry for name, entry in entries.items()}, models),
        {name: run_pictures(run, animated=not together) for name, run in first_runs.items()},
    )


def _is_bold(cell: str) -> bool:
    return isinstance(cell, Bold)


def _is_troubled(run: Run) -> bool:
    """The trivial baselines explain no motion, so doubts about them are no news."""
    has_doubts = run.metrics.get("doubts") and run.metrics["model"] not in TRIVIAL
    return bool(run.failure or run.metrics["failed_videos"] or has_doubts)


def _tool_pages(paths: list[Path]) -> list[Page]:
    """The results of `characterize` and `latents`."""
    pages = [page for path in paths if path.name == CHARACTERIZATION for page in condition_pages(path)]
    return pages + latent_pages([path for path in paths if path.name != CHARACTERIZATION])


def write_report(
    folders: list[Path], out: Path, columns: Sequence[str] = (), labels: Mapping[str, str] | None = None
) -> Path:
    """Report on the runs under `folders`, and return the page. `columns` and `labels` are those of `Layout`."""
    tool_files = {folder: files_under(folder, CHARACTERIZATION, LATENTS, LEFT_OUT) for folder in folders}
    runs = find_runs(folders, optional=[folder for folder in folders if tool_files[folder]])
    layout = Layout(columns or ALL_COLUMNS, labels or {})
    layout.check(runs)
    plain = [run for run in runs if not run.variant]
    varied = [run for run in runs if run.variant not in ("", VARIANT)]
    groups = by_videos(plain)
    entries = list(map(by_model, groups))
    models = sorted({layout.label(name) for each in entries for name in each})
    with output_folder(out, PAGE) as scratch:
        summaries = headline(groups, entries, layout) + filmed_summary(entries, layout)
        sections = [_section(group, each, models, layout) for group, each in zip(groups, entries, strict=True)]
        pages: list[Page] = [(table, []) for table in (*beside_the_study(plain, layout), *ablations(varied, layout))]
        pages += _tool_pages(sorted({path for paths in tool_files.values() for path in paths}))
        content = {"summaries": summaries, "sections": sections, "pages": pages}
        troubled = list(filter(_is_troubled, runs))
        write_page(scratch / PAGE, "report/page.html", troubled=troubled, is_bold=_is_bold, **content)

        appendix = [table for table, _ in pages]
        in_full = [table for section in sections for table in section.tables]
        paper = Layout(columns or PAPER_COLUMNS, layout.labels)
        for_paper = [table for pair in zip(groups, entries, strict=True) for table in comparison_tables(*pair, paper)]
        write_csv(scratch / "scores.csv", runs)
        write_markdown(scratch / "scores.md", summaries + in_full + appendix)
        write_latex(scratch / "scores.tex", summaries + for_paper + appendix)
    return out / PAGE
