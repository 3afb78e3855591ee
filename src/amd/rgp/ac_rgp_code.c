/* SPDX-License-Identifier: MIT */

/* How code objects are told apart, for both reading and writing. */

#include <stdlib.h>
#include <xxhash.h>

#include "amd/rgp/ac_rgp_private.h"
#include "common/log.h"

int
ac_rgp_hash_code(const struct gpuprof_capture *capture, const struct gp_extents *elf,
                 struct ac_code_hash *hash, bool *is_stated)
{
   const size_t padded_B = ALIGN_UP(elf->size_B, sizeof(uint32_t));
   void *bytes = calloc(1, padded_B + 1);
   if (!bytes)
      return gp_fail_no_memory(&capture->log);

   const int result = gp_extents_read(capture, elf, 0, bytes, elf->size_B);
   hash->stable = hash->unique = XXH64(bytes, padded_B, 0);
   *is_stated = !result && ac_pack_read_hash(bytes, elf->size_B, hash);
   free(bytes);
   return result;
}

static int
compare_numbers(uint64_t a, uint64_t b)
{
   return (a > b) - (a < b);
}

int
ac_rgp_compare_hashes(const struct ac_code_hash *a, const struct ac_code_hash *b)
{
   return a->stable != b->stable ? compare_numbers(a->stable, b->stable)
                                 : compare_numbers(a->unique, b->unique);
}

static int
compare_loads(const void *a, const void *b)
{
   const struct gpuprof_code_info *left = a, *right = b;

   return left->load_address != right->load_address
             ? compare_numbers(left->load_address, right->load_address)
             : compare_numbers(left->index, right->index);
}

uint32_t *
ac_rgp_find_replaced_code(const struct gpuprof_capture *capture)
{
   struct gpuprof_code_info *loads = calloc(capture->info.num_codes + 1, sizeof(*loads));
   uint32_t *replaced = loads ? calloc(capture->info.num_codes + 1, sizeof(*replaced)) : NULL;
   uint32_t num_loads = 0;

   if (!replaced) {
      free(loads);
      (void)gp_fail_no_memory(&capture->log);
      return NULL;
   }

   gp_array_foreach(&capture->codes, const struct gp_code, code) {
      replaced[code->info.index] = AC_RGP_NO_CODE;
      if (code->info.has_load_address)
         loads[num_loads++] = code->info;
   }

   qsort(loads, num_loads, sizeof(*loads), compare_loads);
   for (uint32_t i = 1; i < num_loads; i++) {
      if (loads[i].load_address == loads[i - 1].load_address)
         replaced[loads[i].index] = loads[i - 1].index;
   }
   free(loads);
   return replaced;
}
