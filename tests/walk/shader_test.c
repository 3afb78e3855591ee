/* SPDX-License-Identifier: MIT */

/* Registers are written as numbers here, from Mesa's src/amd/registers, to check the tables. */

#include "unit.h"
#include "util/macros.h"
#include "walk/bench.h"

#define S_CODE_END 0xbf9f0000
#define S_ENDPGM   0xbf810000

#define SH(reg)      (((reg)-0xb000) / 4)
#define CONTEXT(reg) (((reg)-0x28000) / 4)
#define LO(shader)   ((uint32_t)((shader) >> 8))
#define HI           0x80

static uint64_t
put_shader(uint32_t size_dw, uint32_t content)
{
   for (uint32_t i = 1; i < size_dw; i++)
      PUT(content);
   PUT(S_ENDPGM, S_CODE_END, S_CODE_END, S_CODE_END, S_CODE_END, S_CODE_END);
   return gp_amdgpu_trim_address(bench_end_ib().gpu_address);
}

static void
put_dispatch(uint64_t shader)
{
   PACKET(PKT3_SET_SH_REG, SH(0xb830), LO(shader), HI);
   PACKET(PKT3_DISPATCH_DIRECT, 1, 1, 1, 0);
}

static const struct gp_amdgpu_binding *
run_job(void)
{
   assert_int_equal(bench_copy(bench_end_ib(), NULL), 0);
   return bench.bindings.data;
}

static unsigned
count_new_pipelines(void)
{
   struct gp_amdgpu_pipeline *first = gp_amdgpu_shader_cache_take_new(bench.desc.shaders);
   unsigned count = 0;

   for (const struct gp_amdgpu_pipeline *pipeline = first; pipeline; pipeline = pipeline->next)
      count++;
   gp_amdgpu_pipelines_free(first);
   return count;
}

static void
a_shader_ends_before_five_markers(void **state)
{
   /* Markers on either side of each place at which a read ends. */
   for (uint32_t size_dw = 6; size_dw < 300; size_dw++) {
      PUT(S_CODE_END, S_CODE_END, S_CODE_END, S_CODE_END);
      put_dispatch(put_shader(size_dw - 4, size_dw));
      assert_int_equal(run_job()->shaders[0].size_B, size_dw * 4);
   }
}

static void
unreadable_shaders_are_counted(void **state)
{
   PACKET(PKT3_DISPATCH_DIRECT, 1, 1, 1, 0);
   put_dispatch(0x4000);
   /* Zeroes up to the end of memory, which are read only once. */
   put_dispatch(bench_get_address(BENCH_DRIVER_DW - 6400));
   put_dispatch(bench_get_address(BENCH_DRIVER_DW - 6400));

   const struct gp_amdgpu_binding *bindings = run_job();
   for (unsigned i = 0; i < 4; i++) {
      assert_int_equal(bindings[i].num_unreadable, 1);
      assert_true(!bindings[i].num_shaders && !bindings[i].hash);
   }
   assert_in_range(bench.read_B, 6400 * 4, 6500 * 4);
   assert_int_equal(count_new_pipelines(), 0);
}

/* Memory without end, in which a shader of *data bytes lies at address 256. */
static size_t
read_long_shader(void *data, uint64_t address, void *out, size_t size_B)
{
   const uint64_t end = 256 + *(uint32_t *)data;
   uint32_t *words = out;

   for (size_t i = 0; i < size_B / sizeof(*words); i++)
      words[i] = address + i * sizeof(*words) < end ? S_ENDPGM : S_CODE_END;
   return size_B;
}

static void
a_shader_past_the_limit_is_unreadable(void **state)
{
   for (uint32_t excess_B = 0; excess_B <= 4; excess_B += 4) {
      uint32_t size_B = GP_AMDGPU_MAX_SHADER_B + excess_B;
      const struct gp_amdgpu_memory memory = {read_long_shader, NULL, &size_B};
      struct gp_amdgpu_shader_cache *cache = gp_amdgpu_shader_cache_create();

      gp_amdgpu_shader_cache_begin_job(cache);
      assert_int_equal(gp_amdgpu_shader_cache_get_last_dword(cache, &memory, 256),
                       excess_B ? 0 : S_ENDPGM);
      gp_amdgpu_shader_cache_destroy(cache);
   }
}

