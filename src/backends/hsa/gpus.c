/* SPDX-License-Identifier: MIT */

/* A sampler for each of the program's GPUs. */

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "backends/hsa/journal.h"
#include "backends/hsa/runtime.h"
#include "backends/message.h"
#include "backends/thread.h"
#include "util/clock.h"

/* A killed program loses at most twice this. */
#define FLUSH_PERIOD_NS (100 * NS_PER_MS)

#define NEW_STATE                                                                 \
   {                                                                              \
      .lock = PTHREAD_MUTEX_INITIALIZER, .is_stopping = PTHREAD_COND_INITIALIZER, \
   }

static struct state {
   /* Guards the samplers, and is never taken by their callbacks. */
   pthread_mutex_t lock;
   pthread_cond_t is_stopping;
   pthread_t flusher;
   bool has_flusher;
   struct gp_hsa_gpu gpus[GP_HSA_MAX_GPUS];
   _Atomic uint32_t num_gpus;
} state = NEW_STATE;

struct survey {
   const struct gp_options *options;
   unsigned num_seen;
   unsigned num_started;
   /* The first GPU that cannot be sampled. */
   unsigned refused;
   char cause[GP_MESSAGE_SIZE_B];
};

uint64_t
gp_hsa_get_ticks(void)
{
   uint64_t ticks = 0;

   gp_hsa_next.core.system_get_info(ROCR_SYSTEM_INFO_TIMESTAMP, &ticks);
   return ticks;
}

struct gp_hsa_gpu *
gp_hsa_find_gpu(uint64_t agent)
{
   for (uint32_t i = 0; agent && i < state.num_gpus; i++) {
      if (state.gpus[i].agent == agent)
         return &state.gpus[i];
   }
   return NULL;
}

static int
read_timestamp(const void *data, struct gp_clock_pair *pair)
{
   pair->ticks = gp_hsa_get_ticks();
   return 0;
}

/* ROCr has put the samples' times on its own clock, which is not CLOCK_MONOTONIC. */
static void
read_clocks(struct gpuprof_clocks *out)
{
   struct gp_clock_pair pair;

   gp_pair_clocks(read_timestamp, NULL, &pair);
   *out = (struct gpuprof_clocks){pair.cpu_ns, pair.ticks};
}

static void
take_records(void *data, const void *records, size_t num_records, uint64_t num_lost)
{
   struct gp_hsa_gpu *gpu = data;
   struct gp_hsa_event *event =
      gp_hsa_event_create(GP_HSA_RECORDS, gpu->source, num_records * GPUPROF_PC_RECORD_B);
   if (!event)
      return;

   if (num_records)
      memcpy(event->payload, records, event->payload_size_B);
   event->num_lost = num_lost;
   read_clocks(&event->clocks);
   gpu->is_flowing = true;
   gp_hsa_journal_add(event);
}

static void
add_notice(const struct gp_hsa_gpu *gpu, enum gp_hsa_event_kind kind, uint64_t ticks)
{
   struct gp_hsa_event *event = gp_hsa_event_create(kind, gpu->source, 0);

   if (event) {
      event->ticks = ticks;
      gp_hsa_journal_add(event);
   }
}

static void
close_gpu(struct gp_hsa_gpu *gpu)
{
   gpu->agent = 0;
   gpuprof_sampler_destroy(gpu->sampler);
   gpuprof_pc_device_close(gpu->device);
   gpu->sampler = NULL;
   gpu->device = NULL;
}

/* result is that of the sampler's last flush. */
static void
end_sampling(struct gp_hsa_gpu *gpu, int result)
{
   if (result)
      gp_message("sampling has stopped: %s", gp_get_error());
   close_gpu(gpu);
   add_notice(gpu, GP_HSA_FLUSHED, UINT64_MAX);
   if (result)
      add_notice(gpu, GP_HSA_FAILED, 0);
}

static void
stop_gpu(struct gp_hsa_gpu *gpu)
{
   /* If only the kernel fails to stop, no sample is lost. A flush tells which it was. */
   if (gpu->sampler)
      end_sampling(gpu,
                   gpuprof_sampler_stop(gpu->sampler) ? gpuprof_sampler_flush(gpu->sampler) : 0);
}

static void
flush(struct gp_hsa_gpu *gpu)
{
   if (!gpu->sampler || !gp_hsa_journal_is_open()) {
      stop_gpu(gpu);
      return;
   }

   const uint64_t ticks = gp_hsa_get_ticks();
   const int result = gpuprof_sampler_flush(gpu->sampler);
   if (result) {
      end_sampling(gpu, result);
   } else {
      add_notice(gpu, GP_HSA_FLUSHED, ticks);
      gpu->is_flowing = false;
   }
}

void
gp_hsa_flush_gpu(struct gp_hsa_gpu *gpu)
{
   pthread_mutex_lock(&state.lock);
   flush(gpu);
   pthread_mutex_unlock(&state.lock);
}

/* When buffers fill by themselves, a flush would only get in the way of ROCr's thread. */
static void
flush_if_quiet(struct gp_hsa_gpu *gpu)
{
   if (!atomic_exchange(&gpu->is_flowing, false) || !gp_hsa_journal_is_open())
      flush(gpu);
}

