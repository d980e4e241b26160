"""Files of commands, and what the debugger says to mistakes."""

import subprocess
from pathlib import Path

import pytest
from debugging import CALLS, PROMPT, answers, kernel, masked
from harness import launch, lockstep, refusal


def test_mistakes_get_advice_and_debugging_goes_on():
    expected = {
        "next": "The program is not running",
        "brake 3": 'Did you mean "break"?',
        "break 99": "There is no line 99",
        "break twise": 'Did you mean "twice"?',
        "break other.cl:3": "The files are: kernel.cl",
        "break 10 if smu": 'Did you mean "sum"?',
        "start": "7\t",
        "print smu": 'Did you mean "sum"?',
        "print 1 +": "incomplete",
        "print 1 / 0": "Division by zero",
        "print out[1 << 28]": "Cannot access memory",
        "print i.x": "no member",
        "print *i": "not a pointer",
        "set var 3 = 4": "cannot be set",
        'printf "%d", 1) == (1': "not a number",
        "print/q i": "no format",
        "lane 4": "go from 0 to 3",
        "delete 7": "no breakpoint 7",
        "info lames": 'Did you mean "lanes"?',
        "finish": "outermost",
        "source missing": "missing",
        "co": "could be",
        "help print": "Usage",
        "continue": "exited normally",
    }
    for answer, advice in zip(answers(kernel(CALLS, 4), *expected), expected.values(), strict=True):
        assert advice in answer


def test_bad_input_is_refused_before_the_prompt():
    assert "does not compile" in refusal("debug", *launch("kernel void k( {", 1), stdin=subprocess.DEVNULL)
    assert "cannot run './absent'" in refusal("debug", "--", "./absent", input="run\n")
    assert "either a kernel's file or -- COMMAND" in refusal("debug")
    assert "missing" in refusal("debug", "--commands", "missing", *kernel(CALLS, 4))


@pytest.mark.parametrize("way", ["--commands", "-x", "source", "pipe"])
def test_files_as_people_save_them(way):
    words = launch("", 4, "zeros:4", file="mön kernel.cl")
    script = Path("my cömmands")
    commands = "break mön kernel.cl:11\n\n# COMMENT\nrun\nlist 1,1\n"

    def as_on_windows(text):
        return text.replace("\n", "\r\n").encode("utf-8-sig").replace(b"COMMENT", b"caf\xe9")

    def debug(encode):
        Path(words[0]).write_bytes(encode(CALLS))
        script.write_bytes(encode(commands))
        Path("typed").write_text(f"source {script}\n" if way == "source" else "")
        with open(script if way == "pipe" else "typed") as stream:
            result = lockstep("debug", *([way, script] if way[0] == "-" else []), *words, stdin=stream)
        return masked(result.stdout + result.stderr)

    clean = debug(str.encode)
    assert f"11\t  out[i] = sum;\n{PROMPT}list 1,1\n1\tint twice(int v) {{\n" in clean
    assert debug(as_on_windows) == clean


def test_a_script_that_runs_itself_is_stopped():
    said = answers(kernel(CALLS, 4), "source script", "echo after")
    assert said[-2:] == ["Scripts are nested more than 16 deep.", "after"]
