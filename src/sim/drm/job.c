/* SPDX-License-Identifier: MIT */

#include "sim/drm/job.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/drm/gem.h"
#include "sim/log.h"

void
sim_job_report(const struct sim_job *job, const char *kind, const char *format, va_list arguments)
{
   char message[256];

   vsnprintf(message, sizeof(message), format, arguments);
   sim_report(kind, "job %" PRIu64 ": %s", job->id, message);
   sim_job_trace(job, "# %s: %s", kind, message);
}

void
sim_job_fault(struct sim_job *job, const char *format, ...)
{
   va_list arguments;

   if (job->faulted)
      return;
   job->faulted = true;

   va_start(arguments, format);
   sim_job_report(job, "fault", format, arguments);
   va_end(arguments);
}

void
sim_job_trace(const struct sim_job *job, const char *format, ...)
{
   static uint64_t last_id;
   va_list arguments;

   /* A line that opens with "# job" says whose it is. */
   if (job->id != last_id && strncmp(format, "# job ", strlen("# job ")) != 0)
      sim_trace("# job %" PRIu64 " continues", job->id);
   last_id = job->id;

   va_start(arguments, format);
   sim_vtrace(format, arguments);
   va_end(arguments);
}

static int
compare_ids(const void *left, const void *right)
{
   const uint64_t *a = left, *b = right;
   return (*a > *b) - (*a < *b);
}

void
sim_job_sort_buffers(struct sim_job *job)
{
   if (job->buffer_ids.size_B)
      qsort(job->buffer_ids.data, gp_array_count(&job->buffer_ids, uint64_t), sizeof(uint64_t),
            compare_ids);
}

static bool
is_resident(const struct sim_job *job, const struct sim_bo *bo)
{
   size_t count = gp_array_count(&job->buffer_ids, uint64_t);

   return job->vm || bo->always_valid ||
          (count && bsearch(&bo->id, job->buffer_ids.data, count, sizeof(uint64_t), compare_ids));
}

/* Copies out of GPU memory to `to`, or into it from `from`. Returns NULL or what is wrong. */
static const char *
transfer(const struct sim_job *job, uint64_t address, uint8_t *to, const uint8_t *from,
         size_t size_B)
{
   const struct sim_vm *vm = job->vm ? job->vm : &job->file->vm;

   address &= SIM_ADDRESS_MASK;
   if (sim_vm_was_unmapped(vm, address, address + size_B, job->id))
      return "was freed in flight";

   for (size_t done_B = 0, part_B; done_B < size_B; done_B += part_B, address += part_B) {
      const struct sim_mapping *mapping = sim_vm_find(vm, address);
      if (!mapping)
         return "is not mapped";

      part_B = MIN2(size_B - done_B, mapping->end - address);
      if (!mapping->bo) {
         if (to)
            memset(to + done_B, 0, part_B);
         continue;
      }

      if (!is_resident(job, mapping->bo))
         return "is in a buffer neither listed nor always valid";
      if (from && !mapping->writable)
         return "is mapped read-only";

      uint8_t *memory = sim_bo_get_memory(mapping->bo);
      if (!memory)
         return "does not fit the host's address space";

      memory += mapping->offset_B + (address - mapping->start);
      if (to)
         memcpy(to + done_B, memory, part_B);
      else if (from)
         memcpy(memory, from + done_B, part_B);
   }
   return NULL;
}

static bool
check(struct sim_job *job, const char *what, uint64_t address, const char *problem)
{
   if (problem)
      sim_job_fault(job, "%s at 0x%" PRIx64 " %s", what, address & SIM_ADDRESS_MASK, problem);
   return !problem;
}

bool
sim_job_read(struct sim_job *job, const char *what, uint64_t address, void *to, size_t size_B)
{
   return check(job, what, address, transfer(job, address, to, NULL, size_B));
}

bool
sim_job_write(struct sim_job *job, const char *what, uint64_t address, const void *from,
              size_t size_B)
{
   return check(job, what, address, transfer(job, address, NULL, from, size_B));
}

bool
sim_job_write_for(struct sim_job *job, struct sim_file *owner, const char *what, uint64_t address,
                  const void *from, size_t size_B)
{
   struct sim_job stand_in = {.file = owner, .id = job->id};

   return sim_job_write(job->file == owner ? job : &stand_in, what, address, from, size_B);
}

bool
sim_job_peek(const struct sim_job *job, uint64_t address, void *to, size_t size_B)
{
   return !transfer(job, address, to, NULL, size_B);
}
