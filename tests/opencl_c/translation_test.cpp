#include <catch2/catch.hpp>

#include "frontend/build.hpp"
#include "tests/opencl_c/programs.hpp"

namespace lockstep::frontend {
namespace {

using Ints = std::vector<int>;

TEST_CASE("fence flags, memory orders and scopes may be run-time values") {
  CHECK(run_body(R"(
      global atomic_int* counter = (global atomic_int*)p;
      atomic_fetch_add_explicit(counter, 1, p[1], p[2]);
      mem_fence(p[2]);
      atomic_work_item_fence(p[2], p[1], p[2]);
      work_group_barrier(p[2], p[2]);
      const int seen = atomic_load_explicit(counter, p[1]);
      barrier(p[2]);
      int expected = 64;
      atomic_compare_exchange_strong_explicit(counter, &expected, seen + 1, p[1], p[1], p[2]);)",
                 {0, 0, 2}, 64) == Ints{65, 0, 2});
}

TEST_CASE("floats can be compared and exchanged") {
  CHECK(run_body(R"(
      local atomic_float single;
      local atomic_double twice;
      atomic_init(&single, 2);
      atomic_init(&twice, 3);
      float a = 1;
      double b = 3;
      p[0] = atomic_compare_exchange_strong(&single, &a, 5.0f);
      p[1] = atomic_compare_exchange_strong(&twice, &b, 7.0);
      p[2] = a * atomic_load(&twice);)",
                 Ints(3)) == Ints{0, 1, 14});
}

TEST_CASE("a work-item function takes any dimension") {
  CHECK(run_body("p[id] = 10 * get_local_size(p[id]) + get_global_id(p[id] + 3) + get_num_groups(5);",
                 {0, 1, 9}, 3) == Ints{31, 11, 11});
}

TEST_CASE("forms that SPIR-V lacks are rewritten") {
  CHECK(run_body("p[id] = sub_group_non_uniform_broadcast(id + 5, p[0]);", {1, 0}, 2) == Ints{6, 6});
  CHECK(run_body("*p = (*p ? (int4)(1) : (int4)(2)).z + dot((half)3, (half)4);", {0}) == Ints{14});
  CHECK(run_body("*p = as_uchar4(0x01020304).y + as_short2(1.0f).hi + as_int(as_int2(5L).xy.x);", {0}) ==
        Ints{3 + 0x3F80 + 5});
  std::string table;
  for (int i = 0; i < 70000; ++i) table += std::to_string(i) + ",";
  CHECK(run_body("constant struct { char c; int v[70000]; } t = {1, {" + table + "}}; p[id] = t.v[p[id]];",
                 {5, 32768, 69999}, 3) == Ints{5, 32768, 69999});
}

TEST_CASE("packed dot products take each operand's sign from their name") {
  const CompileRequest request = request_for(R"(kernel void k(global int* p) {
      const uint a = 0x01FF, b = 0x02FE;
      vstore4((int4)(dot_4x8packed_uu_uint(a, b), dot_4x8packed_ss_int(a, b), dot_4x8packed_us_int(a, b),
                     dot_acc_sat_4x8packed_su_int(a, b, 1)), 0, p); })");
  CHECK(run(request, Ints(4)).data == Ints{255 * 254 + 2, 4, -508, -251});
}

TEST_CASE("work-items can each write their own components of one vector") {
  CHECK(run_body(R"(
      global int4* v = (global int4*)p;
      v[0][id] = id + 1;
      if (id == 0) v[1].wx += (int2)(10, 20);
      if (id == 1) v[1].y = v[1].z;)",
                 {0, 0, 0, 0, 1, 2, 3, 4}, 4) == Ints{1, 2, 3, 4, 21, 3, 3, 14});
  // The rest of the vector lies outside the buffer.
  CHECK(run_body("global int4* v = (global int4*)p; v->yx = v->xy; v->x += v->y;", {1, 2}) == Ints{3, 1});
}

TEST_CASE("inline functions, overloads with built-in names and kernels can all be called") {
  const char* options = GENERATE("", "-g");
  CHECK(run(request_for(R"(
      inline int one(void) { return 1; }
      extern inline int two(void) { return 2; }
      __attribute__((overloadable)) int convert_colour(int x) { return x + 4; }
      static __attribute__((overloadable)) int atomic_load_twice(int x) { return x + 8; }
      kernel void inner(global int* p);
      kernel void outer(global int* p) { inner(p); *p += atomic_load_twice(convert_colour(one() + two())); }
      kernel void inner(global int* p) { *p = 16; })",
                        options),
            {0})
            .data == Ints{31});
}

TEST_CASE("names and paths may have accents") {
  CompileRequest request = request_for(
      "constant int été = 2; int café(int à) { return à * été; }"
      "kernel void k(global int* é) { *é = café(3); }");
  request.file_name = "/données/k.cl";
  CHECK(run(request, {0}).data == Ints{6});
  CHECK_THAT(disassemble(compile_opencl_c(request).spirv), Catch::Contains("\"/données/k.cl\""));
  CHECK_THAT(compile_opencl_c({.source = "kernel void café() {}"}).log, Catch::Contains("not ASCII"));
}

