/* SPDX-License-Identifier: MIT */

/* Which of a capture's code objects a GPU address lay in, at a given time of a given job. */

#ifndef AC_CODE_MAP_H
#define AC_CODE_MAP_H

#include <gpuprof/code.h>

#include "util/elf_file.h"

#define AC_MAX_PLACES 16

/* Of one piece, with those that earlier jobs left. Each wave looks through them. */
#define AC_MAX_LOADS 16384

struct ac_code_map;

struct ac_place {
   /* The code object's index, and an address in one of its executable sections. */
   uint32_t code;
   uint64_t vaddr;
};

/* Reads every code object, and warns of those that are damaged. Errors are logged. */
int
ac_code_map_create(const struct gpuprof_capture *capture, struct ac_code_map **out);

/* It may be NULL. */
void
ac_code_map_destroy(struct ac_code_map *map);

/* A damaged one has no sections. */
const struct gp_elf *
ac_code_map_get_elf(const struct ac_code_map *map, uint32_t code);

/* Go to time 0 of a job. Each engine tells the same story, so a job may be begun several times in
 * a row. What earlier jobs left loaded stays.
 */
void
ac_code_map_begin_job(struct ac_code_map *map, uint32_t job);

/* A runtime's announcements, in order. Loading returns 0, -E2BIG or -ENOMEM. */
int
ac_code_map_load(struct ac_code_map *map, uint64_t time, uint64_t id, uint64_t address,
                 uint64_t size_B);

void
ac_code_map_unload(struct ac_code_map *map, uint64_t time, uint64_t id);

/* Returns the number of places. There are several if nothing tells code objects apart. */
uint32_t
ac_code_map_find(const struct ac_code_map *map, uint64_t time, uint64_t address,
                 struct ac_place places[AC_MAX_PLACES]);

/* Code is loaded at the start of a page. Find the only function that could then start there. */
bool
ac_code_map_guess(const struct ac_code_map *map, uint64_t address, struct ac_place *place);

/* What the runtime had loaded there, whether or not the capture has that code. */
bool
ac_code_map_find_load(const struct ac_code_map *map, uint64_t time, uint64_t address, uint64_t *id,
                      uint64_t *load_address);

#endif
