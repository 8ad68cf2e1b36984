import runpy
from pathlib import Path

import mazevec as mv

DOCS = Path(__file__).parents[1] / "docs"


def test_the_reference_is_current():
    page = (DOCS / "reference.md").read_text("utf-8")
    made = runpy.run_path(str(DOCS / "make_reference.py"))["make_page"]()
    assert page == made, "run `python docs/make_reference.py`"
    assert all(f"## `{name}`" in page for name in mv.__all__)
