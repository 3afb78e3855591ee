/* SPDX-License-Identifier: MIT */

#include "catalogs.h"

#include <unistd.h>

#define MAX_COLUMNS 64

struct gpuprof_catalog *test_catalog;
struct gp_selection *test_selection;
static char *list_text;

int
release_catalog(void **state)
{
   gp_selection_destroy(test_selection);
   gpuprof_catalog_destroy(test_catalog);
   free(list_text);
   test_selection = NULL;
   test_catalog = NULL;
   list_text = NULL;
   return release_chips(state);
}

void
use_chip(const char *name)
{
   release_catalog(NULL);
   assert_int_equal(gpuprof_catalog_create(&chip_named(name)->base, &test_catalog), 0);
}

int
load_bytes(const void *bytes, size_t size_B)
{
   char path[] = P_tmpdir "/gpuprof-XXXXXX.counters";
   const int fd = mkstemps(path, strlen(".counters"));
   assert_int_equal(write(fd, bytes, size_B), size_B);
   close(fd);

   last_message[0] = '\0';
   const int result = gpuprof_catalog_load_file(test_catalog, path);
   unlink(path);
   return result;
}

int
load(const char *text)
{
   return load_bytes(text, strlen(text));
}

int
choose(const char *list)
{
   gp_selection_destroy(test_selection);
   test_selection = NULL;
   return gp_selection_create(test_catalog, list, &test_selection);
}

const char *
resolve(const char *list)
{
   if (choose(list))
      return last_message;

   free(list_text);
   list_text = gp_selection_to_list(test_selection);
   return list_text;
}

const char *
describe_inputs(void)
{
   static const char *const kinds[] = {"", "max(", "min(", "avg(", "$clocks", "$ns"};
   static char text[MAX_COLUMNS * GP_EVENT_NAME_B];
   char *end = text;

   const struct gp_input *input;
   for (uint32_t i = 0; i < MAX_COLUMNS && (input = gp_selection_get_input(test_selection, i));
        i++) {
      char name[GP_EVENT_NAME_B];
      end += sprintf(end, "%s%s%s%s%s", i ? " " : "", kinds[input->kind],
                     input->event.block[0] ? gp_event_get_name(&input->event, name) : "",
                     input->event.wide ? ":32" : "", strchr(kinds[input->kind], '(') ? ")" : "");
   }
   *end = '\0';
   return text;
}

double
evaluate(const double *values, uint16_t *flags)
{
   static struct gp_column inputs[MAX_COLUMNS], results[MAX_COLUMNS];

   for (uint32_t i = 0; gp_selection_get_input(test_selection, i); i++)
      inputs[i].values[0] = values[i];
   gp_selection_evaluate(test_selection, inputs, 1, results);
   if (flags)
      *flags = results[0].flags[0];
   return results[0].values[0];
}
