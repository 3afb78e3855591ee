/* SPDX-License-Identifier: MIT */

/* Tells changes from noise, and puts them in order. docs/reading.md states the rules. */

#include <string.h>

#include "tools/diff/diff.h"
#include "tools/lookup.h"

/* The chance that any value of two like captures is called a change. */
#define FALSE_ALARM_CHANCE 0.01

/* A stall that goes from 0.01% to 0.02% has doubled, and means nothing. */
#define MIN_PERCENTAGE_POINTS 1.0

/* Clocks and samples round a value alike in every frame, so no spread shows that. */
#define MIN_SHARE 0.001

/* Means that differ by less than this share differ by rounding. */
#define ROUNDING 1e-9

/* With more of a range's values flagged than this, the rest do not stand for them all. */
#define MAX_SPOILED_SHARE 0.1

/* With two or three values the t-test passes nothing. A change of this share of the smaller mean
 * that is also this many standard deviations needs no test.
 */
#define PLAIN_SHARE   0.5
#define PLAIN_SPREADS 8

struct judge {
   const struct diff *diff;
   struct critical_values critical;
   /* Of the range at hand: the larger share of its time in which the GPU waited; NaN if unknown. */
   double idle_share;
};

static bool
are_equal(double a, double b)
{
   return fabs(a - b) <= ROUNDING * fabs(a);
}

static double
get_percent(double before, double after)
{
   return are_equal(before, after) ? 0 : 100 * (after - before) / fabs(before);
}

double
get_loss_percent(const struct change *change)
{
   if (!change->measure || change->measure->worse == GPUPROF_WORSE_NEITHER)
      return NAN;
   return change->measure->worse == GPUPROF_WORSE_LOWER ? -change->percent : change->percent;
}

static bool
is_share(const struct measure *measure)
{
   return measure->unit == GPUPROF_UNIT_PERCENT || measure->unit == GPUPROF_UNIT_RATIO;
}

/* Where counters run on while the GPU waits, all but the amounts include that time. */
static bool
includes_idle_time(const struct diff *diff, const struct measure *measure)
{
   const uint32_t timed = BITFIELD_BIT(GPUPROF_UNIT_NANOSECONDS) |
                          BITFIELD_BIT(GPUPROF_UNIT_MICROSECONDS) |
                          BITFIELD_BIT(GPUPROF_UNIT_CYCLES);

   return diff->includes_idle_time && (is_share(measure) || (timed & BITFIELD_BIT(measure->unit)));
}

static bool
is_spoiled(const struct series *series)
{
   const uint64_t count = series->count + series->has_startup + series->num_spoiled;

   return count ? (double)series->num_spoiled > MAX_SPOILED_SHARE * (double)count
                : series->flags & SPOILING_FLAGS;
}

static struct estimate
estimate_with_spoiled(const struct series *series)
{
   const uint64_t count = series->count + series->num_spoiled;
   const double sum = series->mean * (double)series->count + series->spoiled_sum;

   return (struct estimate){count, count ? sum / (double)count : NAN, NAN, NAN};
}

static const struct series *
get_series(const struct diff_range *range, uint32_t measure, enum side side)
{
   static const struct series empty = {0};
   const struct series *series = range_get_series(range, measure, side);

   return series ? series : &empty;
}

/* The verdict is only one of added, removed, flagged and unknown, or else same. */
static struct change
measure_change(const struct diff *diff, const struct diff_range *range, uint32_t index)
{
   const struct measure *measure = gp_array_at(&diff->measures, struct measure, index);
   struct change change = {range, measure, .noise = NAN, .verdict = VERDICT_SAME};

   for (enum side side = OLD; side < NUM_SIDES; side++) {
      const struct series *series = get_series(range, index, side);

      change.flags[side] = series->flags;
      change.values[side] =
         is_spoiled(series) ? estimate_with_spoiled(series) : series_estimate(series);
      if (is_spoiled(series))
         change.verdict = VERDICT_FLAGGED;
   }

   change.percent = get_percent(change.values[OLD].mean, change.values[NEW].mean);
   if (!measure->is_in[OLD] || !measure->is_in[NEW])
      change.verdict = measure->is_in[NEW] ? VERDICT_ADDED : VERDICT_REMOVED;
   else if (change.verdict == VERDICT_SAME && isnan(change.percent))
      change.verdict = VERDICT_UNKNOWN;

   if (change.verdict == VERDICT_SAME && !range->depth && diff->summed[OLD] != diff->summed[NEW]) {
      change.verdict = VERDICT_UNKNOWN;
      change.remark = "the modes cover different work";
   }
   return change;
}

