"""Steps, lanes that part and wait, and moving the focus."""

import re

import pytest
from debugging import BARRIERS, CALLS, answers, kernel, line_of, rows, transcript
from harness import EXAMPLES, launch


def test_steps_go_into_over_and_out_of_calls():
    said = answers(kernel(CALLS, 4), "break 10", "run", "delete", "step", "backtrace", "up", "print n",
                   "down", "finish", "next", "next", "until", "print/l sum")
    assert line_of(said[3]) == 2
    assert said[4] == "#0  twice (v=0) at kernel.cl:2\n#1  k (out=ADDRESS) at kernel.cl:10"
    assert said[6] == "$1 = 0"
    assert said[8].endswith("Value returned is 0")
    assert [line_of(answer) for answer in said[8:12]] == [10, 9, 10, 11]
    assert [row[2] for row in rows(said[12])] == ["0", "0", "2", "6"]


def test_lanes_that_left_a_loop_or_returned_early_wait_further_on():
    said = answers(kernel(CALLS, 8, lanes=8), "break 3", "run", "info lanes", "print/l v", "lane 1",
                   "print sum", "backtrace")
    assert rows(said[2]) == [["5-7", "active", "kernel.cl:3", "return v;"],
                             ["0-4", "waiting", "kernel.cl:11", "out[i] = sum;"]]
    assert [row[2:] for row in rows(said[3])] == 5 * [["-", "(inactive)"]] + 3 * [["4"]]
    assert said[5:] == ["$1 = 0", "#0  k (out=ADDRESS) at kernel.cl:11"]


def test_a_step_can_follow_one_lane():
    source = (EXAMPLES / "even_odd.cl").read_text()
    said = answers(kernel(source, 4), "break 4 lane 1", "run", "set stepping lane", "next", "next")
    assert [line_of(answer) for answer in said[3:]] == [7, 9]


def test_subgroups_wait_at_a_barrier_and_a_step_takes_them_past_it():
    said = answers(kernel(BARRIERS, 8, lanes=2), "break 4 subgroup 2", "run", "info subgroups", "next 2",
                   "info subgroups", "print tile", "subgroup 0", "print i")
    barrier = ["kernel.cl:5", "barrier(CLK_LOCAL_MEM_FENCE);"]
    assert [row[:5] for row in rows(said[2])] == [["0-1", "0-3", "0-1", "at barrier", barrier[0]],
                                                  ["2", "4-5", "0-1", "active", "kernel.cl:4"],
                                                  ["3", "6-7", "0-1", "not started"]]
    assert line_of(said[3]) == 6
    assert rows(said[4])[-1] == ["3", "6-7", "0-1", "past barrier", *barrier]
    assert said[5] == "$1 = {0, 1, 2, 3, 4, 5, 6, 7}"
    assert said[7] == "$2 = 0"


@pytest.mark.parametrize("order", [[], ["--check"], ["--engine", "jit"]])
def test_the_focus_moves_freely_and_the_result_stays_right(order):
    expected = ",".join(str(10 * group + 7 - i) for group in range(3) for i in range(8))
    said = answers(kernel(BARRIERS, 24, "--local", "8", "--expect", f"out={expected}",
                          *order), "start", "item 21", "advance 7", "print other", "item 6", "next",
                   "print i", "info groups", "group 2", "print tile[0]", "continue")
    assert [said[3], said[6], said[9]] == ["$1 = 22", "$2 = 6", "$3 = 20"]
    assert "2 under way, 1 not started" in said[7]
    assert "24 values as expected" in said[10]


def test_a_smaller_last_group_can_be_reached_in_two_dimensions():
    source = "kernel void k(global int* out) {\n  out[get_global_linear_id()] = 1;\n}"
    said = answers([*launch(source, "5x3", "zeros:15"), "--local", "4x2", "--expect", "out=fill:15:1"],
                   "start", "item 4,2", "print get_local_size(0)", "group 0,0", "item 5,0", "continue")
    assert "[work-item (4,2): group (1,1), subgroup 0, lane 0; 1 of 1 lane active]" in said[1]
    assert said[2] == "$1 = 1"
    assert said[4] == "There is no work-item 5,0. They go from 0,0 to 4,2."
    assert "as expected" in said[5]


def test_a_group_that_is_brought_forward_may_wait_for_an_earlier_one():
    source = """kernel void k(volatile global int* out) {
      int group = get_group_id(0);
      while (group > 0 && atomic_add(out + group - 1, 0) == 0);
      atomic_xchg(out + group, group + 1);
    }"""
    said = answers(kernel(source, 3, "--local", "1", "--expect", "out=1,2,3"), "start", "group 2", "next 2",
                   "print out[1]", "continue")
    assert said[3] == "$1 = 2"
    assert "as expected" in said[4]


def test_a_seed_shuffles_the_order_under_the_debugger_too():
    trace = ["break 7", "commands", "silent", "print $item", "continue", "end"]
    words = kernel(BARRIERS, 64, "--local", "8", "--seed", "3", "-q")
    items = [int(item) for item in re.findall(r"= (\d+)", transcript(words, [*trace, "run"]))]
    assert items != sorted(items) == list(range(0, 64, 4))
    said = answers(words, "start", f"item {items[-1]}", "advance 7", "print $item", "print other")
    assert said[3:] == [f"$1 = {items[-1]}", f"$2 = {items[-1] // 8 * 10 + 7 - items[-1] % 8}"]
