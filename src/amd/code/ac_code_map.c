/* SPDX-License-Identifier: MIT */

#include "amd/code/ac_code_map.h"

#include <stdlib.h>
#include <xxhash.h>

#include "common/capture/capture.h"
#include "common/log.h"
#include "registers/amd_shader.h"
#include "util/macros.h"

/* A shader's address has 48 bits. Drivers set the register with the top 8 of them once, before a
 * trace starts, so an address may come without those.
 */
#define LOW_MASK ((UINT64_C(1) << 40) - 1)

#define NEVER  UINT64_MAX
#define PAGE_B 4096

#define MAX_REPEAT_DISTANCE 256

struct object {
   const struct gp_code *code;
   void *bytes;
   struct gp_elf elf;
   /* Tells copies of one file. */
   uint64_t hash;
};

/* Code whose load address the capture knows, by the low bits of its addresses. */
struct span {
   uint64_t begin;
   uint64_t end;
   /* The highest end of this span and all before it. */
   uint64_t reach;
   struct ac_place place;
};

struct load {
   uint64_t id;
   uint64_t address;
   uint64_t size_B;
   uint64_t time;
   uint64_t unload_time;
};

struct ac_code_map {
   struct object *objects;
   uint32_t num_objects;
   /* In order of begin. */
   struct gp_array spans;

   uint32_t job;
   /* In order of time. The first were left by earlier jobs. */
   struct gp_array loads;
   size_t num_inherited;
};

/* The places of the highest rank so far. */
struct choice {
   const struct object *objects;
   struct ac_place *places;
   uint32_t count;
   uint64_t rank;
};

static int
add_spans(struct ac_code_map *map, uint32_t index)
{
   const struct object *object = &map->objects[index];
   /* Between the shaders of one pipeline may lie those of others. */
   const bool has_holes = object->elf.type == ET_REL && object->elf.functions.size_B;

   gp_array_foreach(has_holes ? &object->elf.functions : &object->elf.sections,
                    const struct gp_elf_part, part) {
      const uint64_t begin = (object->code->info.load_address + part->vaddr) & LOW_MASK;
      const struct span span = {begin, begin + part->size_B, 0, {index, part->vaddr}};

      if (gp_array_append(&map->spans, &span, sizeof(span)))
         return -ENOMEM;
   }
   return 0;
}

/* A container may have padded the file with zeroes. */
static uint64_t
hash_file(const uint8_t *bytes, size_t size_B)
{
   while (size_B && !bytes[size_B - 1])
      size_B--;
   return XXH64(bytes, size_B, 0);
}

static int
read_object(struct ac_code_map *map, const struct gpuprof_capture *capture, uint32_t index)
{
   struct object *object = &map->objects[index];

   object->code = gp_array_at(&capture->codes, struct gp_code, index);

   int result = gp_code_open(capture, index, &object->bytes, &object->elf);
   if (result == -ENOEXEC) {
      gp_warn(&capture->log, "%s: code object %u is damaged%s%s", capture->path, index,
              object->elf.excess ? ": " : "", object->elf.excess ? object->elf.excess : "");
      return 0;
   }
   if (!result)
      object->hash = hash_file(object->bytes, object->code->info.elf_size_B);
   if (!result && object->code->info.has_load_address && add_spans(map, index))
      result = gp_fail_no_memory(&capture->log);
   return result;
}

static int
compare_spans(const void *left, const void *right)
{
   const struct span *a = left, *b = right;

   return (a->begin > b->begin) - (a->begin < b->begin);
}

static void
sort_spans(struct gp_array *spans)
{
   uint64_t reach = 0;

   if (spans->size_B)
      qsort(spans->data, gp_array_count(spans, struct span), sizeof(struct span), compare_spans);
   gp_array_foreach(spans, struct span, span)
      span->reach = reach = MAX2(reach, span->end);
}

int
ac_code_map_create(const struct gpuprof_capture *capture, struct ac_code_map **out)
{
   struct ac_code_map *map = calloc(1, sizeof(*map));
   struct object *objects = calloc(capture->info.num_codes + 1, sizeof(*objects));
   int result = 0;

   if (!map || !objects) {
      free(map);
      free(objects);
      return gp_fail_no_memory(&capture->log);
   }

   map->objects = objects;
   while (!result && map->num_objects < capture->info.num_codes)
      result = read_object(map, capture, map->num_objects++);
   if (result) {
      ac_code_map_destroy(map);
      return result;
   }

   sort_spans(&map->spans);
   *out = map;
   return 0;
}

