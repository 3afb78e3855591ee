/* SPDX-License-Identifier: MIT */

#include "common/sampler.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "common/desc.h"
#include "common/log.h"
#include "util/list_text.h"

#define MAX_BUFFER_MIB 128

static const char *const method_names[GP_PC_NUM_METHODS] = {
   [GPUPROF_PC_HOST_TRAP] = "host-trap",
   [GPUPROF_PC_STOCHASTIC] = "stochastic",
};

static const struct {
   const char *name;
   uint64_t default_interval;
} units[] = {
   [GPUPROF_PC_MICROSECONDS] = {"microseconds", 100},
   /* Every compute unit samples by itself, so these give far more than they seem to. */
   [GPUPROF_PC_CYCLES] = {"cycles", 1 << 20},
   [GPUPROF_PC_INSTRUCTIONS] = {"instructions", 1 << 20},
};

/* The sampler whose on_data this thread is inside. */
static _Thread_local const struct gpuprof_sampler *delivering;

const char *
gp_pc_method_get_name(enum gpuprof_pc_method method)
{
   return method_names[method];
}

#if !HAVE_AMD
static int
fail_without_amd(const struct gpuprof_log *log)
{
   return gp_fail(log, -ENOTSUP, "this build has no PC sampling; build it with -Damd=true");
}

int
gpuprof_pc_device_open_kfd(const struct gpuprof_kfd_desc *desc, const struct gpuprof_log *log,
                           struct gpuprof_pc_device **out)
{
   return fail_without_amd(log);
}

int
gpuprof_pc_device_open_hsa(uint64_t agent, const struct gpuprof_log *log,
                           struct gpuprof_pc_device **out)
{
   return fail_without_amd(log);
}
#endif

const struct gpuprof_pc_device_info *
gpuprof_pc_device_get_info(const struct gpuprof_pc_device *device)
{
   return &device->info;
}

int
gpuprof_pc_device_iterate_configs(const struct gpuprof_pc_device *device,
                                  int (*callback)(void *data,
                                                  const struct gpuprof_pc_config *config),
                                  void *data)
{
   struct gp_pc_offers offers;
   bool is_sampled = false;

   int result = device->route->query(device, &offers);
   if (result)
      return result;

   for (uint32_t i = 0; i < GP_PC_NUM_METHODS; i++)
      is_sampled |= offers.methods[i].interval != 0;

   for (uint32_t i = 0; i < offers.num_configs && !result; i++) {
      struct gpuprof_pc_config config = offers.configs[i];
      const uint64_t interval = offers.methods[config.method].interval;

      if (offers.methods[config.method].refusal[0])
         continue;
      if (is_sampled) {
         if (!interval || config.unit != offers.methods[config.method].unit)
            continue;
         config.min_interval = config.max_interval = interval;
      }
      result = callback(data, &config);
   }
   return result;
}

void
gpuprof_pc_device_close(struct gpuprof_pc_device *device)
{
   if (device)
      device->route->close(device);
}

static int
find_config(const struct gpuprof_pc_device *device, const struct gp_pc_offers *offers,
            const struct gpuprof_sampler_desc *desc, const struct gpuprof_pc_config **out)
{
   const bool takes_any_unit = !desc->interval && !desc->unit;
   char offered[64] = "";

   for (uint32_t i = 0; i < offers->num_configs; i++) {
      const struct gpuprof_pc_config *config = &offers->configs[i];

      if (config->method != desc->method)
         continue;
      if (takes_any_unit || config->unit == desc->unit) {
         *out = config;
         return 0;
      }
      gp_list_append(offered, sizeof(offered), units[config->unit].name);
   }
   return gp_fail(&device->log, -ENOTSUP, "%s sampling on %s takes its interval in %s, not in %s",
                  method_names[desc->method], device->info.target, offered, units[desc->unit].name);
}

static int
check_interval(const struct gpuprof_pc_device *device, const struct gpuprof_pc_config *config,
               uint64_t interval)
{
   if (interval >= config->min_interval && interval <= config->max_interval &&
       !(config->needs_power_of_two && (interval & (interval - 1))))
      return 0;

   return gp_fail(&device->log, -ERANGE,
                  "%s sampling on %s takes an interval %sfrom %" PRIu64 " to %" PRIu64
                  " %s, not %" PRIu64,
                  method_names[config->method], device->info.target,
                  config->needs_power_of_two ? "that is a power of two " : "", config->min_interval,
                  config->max_interval, units[config->unit].name, interval);
}

/* Check the method, unit and interval against the GPU as it is now, and fill in what is open. */
static int
settle_interval(const struct gpuprof_pc_device *device, struct gpuprof_sampler_desc *desc)
{
   const struct gpuprof_pc_config *config;
   struct gp_pc_offers offers;

   int result = device->route->query(device, &offers);
   if (result)
      return result;
   if (offers.methods[desc->method].refusal[0])
      return gp_fail(&device->log, -ENOTSUP, "%s", offers.methods[desc->method].refusal);

   const uint64_t running_interval = offers.methods[desc->method].interval;
   const enum gpuprof_pc_unit running_unit = offers.methods[desc->method].unit;
   if (running_interval && !desc->interval && (!desc->unit || desc->unit == running_unit)) {
      desc->interval = running_interval;
      desc->unit = running_unit;
   }

   result = find_config(device, &offers, desc, &config);
   if (result)
      return result;
   desc->unit = config->unit;
   if (!desc->interval) {
      desc->interval = MAX2(units[config->unit].default_interval, config->min_interval);
      desc->interval = MIN2(desc->interval, config->max_interval);
   }

   result = check_interval(device, config, desc->interval);
   if (!result && running_interval &&
       (running_interval != desc->interval || running_unit != desc->unit)) {
      return gp_fail(&device->log, -EEXIST,
                     "%s already has a %s sampler with an interval of %" PRIu64
                     " %s, which all samplers must share; use that interval, or give none",
                     device->info.target, method_names[desc->method], running_interval,
                     units[running_unit].name);
   }
   return result;
}

