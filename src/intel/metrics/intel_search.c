/* SPDX-License-Identifier: MIT */

/* Finds the one file of metric sets that a chip needs. */

#include <fts.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "common/counters/catalog.h"
#include "common/counters/sets.h"
#include "common/log.h"
#include "intel/metrics/intel_metrics_config.h"
#include "intel/metrics/intel_xml.h"
#include "util/ascii.h"

#define MAX_ENTRIES 200000

/* IGT has a platform's file twice, under lib/i915 and lib/xe. Mesa has one for both kernels. */
enum rank {
   RANK_NONE,
   RANK_OTHER_KERNEL,
   RANK_ANY_KERNEL,
   RANK_OWN_KERNEL,
};

struct search {
   const struct intel_chip *chip;
   char name[32];
   char *path;
   enum rank rank;
};

static enum rank
get_rank(const struct search *search, const FTSENT *entry)
{
   const bool on_xe = search->chip->desc.kernel == GPUPROF_INTEL_XE;

   for (entry = entry->fts_parent; entry->fts_level > FTS_ROOTLEVEL; entry = entry->fts_parent) {
      const bool for_xe = gp_ascii_equals(entry->fts_name, "xe");
      if (for_xe || gp_ascii_equals(entry->fts_name, "i915"))
         return for_xe == on_xe ? RANK_OWN_KERNEL : RANK_OTHER_KERNEL;
   }
   return RANK_ANY_KERNEL;
}

/* Among equals the first path in byte order wins, so the order of a folder does not matter. */
static int
consider(struct search *search, const FTSENT *entry)
{
   const enum rank rank = get_rank(search, entry);
   if (rank < search->rank ||
       (search->path && rank == search->rank && strcmp(entry->fts_path, search->path) >= 0))
      return 0;

   free(search->path);
   search->path = strdup(entry->fts_path);
   search->rank = rank;
   return search->path ? 0 : gp_fail_no_memory(&search->chip->base.log);
}

static int
walk(struct search *search, const char *folder)
{
   const struct gpuprof_log *log = &search->chip->base.log;
   FTS *tree = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
   if (!tree)
      return gp_fail_no_memory(log);

   int result = 0;
   FTSENT *entry;
   for (uint32_t count = 0; !result && (entry = fts_read(tree)); count++) {
      const bool is_root = entry->fts_level == FTS_ROOTLEVEL;

      if (count == MAX_ENTRIES) {
         result = gp_fail(log, -E2BIG, "%s holds more than %u files; name a folder nearer to %s",
                          folder, MAX_ENTRIES, search->name);
      } else if (entry->fts_info == FTS_DNR && is_root) {
         result = gp_fail(log, -entry->fts_errno, "cannot look for metric sets in %s: %s", folder,
                          strerror(entry->fts_errno));
      } else if (entry->fts_info == FTS_D && !is_root && entry->fts_name[0] == '.') {
         fts_set(tree, entry, FTS_SKIP);
      } else if (entry->fts_info == FTS_F && gp_ascii_equals(entry->fts_name, search->name)) {
         result = consider(search, entry);
      }
   }
   fts_close(tree);
   return result;
}

static int
load_file(struct gpuprof_catalog *catalog, const char *path, const char *name)
{
   const struct gpuprof_log *log = &gp_catalog_get_chip(catalog)->log;
   struct stat status;

   if (stat(path, &status) || !S_ISREG(status.st_mode))
      return gp_fail(log, -EINVAL, "%s is neither a folder nor a file of metric sets", path);
   if (status.st_size > INTEL_MAX_XML_B) {
      return gp_fail(log, -E2BIG, "%s: a file of metric sets is at most %u MiB", path,
                     INTEL_MAX_XML_B >> 20);
   }

   const int result = intel_xml_load(catalog, path, name);
   return result || !name || gp_catalog_find_set(catalog, name)
             ? result
             : intel_xml_load(catalog, path, NULL);
}

int
intel_load_set(struct gpuprof_catalog *catalog, const char *given_folder, const char *name)
{
   const struct gpuprof_chip *chip = gp_catalog_get_chip(catalog);
   const char *folder = given_folder ? given_folder : INTEL_METRICS_DIR;
   struct stat status;

   if (stat(folder, &status)) {
      const int error = errno;
      if (!given_folder)
         return 0;
      return gp_fail(&chip->log, -error, "cannot look for metric sets in %s: %s", folder,
                     strerror(error));
   }
   if (!S_ISDIR(status.st_mode))
      return load_file(catalog, folder, name);

   struct search search = {intel_chip(chip)};
   snprintf(search.name, sizeof(search.name), "oa-%s.xml", search.chip->platform->name);

   int result = walk(&search, folder);
   if (!result && search.path)
      result = load_file(catalog, search.path, name);
   else if (!result && given_folder)
      gp_warn(&chip->log, "%s has no %s, the metric sets of this GPU", folder, search.name);
   free(search.path);
   return result;
}

int
intel_load_sets(struct gpuprof_catalog *catalog, const char *folder)
{
   return intel_load_set(catalog, folder, NULL);
}