void
ac_code_map_destroy(struct ac_code_map *map)
{
   if (!map)
      return;

   for (uint32_t i = 0; i < map->num_objects; i++) {
      gp_elf_close(&map->objects[i].elf);
      free(map->objects[i].bytes);
   }
   free(map->objects);
   gp_array_finish(&map->spans);
   gp_array_finish(&map->loads);
   free(map);
}

const struct gp_elf *
ac_code_map_get_elf(const struct ac_code_map *map, uint32_t code)
{
   return &map->objects[code].elf;
}

void
ac_code_map_begin_job(struct ac_code_map *map, uint32_t job)
{
   if (job != map->job) {
      map->job = job;
      map->num_inherited = 0;
      gp_array_foreach(&map->loads, const struct load, load) {
         if (load->unload_time == NEVER)
            *gp_array_at(&map->loads, struct load, map->num_inherited++) = *load;
      }
   }

   map->loads.size_B = map->num_inherited * sizeof(struct load);
   gp_array_foreach(&map->loads, struct load, load) {
      load->time = 0;
      load->unload_time = NEVER;
   }
}

static struct load *
find_live_load(const struct ac_code_map *map, uint64_t id)
{
   for (size_t i = gp_array_count(&map->loads, struct load); i--;) {
      struct load *load = gp_array_at(&map->loads, struct load, i);
      if (load->id == id)
         return load->unload_time == NEVER ? load : NULL;
   }
   return NULL;
}

/* Whether a recent load that is still in force has said the same. */
static bool
is_repeated(const struct ac_code_map *map, const struct load *load)
{
   const size_t count = gp_array_count(&map->loads, struct load);

   for (size_t i = count; i-- > count - MIN2(count, MAX_REPEAT_DISTANCE);) {
      const struct load *old = gp_array_at(&map->loads, struct load, i);

      if (old->id == load->id || old->address - load->address < load->size_B ||
          load->address - old->address < old->size_B) {
         return old->id == load->id && old->address == load->address &&
                old->size_B == load->size_B && old->time <= load->time && old->unload_time == NEVER;
      }
   }
   return false;
}

int
ac_code_map_load(struct ac_code_map *map, uint64_t time, uint64_t id, uint64_t address,
                 uint64_t size_B)
{
   /* Some recorders repeat the size's low word as its high one. No code object needs that. */
   const struct load load = {id, address & AMD_ADDRESS_MASK, (uint32_t)size_B, time, NEVER};

   /* Each trace starts by announcing all that is loaded. */
   for (size_t i = 0; i < map->num_inherited; i++) {
      struct load *old = gp_array_at(&map->loads, struct load, i);
      if (old->id == id && old->unload_time == NEVER)
         old->unload_time = time;
   }
   if (is_repeated(map, &load))
      return 0;
   if (gp_array_count(&map->loads, struct load) == AC_MAX_LOADS)
      return -E2BIG;
   return gp_array_append(&map->loads, &load, sizeof(load));
}

void
ac_code_map_unload(struct ac_code_map *map, uint64_t time, uint64_t id)
{
   struct load *load = find_live_load(map, id);

   if (load)
      load->unload_time = time;
}

/* The last that had been loaded there by then, even if it is gone. */
static const struct load *
find_last_load(const struct ac_code_map *map, uint64_t time, uint64_t address)
{
   for (size_t i = gp_array_count(&map->loads, struct load); i--;) {
      const struct load *load = gp_array_at(&map->loads, struct load, i);
      if (load->time <= time && address - load->address < load->size_B)
         return load;
   }
   return NULL;
}

bool
ac_code_map_find_load(const struct ac_code_map *map, uint64_t time, uint64_t address, uint64_t *id,
                      uint64_t *load_address)
{
   const struct load *load = find_last_load(map, time, address & AMD_ADDRESS_MASK);

   if (!load || load->unload_time <= time)
      return false;
   *id = load->id;
   *load_address = load->address;
   return true;
}

