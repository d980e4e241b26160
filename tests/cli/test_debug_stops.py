"""Breakpoints, watchpoints and faults."""

import re

import pytest
from debugging import BARRIERS, CALLS, answers, kernel, line_of, rows, transcript
from harness import launch


@pytest.mark.parametrize("where, item", [("11 item 13", 13), ("11 if sum == 12", 4),
                                         ("k group 1 subgroup 1 lane 2", 14), ("twice if v == 9", 10),
                                         ("kernel.cl:11 if i > 0 && out[i - 1] == 6", 4)])
def test_a_condition_picks_the_lane(where, item):
    said = answers(kernel(CALLS, 16, "--local", "8"), f"break {where}", "run", "print $item")
    assert said[2] == f"$1 = {item}"


def test_breakpoints_can_be_counted_skipped_and_given_commands():
    text = transcript(kernel(CALLS, 16, "-q"), [
        "tbreak k", "break 11", "ignore 2 1", "commands 2", "silent", "print i", "continue", "end",
        "break 10", "disable 3", "run", "continue", "info breakpoints"
    ])
    assert re.findall(r"\$\d = (\d+)", text) == ["4", "8", "12"]
    assert text.count("Temporary breakpoint 1, ") == 1
    assert "already hit 4 times" in text


def test_a_watchpoint_finds_the_work_item_that_writes_or_reads():
    said = answers(kernel(BARRIERS, 16, "--local", "8"), "start", "watch out[13]", "rwatch tile[1]",
                   "continue", "continue", "print $item")
    assert "[work-item 6:" in said[3] and "Read watchpoint 2: tile[1]\nValue = 1\n" in said[3]
    assert "Read watchpoint 2 is deleted" in said[4] and "Old value = 0\nNew value = 12\n" in said[4]
    assert said[5] == "$1 = 13"


def test_one_store_can_hit_several_watchpoints():
    source = "kernel void k(global int* out) {\n  out[get_global_id(0)] = 7 + get_global_id(0);\n}"
    said = answers(kernel(source, 4), "start", "watch out[1]", "watch out[2]", "continue", "continue")
    assert "[work-item 1:" in said[3]
    assert ("Watchpoint 1: out[1]\nOld value = 0\nNew value = 8\n"
            "Watchpoint 2: out[2]\nOld value = 0\nNew value = 9\n") in said[3]
    assert "exited normally" in said[4]


def test_a_watchpoint_on_a_long_array_names_the_element():
    source = "kernel void k(global int* out) {\n  if (get_global_id(0) == 1500) out[1234] = 9;\n}"
    said = answers(kernel(source, 2000), "start", "watch *out@2000", "continue")
    assert "[work-item 1500:" in said[2] and "Old value = [1234] 0\nNew value = [1234] 9\n" in said[2]


def test_a_watchpoint_on_a_private_variable_follows_one_lane_until_its_frame_ends():
    said = answers(kernel(CALLS, 4, "-q"), "break 9 item 3", "run", "watch sum if sum > 2", "continue",
                   "tbreak twice", "run", "delete", "tbreak twice", "continue", "watch v + 1", "continue")
    assert "Old value = 2\nNew value = 6\n" in said[3]
    assert "Watchpoint 5 is deleted" in said[10] and line_of(said[10]) == 10


def test_a_fault_stops_at_its_lane():
    said = answers([*launch(CALLS, 8, "zeros:6"), "-q"], "run", "print i", status=1)
    assert "Fault: [bounds] out-of-bounds write at byte 24 of argument 'out'" in said[0]
    assert line_of(said[0]) == 11
    assert said[1] == "$1 = 6"


@pytest.mark.parametrize("kind, statement, item", [
    ("race", "tile[i == 6 ? 5 : i] = i;", 6),
    ("uninit", "out[i] = i == 5 ? tile[i] : 0;", 5),
    ("bounds", "if (i == 3) out[0] = *(global int*)((global char*)out + 6);", 3),
    ("barrier", "if (i != 5) barrier(CLK_LOCAL_MEM_FENCE);", 5),
    ("subgroup", "out[i] = sub_group_shuffle(i, i == 2 ? 9 : 0);", 2),
])
def test_a_check_stops_at_the_faulting_lane(kind, statement, item):
    source = f"""kernel void k(global int* out) {{
      local int tile[8];
      int i = get_local_id(0);
      {statement}
    }}"""
    said = answers(kernel(source, 8, "--check"), "run", "print i", "continue", status=1)
    assert f"Fault: [{kind}]" in said[0] and line_of(said[0]) == (5 if kind == "barrier" else 4)
    assert said[1] == f"$1 = {item}"
    assert "exited with status 1" in said[2]


def test_subgroups_at_different_barriers_are_shown():
    source = """kernel void k(global int* out) {
      if (get_local_id(0) < 4)
        barrier(CLK_LOCAL_MEM_FENCE);
      else
        barrier(CLK_GLOBAL_MEM_FENCE);
    }"""
    said = answers(kernel(source, 8), "run", "info subgroups", status=1)
    assert "Fault: [barrier]" in said[0]
    assert [row[3:5] for row in rows(said[1])] == [["at barrier", "kernel.cl:3"],
                                                   ["at barrier", "kernel.cl:5"]]
