/* SPDX-License-Identifier: MIT */

#include "common/chip.h"

#include <string.h>
#include <xf86drm.h>

#include "common/log.h"
#include "util/list_text.h"

/* How the virtual GPU's kernel drivers describe themselves. */
#define VIRTUAL_DRIVER_DESCRIPTION "gpuprof virtual GPU"

static const struct gp_vendor *
find_vendor(const char *kernel_driver)
{
   for (const struct gp_vendor *const *vendor = gp_vendors; *vendor; vendor++) {
      for (const char *const *name = (*vendor)->kernel_drivers; *name; name++) {
         if (strcmp(*name, kernel_driver) == 0)
            return *vendor;
      }
   }
   return NULL;
}

int
gpuprof_chip_create_from_fd(int drm_fd, const struct gpuprof_log *log, struct gpuprof_chip **out)
{
   drmVersion *version = drmGetVersion(drm_fd);
   if (!version)
      return gp_fail(log, -ENODEV, "file descriptor %d is not a DRM device: %m", drm_fd);

   const struct gp_vendor *vendor = find_vendor(version->name);
   const bool simulated = version->desc && strcmp(version->desc, VIRTUAL_DRIVER_DESCRIPTION) == 0;
   const int result =
      vendor ? vendor->chip_from_fd(drm_fd, simulated, log, out)
             : gp_fail(log, -ENODEV, "the kernel driver %s is not supported", version->name);

   drmFreeVersion(version);
   return result;
}

int
gpuprof_chip_create_from_name(const char *name, const struct gpuprof_log *log,
                              struct gpuprof_chip **out)
{
   for (const struct gp_vendor *const *vendor = gp_vendors; *vendor; vendor++) {
      const int result = (*vendor)->chip_from_name(name, log, out);
      if (result == 0)
         (*out)->from_name = true;
      if (result != -ENOENT)
         return result;
   }

   char known[GP_REASON_B] = "";
   const char *chip;
   for (uint32_t i = 0; (chip = gpuprof_chip_get_known_name(i)); i++)
      gp_list_append(known, sizeof(known), chip);
   return gp_fail(log, -ENOENT, "unknown chip '%s'; the chips are %s", name, known);
}

const char *
gpuprof_chip_get_known_name(uint32_t index)
{
   for (const struct gp_vendor *const *vendor = gp_vendors; *vendor; vendor++) {
      const char *name;
      for (uint32_t i = 0; (name = (*vendor)->get_chip_name(i)); i++) {
         if (index-- == 0)
            return name;
      }
   }
   return NULL;
}

const struct gpuprof_chip_info *
gpuprof_chip_get_info(const struct gpuprof_chip *chip)
{
   return &chip->info;
}

void
gpuprof_chip_destroy(struct gpuprof_chip *chip)
{
   if (chip)
      chip->vendor->chip_destroy(chip);
}
