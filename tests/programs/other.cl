/* SPDX-License-Identifier: MIT */

/* Its loop has instructions of many types, and waits. */
kernel void
other(global uint *data, uint rounds)
{
   local uint shared[64];
   uint id = __builtin_amdgcn_workitem_id_x(), sum = 0;

#pragma nounroll
   for (uint i = 0; i < rounds; i++) {
      shared[id] = data[(sum * 0x9e3779b9 ^ sum >> 7) % 1021 + id] * 0x10001 + (sum >> 3); /* HOT */
      __builtin_amdgcn_s_barrier();
      sum += shared[63 - id];
   }
   data[id] = sum;
}