static void
offer(struct choice *choice, uint64_t rank, uint32_t code, uint64_t vaddr)
{
   if (rank > choice->rank) {
      choice->rank = rank;
      choice->count = 0;
   }
   for (uint32_t i = 0; i < choice->count; i++) {
      const struct ac_place *other = &choice->places[i];

      if (other->vaddr == vaddr && choice->objects[other->code].hash == choice->objects[code].hash)
         return;
   }
   if (rank && rank == choice->rank && choice->count < AC_MAX_PLACES)
      choice->places[choice->count++] = (struct ac_place){code, vaddr};
}

/* How much says that the object is what was loaded; 0 if nothing does, or something denies it. */
static uint32_t
rank_for_load(const struct object *object, const struct load *load)
{
   const struct gpuprof_code_info *info = &object->code->info;
   const bool has_size = load->size_B == object->elf.load_size_B ||
                         load->size_B == ALIGN_UP(object->elf.load_size_B, PAGE_B) ||
                         load->size_B == info->elf_size_B;
   const bool has_id = info->id && !object->code->is_pipeline;

   if ((has_id && info->id != load->id) ||
       (info->has_load_address && (info->load_address & AMD_ADDRESS_MASK) != load->address))
      return 0;
   return 4 * has_id + 2 * info->has_load_address + has_size;
}

static void
choose_by_load(const struct ac_code_map *map, const struct load *load, uint64_t address,
               struct choice *choice)
{
   const uint64_t vaddr = address - load->address;

   for (uint32_t i = 0; i < map->num_objects; i++) {
      const struct object *object = &map->objects[i];
      const uint32_t rank = object->code->first_job <= map->job ? rank_for_load(object, load) : 0;

      if (rank && gp_elf_find(&object->elf.sections, vaddr))
         offer(choice, rank, i, vaddr);
   }
}

/* The latest job's code wins, and then the latest pipeline. Others are added in any order. */
static uint64_t
rank_for_job(const struct gp_code *code)
{
   return (uint64_t)code->first_job << 32 | (code->is_pipeline ? code->info.index + 1 : UINT32_MAX);
}

static size_t
count_spans_up_to(const struct ac_code_map *map, uint64_t address)
{
   size_t low = 0, high = gp_array_count(&map->spans, struct span);

   while (low < high) {
      const size_t middle = low + (high - low) / 2;
      if (gp_array_at(&map->spans, struct span, middle)->begin <= address)
         low = middle + 1;
      else
         high = middle;
   }
   return low;
}

static void
choose_by_span(const struct ac_code_map *map, uint64_t address, struct choice *choice)
{
   const uint64_t low = address & LOW_MASK;

   for (size_t i = count_spans_up_to(map, low); i--;) {
      const struct span *span = gp_array_at(&map->spans, struct span, i);
      if (span->reach <= low)
         break;

      const struct gp_code *code = map->objects[span->place.code].code;
      const uint64_t vaddr = span->place.vaddr + (low - span->begin);
      const uint64_t whole = (code->info.load_address + vaddr) & AMD_ADDRESS_MASK;

      if (low < span->end && code->first_job <= map->job && (address == whole || address == low))
         offer(choice, rank_for_job(code), span->place.code, vaddr);
   }
}

uint32_t
ac_code_map_find(const struct ac_code_map *map, uint64_t time, uint64_t address,
                 struct ac_place places[AC_MAX_PLACES])
{
   const struct load *load = find_last_load(map, time, address & AMD_ADDRESS_MASK);
   struct choice choice = {map->objects, places};

   if (!load)
      choose_by_span(map, address & AMD_ADDRESS_MASK, &choice);
   else if (time < load->unload_time)
      choose_by_load(map, load, address & AMD_ADDRESS_MASK, &choice);
   return choice.count;
}

bool
ac_code_map_guess(const struct ac_code_map *map, uint64_t address, struct ac_place *place)
{
   uint32_t count = 0;

   for (uint32_t i = 0; i < map->num_objects; i++) {
      const struct gp_elf *elf = &map->objects[i].elf;

      if (map->objects[i].code->is_pipeline)
         continue;
      gp_array_foreach(elf->functions.size_B ? &elf->functions : &elf->sections,
                       const struct gp_elf_part, part) {
         if (part->vaddr <= address && (address - part->vaddr) % PAGE_B == 0) {
            *place = (struct ac_place){i, part->vaddr};
            count++;
         }
      }
   }
   return count == 1;
}
