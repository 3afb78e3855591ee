/* SPDX-License-Identifier: MIT */

/* The way in: ROCr loads this library as a tool at each hsa_init() that starts it. One capture
 * covers the process, and is completed at exit.
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "backends/config.h"
#include "backends/hsa/journal.h"
#include "backends/hsa/runtime.h"
#include "backends/message.h"

#define LOADER_MAJOR_VERSION 1

struct gp_hsa_next gp_hsa_next;

static enum {
   STATE_NEW,
   STATE_CAPTURING,
   STATE_INHERITED,
   STATE_DONE,
} state;

static struct gp_options options;

PUBLIC bool
OnLoad(struct rocr_api_table *table, uint64_t version, uint64_t num_failed,
       const char *const *failed_names);

PUBLIC void
OnUnload(void);

/* Most programs never call hsa_shut_down(). This was registered after ROCr's own destructors, so
 * it runs while ROCr still works.
 */
static void
finish_at_exit(void)
{
   if (state != STATE_CAPTURING)
      return;

   state = STATE_DONE;
   gp_hsa_stop_gpus();
   gp_hsa_journal_close();
}

/* A child that starts ROCr for itself may have a capture only if its parent has taken no sample. */
static void
leave_to_parent(void)
{
   const bool has_file = gp_hsa_journal_disown();

   gp_hsa_disown_gpus();
   gp_hsa_disown_code();
   if (state == STATE_CAPTURING)
      state = has_file ? STATE_INHERITED : STATE_NEW;
}

static int
start_capture(void)
{
   static bool has_handlers;

   const int result = gp_config_read(&options);
   if (result)
      return result;
   if (!options.pc_method) {
      return gp_set_error(-ENOTSUP,
                          "%s not offered for ROCm programs yet; use --pc-sampling "
                          "host-trap (GPUPROF_PC_SAMPLING)",
                          options.trace ? "--trace is" : "counters are");
   }

   if (!has_handlers && (atexit(finish_at_exit) || pthread_atfork(NULL, NULL, leave_to_parent)))
      return gp_set_error(-ENOMEM, "%m");
   has_handlers = true;
   return gp_hsa_journal_open(&options);
}

static int
read_tables(const struct rocr_api_table *table)
{
   struct gp_hsa_next *next = &gp_hsa_next;

   if (table->version.major > ROCR_API_TABLE_MAJOR_VERSION)
      return gp_set_error(-ENOTSUP, "this ROCr's interface for tools is newer than gpuprof");
   if (table->core->version.size_B < sizeof(next->core) ||
       table->amd->version.size_B < sizeof(next->amd))
      return gp_set_error(-ENOTSUP, "this ROCr is too old for PC sampling; use ROCm 6.3 or later");

   next->core = *table->core;
   next->amd = *table->amd;
   if (next->core.system_get_major_extension_table(ROCR_EXTENSION_AMD_LOADER, LOADER_MAJOR_VERSION,
                                                   sizeof(next->loader), &next->loader))
      return gp_set_error(-ENOTSUP, "this ROCr cannot list its code objects");
   return 0;
}

static bool
is_enabled(void)
{
   const char *value = secure_getenv(GP_ENABLE_VARIABLE);

   return value && strcmp(value, "1") == 0;
}

/* It always succeeds, or ROCr would add a line of its own. */
bool
OnLoad(struct rocr_api_table *table, uint64_t version, uint64_t num_failed,
       const char *const *failed_names)
{
   if (!is_enabled() || state == STATE_DONE)
      return true;

   int result = 0;
   if (state == STATE_INHERITED)
      result = gp_set_error(-EBUSY, "a forked child cannot add to its parent's capture");
   else if (state == STATE_NEW)
      result = start_capture();
   state = result ? STATE_DONE : STATE_CAPTURING;

   if (result || read_tables(table)) {
      gp_message_refusal();
   } else if (gp_hsa_journal_is_open() && gp_hsa_start_gpus(&options)) {
      gp_hsa_hook_code(table);
      gp_hsa_hook_queues(table);
   }
   return true;
}

void
OnUnload(void)
{
   if (state != STATE_CAPTURING)
      return;

   gp_hsa_stop_gpus();
   gp_hsa_unload_all_code();
   gp_hsa_journal_sync();
}