static void
a_pipeline_is_new_once_and_owns_its_code(void **state)
{
   const uint64_t shader = put_shader(3, 7);
   put_dispatch(shader);
   put_dispatch(shader);
   const struct gp_amdgpu_binding first = *run_job();
   gp_amdgpu_pipeline_set_name(first.new_pipeline, "blur");

   struct gp_amdgpu_pipeline *pipeline = gp_amdgpu_shader_cache_take_new(bench.desc.shaders);
   put_dispatch(shader);
   assert_null(run_job()->new_pipeline);
   assert_int_equal(count_new_pipelines(), 0);

   gp_amdgpu_shader_cache_destroy(bench.desc.shaders);
   bench.desc.shaders = NULL;
   assert_null(pipeline->next);
   assert_string_equal(pipeline->desc.name, "blur");
   assert_int_equal(pipeline->desc.shaders[0].address, shader);
   assert_memory_equal(pipeline->desc.shaders[0].code, ((uint32_t[]){7, 7, S_ENDPGM}), 12);
   assert_int_equal(pipeline->desc.hash, first.hash);
   assert_int_equal(gpuprof_hash_shaders(pipeline->desc.shaders, 1), first.hash);
   gp_amdgpu_pipelines_free(pipeline);
}

/* Load a shader at that dword and run it. Returns its hash; it must be new to the capture. */
static uint64_t
load_and_run(uint32_t at_dw, uint32_t size_dw, uint32_t content)
{
   bench.put_dw = bench.ib_dw = at_dw;
   const uint64_t shader = put_shader(size_dw, content);
   bench.put_dw = bench.ib_dw = 4096;
   put_dispatch(shader);

   const struct gp_amdgpu_binding *binding = run_job();
   assert_int_equal(binding->shaders[0].size_B, size_dw * 4);
   assert_int_equal(count_new_pipelines(), 1);
   return binding->hash;
}

static void
reused_addresses_give_new_pipelines(void **state)
{
   const uint64_t hash = load_and_run(64, 100, 1);

   assert_int_not_equal(load_and_run(64, 100, 2), hash);
   assert_int_equal(load_and_run(64, 100, 1), hash);
   assert_int_not_equal(load_and_run(64, 101, 1), hash);
   assert_int_equal(load_and_run(64, 100, 1), hash);

   /* Other code came over a part of it in between. */
   load_and_run(128, 8, 3);
   assert_int_equal(load_and_run(64, 100, 1), hash);
   load_and_run(0, 70, 4);
   assert_int_equal(load_and_run(64, 100, 1), hash);
   assert_int_equal(load_and_run(1024, 100, 1), hash);
}

static void
each_shader_is_read_once_in_a_job(void **state)
{
   const uint64_t shaders[] = {put_shader(200, 1), put_shader(300, 2)};

   for (unsigned i = 0; i < 1000; i++)
      put_dispatch(shaders[i % 2]);

   const struct gp_amdgpu_ib ib = bench_end_ib();
   assert_int_equal(bench_copy(ib, NULL), 0);
   assert_int_equal(bench_copy(ib, NULL), 0);
   assert_int_equal(bench.read_B, ib.size_B + (205 + 305) * 4);
   assert_int_equal(count_new_pipelines(), 2);
}

static void
every_form_of_packet_sets_registers(void **state)
{
   uint64_t shaders[5];
   for (unsigned i = 0; i < ARRAY_SIZE(shaders); i++)
      shaders[i] = put_shader(2, i);

   PACKET(PKT3_SET_SH_REG, SH(0xb834), HI);
   const struct gp_amdgpu_ib preamble = bench_end_ib();

   const uint32_t lo = SH(0xb830);
   PACKET(PKT3_SET_SH_REG, lo - 1, 0, LO(shaders[0]));
   PACKET(PKT3_DISPATCH_INDIRECT, 0, 0);
   PACKET(PKT3_SET_SH_REG_INDEX, lo | 3u << 28, LO(shaders[1]));
   PACKET(PKT3_DISPATCH_INDIRECT, 0, 0);
   PACKET(PKT3_SET_SH_REG_PAIRS, 1, 0, lo, LO(shaders[2]));
   PACKET(PKT3_DISPATCH_INDIRECT, 0, 0);
   PACKET(PKT3_SET_SH_REG_PAIRS_PACKED, 4, 1 | 2 << 16, 0, 0, 3 | lo << 16, 0, LO(shaders[3]));
   PACKET(PKT3_DISPATCH_INDIRECT, 0, 0);
   PACKET(PKT3_SET_SH_REG_PAIRS_PACKED_N, 2, lo | 2 << 16, LO(shaders[4]), 0);
   PACKET(PKT3_LOAD_SH_REG_INDEX, 0x4000, 0, SH(0xb900), 3);
   PACKET(PKT3_DISPATCH_INDIRECT, 0, 0);
   PACKET(PKT3_LOAD_SH_REG_INDEX, 0x4000, 0, lo, 1);
   PACKET(PKT3_DISPATCH_INDIRECT, 0, 0);

   struct gp_amdgpu_ib ib = bench_end_ib(), copy;
   struct gp_amdgpu_copier *copier = gp_amdgpu_copier_create(&bench.desc);
   assert_int_equal(gp_amdgpu_copier_scan(copier, &preamble), 0);
   assert_int_equal(bench.lent_dw, 0);
   assert_int_equal(gp_amdgpu_copier_copy(copier, &ib, &copy), 0);
   gp_amdgpu_copier_destroy(copier);

   const struct gp_amdgpu_binding *bindings = bench.bindings.data;
   for (unsigned i = 0; i < ARRAY_SIZE(shaders); i++)
      assert_int_equal(bindings[i].shaders[0].address, shaders[i]);
   assert_int_equal(bindings[5].num_unreadable, 1);
}

