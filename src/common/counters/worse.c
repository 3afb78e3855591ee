/* SPDX-License-Identifier: MIT */

/* Which way is worse for a counter that does not say. docs/counters.md has the same table. */

#include <string.h>

#include <gpuprof/catalog.h>

#include "util/ascii.h"
#include "util/macros.h"

#define UNIT(name) BITFIELD_BIT(GPUPROF_UNIT_##name)

#define SHARES (UNIT(PERCENT) | UNIT(RATIO))
#define COSTS  (UNIT(NANOSECONDS) | UNIT(MICROSECONDS) | UNIT(CYCLES) | UNIT(BYTES))
#define WORK   (UNIT(THREADS) | UNIT(PIXELS) | UNIT(TEXELS) | UNIT(MESSAGES))
#define COUNTS (UNIT(ITEMS) | UNIT(EVENTS))

#define MAX_WORDS 8

/* The first rule that has the unit, and the start of a word of the name or no words, decides. */
static const struct rule {
   uint32_t units;
   enum gpuprof_worse worse;
   const char *words[MAX_WORDS];
} rules[] = {
   {SHARES | COUNTS,
    GPUPROF_WORSE_HIGHER,
    {"miss", "stall", "conflict", "collision", "limited", "bottleneck", "full"}},
   {SHARES, GPUPROF_WORSE_LOWER, {"hit", "occupancy", "ipc", "euactive", "xve_active"}},
   /* Work that was saved, and levels, can rise for good reasons and for bad ones. */
   {WORK | COUNTS, GPUPROF_WORSE_NEITHER, {"hit", "fail", "killed", "cull", "flight"}},
   {UNIT(ITEMS), GPUPROF_WORSE_HIGHER, {"wave", "thread", "instructions", "request"}},
   {COSTS | WORK | UNIT(EVENTS), GPUPROF_WORSE_HIGHER},
};

static bool
is_capital(char c)
{
   return c >= 'A' && c <= 'Z';
}

/* As in L2CacheHit, CSBusy and ICACHE_HIT. */
static bool
starts_word(const char *name, const char *c)
{
   if (c == name || !gp_ascii_is_letter(c[-1]))
      return true;
   return is_capital(*c) && (!is_capital(c[-1]) || (gp_ascii_is_letter(c[1]) && !is_capital(c[1])));
}

static bool
has_word(const char *name, const char *word)
{
   const size_t length = strlen(word);

   for (const char *c = name; strnlen(c, length) == length; c++) {
      if (starts_word(name, c) && gp_ascii_matches(c, length, word))
         return true;
   }
   return false;
}

static bool
applies(const struct rule *rule, const struct gpuprof_counter_info *info)
{
   bool is_named = !rule->words[0];

   for (const char *const *word = rule->words; *word; word++)
      is_named |= has_word(info->name, *word);
   return is_named && gpuprof_unit_get_name(info->unit) && (rule->units & BITFIELD_BIT(info->unit));
}

enum gpuprof_worse
gpuprof_counter_get_worse(const struct gpuprof_counter_info *info)
{
   if (info->worse)
      return info->worse;

   for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
      if (applies(&rules[i], info))
         return rules[i].worse;
   }
   return GPUPROF_WORSE_NEITHER;
}

const char *
gpuprof_worse_get_name(enum gpuprof_worse worse)
{
   static const char *const names[] = {
      [GPUPROF_WORSE_HIGHER] = "higher",
      [GPUPROF_WORSE_LOWER] = "lower",
      [GPUPROF_WORSE_NEITHER] = "neither",
   };

   return (unsigned)worse < ARRAY_SIZE(names) ? names[worse] : NULL;
}
