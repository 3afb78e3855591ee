/* SPDX-License-Identifier: MIT */

#include "intel/files/intel_files.h"

#include "common/log.h"
#include "util/new_file.h"

#define WRITE_SIZE_B (256u << 10)

const struct gp_format *const intel_formats[] = {&intel_record_format, &intel_mdapi_format, NULL};

static void
flush(struct intel_output *output)
{
   if (output->error || !output->buffer.size_B)
      return;

   output->error =
      gp_new_file_write(output->file, output->offset_B, output->buffer.data, output->buffer.size_B);
   if (output->error) {
      gp_log(&output->capture->log, GPUPROF_LOG_ERROR, "cannot write %s: %s", output->file->path,
             strerror(-output->error));
   }
   output->offset_B += output->buffer.size_B;
   output->buffer.size_B = 0;
}

void *
intel_output_reserve(struct intel_output *output, size_t size_B)
{
   if (output->buffer.size_B >= WRITE_SIZE_B)
      flush(output);
   if (output->error)
      return NULL;

   void *bytes = gp_array_grow(&output->buffer, size_B);
   if (!bytes)
      output->error = gp_fail_no_memory(&output->capture->log);
   return bytes;
}

int
intel_output_finish(struct intel_output *output)
{
   flush(output);
   gp_array_finish(&output->buffer);
   return output->error;
}
