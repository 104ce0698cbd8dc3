"""A study's report: one HTML page that needs nothing else."""

from importlib.metadata import version
from pathlib import Path

from .report import templates, write_files
from .study import StudyResult


def write_study_report(result: StudyResult, path: Path) -> None:
    write_files({path: templates().get_template("study.html").render(result=result, version=version("dreamwalking"))})
