#pragma once

#include "emulator/icd/objects.hpp"

// What the driver tells the checks of the host's doings.

namespace lockstep::icd {

/// Whether any of these is looked for. The platform's devices all have the same settings.
bool checks_for(Check kinds);

/// For new memory that the host can write only through commands, so that it is known what has a value.
void track_contents(const device::Buffer& buffer);

device::Permission permission_in(cl_mem_flags flags);

/// To be called when a mapping takes effect. With `excludes_kernels`, until check::note_unmapped() they may
/// not touch what is mapped for writing, nor write to what is mapped at all.
void note_mapping(const void* address, size_t size, cl_map_flags flags, bool excludes_kernels);

/// Reports the call if `api` faults are looked for, and says whether they are.
bool report_failed_call(const char* function, cl_int code, const char* why);

}  // namespace lockstep::icd
