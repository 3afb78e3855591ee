/* SPDX-License-Identifier: MIT */

/* A driver that, like Mesa, has functions with the names of gpuprof's internal ones. */

#include <gpuprof/gpuprof.h>
#include <stdio.h>

static int calls;

#define OWN_FUNCTION(name) \
   void name(void);        \
   void name(void)         \
   {                       \
      calls++;             \
   }

OWN_FUNCTION(ac_init_spm)
OWN_FUNCTION(ac_destroy_spm)
OWN_FUNCTION(ac_spm_get_sample_size)
OWN_FUNCTION(ac_spm_get_num_samples)

int
main(void)
{
   const struct gpuprof_plan_desc desc = {.struct_size = sizeof(desc), .counters = "GL2C:0x3"};
   struct gpuprof_chip *chip;
   struct gpuprof_catalog *catalog;
   struct gpuprof_plan *plan;

   if (gpuprof_chip_create_from_name("navi21", NULL, &chip) ||
       gpuprof_catalog_create(chip, &catalog) || gpuprof_plan_create(catalog, &desc, &plan))
      return 1;

   printf("%u signals\n", gpuprof_plan_get_info(plan)->num_signals);
   gpuprof_plan_destroy(plan);
   gpuprof_catalog_destroy(catalog);
   gpuprof_chip_destroy(chip);

   ac_init_spm();
   printf("%d call of our own\n", calls);
   return 0;
}
