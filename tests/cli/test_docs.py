"""Runs the `console` blocks of README.md and docs/, and compares what they print.

docs/development.md says how to write such a block.
"""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from harness import BUILD, ROOT, TOOL

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(?:<!-- (?P<mark>[a-z ]+): (?P<detail>[^\n]*) -->\n+)?"
                   r"```(?P<language>\w*)\n(?P<text>.*?)^```$", re.MULTILINE | re.DOTALL)
SHELL_PROMPT = "$ "
DEBUGGER_PROMPT = "(lockstep) "
SEPARATOR = "\x1e"


@dataclass
class Command:
    text: str
    shown: list = field(default_factory=list)

    def typed(self):
        """The lines for the debugger, which echoes them with its prompt."""
        return [line.removeprefix(DEBUGGER_PROMPT) for line in self.shown if line.startswith(DEBUGGER_PROMPT)]


def parse_commands(text):
    assert text.startswith(SHELL_PROMPT), "a console block starts with a command, or is marked 'not run'"
    commands = []
    for line in text.splitlines():
        if commands and commands[-1].text.endswith("\\"):
            commands[-1].text += "\n" + line
        elif line.startswith(SHELL_PROMPT):
            commands.append(Command(line.removeprefix(SHELL_PROMPT)))
        else:
            commands[-1].shown.append(line)
    return commands


def run_commands(commands):
    """Runs them in one shell, and returns the output and the exit status of each."""
    script = ""
    for command in commands:
        typed = "".join(line + "\n" for line in command.typed())
        script += f"{{ {command.text}\n}} <<'END OF INPUT'\n{typed}END OF INPUT\n"
        # The status is put back for an `echo $?` that follows.
        script += f"last_status=$?; printf '{SEPARATOR}%d{SEPARATOR}' $last_status; (exit $last_status)\n"
    result = subprocess.run(["bash", "-c", script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                            text=True, timeout=300)
    fields = result.stdout.split(SEPARATOR)
    assert len(fields) == 2 * len(commands) + 1, "the shell stopped early:\n" + result.stdout
    return zip(fields[0::2], map(int, fields[1::2]))


def matches(shown, output):
    pattern = ""
    for line in map(str.rstrip, shown):
        if line.strip() == "...":
            pattern += r"(.*\n)*"
        else:
            pattern += ".*".join(map(re.escape, line.split("..."))) + r"\n"
    pattern = re.sub(r"0x[0-9a-f]{12}\b", "0x[0-9a-f]+", pattern)
    return re.fullmatch(pattern, "".join(line.rstrip() + "\n" for line in output.splitlines())) is not None


def find_mistakes(page):
    """Goes through the page's blocks in the current folder, and yields a message for each wrong command."""
    for block in BLOCK.finditer(page):
        mark, detail, language, text = block.group("mark", "detail", "language", "text")
        assert mark in (None, "file", "needs", "not run"), f"'{mark}' is not a mark"
        if mark == "file":
            Path(detail).write_text(text)
        if language != "console" or mark == "not run":
            continue
        if mark == "needs" and not all(map(shutil.which, detail.split())):
            continue
        commands = parse_commands(text)
        for command, (output, status) in zip(commands, run_commands(commands)):
            if not matches(command.shown, output):
                yield f"$ {command.text}\nThe page shows something other than this:\n{output}"
            elif status != 0 and not output:
                yield f"$ {command.text}\nThis fails with status {status}."


@pytest.fixture(autouse=True)
def checkout(monkeypatch):
    """Makes the current folder look like the root of a built checkout."""
    shutil.copytree(ROOT / "kernels", "kernels")
    shutil.copytree(ROOT / "tests", "tests")
    Path("build").symlink_to(BUILD)
    monkeypatch.setenv("PATH", str(TOOL.parent), prepend=os.pathsep)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_print_what_the_page_shows(page):
    if mistakes := list(find_mistakes(page.read_text())):
        pytest.fail("\n".join(mistakes), pytrace=False)


@pytest.mark.parametrize("page, count", [
    ("```console\n$ echo one\none\n$ false; echo $?\n1\n```", 0),
    ("```console\n$ echo one\ntwo\n$ seq 2\n1\n$ false\n```", 3),
    ("```console\n$ seq 9 12\n9\n...\n1...\n```", 0),
    ("```console\n$ seq 3\n...\n2\n```", 1),
    ("<!-- file: note.txt -->\n```text\nhello\n```\n```console\n$ cat \\\n  note.txt\nhello\n```", 0),
    ("<!-- needs: no-such-program -->\n```console\n$ false\n```", 0),
    ("<!-- needs: false -->\n```console\n$ false\n```", 1),
    ("<!-- not run: it fails -->\n```console\n$ false\n```", 0),
])
def test_only_wrong_blocks_are_found(page, count):
    assert len(list(find_mistakes(page))) == count
