/* SPDX-License-Identifier: MIT */

#include "amd/sqtt/ac_sqtt.h"

#include "amd/ac_generation.h"
#include "common/log.h"
#include "util/list_text.h"

/* In a gfx9 CU, and in a WGP. */
#define SIMDS_PER_UNIT 4

/* Room for the numbers 0 to 31. */
#define BIT_LIST_B 128

static const char *
list_bits(uint32_t mask, char text[BIT_LIST_B])
{
   text[0] = '\0';
   for (; mask; mask &= mask - 1) {
      char number[sizeof("4294967295")];

      snprintf(number, sizeof(number), "%u", (unsigned)__builtin_ctz(mask));
      gp_list_append(text, BIT_LIST_B, number);
   }
   return text;
}

static uint32_t
get_active_units(const struct ac_chip *chip, const struct ac_sqtt_engine *engine)
{
   uint32_t units = 0;

   for (uint32_t cus = chip->desc.cu_mask[engine->se][engine->sa]; cus; cus &= cus - 1)
      units |= BITFIELD_BIT(__builtin_ctz(cus) / chip->generation->cus_per_unit);
   return units;
}

static uint32_t
choose_unit(enum ac_sqtt_unit_rule rule, uint32_t units)
{
   const uint32_t after_first = units & (units - 1);

   if (rule == AC_SQTT_LAST_UNIT)
      return 31 - __builtin_clz(units);
   return __builtin_ctz(rule == AC_SQTT_SECOND_UNIT && after_first ? after_first : units);
}

static int
add_engine(struct ac_sqtt *sqtt, const struct gpuprof_trace_desc *desc, uint32_t se)
{
   const struct ac_chip *chip = sqtt->chip;
   struct ac_sqtt_engine *engine = &sqtt->engines[sqtt->num_engines++];

   *engine = (struct ac_sqtt_engine){.se = se, .sa = !chip->desc.cu_mask[se][0]};
   const uint32_t units = get_active_units(chip, engine);

   engine->unit = desc->has_unit ? desc->unit : choose_unit(sqtt->generation->unit_rule, units);
   if (engine->unit >= 32 || !(units & BITFIELD_BIT(engine->unit))) {
      char list[BIT_LIST_B];
      return gp_fail(&chip->base.log, -ERANGE,
                     "%s %u cannot be traced: the active ones in engine %u of this %s are %s",
                     sqtt->generation->unit_name, engine->unit, se, chip->base.info.name,
                     list_bits(units, list));
   }
   return 0;
}

int
ac_init_sqtt(const struct ac_chip *chip, const struct gpuprof_trace_desc *desc,
             struct ac_sqtt *sqtt)
{
   *sqtt = (struct ac_sqtt){
      .chip = chip,
      .generation = ac_sqtt_get_generation(chip),
      .no_instructions = desc->no_instructions,
      .simd = desc->has_unit ? desc->simd : 0,
   };

   if (desc->se_mask & ~chip->se_mask) {
      char list[BIT_LIST_B];
      return gp_fail(&chip->base.log, -ERANGE,
                     "engine %d cannot be traced: the engines of this %s are %s",
                     __builtin_ctz(desc->se_mask & ~chip->se_mask), chip->base.info.name,
                     list_bits(chip->se_mask, list));
   }
   if (sqtt->simd >= SIMDS_PER_UNIT) {
      return gp_fail(&chip->base.log, -ERANGE, "SIMD %u cannot be traced: a %s has 0 to %u",
                     sqtt->simd, sqtt->generation->unit_name, SIMDS_PER_UNIT - 1);
   }

   int result = 0;
   for (uint32_t left = desc->se_mask ? desc->se_mask : chip->se_mask; left && !result;
        left &= left - 1)
      result = add_engine(sqtt, desc, __builtin_ctz(left));
   return result;
}

void
ac_sqtt_print(const struct ac_sqtt *sqtt, FILE *file)
{
   fputs("Thread trace\n", file);
   for (uint32_t i = 0; i < sqtt->num_engines; i++) {
      const struct ac_sqtt_engine *engine = &sqtt->engines[i];

      fprintf(file, "  SE%u  waves and markers", engine->se);
      if (!sqtt->no_instructions) {
         fprintf(file, ", and the instructions of SA%u %s%u", engine->sa,
                 sqtt->generation->unit_name, engine->unit);
         if (!sqtt->generation->traces_all_simds)
            fprintf(file, " SIMD%u", sqtt->simd);
      }
      fputc('\n', file);
   }
}
