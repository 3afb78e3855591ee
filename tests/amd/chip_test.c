/* SPDX-License-Identifier: MIT */

/* Chips, and the addresses of their blocks' instances. The expected values are worked out by hand
 * from PAL's gfx9PerfExperiment.cpp and gfx9Device.cpp.
 */

#include <errno.h>
#include <string.h>

#include "amd/ac_family.h"
#include "amd/ac_perfcounter.h"
#include "amd/ac_pm4.h"
#include "amd/query/ac_query_blocks.h"
#include "amd/rgp/ac_rgp_private.h"
#include "fixtures.h"
#include "unit.h"

static struct ac_location
locate(const struct ac_chip *chip, enum ac_block_id id, uint32_t instance)
{
   struct ac_location location = {0};

   assert_true(ac_block_locate(chip, ac_chip_get_block(chip, id), instance, &location));
   return location;
}

static int
check_event(const struct ac_chip *chip, struct gp_event event)
{
   return ac_check_event(&chip->base, &event, last_message);
}

static void
a_chip_is_a_code_name_or_a_target_in_any_case(void **state)
{
   assert_string_equal(chip_named("GFX1030")->base.info.name, "navi21");
   assert_string_equal(chip_named("Navi31")->base.info.target, "gfx1100");
   assert_string_equal(chip_named("navi21-Harvested")->base.info.topology, "3 SEs, 60 CUs");

   struct gpuprof_chip *chip = NULL;
   assert_int_equal(gpuprof_chip_create_from_name("navi99", &test_log, &chip), -ENOENT);
   assert_null(chip);
   assert_message_has("navi48");
}

static void
each_revision_belongs_to_one_family(void **state)
{
   for (uint32_t i = 0; i < ac_num_families; i++) {
      const struct ac_family *family = &ac_families[i];
      assert_ptr_equal(ac_family_find(family->kernel_family, family->first_rev), family);
      assert_ptr_equal(ac_family_find(family->kernel_family, family->end_rev - 1), family);

      struct gpuprof_amd_chip_desc desc = {.pci_device_id = family->pci_device_id,
                                           .cu_mask = {{BITFIELD_MASK(family->cus_per_sa)}}};
      ac_chip_desc_set_family(&desc, family->gfx_level);
      assert_ptr_equal(ac_family_find(desc.family, desc.external_rev), family);
   }
}

static const char *
identify(const char *board, uint32_t pci_device_id)
{
   struct ac_rgp_asic_info asic;
   struct gpuprof_amd_chip_desc desc;

   ac_rgp_fill_asic_info(chip_named(board), &asic);
   asic.pci_device_id = pci_device_id;
   assert_true(ac_rgp_describe_chip(&asic, &desc));
   return ac_family_find(desc.family, desc.external_rev)->name;
}

static void
an_unlisted_board_in_a_file_is_known_by_its_cus(void **state)
{
   static const char *const chips[] = {"renoir",    "navi14",  "navi21",   "navi22", "navi23",
                                       "navi24",    "vangogh", "raphael",  "navi31", "navi32",
                                       "rembrandt", "navi33",  "phoenix2", "strix1", "navi44"};

   for (unsigned i = 0; i < ARRAY_SIZE(chips); i++)
      assert_string_equal(identify(chips[i], 0xffff), chips[i]);
   assert_string_equal(identify("navi31-harvested", 0xffff), "navi31");
   assert_string_equal(identify("raven2", 0x164c), "renoir");

   struct gpuprof_amd_chip_desc without_cus = {.pci_device_id = 0xffff};
   ac_chip_desc_set_family(&without_cus, AC_GFX11);
   assert_string_equal(ac_family_find(without_cus.family, without_cus.external_rev)->name,
                       "navi31");
}

/* Linux has no other ids for Raven, Picasso and Raven 2, and tells the last by its revision. */
static void
ravens_share_their_ids(void **state)
{
   assert_string_equal(identify("raven", 0x15d8), "raven");
   assert_string_equal(identify("raven", 0x15dd), "raven");
   assert_string_equal(identify("raven2", 0x15d8), "raven2");
   assert_string_equal(identify("raven2", 0x15dd), "raven2");
}

static void
hawk_point_has_the_l2_of_phoenix(void **state)
{
   struct ac_rgp_asic_info asic;

   ac_rgp_fill_asic_info(chip_named("hawk_point1"), &asic);
   assert_int_equal(asic.l2_size_B, 2 << 20);
}

