/* SPDX-License-Identifier: MIT */

/* Its loop has instructions of many types, and waits. */
kernel void
other(global uint *data, local uint *shared, uint rounds)
{
   uint id = __builtin_amdgcn_workitem_id_x(), sum = 0;

#pragma nounroll
   for (uint i = 0; i < rounds; i++) {
      shared[id] = data[(sum * 0x9e3779b9 ^ sum >> 7) % 1021 + id] * 0x10001 + (sum >> 3); /* HOT */
      __builtin_amdgcn_s_barrier();
      sum += shared[63 - id];
   }
   data[id] = sum;
}
