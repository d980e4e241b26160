// run: --groups 6 next=0 chain=zeros:6
// expect: chain=1,3,6,10,15,21
// not-on-lavapipe: it lacks loops of more than 65535 trips, which a wait may need
#version 450
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
layout(local_size_x = 4) in;
layout(binding = 0) buffer Tickets { uint next; };
layout(binding = 1) queuefamilycoherent buffer Chain { uint chain[]; };

// Each group waits for the one that drew the ticket before its own.
void main() {
  if (gl_LocalInvocationIndex != 0) return;
  uint ticket = atomicAdd(next, 1u, gl_ScopeQueueFamily, 0, 0), before = 0;
  while (ticket > 0 && before == 0)
    before = atomicLoad(chain[ticket - 1], gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsAcquire);
  atomicStore(chain[ticket], before + ticket + 1, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer,
              gl_SemanticsRelease);
}