static void
a_file_has_the_steps_in_which_a_chip_allocates(void **state)
{
   static const struct {
      const char *chip;
      uint32_t vgprs_per_simd, vgpr_step, lds_step_B;
   } cases[] = {
      {"vega10", 256, 4, 512},        {"navi10", 1024, 8, 512},   {"navi21", 1024, 16, 1024},
      {"navi31", 1536, 24, 1024},     {"navi33", 1024, 16, 1024}, {"strix1", 1024, 16, 1024},
      {"strix_halo", 1536, 24, 1024}, {"navi48", 1536, 24, 512},
   };

   for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
      struct ac_rgp_asic_info asic;

      ac_rgp_fill_asic_info(chip_named(cases[i].chip), &asic);
      assert_int_equal(asic.vgprs_per_simd, cases[i].vgprs_per_simd);
      assert_int_equal(asic.min_vgprs, cases[i].vgpr_step);
      assert_int_equal(asic.vgpr_step, cases[i].vgpr_step);
      assert_int_equal(asic.lds_step_B, cases[i].lds_step_B);
   }
}

/* BuildAcquireMemInternal in PAL's gfx9CmdUtil.cpp sets every bit that the size has. */
static void
a_wait_for_idle_covers_the_whole_memory(void **state)
{
   static const struct {
      const char *chip;
      uint32_t size_hi;
   } cases[] = {{"navi10", 0xff}, {"navi21", 0xff}, {"navi31", 0xffffff}, {"strix1", 0xffffff}};

   for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
      const uint32_t acquire[] = {0xc0065800, 0x00287fc3, UINT32_MAX, cases[i].size_hi,
                                  0,          0,          10,         0};
      uint32_t commands[32];
      struct ac_pm4 pm4 = {
         .chip = chip_named(cases[i].chip),
         .queue = GPUPROF_QUEUE_GRAPHICS,
         .buffer = commands,
      };

      ac_pm4_wait_idle(&pm4, 0);
      assert_memory_equal(&commands[pm4.size_dw - ARRAY_SIZE(acquire)], acquire, sizeof(acquire));
   }
}

static void
unknown_families_and_impossible_topologies_are_refused(void **state)
{
   const struct gpuprof_amd_chip_desc good = chip_named("navi21")->desc;
   struct gpuprof_amd_chip_desc bad[] = {good, good, good, good, good};
   struct gpuprof_chip *chip = NULL;

   bad[0].num_se = 5;
   bad[1].num_sa_per_se = 3;
   bad[2].num_l2 = 33;
   bad[3].num_rb = UINT32_MAX;
   memset(bad[4].cu_mask, 0, sizeof(bad[4].cu_mask));
   for (unsigned i = 0; i < ARRAY_SIZE(bad); i++)
      assert_int_equal(gpuprof_chip_create_amd(&bad[i], &test_log, &chip), -EINVAL);

   struct gpuprof_amd_chip_desc mi100 = good;
   mi100.family = 141;
   mi100.external_rev = 0x32;
   assert_int_equal(gpuprof_chip_create_amd(&mi100, &test_log, &chip), -ENODEV);
   assert_message_has("family 141");
   assert_null(chip);
}

static void
every_block_with_events_has_registers(void **state)
{
   for (uint32_t i = 0; i < ac_num_families; i++) {
      const struct ac_chip *chip = chip_named(ac_families[i].name);

      for (uint32_t id = 0; id < AC_NUM_BLOCK_IDS; id++) {
         const bool has_events = ac_block_get_max_event(chip, id) >= 0;

         assert_int_equal(has_events && id != AC_BLOCK_GRBM, !!ac_chip_get_block(chip, id));
         assert_int_equal(has_events && id != AC_BLOCK_RLC_USER,
                          !!ac_chip_get_query_block(chip, id));
      }
   }
}