static void
registers_give_a_shaders_resources(void **state)
{
   const uint64_t shader = put_shader(2, 0);

   PACKET(PKT3_SET_SH_REG, SH(0xb848), 2 << 6 | 5, 3 << 15);
   put_dispatch(shader);
   PACKET(PKT3_DISPATCH_INDIRECT, 0, 0, DISPATCH_CS_W32_EN);

   const struct gp_amdgpu_binding *bindings = run_job();
   assert_int_equal(bindings[0].shaders[0].wave_size, 64);
   assert_int_equal(bindings[0].shaders[0].num_vgprs, 24);
   assert_int_equal(bindings[0].shaders[0].lds_size_B, 1536);
   assert_int_equal(bindings[1].shaders[0].wave_size, 32);
   assert_int_equal(bindings[1].shaders[0].num_vgprs, 48);
}

static void
enabled_stages_make_the_pipeline(void **state)
{
   enum {
      VS = 1,
      HS = 2,
      GS = 4,
      PS = 8
   };
   static const struct {
      uint32_t gfx_major, stages_en_reg, stages_en;
      uint32_t ls_lo, ls_hi, es_lo, es_hi;
      unsigned stages, wave32_stages;
   } cases[] = {
      {9, 0x28b54, 0x00, 0xb410, 0xb414, 0xb210, 0xb214, VS | PS},
      {9, 0x28b54, 0xad, 0xb410, 0xb414, 0xb210, 0xb214, HS | GS | VS | PS},
      {10, 0x28b54, 0xa00045, 0xb520, 0xb524, 0xb320, 0xb324, HS | VS | PS, HS | VS},
      {10, 0x28b54, 0x402010, 0xb520, 0xb524, 0xb320, 0xb324, GS | PS, GS},
      {11, 0x28b54, 0x00202d, 0xb520, 0xb524, 0xb320, 0xb324, HS | GS | PS},
      {12, 0x28a98, 0x400004, 0xb424, 0xb418, 0xb224, 0xb218, HS | GS | PS, GS},
   };
   uint64_t shaders[4];

   for (unsigned i = 0; i < ARRAY_SIZE(shaders); i++)
      shaders[i] = put_shader(2, i);

   for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
      bench.desc.gfx_major = cases[i].gfx_major;
      PACKET(PKT3_SET_SH_REG_PAIRS, SH(cases[i].ls_lo), LO(shaders[GPUPROF_STAGE_HS]),
             SH(cases[i].ls_hi), HI, SH(cases[i].es_lo), LO(shaders[GPUPROF_STAGE_GS]),
             SH(cases[i].es_hi), HI);
      PACKET(PKT3_SET_SH_REG, SH(0xb120), LO(shaders[GPUPROF_STAGE_VS]), HI);
      PACKET(PKT3_SET_SH_REG, SH(0xb020), LO(shaders[GPUPROF_STAGE_PS]), HI);
      PACKET(PKT3_SET_CONTEXT_REG, CONTEXT(cases[i].stages_en_reg), cases[i].stages_en);
      PACKET(PKT3_DRAW_INDEX_AUTO, 3, 0);

      const struct gp_amdgpu_binding *binding = run_job();
      unsigned stages = 0, wave32_stages = 0;
      for (uint32_t j = 0; j < binding->num_shaders; j++) {
         const struct gpuprof_shader *shader = &binding->shaders[j];
         assert_int_equal(shader->address, shaders[shader->stage]);
         stages |= 1u << shader->stage;
         wave32_stages |= (shader->wave_size == 32) << shader->stage;
      }
      assert_int_equal(stages, cases[i].stages);
      assert_int_equal(wave32_stages, cases[i].wave32_stages);
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      TEST(a_shader_ends_before_five_markers),        TEST(unreadable_shaders_are_counted),
      TEST(a_shader_past_the_limit_is_unreadable),    TEST(reused_addresses_give_new_pipelines),
      TEST(a_pipeline_is_new_once_and_owns_its_code), TEST(reused_addresses_give_new_pipelines),
      TEST(each_shader_is_read_once_in_a_job),        TEST(every_form_of_packet_sets_registers),
      TEST(registers_give_a_shaders_resources),       TEST(enabled_stages_make_the_pipeline),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
