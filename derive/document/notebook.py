"""Reads the Markdown cells of a Jupyter notebook."""

import json

from derive.document.files import clean
from derive.document.markdown import read_markdown
from derive.document.timeline import Timeline
from derive.model.source import InputError, Source


def read_notebook(name: str, text: str, timeline: Timeline) -> None:
    try:
        cells = [(cell["cell_type"], clean("".join(cell["source"]))) for cell in json.loads(text)["cells"]]
    except json.JSONDecodeError as error:
        raise InputError(f"{name}:{error.lineno}: not a notebook, since its JSON is broken: {error.msg}") from None
    except KeyError, TypeError, ValueError, RecursionError:
        raise InputError(f"{name}: not a Jupyter notebook of format 4, with a list of cells") from None
    for number, (kind, content) in enumerate(cells, 1):
        if kind == "markdown":
            timeline.sources.append(Source(name, content, number))
            read_markdown(timeline.sources[-1], timeline)
