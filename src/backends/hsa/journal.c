/* SPDX-License-Identifier: MIT */

#include "backends/hsa/journal.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "backends/hsa/scribe.h"
#include "backends/message.h"
#include "backends/thread.h"

#define MAX_BACKLOG_B ((size_t)128 << 20)

#define NEW_JOURNAL                                                               \
   {                                                                              \
      .lock = PTHREAD_MUTEX_INITIALIZER, .has_changed = PTHREAD_COND_INITIALIZER, \
   }

static struct journal {
   pthread_mutex_t lock;
   pthread_cond_t has_changed;
   pthread_t thread;
   bool has_thread;
   atomic_bool is_open;
   atomic_bool is_out_of_memory;
   bool is_closing;
   /* Events wait for the first sample, so that a process with no GPU work leaves no file. */
   bool needs_file;
   struct gp_hsa_event *first, *last;
   /* Includes the events that are being written. */
   size_t backlog_B;
   struct gp_hsa_scribe scribe;
} journal = NEW_JOURNAL;

static size_t
get_size_B(const struct gp_hsa_event *event)
{
   return sizeof(*event) + event->payload_size_B;
}

/* Called with the lock, which it lets go of meanwhile. */
static void
write_backlog(void)
{
   struct gp_hsa_event *event = journal.first;
   const bool needs_file = journal.needs_file;
   size_t size_B = 0;

   journal.first = journal.last = NULL;
   pthread_mutex_unlock(&journal.lock);

   while (event) {
      struct gp_hsa_event *next = event->next;

      journal.scribe.num_dispatches += event->kind == GP_HSA_DISPATCH;
      if (needs_file && gp_hsa_scribe_write(&journal.scribe, event))
         journal.is_open = false;
      size_B += get_size_B(event);
      free(event);
      event = next;
   }

   pthread_mutex_lock(&journal.lock);
   journal.backlog_B -= size_B;
   pthread_cond_broadcast(&journal.has_changed);
}

static void *
run_writer(void *data)
{
   pthread_mutex_lock(&journal.lock);
   while (journal.first || !journal.is_closing) {
      if (journal.first && (journal.needs_file || journal.is_closing))
         write_backlog();
      else
         pthread_cond_wait(&journal.has_changed, &journal.lock);
   }
   pthread_mutex_unlock(&journal.lock);

   if (journal.is_out_of_memory) {
      journal.scribe.gap_reason = "memory ran out";
      gp_output_end_write(&journal.scribe.output, gp_set_error(-ENOMEM, "%m"));
   }
   gp_hsa_scribe_finish(&journal.scribe);
   return NULL;
}

int
gp_hsa_journal_open(const struct gp_options *options)
{
   int result = gp_output_init(&journal.scribe.output, options);
   if (!result)
      result = gp_start_thread(&journal.thread, run_writer);
   journal.has_thread = !result;
   journal.is_open = !result;
   return result;
}

bool
gp_hsa_journal_is_open(void)
{
   return journal.is_open;
}

void
gp_hsa_journal_run_out(void)
{
   journal.is_out_of_memory = true;
   journal.is_open = false;
}

struct gp_hsa_event *
gp_hsa_event_create(enum gp_hsa_event_kind kind, uint32_t source, size_t payload_size_B)
{
   struct gp_hsa_event *event = malloc(sizeof(*event) + payload_size_B);

   if (event)
      *event =
         (struct gp_hsa_event){.kind = kind, .source = source, .payload_size_B = payload_size_B};
   else
      gp_hsa_journal_run_out();
   return event;
}

void
gp_hsa_journal_add(struct gp_hsa_event *event)
{
   pthread_mutex_lock(&journal.lock);
   while (journal.backlog_B > MAX_BACKLOG_B)
      pthread_cond_wait(&journal.has_changed, &journal.lock);

   if (journal.is_open) {
      *(journal.last ? &journal.last->next : &journal.first) = event;
      journal.last = event;
      journal.backlog_B += get_size_B(event);

      const bool is_full = journal.backlog_B > MAX_BACKLOG_B;
      journal.needs_file |= is_full || event->kind == GP_HSA_RECORDS;
      /* A dispatch can wait for the next flush, which spares the program a system call. */
      if (is_full || event->kind != GP_HSA_DISPATCH)
         pthread_cond_broadcast(&journal.has_changed);
   } else {
      free(event);
   }
   pthread_mutex_unlock(&journal.lock);
}

void
gp_hsa_journal_sync(void)
{
   pthread_mutex_lock(&journal.lock);
   pthread_cond_broadcast(&journal.has_changed);
   while (journal.needs_file && journal.backlog_B)
      pthread_cond_wait(&journal.has_changed, &journal.lock);
   pthread_mutex_unlock(&journal.lock);
}

void
gp_hsa_journal_close(void)
{
   pthread_mutex_lock(&journal.lock);
   const bool has_thread = journal.has_thread;
   journal.has_thread = false;
   journal.is_open = false;
   journal.is_closing = true;
   pthread_cond_broadcast(&journal.has_changed);
   pthread_mutex_unlock(&journal.lock);

   if (has_thread)
      pthread_join(journal.thread, NULL);
}

bool
gp_hsa_journal_disown(void)
{
   const bool has_file = journal.needs_file;

   journal = (struct journal)NEW_JOURNAL;
   return has_file;
}