static double
get_plain_change(const struct estimate values[NUM_SIDES])
{
   return fmax(PLAIN_SHARE * fmin(fabs(values[OLD].mean), fabs(values[NEW].mean)),
               PLAIN_SPREADS * fmax(values[OLD].spread, values[NEW].spread));
}

static double
find_noise(struct judge *judge, const struct change *change)
{
   const struct estimate *values = change->values;
   const double *weights = change->measure->sample_weight;
   const double noise = get_noise(&judge->critical, &values[OLD], &values[NEW]);
   double variance = 0;

   if (!(weights[OLD] > 0))
      return isnan(noise) ? NAN : fmin(noise, get_plain_change(values));

   for (enum side side = OLD; side < NUM_SIDES; side++)
      variance += weights[side] * values[side].mean / (double)values[side].count;
   return fmax(noise, get_counting_noise(&judge->critical, variance));
}

/* Why a value without a spread cannot be taken as it is; NULL if it can. */
static const char *
find_doubt(const struct judge *judge, const struct change *change)
{
   const struct diff *diff = judge->diff;

   if (includes_idle_time(diff, change->measure) && isnan(judge->idle_share))
      return "no spread, and it includes idle time";
   if (!change->measure->is_work && diff->period == PERIOD_FRAME && !diff->has_only_totals &&
       MIN2(diff->num_periods[OLD], diff->num_periods[NEW]) > 1)
      return "no spread, as it ran in one frame only";
   return NULL;
}

static enum verdict
get_direction(const struct change *change)
{
   const double loss = get_loss_percent(change);

   return isnan(loss) ? VERDICT_CHANGED : loss > 0 ? VERDICT_WORSE : VERDICT_BETTER;
}

/* How long the GPU waits depends on the CPU, and differs more between runs than within one. */
static double
get_least_change(const struct judge *judge, const struct change *change)
{
   const struct measure *measure = change->measure;
   const double before = fabs(change->values[OLD].mean), after = fabs(change->values[NEW].mean);
   const double least = measure->unit == GPUPROF_UNIT_PERCENT ? MIN_PERCENTAGE_POINTS
                        : measure->is_work                    ? 0
                                                              : MIN_SHARE * before;

   return includes_idle_time(judge->diff, measure)
             ? fmax(least, judge->idle_share * fmax(before, after))
             : least;
}

static double
find_idle_share(const struct diff *diff, const struct diff_range *range)
{
   for (uint32_t i = 0; diff->includes_idle_time && range_get_series(range, i, OLD); i++) {
      const char *name = gp_array_at(&diff->measures, struct measure, i)->name;

      if (strcasecmp(name, "GpuBusy") == 0 || strcasecmp(name, "GPU_BUSY") == 0) {
         const struct change busy = measure_change(diff, range, i);

         return 1 - fmin(busy.values[OLD].mean, busy.values[NEW].mean) / 100;
      }
   }
   return NAN;
}

/* More periods would not settle what depends on the CPU, or on the number of PC samples. */
static bool
lacks_periods(const struct diff *diff, const struct measure *measure)
{
   return diff->period != PERIOD_CAPTURE && !includes_idle_time(diff, measure) &&
          MIN2(diff->num_periods[OLD], diff->num_periods[NEW]) < ENOUGH_PERIODS;
}

