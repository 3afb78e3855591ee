/* SPDX-License-Identifier: MIT */

/* Most instructions of the loop belong to the line that is marked. */
kernel void
hot(global float *data, uint rounds)
{
   uint id = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();
   float x = data[id];

#pragma nounroll
   for (uint i = 0; i < rounds; i++)
      x = ((((((x * x + 1.5f) * x + 2.5f) * x + 3.5f) * x + 4.5f) * x + 5.5f) * x + 6.5f); /* HOT */

   data[id] = x;
}

/* It has no loop. */
kernel void
straight(global uint *data)
{
   data[__builtin_amdgcn_workitem_id_x()] += 0x12345;
}
