/* SPDX-License-Identifier: MIT */

/* From the command line to a chip, a catalog and a plan. */

#ifndef TOOLS_SETUP_H
#define TOOLS_SETUP_H

#include <gpuprof/plan.h>

#include "options/options.h"
#include "tools/command.h"

struct setup {
   struct gpuprof_chip *chip;
   struct gpuprof_catalog *catalog;
   struct gpuprof_plan *plan;
};

/* These return a status. Whatever it is, setup_finish() releases what has been made. */

/* Without a name, take the first supported GPU of this machine. */
int
setup_catalog(struct setup *setup, const char *chip_name, const struct gp_options *options);

int
setup_plan(struct setup *setup, const struct gp_options *options, bool long_run);

void
setup_finish(struct setup *setup);

/* The flag for one of the capture options, by its name. */
struct flag
get_option_flag(const char *name);

/* Parse those of the given flags that are capture options. Returns a status. */
int
read_option_flags(const struct flag *flags, size_t num_flags, struct gp_options *options);

#define AMD_PCI_VENDOR_ID   0x1002
#define INTEL_PCI_VENDOR_ID 0x8086

struct device {
   const char *node;
   /* "" if the node does not open. */
   const char *driver;
   uint32_t pci_vendor_id;
   uint32_t pci_device_id;
   /* NULL if it cannot be used, and then the problem says why. */
   struct gpuprof_chip *chip;
   char problem[512];
};

/* Visit each render node. The visitor may take the chip, leaving NULL. Returns their number. */
int
visit_devices(void (*visit)(struct device *device, void *data), void *data);

#endif
