/* SPDX-License-Identifier: MIT */

/* RADV: its jobs are sampled on their way to the kernel. */

#include <stdio.h>
#include <string.h>

#include "backends/ledger.h"
#include "backends/message.h"
#include "backends/session.h"
#include "backends/vulkan/driver.h"
#include "backends/vulkan/radv/queries.h"
#include "backends/vulkan/radv/state.h"
#include "backends/vulkan/radv/traits.h"
#include "backends/vulkan/recorder.h"

static struct gp_radv_queue *
get_queue(const struct gp_vk_queue *queue)
{
   const struct gp_radv_state *radv = queue->device->driver_data;
   return &radv->queues[queue - queue->device->queues];
}

/* The driver's ID is out of a Vulkan 1.0 program's reach, but its name is in the device's. */
static bool
drives(const VkPhysicalDeviceProperties *properties)
{
   return strstr(properties->deviceName, "RADV");
}

static int
check(const struct gp_vk_request *request)
{
   return gp_radv_check_tracing(&request->properties);
}

static bool
needs_notes(const struct gp_options *options)
{
   return options->trace || gp_per_is_fine(options->per);
}

static int
prepare(struct gp_vk_device *device, struct gp_vk_request *request)
{
   struct gp_radv_state *radv = NULL;
   const int result = gp_radv_state_create(device, request, needs_notes(request->options), &radv);

   device->driver_data = radv;
   return result;
}

static void
abandon(struct gp_vk_device *device)
{
   gp_radv_state_abandon(device->driver_data);
}

/* A trace has an end for every label in every job, so its reader cannot tell. */
static void
report_open_label(const struct gp_vk_device *device)
{
   for (uint32_t i = 0; i < device->num_queues; i++) {
      const char *text = gp_labels_next(&device->queues[i].open_labels, NULL);

      if (text || (text = gp_labels_next(&device->queues[i].command_labels, NULL))) {
         gp_message(
            "unbalanced labels: \"%.200s\" never ended, so the trace ends it with its last job",
            text);
         return;
      }
   }
}

static void
finish(struct gp_vk_device *device)
{
   struct gp_radv_state *radv = device->driver_data;

   /* --label has a report of its own. Once the selection is over, labels are not followed. */
   if (radv->options->trace && !radv->options->label && gp_session_is_selecting())
      report_open_label(device);

   gp_radv_state_destroy(radv);
}

static void
end_queue_label(struct gp_vk_queue *base, bool was_open)
{
   struct gp_radv_queue *queue = get_queue(base);

   if (was_open && !queue->has_skipped_work) {
      gp_amdgpu_gpu_end_labels(queue->lane.gpu, (uintptr_t)base, queue->last_submit,
                               base->open_labels.num_old);
   } else if (!was_open && !queue->has_told_of_stray_end && gp_session_is_selecting()) {
      queue->has_told_of_stray_end = true;
      gp_message("a queue's label ends that never began; it gets no totals");
   }
}

/* A trace is of use without notes, but totals for labels or draws are not. */
static int
start_notes(struct gp_vk_device *device, const struct gp_vk_request *request)
{
   struct gp_radv_state *radv = device->driver_data;
   const int result = gp_radv_carriers_create(device, request, radv->queues, &radv->carriers);

   if (radv->carriers) {
      gp_radv_carriers_follow(radv->carriers, request->info);
      if (request->options->per)
         device->recorder->end_queue_label = end_queue_label;
   } else if (result && request->options->trace) {
      gp_message("tracing whole submits, with no markers or code: %s", gp_get_error());
   } else if (result) {
      char cause[GP_MESSAGE_SIZE_B];

      snprintf(cause, sizeof(cause), "%s", gp_get_error());
      return gp_set_error(result, "%s, so the finest range that works is --per submit", cause);
   }
   return 0;
}

static int
start(struct gp_vk_device *device, const struct gp_vk_request *request)
{
   int result = gp_radv_state_start(device->driver_data, request);

   if (!result && needs_notes(request->options))
      result = start_notes(device, request);
   if (result)
      gp_radv_state_destroy(device->driver_data);
   return result;
}

static VkResult
submit_work(struct gp_vk_queue *base, const struct gp_vk_submit *submit)
{
   struct gp_radv_queue *queue = get_queue(base);
   const bool has_commands = gp_vk_submit_count_buffers(submit);
   struct gp_radv_marker *marker = NULL;
   struct gpuprof_job_desc desc;

   if (unlikely(gp_vk_submit_select(base, has_commands && gp_radv_queue_takes_pm4(queue), &desc))) {
      if (has_commands) {
         marker = gp_radv_queue_begin_span(queue, &desc);
      } else {
         gp_amdgpu_gpu_add_empty_submit(queue->lane.gpu, &desc);
         gp_session_end_submit(desc.submit);
      }
   }
   queue->has_unmarked_work |= has_commands;
   if (unlikely(queue->carriers) && has_commands) {
      queue->has_skipped_work = !marker;
      if (marker)
         queue->last_submit = desc.submit;
      gp_vk_recorder_follow_submit(base, submit);
   }

   const VkResult result = gp_vk_submit_pass_down(base, submit);
   if (unlikely(marker))
      gp_radv_queue_end_submit(queue, marker, submit, result);
   return result;
}

/* The window system's copy of the image is not the program's work. */
static void
present(struct gp_vk_queue *base)
{
   get_queue(base)->has_unmarked_work = true;
}

const struct gp_vk_driver gp_vk_radv = {
   .drives = drives,
   .check = check,
   .prepare = prepare,
   .start = start,
   .abandon = abandon,
   .finish = finish,
   .submit = submit_work,
   .present = present,
   .queries = &gp_radv_queries,
};
