/* SPDX-License-Identifier: MIT */

/* Loads the description of a derived SPM database as series: its counters, then its components. */

#include <stdlib.h>
#include <string.h>

#include "amd/rgp/ac_rgp_private.h"
#include "common/log.h"

#define MAX_NAME_B    256
#define MAX_RECORDS_B (2 * GP_MAX_TEXT_B)

enum record_kind {
   RECORD_GROUP,
   RECORD_COUNTER,
   RECORD_COMPONENT,
};

struct record {
   const char *name;
   char *description;
   uint32_t usage;
   uint32_t num_members;
   uint32_t *members;
};

struct parser {
   struct ac_rgp_chunk *chunk;
   struct ac_rgp_derived_db db;
   uint64_t records_B;
   uint64_t offset_B;

   /* One array of groups, counters and components. */
   struct record *groups;
   struct record *counters;
   struct record *components;
};

/* Returns the bytes with a zero after them, in memory that lives as long as the capture. */
static void *
take(struct parser *parser, uint64_t *offset_B, uint32_t size_B, int *result)
{
   void *data = *result ? NULL : gp_capture_allocate(parser->chunk->capture, size_B + 1);

   if (!*result)
      *result =
         data ? ac_rgp_chunk_read(parser->chunk, "its records", *offset_B, data, size_B) : -ENOMEM;
   *offset_B += size_B;
   return data;
}

static int
parse_record(struct parser *parser, enum record_kind kind, struct record *record)
{
   const uint32_t fixed_size_B =
      kind == RECORD_COUNTER ? sizeof(struct ac_rgp_record) : AC_RGP_SHORT_RECORD_B;
   struct ac_rgp_record fixed = {0};

   int result =
      ac_rgp_chunk_read(parser->chunk, "its records", parser->offset_B, &fixed, fixed_size_B);
   if (result)
      return result;

   record->usage = kind == RECORD_COMPONENT ? fixed.component_usage : fixed.counter_usage;
   record->num_members = kind == RECORD_COMPONENT ? 0 : fixed.num_members;

   const uint64_t members_B = (uint64_t)record->num_members * sizeof(uint32_t);
   if (fixed.fixed_size_B < fixed_size_B ||
       members_B + fixed.fixed_size_B + fixed.name_length + fixed.description_length > fixed.size_B)
      return ac_rgp_chunk_refuse(parser->chunk, "a record is too short for its parts");

   uint64_t offset_B = parser->offset_B + fixed.fixed_size_B;
   parser->offset_B += fixed.size_B;
   result = ac_rgp_chunk_require(parser->chunk, "its records", 0, parser->offset_B);
   if (!result && parser->offset_B - parser->records_B > MAX_RECORDS_B)
      return ac_rgp_chunk_refuse(parser->chunk, "its records exceed %u MiB", MAX_RECORDS_B >> 20);

   record->name = take(parser, &offset_B, fixed.name_length, &result);
   record->description = take(parser, &offset_B, fixed.description_length, &result);
   record->members = take(parser, &offset_B, members_B, &result);

   const uint32_t limit =
      kind == RECORD_GROUP ? parser->db.num_counters : parser->db.num_components;
   for (uint32_t i = 0; !result && i < record->num_members; i++) {
      if (record->members[i] >= limit)
         return ac_rgp_chunk_refuse(parser->chunk, "a record has a member that does not exist");
   }
   return result;
}

static bool
is_named(const struct record *record, const char *name)
{
   return record->name && strcmp(record->name, name) == 0;
}

static int
parse_records(struct parser *parser)
{
   const struct ac_rgp_derived_db *db = &parser->db;
   const uint32_t num_series = db->num_counters + db->num_components;
   int result = 0;

   parser->records_B = db->preamble_size_B + (uint64_t)db->num_samples * sizeof(uint64_t);
   parser->offset_B = parser->records_B;
   parser->counters = parser->groups + db->num_groups;
   parser->components = parser->counters + db->num_counters;

   for (uint32_t i = 0; !result && i < db->num_groups; i++)
      result = parse_record(parser, RECORD_GROUP, &parser->groups[i]);
   for (uint32_t i = 0; !result && i < num_series; i++) {
      result = parse_record(parser, i < db->num_counters ? RECORD_COUNTER : RECORD_COMPONENT,
                            &parser->counters[i]);
   }
   return result ? result
                 : ac_rgp_chunk_require(parser->chunk, "its values", parser->offset_B,
                                        (uint64_t)num_series * db->num_samples * sizeof(double));
}

static enum gpuprof_unit
get_unit(uint32_t usage)
{
   switch (usage) {
   case AC_RGP_USAGE_PERCENT:
      return GPUPROF_UNIT_PERCENT;
   case AC_RGP_USAGE_CYCLES:
      return GPUPROF_UNIT_CYCLES;
   case AC_RGP_USAGE_BYTES:
      return GPUPROF_UNIT_BYTES;
   default:
      return GPUPROF_UNIT_ITEMS;
   }
}

