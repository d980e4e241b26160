"""The installed manual page and completion scripts."""

import re

import pexpect
import pytest
from commands import run
from harness import TOOL

COMMANDS = re.findall(r"^  (\w+)  ", run(TOOL, "--help").partition("Subcommands:")[2], re.MULTILINE)

# Each shell gets a terminal and the real key. Then a second key prints the line as it has become.
SHELLS = {
    "bash": ("bash --norc", r"""
        source /usr/share/bash-completion/bash_completion
        bind -x '"\C-t": echo "<$READLINE_LINE>"'"""),
    "zsh": ("zsh --no-rcs", r"""
        fpath+=("$XDG_DATA_DIRS/zsh/site-functions"); autoload compinit; compinit -D -u
        show() { print "<$BUFFER>" }; zle -N show; bindkey '^T' show"""),
    "fish": ("fish --private", r"""
        bind \ct 'printf "<%s>" (commandline)'"""),
}
COMPLETIONS = {
    "lockstep sw": "lockstep sweep",
    "lockstep run --subg": "lockstep run --subgroup-size",
    "lockstep run --engine j": "lockstep run --engine jit",
    "lockstep run --arg a=iota:4 --engine=in": "lockstep run --arg a=iota:4 --engine=interpreter",
    "lockstep run --global 4 ker": "lockstep run --global 4 kernel.cl",
    "lockstep run --arg in=dat": "lockstep run --arg in=data.npy",
    "lockstep run -I hea": "lockstep run -I headers/",
    "lockstep run --global ker": "lockstep run --global ker",
    "lockstep sweep --engine=jit -- lockst": "lockstep sweep --engine=jit -- lockstep",
    "lockstep exec lockstep unr": "lockstep exec lockstep unregister",
}


def options_of(command):
    return set(re.findall(r"^  (?:-\w,)?(--[\w-]+)", run(TOOL, command, "--help"), re.MULTILINE))


def offered(*words):
    return [line.partition("\t")[0] for line in run(TOOL, "complete", "--", *words).splitlines()]


def test_the_manual_page_has_every_command_and_option(prefix):
    page = prefix / "share/man/man1/lockstep.1"
    assert run("groff", "-man", "-ww", "-z", page) == ""
    text = run("groff", "-man", "-Tutf8", "-P-cbou", page)
    assert "run" in COMMANDS and "LOCKSTEP_SUBGROUP_SIZE" in text
    for command in COMMANDS:
        assert f"lockstep {command} " in text
        assert options_of(command) <= set(re.findall(r"--[\w-]+", text))


def test_completion_knows_every_command_and_option():
    assert offered("") == ["nothing", *COMMANDS]
    for command in COMMANDS:
        assert options_of(command) <= set(offered(command, "-"))


def test_completion_knows_values():
    assert offered("info", "--subgroup-size", "1") == ["nothing", "1", "16", "128"]
    assert offered("info", "--profile", "amd") == ["files", "amd-gcn", "amd-rdna"]
    assert offered("run", "--quiet", "") == ["files"]
    assert offered("exec", "--threads", "2", "ls", "-") == ["program 3"]
    assert offered("unknown", "--unknown=") == offered("run", "--unknown=") == ["nothing"]


@pytest.mark.parametrize("shell", SHELLS)
def test_the_tab_key(prefix, tmp_path, shell):
    for name in "kernel.cl", "data.npy", "heat.txt":
        (tmp_path / name).touch()
    (tmp_path / "headers").mkdir()
    command, setup = SHELLS[shell]
    env = {"PATH": f"{prefix}/bin:/usr/bin:/bin", "XDG_DATA_DIRS": f"{prefix}/share", "HOME": str(tmp_path),
           "TERM": "xterm"}
    with pexpect.spawn(command, env=env, cwd=tmp_path, encoding="utf-8", dimensions=(50, 200)) as terminal:
        terminal.sendline("; ".join(map(str.strip, setup.strip().splitlines())) + "; echo rea''dy")
        terminal.expect("ready")
        for typed, completed in COMPLETIONS.items():
            terminal.send(typed + "\t\x14")
            terminal.expect("<(lockstep.*?)>")
            assert terminal.match[1].strip() == completed
            terminal.send("\x15")
