"""index.html, which holds its own pictures."""

import base64
import mimetypes
from pathlib import Path

from jinja2 import Template

from harness.files import output_folder
from harness.report.runs import Run, find_runs
from harness.report.tables import table, title, write_csv, write_markdown

PAGE = "index.html"
PICTURES = {
    "strip.png": "Truth, prediction and error in the first test video",
    "animation.gif": "The first test videos, animated",
    "trajectory.png": "True and predicted positions",
}


def _pictures(run: Run) -> list[tuple[str, str]]:
    """The run's pictures, as captions and data addresses. A link could pull a private file into the page."""
    paths = [run.folder / name for name in PICTURES]
    return [
        (
            PICTURES[path.name],
            f"data:{mimetypes.guess_type(path)[0]};base64,{base64.b64encode(path.read_bytes()).decode()}",
        )
        for path in paths
        if path.is_file() and not path.is_symlink()
    ]


def write_report(folders: list[Path], out: Path) -> Path:
    groups = find_runs(folders)
    template = Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8"), autoescape=True)
    with output_folder(out, PAGE) as scratch:
        write_csv(scratch / "scores.csv", [run for runs in groups for run in runs])
        write_markdown(scratch / "scores.md", groups)
        page = template.render(groups=groups, table=table, title=title, pictures=_pictures)
        (scratch / PAGE).write_text(page, encoding="utf-8")
    return out / PAGE