static void *
run_flusher(void *data)
{
   pthread_mutex_lock(&state.lock);
   while (state.has_flusher) {
      const struct timespec due = gp_to_timespec(gp_get_time_ns(CLOCK_MONOTONIC) + FLUSH_PERIOD_NS);

      if (pthread_cond_clockwait(&state.is_stopping, &state.lock, CLOCK_MONOTONIC, &due)) {
         for (uint32_t i = 0; i < state.num_gpus; i++)
            flush_if_quiet(&state.gpus[i]);
      }
   }
   pthread_mutex_unlock(&state.lock);
   return NULL;
}

static void
add_source(struct gp_hsa_gpu *gpu)
{
   const struct gpuprof_pc_device_info *info = gpuprof_pc_device_get_info(gpu->device);
   const struct gpuprof_sampler_desc *desc = gpuprof_sampler_get_desc(gpu->sampler);
   struct gp_hsa_event *event =
      gp_hsa_event_create(GP_HSA_SOURCE, gpu->source, strlen(info->target) + 1);

   gpu->gpu_id = info->gpu_id;
   gpu->interval = desc->interval;
   state.num_gpus++;
   if (!event)
      return;

   event->settings = (struct gpuprof_pc_source){
      .struct_size = sizeof(event->settings),
      .target = memcpy(event->payload, info->target, event->payload_size_B),
      .method = desc->method,
      .unit = desc->unit,
      .interval = desc->interval,
      .timestamp_hz = info->timestamp_hz,
      .flags = info->simulated ? GPUPROF_FLAG_SIMULATED : 0,
   };
   gp_hsa_journal_add(event);
}

static int
create_sampler(struct gp_hsa_gpu *gpu, const struct gp_options *options)
{
   const bool is_stochastic = options->pc_method == GP_PC_STOCHASTIC;
   const struct gpuprof_sampler_desc desc = {
      .struct_size = sizeof(desc),
      .method = is_stochastic ? GPUPROF_PC_STOCHASTIC : GPUPROF_PC_HOST_TRAP,
      .unit = is_stochastic ? GPUPROF_PC_CYCLES : GPUPROF_PC_MICROSECONDS,
      .interval = gpu->interval ? gpu->interval : gp_options_get_pc_interval(options),
      .buffer_size_B = options->buffer_size_B,
      .on_data = take_records,
      .data = gpu,
   };

   return gpuprof_sampler_create(gpu->device, &desc, &gpu->sampler);
}

static int
start_gpu(uint64_t agent, const struct gp_options *options)
{
   struct gpuprof_pc_device *device;
   int result = gpuprof_pc_device_open_hsa(agent, &gp_backend_log, &device);
   if (result)
      return result;

   const uint32_t gpu_id = gpuprof_pc_device_get_info(device)->gpu_id;
   uint32_t index = 0;
   while (index < state.num_gpus && state.gpus[index].gpu_id != gpu_id)
      index++;
   if (index == GP_HSA_MAX_GPUS) {
      gpuprof_pc_device_close(device);
      return gp_set_error(-E2BIG, "at most %d GPUs are sampled; choose with ROCR_VISIBLE_DEVICES",
                          GP_HSA_MAX_GPUS);
   }

   struct gp_hsa_gpu *gpu = &state.gpus[index];
   gpu->source = index;
   gpu->device = device;
   result = create_sampler(gpu, options);
   if (!result && index == state.num_gpus)
      add_source(gpu);
   if (!result)
      result = gpuprof_sampler_start(gpu->sampler);

   if (result)
      close_gpu(gpu);
   else
      gpu->agent = agent;
   return result;
}

static int
visit_agent(uint64_t agent, void *data)
{
   struct survey *survey = data;
   int type;

   if (gp_hsa_next.core.agent_get_info(agent, ROCR_AGENT_INFO_DEVICE, &type) ||
       type != ROCR_DEVICE_TYPE_GPU)
      return ROCR_STATUS_SUCCESS;

   if (!start_gpu(agent, survey->options)) {
      survey->num_started++;
   } else if (!*survey->cause) {
      survey->refused = survey->num_seen;
      snprintf(survey->cause, sizeof(survey->cause), "%s", gp_get_error());
   }
   survey->num_seen++;
   return ROCR_STATUS_SUCCESS;
}

bool
gp_hsa_start_gpus(const struct gp_options *options)
{
   struct survey survey = {.options = options};

   pthread_mutex_lock(&state.lock);
   gp_hsa_next.core.iterate_agents(visit_agent, &survey);
   state.has_flusher = survey.num_started && !gp_start_thread(&state.flusher, run_flusher);
   pthread_mutex_unlock(&state.lock);

   if (!survey.num_started) {
      gp_set_error(-ENODEV, "%s", survey.num_seen ? survey.cause : "ROCr has found no GPU");
      gp_message_refusal();
   } else if (survey.num_started < survey.num_seen) {
      gp_message("sampling %u of %u GPUs; not GPU %u: %s", survey.num_started, survey.num_seen,
                 survey.refused, survey.cause);
   }
   return survey.num_started;
}

void
gp_hsa_stop_gpus(void)
{
   pthread_mutex_lock(&state.lock);
   const bool has_flusher = state.has_flusher;
   state.has_flusher = false;
   pthread_cond_signal(&state.is_stopping);
   for (uint32_t i = 0; i < state.num_gpus; i++)
      stop_gpu(&state.gpus[i]);
   pthread_mutex_unlock(&state.lock);

   if (has_flusher)
      pthread_join(state.flusher, NULL);
}

void
gp_hsa_disown_gpus(void)
{
   state = (struct state)NEW_STATE;
}