static void
judge_change(struct judge *judge, struct change *change)
{
   const double size = fabs(change->values[NEW].mean - change->values[OLD].mean);
   const double least = get_least_change(judge, change), noise = find_noise(judge, change);

   change->noise = isnan(noise) ? NAN : fmax(noise, least);
   if (change->percent == 0)
      return;

   if (size <= fmax(change->noise, least)) {
      change->verdict = VERDICT_NOISE;
      change->lacks_periods = size > least && lacks_periods(judge->diff, change->measure);
   } else {
      change->remark = isnan(change->noise) ? find_doubt(judge, change) : NULL;
      change->verdict = change->remark ? VERDICT_UNKNOWN : get_direction(change);
   }
}

/* Consecutive runs of a range. */
struct stretch {
   uint64_t first, count;
   double mean;
};

/* The start-up value, if any, and then the batches. Returns their number. */
static uint32_t
list_stretches(const struct series *series, struct stretch stretches[MAX_BATCHES + 1])
{
   const uint64_t size = UINT64_C(1) << series->batch_shift;
   uint64_t done = 0;
   uint32_t count = 0;

   if (series->has_startup)
      stretches[count++] = (struct stretch){1, 1, series->startup};
   for (const double *sum = series->batches; done < series->count; sum++) {
      const uint64_t length = MIN2(size, series->count - done);

      stretches[count++] =
         (struct stretch){1 + series->has_startup + done, length, *sum / (double)length};
      done += length;
   }
   return count;
}

/* A program without frames need not repeat itself: its submits may all differ, and that spread
 * would hide a change to one. So work that is otherwise equal run by run is compared run by run.
 */
static void
look_for_changed_run(struct change *change, const struct series *before, const struct series *after)
{
   struct stretch olds[MAX_BATCHES + 1] = {0}, news[MAX_BATCHES + 1] = {0};
   uint32_t num_equal = 0, best = 0;
   double rise = 0, best_rise = 0;

   if (before->count != after->count || before->has_startup != after->has_startup ||
       before->num_spoiled || after->num_spoiled)
      return;

   const uint32_t count = MIN2(list_stretches(before, olds), list_stretches(after, news));
   for (uint32_t i = 0; i < count; i++) {
      const double own_rise = (news[i].mean - olds[i].mean) * (double)olds[i].count;

      num_equal += are_equal(olds[i].mean, news[i].mean);
      rise += own_rise;
      if (fabs(own_rise) > fabs(best_rise)) {
         best = i;
         best_rise = own_rise;
      }
   }

   /* Work that only moved, as between the submits of two threads, leaves the sum alone. */
   if (num_equal == count || 2 * num_equal < count || rise / best_rise < 0.5)
      return;

   change->values[OLD] = (struct estimate){olds[best].count, olds[best].mean, NAN, NAN};
   change->values[NEW] = (struct estimate){news[best].count, news[best].mean, NAN, NAN};
   change->percent = get_percent(olds[best].mean, news[best].mean);
   change->noise = NAN;
   change->verdict = get_direction(change);
   change->first_run = olds[best].first;
   change->last_run = olds[best].first + olds[best].count - 1;
}

/* Less work fills the GPU and its caches less, which is no regression. */
static void
excuse_shares(struct change *first, const struct change *end)
{
   double saving_percent = 0;
   bool does_less = false;

   for (const struct change *change = first; change < end; change++) {
      if (change->measure->is_work && change->verdict == VERDICT_WORSE)
         return;
      if (change->verdict != VERDICT_BETTER)
         continue;

      does_less |= change->measure->is_work;
      if (change->measure->is_work || change->measure->unit == GPUPROF_UNIT_NANOSECONDS)
         saving_percent = fmax(saving_percent, -change->percent);
   }

   for (struct change *change = first; does_less && change < end; change++) {
      if (is_share(change->measure) && change->verdict == VERDICT_WORSE &&
          get_loss_percent(change) <= 2 * saving_percent) {
         change->verdict = VERDICT_CHANGED;
         change->remark = "it does less work";
      }
   }
}

static void
append(struct gp_array *changes, struct change change)
{
   *(struct change *)must(gp_array_add_large(changes, struct change)) = change;
}