/* Each of Mesa's percentages is over one of these components (src/amd/common/ac_spm.c). */
static uint32_t
find_divisor(const struct parser *parser, const struct record *counter)
{
   for (uint32_t i = 0; counter->usage == AC_RGP_USAGE_PERCENT && i < counter->num_members; i++) {
      const struct record *component = &parser->components[counter->members[i]];
      if (is_named(component, "Requests") || is_named(component, "Gpu Busy Cycles"))
         return parser->db.num_counters + counter->members[i];
   }
   return GP_NO_SERIES;
}

/* Names repeat: every cache has its "Hits". A column's name has to be its own. */
static const char *
make_name(struct gpuprof_capture *capture, const struct gp_series *series, uint32_t index,
          const char *owner, const char *name)
{
   char text[2 * MAX_NAME_B + 16];
   const int length = snprintf(text, sizeof(text), "%.*s%s%.*s", MAX_NAME_B, owner ? owner : "",
                               owner ? ": " : "", MAX_NAME_B, name);

   for (uint32_t i = 0; i < index; i++) {
      if (strcmp(series[i].info.name, text) == 0)
         snprintf(text + length, sizeof(text) - length, " #%u", index);
   }
   return gp_capture_copy_text(capture, text, sizeof(text));
}

static int
set_series(const struct parser *parser)
{
   struct gpuprof_capture *capture = parser->chunk->capture;
   const uint32_t num_counters = parser->db.num_counters;
   const uint32_t count = num_counters + parser->db.num_components;
   if (!count)
      return 0;

   struct gp_series *series = gp_array_grow(&capture->series, count * sizeof(*series));
   if (!series)
      return gp_fail_no_memory(&capture->log);

   for (uint32_t i = 0; i < count; i++) {
      const struct record *record = &parser->counters[i];
      /* Until a component gets its name, it holds that of its first counter. */
      const char *name = make_name(capture, series, i, series[i].info.name, record->name);
      if (!name)
         return -ENOMEM;

      series[i] = (struct gp_series){
         .info = {name, record->description, "", "", get_unit(record->usage)},
         .is_term = i >= num_counters,
         .divisor = find_divisor(parser, record),
      };
      for (uint32_t j = 0; j < record->num_members; j++) {
         struct gp_series *component = &series[num_counters + record->members[j]];
         if (!component->info.name)
            component->info.name = name;
      }
   }

   for (const struct record *group = parser->groups; group < parser->counters; group++) {
      for (uint32_t i = 0; i < group->num_members; i++)
         series[group->members[i]].info.groups = group->name;
   }
   return 0;
}

static void
set_database(const struct parser *parser)
{
   const struct ac_rgp_derived_db *db = &parser->db;
   const uint64_t column_B = (uint64_t)db->num_samples * sizeof(double);
   struct ac_rgp *rgp = parser->chunk->rgp;

   rgp->derived = (struct ac_rgp_database){
      .timestamps_B = parser->chunk->offset_B + db->preamble_size_B,
      .values_B = parser->chunk->offset_B + parser->offset_B,
      .num_samples = db->num_samples,
      .interval_clocks = db->interval_clocks,
   };
   if (db->num_groups)
      rgp->notes = parser->groups[0].description;

   for (uint32_t i = 0; i < db->num_components; i++) {
      const uint64_t offset_B = rgp->derived.values_B + (db->num_counters + i) * column_B;
      if (is_named(&parser->components[i], AC_RGP_DURATION_COMPONENT))
         rgp->durations_B = offset_B;
      if (is_named(&parser->components[i], AC_RGP_FLAGS_COMPONENT))
         rgp->flags_B = offset_B;
   }
}

int
ac_rgp_load_derived_db(struct ac_rgp_chunk *chunk)
{
   struct parser parser = {.chunk = chunk};
   const struct ac_rgp_derived_db *db = &parser.db;

   /* One attempt only, since even a failed one keeps memory. */
   if (chunk->rgp->tried_derived)
      return 0;
   if (chunk->header.major_version != 0)
      return ac_rgp_chunk_refuse(chunk, "its version is %u.%u, not 0.x",
                                 chunk->header.major_version, chunk->header.minor_version);

   int result = ac_rgp_chunk_read(chunk, "its preamble", 0, &parser.db, sizeof(parser.db));
   if (result)
      return result;
   if (db->preamble_size_B < sizeof(*db))
      return ac_rgp_chunk_refuse(chunk, "its preamble gives an impossible size");
   if (db->num_groups > GP_MAX_SERIES ||
       (uint64_t)db->num_counters + db->num_components > GP_MAX_SERIES)
      return ac_rgp_chunk_refuse(chunk, "it has over %u groups, or counters and components",
                                 GP_MAX_SERIES);

   chunk->rgp->tried_derived = true;
   parser.groups =
      calloc(db->num_groups + db->num_counters + db->num_components + 1, sizeof(struct record));
   if (!parser.groups)
      return gp_fail_no_memory(&chunk->capture->log);

   result = parse_records(&parser);
   if (!result)
      result = set_series(&parser);
   if (!result) {
      set_database(&parser);
      chunk->used = true;
   }
   free(parser.groups);
   return result;
}
