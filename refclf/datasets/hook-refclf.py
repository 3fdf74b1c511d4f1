"""For PyInstaller, which would leave the examples out of a frozen application."""

from pathlib import Path

datas = [(str(path), "refclf/datasets") for path in Path(__file__).parent.glob("*.csv")]
