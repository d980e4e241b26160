// Each case runs as four work-groups of GROUP work-items. A faulty kernel has a comment that starts with the
// kind of fault, in brackets, on each line that must be reported. Its twin, NAME_twin, must draw no report.
//
// Each buffer has 4 * ITEMS elements. in[i] is i; `out` and `flags` hold zeros; `fresh` has never been
// written. The host has made `in` read-only and `sink` write-only.

#define GROUP 128
#define ITEMS (4 * GROUP)

#define CASE(name)                                                                               \
  kernel void name(global int* out, global int* in, global int* fresh, global atomic_int* flags, \
                   global int* sink, local int* shared)

#define GID ((int)get_global_id(0))
#define LID ((int)get_local_id(0))
#define GROUP_ID ((int)get_group_id(0))
#define LANE ((int)get_sub_group_local_id())
#define LANES ((int)get_sub_group_size())

#define LOCAL CLK_LOCAL_MEM_FENCE
#define GLOBAL CLK_GLOBAL_MEM_FENCE
