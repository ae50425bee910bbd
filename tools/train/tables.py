"""Writes trained tables as C source."""

import textwrap
from pathlib import Path

from arrays import Integers

SOURCES = Path(__file__).resolve().parents[2] / "src"
WIDTH = 100


def array(declaration: str, table: Integers) -> str:
    """The definition of an array of one or two dimensions."""
    items = ", ".join(str(item) for item in table.tolist()).translate(str.maketrans("[]", "{}"))
    rows = textwrap.fill(items + ",", WIDTH, initial_indent="    ", subsequent_indent="    ")
    return f"{declaration} = {{\n{rows}\n}};\n"


def write_tables(
    file: str, header: str, job: str, definitions: list[str], tool: str = "train-photo"
) -> None:
    head = f'/* {job} Written by tools/{tool}: do not edit. */\n#include "{header}"\n'
    text = "\n".join([head, "/* clang-format off */", *definitions])
    ((SOURCES / header).parent / "generated" / file).write_text(text)
