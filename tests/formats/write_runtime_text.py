"""`python -m tests.formats.write_runtime_text` copies the exports' runtime into a string."""

from pathlib import Path

FOLDER = Path(__file__).parents[2] / "refclf/formats/python_export"
HEADING = '''"""runtime.py as a string, since a zip or a frozen application may have no sources.

Do not edit this: `python -m tests.formats.write_runtime_text` writes it.
"""
'''


def runtime_text():
    source = (FOLDER / "runtime.py").read_text(encoding="utf-8")
    return f"{HEADING}\nRUNTIME = '''\\\n{source[source.index('# What a caller uses') :]}'''\n"


if __name__ == "__main__":
    (FOLDER / "runtime_text.py").write_text(runtime_text(), encoding="utf-8")
