/* SPDX-License-Identifier: MIT */

#include "tools/setup.h"

#include <assert.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <xf86drm.h>

#include "tools/environment.h"

#define MAX_DEVICES 256

/* A chip keeps its log, so this one serves both while a device is probed and afterwards. */
static struct device *probed_device;

static void
log_device_message(void *data, enum gpuprof_log_level level, const char *text)
{
   if (probed_device)
      snprintf(probed_device->problem, sizeof(probed_device->problem), "%s", text);
   else
      stderr_log.message(stderr_log.data, level, text);
}

static void
visit_device(const drmDevice *drm, void (*visit)(struct device *device, void *data), void *data)
{
   struct device device = {.node = drm->nodes[DRM_NODE_RENDER], .driver = ""};
   drmVersion *version = NULL;

   if (drm->bustype == DRM_BUS_PCI) {
      device.pci_vendor_id = drm->deviceinfo.pci->vendor_id;
      device.pci_device_id = drm->deviceinfo.pci->device_id;
   }

   const int fd = open(device.node, O_RDWR | O_CLOEXEC);
   if (fd < 0) {
      snprintf(device.problem, sizeof(device.problem),
               "cannot open it: %m; are you in the group that owns it?");
   } else {
      version = drmGetVersion(fd);
      if (version && version->name)
         device.driver = version->name;

      probed_device = &device;
      gpuprof_chip_create_from_fd(fd, &(struct gpuprof_log){log_device_message}, &device.chip);
      probed_device = NULL;
      close(fd);
   }

   visit(&device, data);
   gpuprof_chip_destroy(device.chip);
   drmFreeVersion(version);
}

int
visit_devices(void (*visit)(struct device *device, void *data), void *data)
{
   drmDevice *devices[MAX_DEVICES];
   const int count = drmGetDevices2(0, devices, MAX_DEVICES);
   int num_visited = 0;

   for (int i = 0; i < count; i++) {
      if (devices[i]->available_nodes & BITFIELD_BIT(DRM_NODE_RENDER)) {
         visit_device(devices[i], visit, data);
         num_visited++;
      }
   }
   if (count > 0)
      drmFreeDevices(devices, count);
   return num_visited;
}

static void
take_first_chip(struct device *device, void *data)
{
   struct setup *setup = data;

   if (!setup->chip) {
      setup->chip = device->chip;
      device->chip = NULL;
   }
}

int
setup_catalog(struct setup *setup, const char *chip_name, const struct gp_options *options)
{
   if (chip_name) {
      const int result = gpuprof_chip_create_from_name(chip_name, &stderr_log, &setup->chip);
      if (result)
         return status_of_request(result);
   } else {
      visit_devices(take_first_chip, setup);
      if (!setup->chip) {
         return fail(STATUS_USAGE, "no supported GPU is here ('gpuprof devices' says why); name a "
                                   "chip, as in --chip navi21");
      }
   }

   if (gpuprof_catalog_create(setup->chip, &setup->catalog) ||
       gpuprof_catalog_load_metrics(setup->catalog, get_metrics_path(options->metrics)))
      return STATUS_FAILED;
   if (options->counter_file && gpuprof_catalog_load_file(setup->catalog, options->counter_file))
      return STATUS_FAILED;
   return STATUS_DONE;
}

int
setup_plan(struct setup *setup, const struct gp_options *options, bool long_run)
{
   const struct gpuprof_trace_desc trace = {
      .struct_size = sizeof(trace),
      .se_mask = options->trace_engines,
      .no_instructions = options->no_instructions,
   };
   const struct gpuprof_plan_desc desc = {
      .struct_size = sizeof(desc),
      .counters = options->counters,
      .interval_clocks = options->interval_clocks,
      .interval_ns = options->interval_ns,
      .long_run = long_run,
      .for_queries = options->per != GP_PER_NOTHING,
      .allow_passes = options->per != GP_PER_NOTHING,
      .trace = options->trace ? &trace : NULL,
   };

   return status_of_request(gpuprof_plan_create(setup->catalog, &desc, &setup->plan));
}

void
setup_finish(struct setup *setup)
{
   gpuprof_plan_destroy(setup->plan);
   gpuprof_catalog_destroy(setup->catalog);
   gpuprof_chip_destroy(setup->chip);
}

static const struct gp_option *
find_option(const char *name)
{
   const struct gp_option *option;

   for (size_t i = 0; (option = gp_option_get(i)); i++) {
      if (strcmp(option->name, name) == 0)
         break;
   }
   return option;
}

struct flag
get_option_flag(const char *name)
{
   const struct gp_option *option = find_option(name);

   assert(option);
   return (struct flag){option->name, option->short_name, option->argument, option->help,
                        .variable = option->variable};
}

int
read_option_flags(const struct flag *flags, size_t num_flags, struct gp_options *options)
{
   struct gp_option_error error;

   gp_options_init(options);
   for (size_t i = 0; i < num_flags; i++) {
      const struct gp_option *option = find_option(flags[i].name);
      if (option && flags[i].value && option->parse(flags[i].value, options, &error))
         return fail(STATUS_USAGE, "--%s: %s", option->name, error.text);
   }
   return gp_options_check(options, &error) ? fail(STATUS_USAGE, "%s", error.text) : STATUS_DONE;
}
