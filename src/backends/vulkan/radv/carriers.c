/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/radv/carriers.h"

#include <errno.h>
#include <stdlib.h>

#include "backends/message.h"
#include "backends/vulkan/recorder.h"
#include "util/clock.h"

/* Nothing reads the buffer. But synchronisation validation objects to two writes to one place, so
 * command buffers take runs of places from a buffer that lasts for a million.
 */
#define NUM_PLACES     (1u << 20)
#define PLACES_PER_RUN 64

#define PROBE_TIMEOUT_NS (5 * NS_PER_S)

struct gp_radv_carriers {
   struct gp_vk_recorder recorder;
   struct gp_amdgpu_carriers kernel;
   struct gp_vk_device *device;
   VkBuffer buffer;
   VkDeviceMemory memory;
   atomic_uint next_run;

   struct gp_amdgpu_probe probe;
   VkCommandPool probe_pool;
};

static void
add_note(struct gp_vk_recorder *recorder, struct gp_vk_commands *commands,
         const struct gp_note *note)
{
   struct gp_radv_carriers *carriers = container_of(recorder, struct gp_radv_carriers, recorder);
   uint32_t words[GP_NOTE_MAX_WORDS];
   const uint32_t size_dw = gp_note_encode(note, words);

   for (uint32_t i = 0; i < size_dw; i++) {
      if (commands->cursor % PLACES_PER_RUN == 0)
         commands->cursor = atomic_fetch_add(&carriers->next_run, PLACES_PER_RUN) % NUM_PLACES;

      commands->device->CmdWriteBufferMarkerAMD(commands->handle, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                                                carriers->buffer,
                                                commands->cursor++ * sizeof(uint32_t), words[i]);
   }
}

void
gp_radv_carriers_add_note(struct gp_radv_carriers *carriers, VkCommandBuffer handle,
                          const struct gp_note *note)
{
   add_note(&carriers->recorder,
            &(struct gp_vk_commands){.handle = handle, .device = carriers->device}, note);
}

static void
get_name(void *data, uint64_t pipeline, char name[GPUPROF_MAX_LABEL_B])
{
   gp_vk_recorder_get_name(data, pipeline, name);
}

void
gp_radv_carriers_prepare(struct gp_vk_request *request)
{
   static const char *const extension = VK_AMD_BUFFER_MARKER_EXTENSION_NAME;

   gp_amdgpu_hook_track_addresses();
   if (gp_vk_request_has_extension(request, extension)) {
      request->extensions = &extension;
      request->num_extensions = 1;
   }
}

/* RADV 22.3 leaves a marker's buffer out of the job's list, so it must be valid in every job. */
static int
create_buffer(struct gp_radv_carriers *carriers)
{
   const struct gp_vk_device *device = carriers->device;
   const VkBufferCreateInfo buffer_info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = NUM_PLACES * sizeof(uint32_t),
      .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT,
   };
   struct gp_amdgpu_sighting sighting;
   VkMemoryRequirements needs;

   if (device->CreateBuffer(device->handle, &buffer_info, NULL, &carriers->buffer) != VK_SUCCESS)
      return gp_set_error(-ENOMEM, "%m");
   device->GetBufferMemoryRequirements(device->handle, carriers->buffer, &needs);

   const VkMemoryAllocateInfo memory_info = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .allocationSize = needs.size,
      .memoryTypeIndex = __builtin_ctz(needs.memoryTypeBits),
   };
   gp_amdgpu_watch_begin(&sighting);
   sighting.wants_resident_buffer = true;
   const VkResult result =
      device->AllocateMemory(device->handle, &memory_info, NULL, &carriers->memory);
   gp_amdgpu_watch_end();

   if (result != VK_SUCCESS || device->BindBufferMemory(device->handle, carriers->buffer,
                                                        carriers->memory, 0) != VK_SUCCESS)
      return gp_set_error(-ENOMEM, "%m");
   if (!sighting.buffer_address)
      return gp_set_error(-ENOTSUP, "the driver's memory cannot be followed");

   carriers->kernel = (struct gp_amdgpu_carriers){
      .address = sighting.buffer_address,
      .size_B = buffer_info.size,
      .device_id = (uintptr_t)device->handle,
      .get_name = get_name,
      .data = &carriers->recorder,
   };
   return 0;
}

static VkCommandBuffer
record_probe(struct gp_radv_carriers *carriers, const struct gp_vk_queue *queue)
{
   VkCommandBuffer commands = gp_vk_begin_own_commands(queue, &carriers->probe_pool, 0);
   if (!commands)
      return NULL;

   gp_radv_carriers_add_note(
      carriers, commands,
      &(struct gp_note){.kind = GP_NOTE_LABEL_INSERT, .text = carriers->probe.text});
   return carriers->device->EndCommandBuffer(commands) == VK_SUCCESS ? commands : NULL;
}

static int
try_out(struct gp_radv_carriers *carriers, struct gp_radv_queue *queue)
{
   carriers->probe.text = "gpuprof's probe";

   VkCommandBuffer commands = record_probe(carriers, queue->base);
   const struct gp_amdgpu_notes notes = {.carriers = &carriers->kernel, .probe = &carriers->probe};

   if (!commands || !gp_radv_queue_run_probe(queue, commands, &notes, PROBE_TIMEOUT_NS))
      return gp_set_error(-EIO, "a trial submit failed");
   if (!carriers->probe.is_seen)
      return gp_set_error(-ENOTSUP, "gpuprof does not recognise this driver's buffer markers");
   return 0;
}

static int
set_up(struct gp_radv_carriers *carriers, const struct gp_vk_request *request,
       struct gp_radv_queue *queue)
{
   if (!request->num_extensions)
      return gp_set_error(-ENOTSUP, "the driver lacks " VK_AMD_BUFFER_MARKER_EXTENSION_NAME);

   const int result = create_buffer(carriers);
   return result ? result : try_out(carriers, queue);
}

int
gp_radv_carriers_create(struct gp_vk_device *device, const struct gp_vk_request *request,
                        struct gp_radv_queue *queues, struct gp_radv_carriers **out)
{
   uint32_t first = 0;
   while (first < device->num_queues && !gp_radv_queue_takes_pm4(&queues[first]))
      first++;
   if (first == device->num_queues)
      return 0;

   struct gp_radv_carriers *carriers = calloc(1, sizeof(*carriers));
   if (!carriers)
      return gp_set_error(-ENOMEM, "%m");

   carriers->device = device;
   carriers->recorder.add_note = add_note;

   const int result = set_up(carriers, request, &queues[first]);
   if (result) {
      gp_radv_carriers_destroy(carriers);
      return result;
   }

   for (uint32_t i = 0; i < device->num_queues; i++)
      queues[i].carriers = &carriers->kernel;
   *out = carriers;
   return 0;
}

void
gp_radv_carriers_follow(struct gp_radv_carriers *carriers, const VkDeviceCreateInfo *info)
{
   gp_vk_recorder_init(&carriers->recorder, carriers->device, info);
}

void
gp_radv_carriers_destroy(struct gp_radv_carriers *carriers)
{
   if (!carriers)
      return;

   struct gp_vk_device *device = carriers->device;

   gp_vk_recorder_finish(device);
   device->DestroyCommandPool(device->handle, carriers->probe_pool, NULL);
   device->DestroyBuffer(device->handle, carriers->buffer, NULL);
   device->FreeMemory(device->handle, carriers->memory, NULL);
   free(carriers);
}
