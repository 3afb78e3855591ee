/* SPDX-License-Identifier: MIT */

/** A catalog: the named counters of a chip, each a formula over hardware events. */

#ifndef GPUPROF_CATALOG_H
#define GPUPROF_CATALOG_H

#include <gpuprof/chip.h>

GPUPROF_BEGIN_DECLS

struct gpuprof_catalog;

enum gpuprof_unit {
   GPUPROF_UNIT_ITEMS,
   GPUPROF_UNIT_PERCENT,
   GPUPROF_UNIT_CYCLES,
   GPUPROF_UNIT_BYTES,
   GPUPROF_UNIT_BYTES_PER_SECOND,
   GPUPROF_UNIT_NANOSECONDS,
   GPUPROF_UNIT_HERTZ,
   GPUPROF_UNIT_RATIO,
   GPUPROF_UNIT_MICROSECONDS,
   GPUPROF_UNIT_GIGABYTES_PER_SECOND,
   GPUPROF_UNIT_THREADS,
   GPUPROF_UNIT_PIXELS,
   GPUPROF_UNIT_TEXELS,
   GPUPROF_UNIT_MESSAGES,
   GPUPROF_UNIT_EVENTS,
};

/** Which way a counter moves when things get worse. */
enum gpuprof_worse {
   GPUPROF_WORSE_UNSTATED,
   GPUPROF_WORSE_HIGHER,
   GPUPROF_WORSE_LOWER,
   GPUPROF_WORSE_NEITHER,
};

/** No member but max is NULL; what is not known is "". */
struct gpuprof_counter_info {
   const char *name;
   const char *description;
   /** The groups that it belongs to, joined by commas. */
   const char *groups;
   const char *formula;
   enum gpuprof_unit unit;
   /** As its counter file says; see gpuprof_counter_get_worse(). */
   enum gpuprof_worse worse;
   /** The formula of its highest value, such as "100"; NULL if none is known. */
   const char *max;
};

/** A metric set: counters that the hardware measures together, to the exclusion of all others. */
struct gpuprof_set_info {
   const char *name;
   const char *description;
   uint32_t num_counters;
};

/** Create a catalog that holds the chip's built-in counters. */
GPUPROF_API int
gpuprof_catalog_create(const struct gpuprof_chip *chip, struct gpuprof_catalog **out);

/**
 * Add the counters of a counter file, in gpuprof's syntax or Mesa's. An error is logged with its
 * file and line, and adds nothing. Load every file before creating a plan or taking a counter info.
 */
GPUPROF_API int
gpuprof_catalog_load_file(struct gpuprof_catalog *catalog, const char *path);

/**
 * Add the chip's metric sets, from the one oa-*.xml file that it needs. The folder is searched
 * recursively; NULL is the one that gpuprof was built with, which need not exist. For a vendor
 * without such files this does nothing. Call it before loading counter files, creating a plan or
 * taking an info.
 *
 * A folder without that file is only warned about, and the file itself may be named in its place.
 * An error in the file is logged with its line, and leaves the built-in sets alone.
 */
GPUPROF_API int
gpuprof_catalog_load_metrics(struct gpuprof_catalog *catalog, const char *folder);

/** NULL past the last set. A chip that combines its counters freely has none. */
GPUPROF_API const struct gpuprof_set_info *
gpuprof_catalog_get_set(const struct gpuprof_catalog *catalog, uint32_t index);

/** One line on where to get the chip's full metric sets; NULL if none are missing. */
GPUPROF_API const char *
gpuprof_catalog_get_notice(const struct gpuprof_catalog *catalog);

/** NULL past the last counter. One that several sets have comes once for each, as its group. */
GPUPROF_API const struct gpuprof_counter_info *
gpuprof_catalog_get_counter(const struct gpuprof_catalog *catalog, uint32_t index);

GPUPROF_API void
gpuprof_catalog_destroy(struct gpuprof_catalog *catalog);

/** The name that counter files and reports use, such as "percent"; NULL if it is not a unit. */
GPUPROF_API const char *
gpuprof_unit_get_name(enum gpuprof_unit unit);

/** What the counter states, or else what its unit and name suggest. Never unstated. */
GPUPROF_API enum gpuprof_worse
gpuprof_counter_get_worse(const struct gpuprof_counter_info *info);

/** The name that counter files use, such as "higher"; NULL if it has none. */
GPUPROF_API const char *
gpuprof_worse_get_name(enum gpuprof_worse worse);

GPUPROF_END_DECLS

#endif