TEST_CASE("a struct may end in an array with no length") {
  CHECK(run_body(R"(
      struct List { char count; struct List* next; long items[]; } copy;
      struct Tail { char count; int items[0]; };
      global struct Tail* tail = (global struct Tail*)p;
      tail->items[tail->count] = sizeof copy;
      copy.next = &copy;
      copy.next->count = 7;
      tail[1].items[1] = copy.count;)",
                 {1, 0, 0, 0}) == Ints{1, 0, 16, 7});
}

TEST_CASE("long long may be stored, passed, switched on and printed") {
  const char* options = GENERATE("", "-g");
  const Outcome outcome = run(request_for(R"(
      typedef unsigned long long u128;
      typedef struct { int tag; u128 value; } Box;
      constant u128 table[] = {1, 1ULL << 100};
      constant u128* constant second = &table[1];
      Box twice(Box box) { box.value *= 2; return box; }
      kernel void k(global int* p) {
        const Box box = twice((Box){0, *p ? table[*p] : 5});
        p[0] = box.value >> 99;
        switch (box.value) { case 0: p[1] = 1; break; case 2ULL << 100: p[1] = 2; }
        printf("%llu %d", *second + 3, 4);
      })",
                                          options),
                              {1, 0});
  CHECK(outcome.data == Ints{4, 2});
  CHECK(outcome.printed == "3 4");
}

TEST_CASE("initialisers may form cycles, and hold addresses as integers") {
  const std::string options = GENERATE("-cl-std=CL2.0", "-cl-std=CL2.0 -g");
  CHECK(run(request_for(R"(
      struct Node { int value; struct Node* next; };
      extern struct Node second;
      struct Node first = {1, &second}, second = {2, &first}, ring[2] = {{3, ring + 1}, {4, ring}};
      constant struct Fixed { constant struct Fixed* self; int value; } fixed = {&fixed, 8};
      int numbers[3] = {5, 6, 7};
      struct { char tag; ulong address; global int* pointer; } mixed = {1, (ulong)numbers + 8, numbers};
      kernel void k(global int* p) {
        static global ulong middle = (ulong)&numbers[1];
        p[0] = 10 * first.next->value + first.next->next->value;
        p[1] = 10 * ring[0].next->next->value + fixed.self->self->value;
        p[2] = 100 * *mixed.pointer + 10 * *(global int*)middle + *(global int*)mixed.address;
      })",
                        options),
            Ints(3))
            .data == Ints{21, 38, 567});
}

TEST_CASE("goto may lead anywhere") {
  CHECK(run_body("goto second; first: *p *= 3; return; second: *p += 1; goto first;", {1}) == Ints{6});
  CHECK(run_body("int i = 0; goto inside; for (;; ++i) { *p += 10; inside: if (i == 2) break; }", {0}) ==
        Ints{20});
  CHECK(run_body("int i = 0; if (id) goto inside; while (i < 2) { p[id] += 10; inside: ++i; }", {0, 0}, 2) ==
        Ints{20, 10});
  CHECK(run_body("switch (id) { case 0: do { p[id] += 10; case 1: ++p[id]; } while (p[id] < 12); }", {0, 0},
                 2) == Ints{22, 12});
}

TEST_CASE("code that a constant condition rules out may call undefined functions") {
  CHECK(run_body("int missing(void); if (0) { while (*p) missing(); } *p = 1;", {0}) == Ints{1});
}

TEST_CASE("a loop ends where its source text ends") {
  const auto [opening, closing] = GENERATE(table<std::string, std::string>({
      {"for (;;) {", "}"},
      {"while (1) {", "}"},
      {"do {", "} while (1);"},
      {"\n#pragma unroll 2\nfor (int j = p[0] ? 0 : 1; j < 9; ++j) {", "}"},
      {"\n#define FOREVER(body) do { for (;;) { body } } while (0)\nFOREVER(", ");"},
  }));
  // Each lane leaves in an iteration of its own, so it is alone inside the loop and with the others after it.
  const auto ballots = [&, opening = opening, closing = closing](const std::string& last,
                                                                 const std::string& after) {
    return run_body("int i = 0;" + opening + "if (i++ < id) continue;" + last + closing + after, Ints(3), 3);
  };
  const std::string ballot = "p[id] = sub_group_ballot(1).x;";
  CAPTURE(opening);
  CHECK(ballots(ballot + "break;", "") == Ints{1, 2, 4});
  CHECK(ballots(ballot + "return;", "") == Ints{1, 2, 4});
  CHECK(ballots("goto inside; inside:" + ballot + "return;", "") == Ints{1, 2, 4});
  CHECK(ballots("do {" + ballot + "} while (0); break;", "") == Ints{1, 2, 4});
  CHECK(ballots("for (;;) if (++i > 5) break;" + ballot + "break;", "") == Ints{1, 2, 4});
  CHECK(ballots("break;", ballot) == Ints{7, 7, 7});
  CHECK(ballots("goto after;", "after:" + ballot) == Ints{7, 7, 7});
}

TEST_CASE("a multiply-add in one expression is fused under any maths option") {
  const char* options = GENERATE("", "-cl-fast-relaxed-math");
  const CompileResult result =
      compile_opencl_c(request_for("float f(float a) { return a * a + 1; }", options));
  CHECK_THAT(disassemble(result.spirv), Catch::Contains(" mad "));
}

}  // namespace
}  // namespace lockstep::frontend
