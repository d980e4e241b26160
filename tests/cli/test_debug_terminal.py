"""The debugger at a keyboard: editing, history and Ctrl-C."""

import contextlib
import os
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

from debugging import CALLS, PROMPT
from harness import TOOL, host, launch

SPIN = """\
kernel void k(global int* out) {
  int turns = 0;
  printf("spinning\\n");
  while (out[0] == 0) ++turns;
  out[1] = 5;
}
"""


class Keyboard:
    """The debugger on a terminal of its own."""

    def __init__(self, *words):
        self.terminal, device = os.openpty()
        become_controlled = ("import fcntl, os, sys, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0); "
                             "os.execv(sys.argv[1], sys.argv[1:])")
        self.process = subprocess.Popen([sys.executable, "-c", become_controlled, TOOL, "debug", *words],
                                        stdin=device, stdout=device, stderr=device, start_new_session=True,
                                        env={**os.environ, "TERM": "xterm", "XDG_STATE_HOME": os.getcwd()})
        os.close(device)
        self.type("")

    def states(self):
        """The state of each process on the terminal, by its id."""
        found = {}
        for path in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                state, _, _, session = (path / "stat").read_bytes().rpartition(b")")[2].split()[:4]
                if int(session) == self.process.pid:
                    found[int(path.name)] = state
        return found

    def type(self, keys, until=PROMPT):
        # As a person would, lets the debugger get back to reading, and a paused host come to rest.
        patience = time.monotonic() + 3
        while {b"R", b"D"} & set(self.states().values()) and time.monotonic() < patience:
            time.sleep(0.01)
        os.write(self.terminal, keys.encode())
        seen, deadline = "", time.monotonic() + 60
        while until not in seen:
            assert select.select([self.terminal], [], [], max(0, deadline - time.monotonic()))[0], seen
            seen += os.read(self.terminal, 4096).decode()
        return seen

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(60)
        os.close(self.terminal)


def test_a_terminal_has_editing_history_and_interruption():
    with Keyboard(*launch(SPIN, 1, "zeros:2")) as keys:
        keys.type("run\r", until="spinning")
        assert "Interrupted." in keys.type("\x03")
        assert "$1 = true" in keys.type("rint tur\x01p\x05\t> 0\r")
        assert "$2 = true" in keys.type("\x1b[A\r")
        keys.type("junk", until="junk")
        assert "Quit" in keys.type("\x03")
        keys.type("set var out[0] = 1\r")
        assert "5\t" in keys.type("next\r")
        assert "6\t" in keys.type("\r")
        keys.type("\x04", until="quit")
        assert keys.process.wait(60) == 0
    with Keyboard(*launch(SPIN, 1, "zeros:2")) as keys:
        keys.type("\x1b[A", until="next")


def test_an_interruption_between_two_reads_drops_the_line():
    with Keyboard(*launch(SPIN, 1, "zeros:2")) as keys:
        keys.type("start\r")
        # Completion asks the program, so the debugger reads no key while that stands still.
        programs = keys.states().keys() - {keys.process.pid}
        for program in programs:
            os.kill(program, signal.SIGSTOP)
        keys.type("print tur", until="tur")
        for key in ["\t", "\x03", ""]:
            keys.type(key, until="")
        for program in programs:
            os.kill(program, signal.SIGCONT)
        assert "Quit" in keys.type("")
        assert "$1 = 3" in keys.type("print 3\r")


def test_interrupting_the_host_pauses_it():
    waits = "print('idle', flush=True); sys.stdin.readline(); program.k(queue, (4,), None, out)"
    with Keyboard(*host(CALLS, waits)) as keys:
        keys.type("run\r", until="idle")
        assert "no kernel was running" in keys.type("\x03")
        keys.type("step\r", until="step\r\n")
        assert "7\t" in keys.type("a line for the program\r")
