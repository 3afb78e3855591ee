/* SPDX-License-Identifier: MIT */

#include "tools/html/html.h"

#include <string.h>

#include "tools/html/report.h"
#include "tools/inputs.h"
#include "tools/output.h"
#include "util/map.h"

/* The captures share this. The rest of 5 MB is for the page's code, findings and messages. */
#define DATA_BUDGET_B 4500000
#define MAX_MESSAGES  100

struct page {
   size_t capture_budget_B;
   enum gp_per per;
   struct json_object *captures;
   struct json_object *messages;
   struct gp_map known_messages;
};

/* A capture is read several times, and each reading finds the same damage. */
static bool
note_message(void *data, const char *text)
{
   struct page *page = data;

   if (gp_map_find(&page->known_messages, text, strlen(text)) >= 0)
      return false;

   if (json_object_array_length(page->messages) < MAX_MESSAGES &&
       gp_map_add(&page->known_messages, text, strlen(text), 0) >= 0)
      data_append(page->messages, data_text(text));
   return true;
}

static int
add_capture(const struct view_input *input, struct table *table)
{
   struct page *page = table->data;
   struct view_input own_input = *input;
   struct json_object *capture;

   own_input.per = page->per;
   const int status = describe_capture(&own_input, page->capture_budget_B, &capture);
   if (capture)
      data_append(page->captures, capture);
   return status;
}

static struct json_object *
list_inputs(char **paths)
{
   struct json_object *inputs = data_array();

   for (char **path = paths; *path; path++) {
      if (starts_input(paths, path))
         data_append(inputs, data_text(*path));
   }
   return inputs;
}

static struct json_object *
list_flags(void)
{
   struct json_object *names = data_array();
   const char *name;

   for (uint32_t flag = 1; (name = gpuprof_flag_get_name(flag)); flag <<= 1)
      data_append(names, data_text(name));
   return names;
}

/* Returns a status, and in *num_captures how many of the files are in the data. */
static int
gather(char **paths, const struct request *request, struct json_object *data, size_t *num_captures)
{
   static const struct view view = {"html", add_capture, add_capture};
   static const struct format no_format = {"html"};
   struct json_object *inputs = list_inputs(paths);
   struct page page = {DATA_BUDGET_B / json_object_array_length(inputs), request->per, data_array(),
                       data_array()};
   struct table table = {.format = &no_format, .file = stdout, .data = &page};
   struct request own_request = *request;

   data_set(data, "version", data_text(GPUPROF_VERSION));
   data_set(data, "flag_names", list_flags());
   data_set(data, "inputs", inputs);
   data_set(data, "captures", page.captures);
   data_set(data, "messages", page.messages);

   /* Here --per does have an effect, though this is not the view of ranges. */
   own_request.view = &view;
   own_request.per = GP_PER_NOTHING;

   filter_messages(note_message, &page);
   const int status = get_status(show_files(paths, &own_request, &table));
   filter_messages(NULL, NULL);

   gp_map_finish(&page.known_messages);
   *num_captures = json_object_array_length(page.captures);
   return status;
}

/* Returns a status. */
static int
write_page(struct json_object *data, const char *path, bool force)
{
   struct output output;

   if (output_create(&output, path, force))
      return STATUS_FAILED;

   fputs(page_head, output.stream);
   data_print(output.stream, data);
   fputs(page_tail, output.stream);
   return output_close(&output, true);
}

int
export_html(char **paths, const struct request *request, const char *output, bool force)
{
   /* The file is made only at the end, but a refusal should not wait for that. */
   const int result = gp_new_file_check(output, force);
   if (result)
      return fail_to_write(output, result);

   struct json_object *data = data_object();
   size_t num_captures;
   int status = gather(paths, request, data, &num_captures);

   if (num_captures && write_page(data, output, force))
      status = STATUS_FAILED;
   json_object_put(data);
   return status;
}
