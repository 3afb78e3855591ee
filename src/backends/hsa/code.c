/* SPDX-License-Identifier: MIT */

/* Follows code objects. Each is copied as it is loaded, when ROCr has it in memory whether it came
 * from a file or not; by the time of the freeze the program may have let go of either.
 */

#include <stdlib.h>
#include <string.h>

#include "backends/hsa/journal.h"
#include "backends/hsa/runtime.h"
#include "backends/message.h"
#include "util/array.h"

struct loaded_code {
   uint64_t executable;
   uint64_t object;
   uint64_t id;
   struct gp_hsa_gpu *gpu;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gp_array loaded;
static uint64_t last_id;

#define get_info(object, name, value)              \
   gp_hsa_next.loader.loaded_code_object_get_info( \
      object, ROCR_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_##name, value)

static bool
is_known(uint64_t object)
{
   gp_array_foreach(&loaded, struct loaded_code, code) {
      if (code->object == object)
         return true;
   }
   return false;
}

static struct gp_hsa_event *
copy_code(uint64_t object, uint32_t source)
{
   uint64_t elf_address, elf_size_B, delta;
   uint32_t uri_length;

   if (get_info(object, CODE_OBJECT_STORAGE_MEMORY_BASE, &elf_address) ||
       get_info(object, CODE_OBJECT_STORAGE_MEMORY_SIZE, &elf_size_B) ||
       get_info(object, LOAD_DELTA, &delta) || get_info(object, URI_LENGTH, &uri_length)) {
      gp_message("ROCr does not describe a code object, so its samples will count as unknown");
      return NULL;
   }

   struct gp_hsa_event *event =
      gp_hsa_event_create(GP_HSA_LOAD, source, elf_size_B + uri_length + 1);
   if (!event)
      return NULL;

   char *uri = memset(event->payload + elf_size_B, 0, uri_length + 1);
   get_info(object, URI, uri);
   event->code = (struct gpuprof_code_desc){
      .struct_size = sizeof(event->code),
      .id = ++last_id,
      .name = uri,
      /* NOLINTNEXTLINE(performance-no-int-to-ptr): ROCr gives it as an integer. */
      .elf = memcpy(event->payload, (const void *)(uintptr_t)elf_address, elf_size_B),
      .elf_size_B = elf_size_B,
      .has_load_address = true,
      .load_address = delta,
   };
   return event;
}

static int
note_if_new(uint64_t executable, uint64_t object, void *data)
{
   uint64_t agent;

   if (is_known(object) || get_info(object, AGENT, &agent))
      return ROCR_STATUS_SUCCESS;

   struct gp_hsa_gpu *gpu = gp_hsa_find_gpu(agent);
   struct gp_hsa_event *event = gpu == data ? copy_code(object, gpu->source) : NULL;
   if (!event)
      return ROCR_STATUS_SUCCESS;

   const struct loaded_code code = {executable, object, event->code.id, gpu};
   if (gp_array_append(&loaded, &code, sizeof(code)))
      gp_hsa_journal_run_out();
   gp_hsa_journal_add(event);
   return ROCR_STATUS_SUCCESS;
}

static void
note_load(uint64_t executable, uint64_t agent)
{
   struct gp_hsa_gpu *gpu = gp_hsa_find_gpu(agent);
   if (!gpu)
      return;

   pthread_mutex_lock(&lock);
   gp_hsa_flush_gpu(gpu);
   gp_hsa_next.loader.executable_iterate_loaded_code_objects(executable, note_if_new, gpu);
   pthread_mutex_unlock(&lock);
}

/* With 0, of every executable. */
static void
note_unload(uint64_t executable)
{
   size_t num_kept = 0;

   pthread_mutex_lock(&lock);
   gp_array_foreach(&loaded, struct loaded_code, code) {
      if (executable && code->executable != executable) {
         *gp_array_at(&loaded, struct loaded_code, num_kept++) = *code;
         continue;
      }

      gp_hsa_flush_gpu(code->gpu);
      struct gp_hsa_event *event = gp_hsa_event_create(GP_HSA_UNLOAD, code->gpu->source, 0);
      if (event) {
         event->code.id = code->id;
         gp_hsa_journal_add(event);
      }
   }
   loaded.size_B = num_kept * sizeof(struct loaded_code);
   pthread_mutex_unlock(&lock);
}

static int
load_from_reader(uint64_t executable, uint64_t agent, uint64_t reader, const char *options,
                 uint64_t *out)
{
   const int status =
      gp_hsa_next.core.executable_load_agent_code_object(executable, agent, reader, options, out);

   if (status == ROCR_STATUS_SUCCESS)
      note_load(executable, agent);
   return status;
}

static int
load_code_object(uint64_t executable, uint64_t agent, uint64_t code_object, const char *options)
{
   const int status =
      gp_hsa_next.core.executable_load_code_object(executable, agent, code_object, options);

   if (status == ROCR_STATUS_SUCCESS)
      note_load(executable, agent);
   return status;
}

static int
destroy_executable(uint64_t executable)
{
   if (executable)
      note_unload(executable);
   return gp_hsa_next.core.executable_destroy(executable);
}

void
gp_hsa_hook_code(struct rocr_api_table *table)
{
   table->core->executable_load_agent_code_object = load_from_reader;
   table->core->executable_load_code_object = load_code_object;
   table->core->executable_destroy = destroy_executable;
}

void
gp_hsa_unload_all_code(void)
{
   note_unload(0);
}

void
gp_hsa_disown_code(void)
{
   lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
   loaded = (struct gp_array){0};
}
