/* SPDX-License-Identifier: MIT */

#include "tools/filter.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tools/code/symbols.h"
#include "tools/message.h"

static const struct {
   const char *name;
   double ns;
} units[] = {{"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"μs", 1e3}, {"ms", 1e6}, {"s", 1e9}};

static int
parse_time(const char *flag, const char *text, uint64_t *out)
{
   char *end;
   const double number = strtod(text, &end);
   const size_t length = end - text;
   const bool is_decimal = length && strspn(text, " 0123456789.eE+-") >= length && number >= 0;
   const char *unit = end + strspn(end, " ");

   if (is_decimal && !*unit && number != 0)
      return fail(STATUS_USAGE, "%s: '%s' needs a unit: ns, us, ms or s", flag, text);

   for (size_t i = 0; is_decimal && i < ARRAY_SIZE(units); i++) {
      if (*unit && strcasecmp(unit, units[i].name) != 0)
         continue;
      if (number * units[i].ns >= (double)INT64_MAX)
         return fail(STATUS_USAGE, "%s: '%s' is later than any capture lasts", flag, text);

      *out = llround(number * units[i].ns);
      return STATUS_DONE;
   }
   return fail(STATUS_USAGE, "%s: '%s' is not a time such as 1.5ms; the units are ns, us, ms and s",
               flag, text);
}

int
read_filter(const char *from, const char *to, const struct gp_array *names,
            struct gpuprof_filter_desc *filter, const char **words)
{
   static char *text;

   *filter = (struct gpuprof_filter_desc){
      .struct_size = sizeof(*filter),
      .names = names->data,
      .num_names = gp_array_count(names, const char *),
   };

   int status = from ? parse_time("--from", from, &filter->from_ns) : STATUS_DONE;
   if (!status && to)
      status = parse_time("--to", to, &filter->to_ns);
   if (!status && to && filter->to_ns <= filter->from_ns)
      status = fail(STATUS_USAGE, "--to %s is not after --from %s", to, from ? from : "0");

   free(text);
   text = NULL;
   gp_array_foreach(names, const char *, name)
      append_text(&text, ", ", "range '%s'", *name);
   if (from)
      append_text(&text, ", ", "from %s", from);
   if (to)
      append_text(&text, ", ", "to %s", to);
   *words = text;
   return status;
}

static const char *
get_kernel_name(void *data, uint32_t code, uint64_t vaddr)
{
   return symbols_get_name(data, code, vaddr);
}

int
apply_filter(struct gpuprof_capture *capture, const struct gpuprof_filter_desc *filter)
{
   struct symbols symbols = {capture};
   struct gpuprof_filter_desc desc = *filter;

   desc.get_kernel_name = get_kernel_name;
   desc.data = &symbols;
   const int result = gpuprof_capture_set_filter(capture, &desc);

   symbols_finish(&symbols);
   return result ? STATUS_FAILED : STATUS_DONE;
}
