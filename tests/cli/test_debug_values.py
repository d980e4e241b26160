"""Expressions: printing and setting values."""

from debugging import CALLS, TYPES, answers, kernel
from harness import launch


def test_values_of_every_kind_print():
    expected = {
        "node": "{key = 7, weights = {0.5, 1.5}, range = {low = -1, high = 1}}",
        "link->range.low": "-1",
        "(*link).weights[1] * 2": "3",
        "link": "(Node *) ADDRESS",
        "link == &node": "true",
        "v": "{1, 2, 3}",
        "v.zx": "{3, 1}",
        "v * 2 + 1": "{3, 5, 7}",
        "bytes.hi": "{16, 1}",
        "/x bytes.s0": "0xff",
        "h": "0.25",
        "d": "0.1",
        "yes": "true",
        "colour": "Below",
        "Green + 1": "6",
        "big": "18446744073709551615",
        "big > -2": "true",
        "-7 / 2": "-3",
        "(char)300": "44",
        "1u - 2": "4294967295",
        "sizeof(Node)": "16",
        "grid": "{{1, 0 <repeats 11 times>}, {0 <repeats 12 times>}}",
        "both.real": "1",
        "primes[1]@2": "{3, 5}",
        "&primes[3] - primes": "3",
        "yes ? 1.5f : 0": "1.5",
        "$k = 4": "4",
        "$k << $1.key": "512",
        "isnan(d / 0 * 0)": "true",
    }
    said = answers(kernel(TYPES, 1), "break 17", "run",
                   *(f"print {text}" for text in expected), "whatis grid", "x/2dw primes")
    assert [answer.partition(" = ")[2] for answer in said[2:-2]] == list(expected.values())
    assert said[-2:] == ["type = int [2][12]", "ADDRESS: {2, 3}"]


def test_a_variable_can_be_set_in_one_lane_or_in_all():
    source = """kernel void k(global int* out, global int* spare, int scale) {
      int2 v = (int2)(1, get_global_id(0));
      out[v.y] = v.x * scale;
    }"""
    said = answers([
        *launch(source, 4, "zeros:4", "zeros:4", "1"), "--expect", "out=10,0,12,70", "--expect",
        "spare=0,11,0,0"
    ], "break 3", "run", "print/l v.x = 10 + $lane", "lane 1", "set var out = spare", "lane 3",
                   "set scale = 7", "set var v = {10, 3}", "continue")
    assert said[-1].count("as expected") == 2


def test_a_pointer_keeps_its_bounds_while_it_is_outside_them():
    source = """kernel void k(global int* out) {
      global int* from_one = out - 1000;
      from_one[1000 + get_global_id(0)] = 1;
    }"""
    assert "as expected" in answers(kernel(source, 4, "--expect", "out=fill:4:1"), "run")[0]


def test_printf_and_a_full_backtrace():
    said = answers(kernel(CALLS, 4), "break twice if v == 1", "run", "backtrace full",
                   r'printf "%3d|%.1f|%x|%s 100%%\n", v, v / 4.0, -v, (int2)(v, 7)', 'printf "%d"')
    assert said[2].endswith("kernel.cl:10\n        n = 1\n        i = 2\n        sum = 0")
    assert said[3:] == ["  1|0.2|ffffffff|{1, 7} 100%", "The format does not fit the values."]


def test_expressions_have_limits():
    nested = "The expression is nested more than 64 deep."
    operands = "The expression has more than 200 operands."
    expected = {
        "(" * 64 + "1" + ")" * 64: "$1 = 1",
        "(" * 65 + "1" + ")" * 65: nested,
        "-" * 65 + "1": nested,
        "(int" + "*" * 65 + ")0": nested,
        "+".join("1" * 200): "$2 = 200",
        "+".join("1" * 201): operands,
        "i" + ".x" * 200: operands,
        "0" * 4097: "The expression is longer than 4096 characters.",
        "*out@2000000000 = 1": "The value has 8000000000 bytes, and the most is 268435456.",
        "*out" + "@65536" * 4: "That is more than all memory.",
    }
    said = answers(kernel(CALLS, 4), "start", *(f"print {text}" for text in expected))
    assert said[1:] == list(expected.values())


def test_the_history_has_only_what_was_printed():
    said = answers(kernel(CALLS, 4), "start", "print 5", "print 6", "print $$ * 10 + $", "print $4",
                   "print $" + "9" * 30, "set $1 = 0", "print $1")
    assert (said[3], said[7]) == ("$3 = 56", "$4 = 5")
    assert all(answer.startswith("The history has no value") for answer in said[4:6])
    assert "cannot be set" in said[6]
