import re
import shlex
import shutil
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import typica
from typica.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def blocks(page, language):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)
    return [code for kind, code in fenced if kind == language]


def test_the_reference_names_every_command_flag_and_public_name():
    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    wanted = {f"typica.{name}" for name in typica.__all__ if name not in ("Model", "Result")}
    for name, command in main.commands.items():
        flags = [flag for each in command.params if isinstance(each, click.Option) for flag in each.opts]
        wanted |= {f"typica {name}", *flags}
    assert {name for name in wanted if not re.search(rf"`{re.escape(name)}[`( ]", reference)} == set()


@each_page
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)[^)]*\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.slow
@each_page
def test_examples_run(page, tmp_path, monkeypatch):
    """Every Python block, and every command on the example table that needs no server."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    lines = [line for block in blocks(page, "") for line in block.splitlines() if line.startswith("typica ")]
    for line in lines:
        arguments = shlex.split(line, comments=True)[1:]
        is_local = not re.search(r"://|[|<>$]|--open|--spark| serve ", line)
        if is_local and arguments[1:2] and all(Path(each).exists() for each in sources(arguments)):
            done = CliRunner().invoke(main, arguments, catch_exceptions=False)
            assert done.exit_code in (0, 3), f"{line}\n{done.output}"
    names = {}
    for block in blocks(page, "python"):
        exec(compile(block, str(page), "exec"), names)


def sources(arguments):
    before_flags = re.split(r" -", " ".join(arguments))[0]
    return [each for each in before_flags.split()[1:] if "=" not in each]
