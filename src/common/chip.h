/* SPDX-License-Identifier: MIT */

#ifndef GP_CHIP_H
#define GP_CHIP_H

#include <gpuprof/chip.h>

#include "common/vendor.h"

/* A number of the chip's that formulas can name, such as $simds. */
struct gp_constant {
   const char *name;
   double value;
};

/* The head of each vendor's chip. */
struct gpuprof_chip {
   const struct gp_vendor *vendor;
   struct gpuprof_log log;
   struct gpuprof_chip_info info;
   /* It is a typical board, not one that a kernel described. */
   bool from_name;

   const struct gp_constant *constants;
   uint32_t num_constants;

   /* What a capture stores, for the vendor's chip_from_bytes. It is the same on every machine. */
   const void *bytes;
   uint32_t size_B;
};

#endif
