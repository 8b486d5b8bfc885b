"""Pages that the demo site does not have."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ..speed.pages import HEAD, long_table, serving_folder, stepwise_form

WIDGETS = """<label>Note <input></label> <label>Colour <select><option>Red<option>Blue</select></label>
<label>Paper <input type="file"></label> <button>Menu</button> <h1>Shelves</h1>"""


def long_form(fields: int) -> str:
    return stepwise_form(fields) + long_table(20 * fields)


def widgets(elements: int) -> str:
    return WIDGETS + long_table(elements)


@contextmanager
def serving(html: str) -> Iterator[str]:
    with TemporaryDirectory() as folder, serving_folder(Path(folder)) as url:
        Path(folder, "index.html").write_text(HEAD + html)
        yield url
