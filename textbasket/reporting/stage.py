"""A stage whose result is a file. Declarations import this module, so it stays light."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec

from textbasket.core.errors import UsageError
from textbasket.core.result import Call
from textbasket.core.run import Source
from textbasket.reporting.provenance import reading_notes
from textbasket.stages.stage import Stage

if TYPE_CHECKING:
    import pandas as pd

P = ParamSpec("P")
_OUR_MARK = b'<meta name="generator" content="textbasket '


class PageStage(Stage[P]):
    """With no output named, it writes a page, and does not print a table."""

    def __call__(  # type: ignore[override]
        self, source: Source, output: str | Path | None = None, **options: Any
    ) -> "pd.DataFrame":
        """Write the page, and give the main table."""
        from textbasket.reading.files import paths_read, source_paths
        from textbasket.reporting.pages import result_page
        from textbasket.writing.destination import check_destination
        from textbasket.writing.formats import format_of, save
        from textbasket.writing.frames import to_frame

        sources = source_paths(source)
        path = Path(output).expanduser() if output else default_page(sources)
        format_name = format_of(path)
        check_destination(path, paths_read([*sources, *self.files(self.check(options))[0]]))
        result = self.run(source, **options)
        result.call = Call(self, source, options)
        result.notes[:0] = reading_notes(source)
        save(result, path, format_name, result_page)
        return to_frame(result.table())


def page_stage(
    subject: str, table: str, common: Sequence[str]
) -> Callable[[Callable[P, Any]], PageStage[P]]:
    return lambda function: PageStage(function, subject, [table], common=common)


def default_page(sources: Sequence[Path], folder: Path = Path()) -> Path:
    """NAME-report.html in the folder. It takes the place of an earlier page, and nothing else."""
    stem = sources[0].resolve().name.partition(".")[0] if len(sources) == 1 else ""
    path = folder / (f"{stem}-report.html" if re.fullmatch(r"\w[^*?\[]*", stem) else "report.html")
    for source in sources:
        # Inside a folder of texts, the page would be read as one of them the next time.
        if source.is_dir() and path.resolve().is_relative_to(source.resolve()):
            path = source.resolve().parent / path.name
    if path.is_file():
        with path.open("rb") as earlier:
            if _OUR_MARK not in earlier.read(500):
                raise UsageError(f"{path} exists, and is not a report. Name a file with -o.")
    return path