static void
units_in_a_wgp_are_counted_from_the_spi(void **state)
{
   static const struct {
      const char *chip;
      enum ac_block_id block;
      uint32_t instance;
      uint32_t grbm_gfx_index;
   } cases[] = {
      {"navi10", AC_BLOCK_TCP, 5, 0x00000009},     {"navi10", AC_BLOCK_TCP, 6, 0x00000020},
      {"navi10", AC_BLOCK_TA, 39, 0x00010125},     {"navi21", AC_BLOCK_TD, 2, 0x00000004},
      {"navi21", AC_BLOCK_TCP, 9, 0x00000011},     {"navi32", AC_BLOCK_SQ_WGP, 4, 0x00000010},
      {"navi31", AC_BLOCK_SQ_WGP, 47, 0x0005010c}, {"navi21", AC_BLOCK_GL1C, 7, 0x00000103},
      {"navi21", AC_BLOCK_SQ, 3, 0x60030000},      {"navi21", AC_BLOCK_GL2C, 15, 0xa000000f},
      {"navi21", AC_BLOCK_RMI, 3, 0x00000001},     {"navi21", AC_BLOCK_GE2_SE, 2, 0x20020000},
   };

   for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
      assert_int_equal(
         locate(chip_named(cases[i].chip), cases[i].block, cases[i].instance).grbm_gfx_index,
         cases[i].grbm_gfx_index);
   }
}

static void
a_harvested_engine_takes_no_numbers(void **state)
{
   const struct ac_chip *chip = chip_named("navi21-harvested");

   assert_int_equal(ac_block_get_num_instances(chip, ac_chip_get_block(chip, AC_BLOCK_TCP)), 60);
   assert_int_equal(locate(chip, AC_BLOCK_SQ, 1).se, 2);
   assert_int_equal(locate(chip, AC_BLOCK_TCP, 59).se, 3);
}

static void
other_harvested_units_leave_holes(void **state)
{
   struct gpuprof_amd_chip_desc desc = chip_named("navi21")->desc;
   desc.cu_mask[0][1] = 0x3cf;
   desc.l2_disabled_mask = 0x4;
   desc.rb_enabled_mask = 0xfffd;
   const struct ac_chip *chip = chip_from_desc(&desc);

   assert_int_equal(check_event(chip, (struct gp_event){"TCP", 9, 13}), 0);
   assert_int_equal(check_event(chip, (struct gp_event){"TCP", 9, 14}), -ERANGE);
   assert_message_has("harvested");
   assert_int_equal(locate(chip, AC_BLOCK_TCP, 16).index, 6);
   assert_int_equal(check_event(chip, (struct gp_event){"GL2C", 3, 2}), -ERANGE);
   assert_int_equal(check_event(chip, (struct gp_event){"DB", 3, 1}), -ERANGE);
   assert_int_equal(check_event(chip, (struct gp_event){"DB", 3, 2}), 0);
}

static void
a_refusal_names_the_range(void **state)
{
   const struct ac_chip *chip = chip_named("navi21");

   assert_int_equal(check_event(chip, (struct gp_event){"GL2C", 0xfd, 15}), 0);
   assert_int_equal(check_event(chip, (struct gp_event){"GL2C", 0xfe, 0}), -ERANGE);
   assert_message_has("GL2C has events 0 to 0xfd");
   assert_int_equal(check_event(chip, (struct gp_event){"GL2C", 3, 16}), -ERANGE);
   assert_message_has("GL2C has instances 0 to 15");
   assert_int_equal(check_event(chip, (struct gp_event){"SQ_WGP", 4, EVERY}), -ENOENT);
   assert_message_has("GL2C");
}

static void
blocks_get_their_usual_spelling(void **state)
{
   struct gp_event event = {"gcea", 0x37, EVERY};

   assert_int_equal(ac_check_event(&chip_named("navi21")->base, &event, last_message), 0);
   assert_memory_equal(event.block, (char[GP_BLOCK_NAME_B]){"EA"}, GP_BLOCK_NAME_B);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      CHIP_TEST(a_chip_is_a_code_name_or_a_target_in_any_case),
      CHIP_TEST(each_revision_belongs_to_one_family),
      CHIP_TEST(an_unlisted_board_in_a_file_is_known_by_its_cus),
      CHIP_TEST(ravens_share_their_ids),
      CHIP_TEST(hawk_point_has_the_l2_of_phoenix),
      CHIP_TEST(a_file_has_the_steps_in_which_a_chip_allocates),
      CHIP_TEST(a_wait_for_idle_covers_the_whole_memory),
      CHIP_TEST(unknown_families_and_impossible_topologies_are_refused),
      CHIP_TEST(every_block_with_events_has_registers),
      CHIP_TEST(units_in_a_wgp_are_counted_from_the_spi),
      CHIP_TEST(a_harvested_engine_takes_no_numbers),
      CHIP_TEST(other_harvested_units_leave_holes),
      CHIP_TEST(a_refusal_names_the_range),
      CHIP_TEST(blocks_get_their_usual_spelling),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
