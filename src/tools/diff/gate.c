/* SPDX-License-Identifier: MIT */

/* --fail-over. What it finds goes to stderr, so that a log has it whatever becomes of the table. */

#include <inttypes.h>
#include <stdlib.h>

#include "tools/diff/diff.h"
#include "tools/message.h"
#include "tools/text.h"

/* For each reason; the table has them all. */
#define MAX_NAMED 10

/* A change of exactly the limit is not over it, however it was rounded. */
#define MARGIN (1 + 1e-9)

typedef bool
change_test(const struct change *change, double limit);

static bool
can_get_worse(const struct change *change)
{
   return change->measure && change->measure->worse != GPUPROF_WORSE_NEITHER;
}

bool
is_over_limit(const struct change *change, double limit)
{
   return change->verdict == VERDICT_WORSE && get_loss_percent(change) > limit * MARGIN;
}

static bool
is_hidden_by_noise(const struct change *change, double limit)
{
   return change->verdict == VERDICT_NOISE && get_loss_percent(change) > limit * MARGIN;
}

static bool
is_undecided(const struct change *change, double limit)
{
   return change->lacks_periods && is_hidden_by_noise(change, limit);
}

static bool
is_in_doubt(const struct change *change, double limit)
{
   return change->verdict == VERDICT_UNKNOWN && get_loss_percent(change) > limit * MARGIN;
}

/* Some ways of recording lose a part of every run, and what is left can still show no change. */
static bool
is_flagged(const struct change *change, double limit)
{
   const bool lose_alike = (change->flags[OLD] & SPOILING_FLAGS) == GPUPROF_FLAG_LOST &&
                           (change->flags[NEW] & SPOILING_FLAGS) == GPUPROF_FLAG_LOST;

   return change->verdict == VERDICT_FLAGGED && can_get_worse(change) &&
          !(lose_alike && fabs(change->percent) <= limit * MARGIN);
}

static void
name_change(const struct diff *diff, const char *reason, const struct change *change)
{
   const struct measure *measure = change->measure;
   char *name = range_get_name(diff, change->range), *percent = describe_percent(change);
   char *remark = describe_remark(change);
   char values[NUM_SIDES][VALUE_TEXT_B] = {"unknown", "unknown"}, flags[VALUE_TEXT_B];

   for (enum side side = OLD; side < NUM_SIDES; side++) {
      if (isfinite(change->values[side].mean))
         format_human(change->values[side].mean, measure->unit, values[side]);
   }
   format_flags(change->flags[OLD] | change->flags[NEW], flags);

   say("%s: %s%s%s: %s %s%s(%s to %s)%s%s%s%s%s", reason, change->range->kind, *name ? " " : "",
       name, measure->name, percent, *percent ? " " : "", values[OLD], values[NEW],
       *remark ? ", " : "", remark, *flags ? " [" : "", flags, *flags ? "]" : "");
   free(remark);
   free(percent);
   free(name);
}

/* Returns how many pass the test. */
static uint64_t
name_changes(const struct diff *diff, const struct gp_array *changes, change_test *test,
             double limit, const char *reason)
{
   uint64_t count = 0;

   gp_array_foreach(changes, const struct change, change) {
      if (test(change, limit) && count++ < MAX_NAMED)
         name_change(diff, reason, change);
   }
   if (count > MAX_NAMED)
      say("%s: %" PRIu64 " more", reason, count - MAX_NAMED);
   return count;
}

static bool
is_judged(const struct change *change)
{
   return can_get_worse(change) &&
          (change->verdict <= VERDICT_CHANGED || change->verdict >= VERDICT_NOISE);
}

static uint64_t
count_judged(const struct gp_array *changes)
{
   uint64_t count = 0;

   gp_array_foreach(changes, const struct change, change)
      count += is_judged(change);
   return count;
}

/* Times and hit rates hardly move when a small dispatch grows. */
static bool
has_judged_work(const struct gp_array *changes)
{
   gp_array_foreach(changes, const struct change, change) {
      if (change->measure && change->measure->is_work && is_judged(change))
         return true;
   }
   return false;
}

int
diff_run_gate(const struct diff *diff, const struct gp_array *changes, double limit)
{
   const uint64_t num_over = name_changes(diff, changes, is_over_limit, limit, "over the limit");
   if (num_over) {
      return fail(STATUS_WORSE, "%" PRIu64 " value%s got worse by more than %g%%", num_over,
                  plural(num_over), limit);
   }

   const uint64_t num_flagged = name_changes(diff, changes, is_flagged, limit, "flagged");
   if (num_flagged) {
      return fail(STATUS_FAILED,
                  "cannot tell, with %" PRIu64 " flagged value%s; 'gpuprof report' says how to "
                  "avoid the flags, and -c chooses other counters",
                  num_flagged, plural(num_flagged));
   }

   const uint64_t num_judged = count_judged(changes);
   if (!num_judged)
      return fail(STATUS_FAILED,
                  "cannot tell: the captures share no sound value that can get worse");

   if (name_changes(diff, changes, is_undecided, limit, "undecided")) {
      return fail(STATUS_FAILED, "cannot tell a change from noise in so few %ss; record %d or more",
                  get_period_name(diff->period), ENOUGH_PERIODS);
   }

   if (name_changes(diff, changes, is_hidden_by_noise, limit, "within the noise") +
       name_changes(diff, changes, is_in_doubt, limit, "not judged"))
      say("a longer capture would tell more");
   say("none of %" PRIu64 " value%s got worse by more than %g%% and the noise", num_judged,
       plural(num_judged), limit);
   if (!has_judged_work(changes) && diff->period != PERIOD_CAPTURE)
      say(
         "no waves or threads were compared; to gate on them, record such a counter or --per draw");
   return STATUS_DONE;
}
