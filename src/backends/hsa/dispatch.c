/* SPDX-License-Identifier: MIT */

/* Learns where each dispatch lands in the hardware's queue, which is how records name it. The
 * program gets one of ROCr's intercept queues, and a marker is put in front of each dispatch.
 */

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "backends/hsa/journal.h"
#include "backends/hsa/runtime.h"

/* A record has ten bits of the doorbell's index, and a doorbell has eight bytes (ROCm/rocm-systems,
 * projects/rocprofiler-sdk/source/lib/rocprofiler-sdk/pc_sampling/parser/correlation.hpp).
 */
#define DOORBELL_B    8
#define NUM_DOORBELLS 1024

/* What a marker carries. */
struct launch {
   uint64_t kernel_object;
   uint32_t source;
   uint32_t grid[3];
   uint16_t group[3];
};

union packet {
   struct rocr_marker_packet marker;
   struct rocr_dispatch_packet dispatch;
};

static_assert(sizeof(struct launch) <= sizeof((struct rocr_marker_packet){0}.user_data), "");

static _Atomic uint64_t last_id;

static void
note_dispatch(const struct rocr_marker_packet *marker, struct rocr_queue *queue, uint64_t packet_id)
{
   struct launch launch;
   uint64_t doorbell_address;

   memcpy(&launch, marker->user_data, sizeof(launch));
   if (gp_hsa_next.amd.queue_get_info(queue, ROCR_AMD_QUEUE_INFO_DOORBELL_ID, &doorbell_address))
      return;

   struct gp_hsa_event *event = gp_hsa_event_create(GP_HSA_DISPATCH, launch.source, 0);
   if (!event)
      return;

   event->dispatch = (struct gp_hsa_dispatch){
      .index = packet_id,
      .read_index = gp_hsa_next.core.queue_load_read_index_scacquire(queue),
      .ring_size = queue->size,
   };
   event->dispatch.launch = (struct gpuprof_pc_dispatch){
      .struct_size = sizeof(event->dispatch.launch),
      .id = ++last_id,
      .doorbell = doorbell_address / DOORBELL_B % NUM_DOORBELLS,
      .slot = packet_id % queue->size,
      .ticks = gp_hsa_get_ticks(),
      .kernel_address = launch.kernel_object,
      .grid = {launch.grid[0], launch.grid[1], launch.grid[2]},
      .group = {launch.group[0], launch.group[1], launch.group[2]},
   };
   gp_hsa_journal_add(event);
}

static union packet
make_marker(const struct rocr_dispatch_packet *dispatch, uint32_t source)
{
   struct launch launch = {.kernel_object = dispatch->kernel_object, .source = source};
   union packet packet = {
      .marker.header = ROCR_PACKET_TYPE_VENDOR_SPECIFIC,
      .marker.format = ROCR_FORMAT_INTERCEPT_MARKER,
      .marker.callback = note_dispatch,
   };

   memcpy(launch.grid, dispatch->grid_size, sizeof(launch.grid));
   memcpy(launch.group, dispatch->workgroup_size, sizeof(launch.group));
   memcpy(packet.marker.user_data, &launch, sizeof(launch));
   return packet;
}

/* There is one packet, unless another tool has made more of it. They go in one write, since ROCr
 * takes no second one when its ring is full.
 */
static void
rewrite_packets(const void *packets, uint64_t count, uint64_t first_index, void *data,
                rocr_packet_writer write)
{
   const struct rocr_dispatch_packet *given = packets;
   const struct gp_hsa_gpu *gpu = data;
   union packet *marked = gp_hsa_journal_is_open() ? calloc(count, 2 * sizeof(*marked)) : NULL;
   size_t num_marked = 0;

   if (!marked) {
      if (gp_hsa_journal_is_open())
         gp_hsa_journal_run_out();
      write(packets, count);
      return;
   }
   for (uint64_t i = 0; i < count; i++) {
      if (given[i].type == ROCR_PACKET_TYPE_KERNEL_DISPATCH)
         marked[num_marked++] = make_marker(&given[i], gpu->source);
      marked[num_marked++].dispatch = given[i];
   }
   write(marked, num_marked);
   free(marked);
}

static int
create_intercept_queue(uint64_t agent, uint32_t size, uint32_t type, void *on_error, void *data,
                       uint32_t private_size_B, uint32_t group_size_B, struct rocr_queue **out)
{
   struct gp_hsa_gpu *gpu = gp_hsa_find_gpu(agent);
   const int status = gp_hsa_next.amd.queue_intercept_create(agent, size, type, on_error, data,
                                                             private_size_B, group_size_B, out);

   if (status == ROCR_STATUS_SUCCESS && gpu)
      gp_hsa_next.amd.queue_intercept_register(*out, rewrite_packets, gpu);
   return status;
}

static int
create_queue(uint64_t agent, uint32_t size, uint32_t type, void *on_error, void *data,
             uint32_t private_size_B, uint32_t group_size_B, struct rocr_queue **out)
{
   /* A GPU has one cooperative queue, which all its users share, so none of them can wrap it. */
   if (gp_hsa_find_gpu(agent) && type != ROCR_QUEUE_TYPE_COOPERATIVE &&
       create_intercept_queue(agent, size, type, on_error, data, private_size_B, group_size_B,
                              out) == ROCR_STATUS_SUCCESS)
      return ROCR_STATUS_SUCCESS;

   return gp_hsa_next.core.queue_create(agent, size, type, on_error, data, private_size_B,
                                        group_size_B, out);
}

void
gp_hsa_hook_queues(struct rocr_api_table *table)
{
   table->core->queue_create = create_queue;
   /* A tool that is loaded later may make the program's queues with this instead. */
   table->amd->queue_intercept_create = create_intercept_queue;
}
