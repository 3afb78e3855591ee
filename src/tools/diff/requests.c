/* SPDX-License-Identifier: MIT */

/* A hit rate stays the same when the work doubles. Whatever gives it gives its requests too. */

#include <stdlib.h>
#include <string.h>

#include "tools/diff/diff.h"
#include "tools/message.h"
#include "util/ascii.h"

static bool
is_plain_name(const char *text)
{
   return !text[gp_ascii_word_length(text)];
}

/* The counter that a share is divided by, if that counts requests; otherwise NULL. */
static const char *
find_requests(const struct gpuprof_counter_info *info)
{
   const char *slash = strrchr(info->formula, '/');
   if (!slash || info->unit != GPUPROF_UNIT_PERCENT)
      return NULL;

   const char *divisor = slash + 1 + strspn(slash + 1, " ");
   return is_plain_name(divisor) && strstr(divisor, "RequestCount") ? divisor : NULL;
}

/* The usual counters and their requests; NULL if there are none, or a name would need quotes. */
static char *
list_with_requests(const struct view_input *input)
{
   const struct gpuprof_counter_info *info;
   struct gpuprof_reader *reader;
   char *list = NULL;
   bool has_requests = false, are_plain = true;

   if (input->reading.counters || input->reading.raw ||
       gpuprof_reader_create(input->capture, &input->reading, &reader))
      return NULL;

   for (uint32_t i = 0; (info = gpuprof_reader_get_counter(reader, i)); i++) {
      const char *requests = find_requests(info);

      are_plain &= is_plain_name(info->name);
      append_text(&list, ",", "%s", info->name);
      if (requests)
         append_text(&list, ",", "%s", requests);
      has_requests |= requests != NULL;
   }
   gpuprof_reader_destroy(reader);
   if (has_requests && are_plain)
      return list;
   free(list);
   return NULL;
}

void
diff_choose_counters(const struct diff *diff, char *lists[NUM_SIDES])
{
   for (enum side side = OLD; side < NUM_SIDES; side++)
      lists[side] = list_with_requests(&diff->inputs[side]);

   if (!lists[OLD] || !lists[NEW]) {
      free(lists[OLD]);
      free(lists[NEW]);
      lists[OLD] = lists[NEW] = NULL;
   }
}
