/* SPDX-License-Identifier: MIT */

#include "util/clock.h"

int
gp_pair_clocks(int (*read)(const void *data, struct gp_clock_pair *pair), const void *data,
               struct gp_clock_pair *out)
{
   uint64_t best_ns = UINT64_MAX;

   for (unsigned i = 0; i < GP_CLOCK_READINGS; i++) {
      struct gp_clock_pair pair = {0};

      const uint64_t before_ns = gp_get_time_ns(CLOCK_MONOTONIC);
      const int result = read(data, &pair);
      const uint64_t taken_ns = gp_get_time_ns(CLOCK_MONOTONIC) - before_ns;
      if (result)
         return result;

      if (!pair.cpu_ns)
         pair.cpu_ns = before_ns + taken_ns / 2;
      if (taken_ns <= best_ns) {
         best_ns = taken_ns;
         *out = pair;
      }
   }
   return 0;
}
