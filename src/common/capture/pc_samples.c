/* SPDX-License-Identifier: MIT */

#include "common/capture/pc_samples.h"

#include "common/capture/filter.h"
#include "common/desc.h"
#include "common/log.h"

const struct gp_pc_decoder *
gp_find_pc_decoder(const char *target)
{
   const struct gp_pc_decoder *decoder = NULL;

   for (const struct gp_vendor *const *vendor = gp_vendors; *vendor && !decoder; vendor++)
      decoder = (*vendor)->find_pc_decoder ? (*vendor)->find_pc_decoder(target) : NULL;
   return decoder;
}

int
gpuprof_pc_decode(const char *target, enum gpuprof_pc_method method, const void *record,
                  struct gpuprof_pc_sample *out, size_t out_size_B)
{
   const struct gp_pc_decoder *decoder = target ? gp_find_pc_decoder(target) : NULL;
   struct gpuprof_pc_sample sample;

   if (!decoder)
      return -ENODEV;
   if (!decoder->decode(decoder, method, record, 1, &sample))
      return -ENODATA;

   memcpy(memset(out, 0, out_size_B), &sample, MIN2(out_size_B, sizeof(sample)));
   return 0;
}

struct gpuprof_pc_source *
gp_capture_reach_pc_source(struct gpuprof_capture *capture, uint32_t index)
{
   const struct gpuprof_pc_source unknown = {.struct_size = sizeof(unknown), .target = ""};

   while (!gpuprof_capture_get_pc_source(capture, index)) {
      if (gp_array_append(&capture->pc.sources, &unknown, sizeof(unknown))) {
         (void)gp_fail_no_memory(&capture->log);
         return NULL;
      }
   }
   return gp_array_at(&capture->pc.sources, struct gpuprof_pc_source, index);
}

const struct gpuprof_pc_source *
gpuprof_capture_get_pc_source(const struct gpuprof_capture *capture, uint32_t index)
{
   return gp_array_get(&capture->pc.sources, struct gpuprof_pc_source, index);
}

void
gp_capture_share_pc_flags(struct gpuprof_capture *capture)
{
   gp_array_foreach(&capture->pc.sources, struct gpuprof_pc_source, source) {
      const bool has_lost = source->num_lost || capture->gaps.size_B;

      source->flags |= capture->row_flags | (has_lost ? GPUPROF_FLAG_LOST : 0);
      capture->info.flags |= source->flags;
   }
}

const char *
gp_capture_find_pc_text(const struct gpuprof_capture *capture, const char *text)
{
   const int index = gp_map_find(&capture->pc.text_indices, text, strlen(text));

   return index < 0 ? NULL : *gp_array_at(&capture->pc.texts, const char *, index);
}

int
gp_capture_keep_pc_text(struct gpuprof_capture *capture, const char *text)
{
   if (gp_capture_find_pc_text(capture, text))
      return 0;

   const int index = gp_array_count(&capture->pc.texts, const char *);
   const char *copy = gp_capture_copy_text(capture, text, strlen(text));
   if (!copy)
      return -ENOMEM;

   if (gp_array_append(&capture->pc.texts, &copy, sizeof(copy)) ||
       gp_map_add(&capture->pc.text_indices, text, strlen(text), index) < 0)
      return gp_fail_no_memory(&capture->log);
   return 0;
}

int
gpuprof_capture_visit_pc_samples(const struct gpuprof_capture *capture,
                                 const struct gpuprof_pc_visitor *caller_visitor, void *data,
                                 uint64_t *num_invalid)
{
   struct gpuprof_pc_visitor visitor;
   gp_copy_desc(&visitor, caller_visitor);

   uint64_t count = 0;
   int result = 0;
   if (capture->pc.sources.size_B) {
      result = capture->filter ? gp_filter_visit_pc_samples(capture, &visitor, data, &count)
                               : capture->format->visit_pc_samples(capture, &visitor, data, &count);
   }
   if (num_invalid)
      *num_invalid = count;
   return result;
}

void
gp_pc_samples_finish(struct gp_pc_samples *samples)
{
   gp_array_finish(&samples->sources);
   gp_array_finish(&samples->texts);
   gp_map_finish(&samples->text_indices);
   gp_array_finish(&samples->totals);
}