int
gp_sampler_recheck(const struct gpuprof_sampler *sampler)
{
   struct gpuprof_sampler_desc desc = sampler->desc;

   return settle_interval(sampler->device, &desc);
}

static int
settle_desc(const struct gpuprof_pc_device *device, struct gpuprof_sampler_desc *desc)
{
   const struct gpuprof_log *log = &device->log;

   if (!desc->on_data)
      return gp_fail(log, -EINVAL, "a sampler's desc needs its struct_size and on_data");
   if ((uint32_t)desc->method >= GP_PC_NUM_METHODS)
      return gp_fail(log, -EINVAL, "%d is not a method of PC sampling", (int)desc->method);
   if ((uint32_t)desc->unit >= ARRAY_SIZE(units))
      return gp_fail(log, -EINVAL, "%d is not a unit of PC sampling", (int)desc->unit);
   if (desc->buffer_size_B > (uint64_t)MAX_BUFFER_MIB << 20) {
      return gp_fail(log, -EINVAL, "a sampler's buffer is at most %u MiB, not %" PRIu64 " bytes",
                     MAX_BUFFER_MIB, desc->buffer_size_B);
   }

   desc->struct_size = sizeof(*desc);
   if (!desc->buffer_size_B)
      desc->buffer_size_B = device->route->default_buffer_size_B;
   desc->buffer_size_B = ALIGN_UP(desc->buffer_size_B, UINT64_C(2) * GPUPROF_PC_RECORD_B);
   return settle_interval(device, desc);
}

static void
free_sampler(struct gpuprof_sampler *sampler)
{
   atomic_store(&sampler->device->has_sampler[sampler->desc.method], false);
   pthread_mutex_destroy(&sampler->control_lock);
   pthread_mutex_destroy(&sampler->delivery_lock);
   free(sampler);
}

int
gpuprof_sampler_create(struct gpuprof_pc_device *device, const struct gpuprof_sampler_desc *desc,
                       struct gpuprof_sampler **out)
{
   struct gpuprof_sampler_desc settled;

   gp_copy_desc(&settled, desc);
   int result = settle_desc(device, &settled);
   if (result)
      return result;

   struct gpuprof_sampler *sampler = calloc(1, device->route->sampler_size_B);
   if (!sampler)
      return gp_fail_no_memory(&device->log);

   /* The trap handler has one store for each method. */
   if (atomic_exchange(&device->has_sampler[settled.method], true)) {
      free(sampler);
      return gp_fail(&device->log, -EEXIST,
                     "this process already has a %s sampler on %s; destroy that one first",
                     method_names[settled.method], device->info.target);
   }

   sampler->device = device;
   sampler->desc = settled;
   pthread_mutex_init(&sampler->control_lock, NULL);
   pthread_mutex_init(&sampler->delivery_lock, NULL);

   result = device->route->create(sampler);
   if (result) {
      free_sampler(sampler);
      return result;
   }
   *out = sampler;
   return 0;
}

const struct gpuprof_sampler_desc *
gpuprof_sampler_get_desc(const struct gpuprof_sampler *sampler)
{
   return &sampler->desc;
}

void
gp_sampler_deliver(struct gpuprof_sampler *sampler, const void *records, size_t num_records,
                   uint64_t num_lost)
{
   const struct gpuprof_sampler *outer = delivering;

   if (!num_records && !num_lost)
      return;

   pthread_mutex_lock(&sampler->delivery_lock);
   delivering = sampler;
   sampler->desc.on_data(sampler->desc.data, records, num_records, num_lost);
   delivering = outer;
   pthread_mutex_unlock(&sampler->delivery_lock);
}

static int
control(struct gpuprof_sampler *sampler, int (*step)(struct gpuprof_sampler *sampler))
{
   /* Every step waits for the delivery that is under way. */
   if (delivering == sampler)
      return gp_fail(&sampler->device->log, -EDEADLK, "on_data must not call its own sampler");

   pthread_mutex_lock(&sampler->control_lock);
   const int result = step(sampler);
   pthread_mutex_unlock(&sampler->control_lock);
   return result;
}

static int
start(struct gpuprof_sampler *sampler)
{
   const int result = sampler->is_started ? 0 : sampler->device->route->start(sampler);

   sampler->is_started = !result;
   return result;
}

static int
stop(struct gpuprof_sampler *sampler)
{
   if (!sampler->is_started)
      return 0;

   /* What was taken is worth having even if stopping fails. */
   sampler->is_started = false;
   const int stopped = sampler->device->route->stop(sampler);
   const int flushed = sampler->device->route->flush(sampler);
   return stopped ? stopped : flushed;
}

int
gpuprof_sampler_start(struct gpuprof_sampler *sampler)
{
   return control(sampler, start);
}

int
gpuprof_sampler_stop(struct gpuprof_sampler *sampler)
{
   return control(sampler, stop);
}

int
gpuprof_sampler_flush(struct gpuprof_sampler *sampler)
{
   return control(sampler, sampler->device->route->flush);
}

void
gpuprof_sampler_destroy(struct gpuprof_sampler *sampler)
{
   if (!sampler)
      return;

   gpuprof_sampler_stop(sampler);
   if (delivering != sampler && sampler->device->route->destroy(sampler))
      free_sampler(sampler);
}
