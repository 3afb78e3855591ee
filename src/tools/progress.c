/* SPDX-License-Identifier: MIT */

#include "tools/progress.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/text.h"
#include "util/clock.h"
#include "util/macros.h"

#define DELAY_NS    (NS_PER_S / 2)
#define INTERVAL_NS (NS_PER_S / 10)

#define BAR_WIDTH  24
#define LINE_WIDTH 79

enum sink {
   SINK_FILE = 1,
   SINK_TERMINAL,
   SINK_PIPE,
};

static struct {
   bool has_begun;
   bool is_enabled;
   uint64_t next_draw_ns;
   /* Only ASCII, so that a byte is a column. */
   char title[LINE_WIDTH + 1];
   int drawn_width;
   /* 0 until it is known. */
   enum sink stdout_sink;
} bar;

bool
progress_begin(const char *title)
{
   if (!bar.has_begun) {
      bar.has_begun = true;
      bar.is_enabled = isatty(STDERR_FILENO) && atexit(progress_erase) == 0;
      bar.next_draw_ns = gp_get_time_ns(CLOCK_MONOTONIC) + DELAY_NS;
   }

   /* The end of a path says the most. */
   const size_t length = strlen(title), room = LINE_WIDTH - BAR_WIDTH - strlen("[] 100% ");
   snprintf(bar.title, sizeof(bar.title), "%s", title + length - MIN2(length, room));
   for (char *at = bar.title; *at; at++)
      *at = is_printable_ascii(*at) ? *at : '?';
   return bar.is_enabled;
}

/* A line that wrapped could not be erased. */
static int
get_width(void)
{
   struct winsize size = {0};

   ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
   return size.ws_col ? MIN2(size.ws_col - 1, LINE_WIDTH) : LINE_WIDTH;
}

static bool
is_in_background(void)
{
   const pid_t foreground = tcgetpgrp(STDERR_FILENO);

   return foreground > 0 && foreground != getpgrp();
}

static void
draw(uint64_t done, uint64_t total)
{
   char line[sizeof(bar.title) + VALUE_TEXT_B + BAR_WIDTH], text[VALUE_TEXT_B];

   if (total) {
      const double share = (double)MIN2(done, total) / (double)total;
      char cells[BAR_WIDTH + 1] = "";

      memset(cells, '#', (size_t)(share * BAR_WIDTH));
      snprintf(line, sizeof(line), "[%-*s] %3d%% %s", BAR_WIDTH, cells, (int)(share * 100),
               bar.title);
   } else {
      snprintf(line, sizeof(line), "%s of %s", format_human((double)done, GPUPROF_UNIT_BYTES, text),
               bar.title);
   }

   bar.drawn_width = MIN2(MAX2(bar.drawn_width, (int)strlen(line)), get_width());
   fprintf(stderr, "\r%-*.*s", bar.drawn_width, bar.drawn_width, line);
}

void
progress_update(uint64_t done, uint64_t total)
{
   if (!bar.is_enabled)
      return;

   const uint64_t now_ns = gp_get_time_ns(CLOCK_MONOTONIC);
   if (now_ns < bar.next_draw_ns)
      return;

   bar.next_draw_ns = now_ns + INTERVAL_NS;
   if (!is_in_background())
      draw(done, total);
}

void
progress_erase(void)
{
   if (bar.drawn_width)
      fprintf(stderr, "\r%*s\r", bar.drawn_width, "");
   bar.drawn_width = 0;
}

static enum sink
find_sink(FILE *output)
{
   struct stat status;

   if (isatty(fileno(output)))
      return SINK_TERMINAL;
   if (fstat(fileno(output), &status) < 0 || S_ISREG(status.st_mode) || S_ISCHR(status.st_mode))
      return SINK_FILE;
   return SINK_PIPE;
}

/* Only stdout can reach the terminal, and it is asked about for every row. */
static enum sink
get_sink(FILE *output)
{
   if (!bar.is_enabled || output != stdout)
      return SINK_FILE;
   if (!bar.stdout_sink)
      bar.stdout_sink = find_sink(output);
   return bar.stdout_sink;
}

void
progress_yield_to(FILE *output)
{
   if (get_sink(output) != SINK_FILE) {
      progress_erase();
      bar.is_enabled = false;
   }
}

/* A terminal gets each line as it ends, but nothing says when a pipe hands one on to it. */
void
progress_pause_for(FILE *output)
{
   if (get_sink(output) != SINK_TERMINAL) {
      progress_yield_to(output);
      return;
   }
   progress_erase();
   bar.next_draw_ns = gp_get_time_ns(CLOCK_MONOTONIC) + DELAY_NS;
}
