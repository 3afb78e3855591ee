/* SPDX-License-Identifier: MIT */

/* Loads the description of a raw SPM database, version 1.3 or 2.0. */

#include <stdlib.h>

#include "amd/ac_perfcounter.h"
#include "amd/rgp/ac_rgp_private.h"
#include "common/log.h"

/* Give either version as 2.0. */
static int
read_preamble(struct ac_rgp_chunk *chunk, struct ac_rgp_spm_db *db)
{
   if (chunk->header.major_version == 2) {
      const int result = ac_rgp_chunk_read(chunk, "its preamble", 0, db, sizeof(*db));
      if (result)
         return result;
      if (db->preamble_size_B < sizeof(*db) || db->info_size_B < sizeof(struct ac_rgp_spm_counter))
         return ac_rgp_chunk_refuse(chunk, "its preamble gives impossible sizes");
      return 0;
   }

   struct ac_rgp_spm_db_v1 old = {0};
   const int result = ac_rgp_chunk_read(chunk, "its preamble", 0, &old, sizeof(old));
   *db = (struct ac_rgp_spm_db){
      .preamble_size_B = sizeof(old),
      .num_samples = old.num_samples,
      .num_counters = old.num_counters,
      .info_size_B = sizeof(struct ac_rgp_spm_counter_v1),
      .interval_clocks = old.interval_clocks,
   };
   return result;
}

static int
read_counter(struct ac_rgp_chunk *chunk, uint64_t offset_B, struct ac_rgp_spm_counter *counter)
{
   if (chunk->header.major_version == 2)
      return ac_rgp_chunk_read(chunk, "its counters", offset_B, counter, sizeof(*counter));

   struct ac_rgp_spm_counter_v1 old = {0};
   const int result = ac_rgp_chunk_read(chunk, "its counters", offset_B, &old, sizeof(old));
   *counter = (struct ac_rgp_spm_counter){old.block, old.instance, old.event, old.values_offset_B,
                                          sizeof(uint16_t)};
   return result;
}

static int
read_counters(struct ac_rgp_chunk *chunk, const struct ac_rgp_spm_db *db,
              struct ac_rgp_spm_counter *counters)
{
   const uint64_t infos_B = db->preamble_size_B + (uint64_t)db->num_samples * sizeof(uint64_t);
   const uint64_t values_B = infos_B + (uint64_t)db->num_counters * db->info_size_B;
   uint64_t total_B = 0;

   int result = ac_rgp_chunk_require(chunk, "its timestamps", 0, infos_B);
   for (uint32_t i = 0; !result && i < db->num_counters; i++) {
      struct ac_rgp_spm_counter *counter = &counters[i];
      result = read_counter(chunk, infos_B + (uint64_t)i * db->info_size_B, counter);
      if (result)
         break;

      const uint64_t offset_B = (uint64_t)db->preamble_size_B + counter->values_offset_B;
      const uint64_t size_B = (uint64_t)db->num_samples * counter->value_size_B;
      if (counter->value_size_B != sizeof(uint16_t) && counter->value_size_B != sizeof(uint32_t))
         return ac_rgp_chunk_refuse(chunk, "counter %u has values of %u bytes", i,
                                    counter->value_size_B);
      if (offset_B < values_B || offset_B + size_B > chunk->size_B)
         return ac_rgp_chunk_refuse(chunk, "the values of counter %u lie outside its data", i);
      if (counter->instance == GP_ALL_INSTANCES)
         return ac_rgp_chunk_refuse(chunk, "counter %u has an impossible instance", i);
      total_B += size_B;
   }
   return result ? result : ac_rgp_chunk_require(chunk, "its values", values_B, total_B);
}

static bool
repeats_earlier(const struct ac_rgp_spm_counter *counters, uint32_t index)
{
   const struct ac_rgp_spm_counter *counter = &counters[index];

   for (uint32_t i = 0; i < index; i++) {
      if (counters[i].instance == counter->instance && counters[i].event == counter->event &&
          counters[i].block == counter->block)
         return true;
   }
   return false;
}

/* A counter that a file has twice is taken once, or sums would count it twice. */
static int
set_signals(struct ac_rgp_chunk *chunk, const struct ac_rgp_spm_counter *counters, uint32_t count)
{
   struct gp_layout *layout = &chunk->capture->layout;
   struct ac_rgp *rgp = chunk->rgp;

   layout->signals = gp_capture_allocate(chunk->capture, count * sizeof(*layout->signals));
   rgp->block_ids = gp_capture_allocate(chunk->capture, count * sizeof(*rgp->block_ids));
   if (!layout->signals || !rgp->block_ids)
      return -ENOMEM;

   for (uint32_t i = 0; i < count; i++) {
      const struct ac_rgp_spm_counter *counter = &counters[i];
      if (repeats_earlier(counters, i))
         continue;

      struct gp_signal *signal = &layout->signals[layout->num_signals];
      *signal = (struct gp_signal){
         .event = {.id = counter->event, .instance = counter->instance},
         .low = {counter->values_offset_B, counter->value_size_B},
      };
      rgp->block_ids[layout->num_signals++] = counter->block;

      const char *name = ac_block_get_name(counter->block);
      if (name)
         snprintf(signal->event.block, GP_BLOCK_NAME_B, "%s", name);
      else
         snprintf(signal->event.block, GP_BLOCK_NAME_B, "BLOCK%u", counter->block);
   }
   return 0;
}

int
ac_rgp_load_spm_db(struct ac_rgp_chunk *chunk)
{
   const struct ac_rgp_chunk_header *header = &chunk->header;
   struct ac_rgp_spm_db db;

   if (chunk->rgp->raw.timestamps_B)
      return 0;
   if (header->major_version != 2 && (header->major_version != 1 || header->minor_version != 3))
      return ac_rgp_chunk_refuse(chunk, "its version is %u.%u, not 1.3 or 2.x",
                                 header->major_version, header->minor_version);

   int result = read_preamble(chunk, &db);
   if (result)
      return result;
   if (db.num_counters > GP_MAX_SIGNALS)
      return ac_rgp_chunk_refuse(chunk, "it has %u counters, and the limit is %u", db.num_counters,
                                 GP_MAX_SIGNALS);

   struct ac_rgp_spm_counter *counters = calloc(db.num_counters + 1, sizeof(*counters));
   if (!counters)
      return gp_fail_no_memory(&chunk->capture->log);

   result = read_counters(chunk, &db, counters);
   if (!result)
      result = set_signals(chunk, counters, db.num_counters);
   free(counters);
   if (result)
      return result;

   const uint64_t data_B = chunk->offset_B + db.preamble_size_B;
   chunk->rgp->raw = (struct ac_rgp_database){data_B, data_B, db.num_samples, db.interval_clocks};
   chunk->used = true;
   return 0;
}