/* A range that one capture has is listed once, with its first value. */
static void
list_lone_range(const struct diff *diff, const struct diff_range *range, struct gp_array *changes)
{
   const struct estimate none = {0, NAN, NAN, NAN};
   struct change change = {range, NULL, {none, none}, .percent = NAN, .noise = NAN};

   for (uint32_t i = 0; !change.measure && range_get_series(range, i, OLD); i++) {
      const struct change candidate = measure_change(diff, range, i);

      if (candidate.values[OLD].count || candidate.values[NEW].count)
         change = candidate;
   }
   change.verdict = range->is_in[NEW] ? VERDICT_ADDED : VERDICT_REMOVED;
   append(changes, change);
}

/* A counter that one capture has is listed once too, for the whole period. */
static void
list_range(struct judge *judge, const struct diff_range *range, struct gp_array *changes)
{
   const struct diff *diff = judge->diff;
   const size_t first = gp_array_count(changes, struct change);

   judge->idle_share = find_idle_share(diff, range);
   for (uint32_t i = 0; range_get_series(range, i, OLD); i++) {
      struct change change = measure_change(diff, range, i);
      const bool is_lone = change.verdict == VERDICT_ADDED || change.verdict == VERDICT_REMOVED;
      const bool has_value = change.values[OLD].count || change.values[NEW].count;

      if (change.verdict == VERDICT_SAME)
         judge_change(judge, &change);
      if (change.verdict >= VERDICT_NOISE && change.measure->is_work &&
          diff->period == PERIOD_SUBMIT && !diff->includes_idle_time)
         look_for_changed_run(&change, get_series(range, i, OLD), get_series(range, i, NEW));
      if (is_lone ? range == diff_get_range(diff, WHOLE) && has_value
                  : has_value || change.verdict == VERDICT_FLAGGED)
         append(changes, change);
   }

   const size_t end = gp_array_count(changes, struct change);
   if (end > first)
      excuse_shares(gp_array_at(changes, struct change, first),
                    gp_array_at(changes, struct change, end));
}

/* The values that chance could make a change of. */
static uint64_t
count_tests(const struct diff *diff)
{
   uint64_t count = 0;

   gp_array_foreach(&diff->ranges, const struct diff_range, range) {
      for (uint32_t i = 0;
           range->is_in[OLD] && range->is_in[NEW] && range_get_series(range, i, OLD); i++) {
         count += get_series(range, i, OLD)->squares > 0 ||
                  get_series(range, i, NEW)->squares > 0 ||
                  gp_array_at(&diff->measures, struct measure, i)->sample_weight[OLD] > 0;
      }
   }
   return count;
}

/* As people see it. */
static double
get_size(const struct change *change)
{
   return round(10 * fmax(fabs(change->percent), 0));
}

/* Of changes of one size, that of the innermost range tells most. */
static int
compare_changes(const void *left, const void *right)
{
   const struct change *a = left, *b = right;
   const int rank_a = MAX2(a->verdict, VERDICT_CHANGED), rank_b = MAX2(b->verdict, VERDICT_CHANGED);
   const double size_a = get_size(a), size_b = get_size(b);

   if (rank_a != rank_b)
      return rank_a - rank_b;
   if (size_a != size_b)
      return size_a > size_b ? -1 : 1;
   if (a->range->depth != b->range->depth)
      return a->range->depth > b->range->depth ? -1 : 1;
   if (a->range != b->range)
      return a->range < b->range ? -1 : 1;
   return (a->measure > b->measure) - (a->measure < b->measure);
}

void
diff_compare(const struct diff *diff, struct gp_array *changes)
{
   const uint64_t num_tests = count_tests(diff);
   /* Bonferroni's correction: the values share the chance. */
   struct judge judge = {diff, {FALSE_ALARM_CHANCE / (double)MAX2(num_tests, 1)}};

   gp_array_foreach(&diff->ranges, const struct diff_range, range) {
      if (range->is_in[OLD] && range->is_in[NEW])
         list_range(&judge, range, changes);
      else if (range->is_in[OLD] || range->is_in[NEW])
         list_lone_range(diff, range, changes);
   }

   sort_array(changes, sizeof(struct change), compare_changes);
}
