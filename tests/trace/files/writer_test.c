/* SPDX-License-Identifier: MIT */

/* Traces and code objects, from the writer's API through both formats and back. */

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <msgpack.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "amd/fixtures.h"
#include "common/capture/writer.h"
#include "files/recording.h"
#include "unit.h"

#define NUM_ENGINES  4
#define LONG_PIECE_B (3 * GP_DATA_PER_CHUNK_B + 64)
#define ADDRESS      UINT64_C(0x800000001000)

static uint8_t noise[LONG_PIECE_B + NUM_ENGINES];
static struct gpuprof_trace_piece next_piece;

static const struct gpuprof_shader vertex = {GPUPROF_STAGE_GS, 0, ADDRESS, noise, 100, 32, 11, 22};
static const struct gpuprof_shader pixel = {GPUPROF_STAGE_PS, 0, ADDRESS + 512, noise + 100, 60};

/* Each engine's bytes start at another place in the noise. */
static const uint8_t *
read_piece(const struct gpuprof_stream *stream, uint32_t index, struct gpuprof_trace_piece *out)
{
   *out = next_piece;
   out->se = index;
   out->unit = index + 1;
   return noise + index;
}

static struct recording *
start_trace(void **state, const char *chip_name, uint64_t max_size_B)
{
   static struct gp_vendor vendor;
   const struct gpuprof_trace_desc trace = {sizeof(trace)};
   const struct gpuprof_plan_desc desc = {sizeof(desc), "none", .trace = &trace};
   struct gpuprof_chip *chip = (void *)chip_from_desc(&chip_named(chip_name)->desc);
   struct recording *recording = *state;

   vendor = *chip->vendor;
   vendor.read_piece = read_piece;
   assert_int_equal(gpuprof_catalog_create(chip, &recording->catalog), 0);
   assert_int_equal(gpuprof_plan_create(recording->catalog, &desc, &recording->plan), 0);
   create_stream(recording, 4096);
   chip->vendor = &vendor;

   next_piece = (struct gpuprof_trace_piece){.size_B = LONG_PIECE_B, .begin_ticks = 1000};
   assert_int_equal(start_file(recording, max_size_B, false), 0);
   return recording;
}

static int
add_job(struct recording *recording)
{
   const struct gpuprof_job_desc job = {sizeof(job), 7, 20 + recording->num_jobs++,
                                        GPUPROF_QUEUE_COMPUTE};

   next_piece.begin_ticks += 1000;
   next_piece.end_ticks = next_piece.begin_ticks + 500;
   return gpuprof_writer_add_stream(recording->writer, recording->stream, &job);
}

static int
add_pipeline(struct recording *recording, uint64_t hash, const char *name,
             struct gpuprof_shader first, struct gpuprof_shader second)
{
   const struct gpuprof_shader shaders[] = {first, second};
   const struct gpuprof_pipeline_desc desc = {sizeof(desc), hash, name, shaders, 2};

   return gpuprof_writer_add_pipeline(recording->writer, &desc);
}

static const struct gpuprof_capture_info *
export_and_open(struct recording *recording)
{
   assert_int_equal(gpuprof_capture_export(recording->capture, recording->rgp_path, false), 0);
   return open_capture(recording, recording->rgp_path);
}

/* Returns the piece, having checked its bytes. */
static const struct gpuprof_trace_piece *
check_piece(const struct gpuprof_capture *capture, uint32_t index)
{
   static uint8_t bytes[LONG_PIECE_B];

   assert_in_range(index, 0, capture->info.num_trace_pieces - 1);
   const struct gp_piece *piece = gp_array_at(&capture->trace.pieces, struct gp_piece, index);
   assert_int_equal(piece->info.job, index / NUM_ENGINES);
   assert_int_equal(piece->info.se, index % NUM_ENGINES);
   assert_int_equal(piece->info.unit, piece->info.se + 1);
   assert_int_equal(gp_extents_read(capture, &piece->bytes, 0, bytes, piece->info.size_B), 0);
   assert_memory_equal(bytes, noise + piece->info.se, piece->info.size_B);
   return &piece->info;
}

static void
check_two_jobs(const struct gpuprof_capture *capture)
{
   assert_int_equal(capture->info.num_trace_pieces, 2 * NUM_ENGINES);
   assert_int_equal(capture->info.num_jobs, 2);
   assert_int_equal(capture->info.num_short_jobs, 0);
   assert_int_equal(capture->info.num_defects, 0);
   assert_int_equal(capture->info.last_submit, 21);
   assert_string_equal(capture->trace.target, "gfx1030");
   assert_int_equal(gp_array_at(&capture->clocks, struct gpuprof_clocks, 0)->cpu_ns, 123456789);

   for (uint32_t i = 0; i < 2 * NUM_ENGINES; i++) {
      const struct gpuprof_trace_piece *piece = check_piece(capture, i);

      assert_int_equal(piece->size_B, piece->job ? 96 : LONG_PIECE_B);
      assert_int_equal(piece->flags, piece->job ? GPUPROF_FLAG_TRUNCATED : 0);
      assert_int_equal(piece->needed_size_B, piece->job ? 8192 : 0);
      assert_int_equal(piece->begin_ticks, 2000 + 1000 * piece->job);
      assert_int_equal(piece->end_ticks, piece->begin_ticks + 500);
      assert_int_equal(piece->frame, 7);
      assert_int_equal(piece->submit, 20 + piece->job);
      assert_int_equal(piece->queue, GPUPROF_QUEUE_COMPUTE);
   }
}

static void
pieces_come_back_from_both_formats(void **state)
{
   struct recording *recording = start_trace(state, "navi21", 0);
   const struct gpuprof_clocks clocks = {123456789, 1500};

   assert_int_equal(gpuprof_writer_add_clocks(recording->writer, &clocks), 0);
   assert_int_equal(add_job(recording), 0);
   next_piece.size_B = 96;
   next_piece.flags = GPUPROF_FLAG_TRUNCATED;
   next_piece.needed_size_B = 8192;
   assert_int_equal(add_job(recording), 0);

   open_capture(recording, recording->path);
   check_two_jobs(recording->capture);
   export_and_open(recording);
   check_two_jobs(recording->capture);
}

static void
a_stream_gives_its_trace_without_a_file(void **state)
{
   struct recording *recording = start_trace(state, "vega10", 0);

   assert_int_equal(gpuprof_capture_create_from_stream(recording->stream, &recording->capture), 0);
   assert_string_equal(recording->capture->trace.target, "gfx900");
   for (uint32_t i = 0; i < NUM_ENGINES; i++)
      assert_int_equal(check_piece(recording->capture, i)->size_B, LONG_PIECE_B);
}

static void
at_the_size_limit_each_engine_keeps_its_start(void **state)
{
   const uint64_t limit_B = 6 * GP_DATA_PER_CHUNK_B;
   struct recording *recording = start_trace(state, "navi21", limit_B);
   struct stat status;

   assert_int_equal(add_job(recording), -EFBIG);
   assert_int_equal(add_pipeline(recording, 1, NULL, vertex, pixel), -EFBIG);
   assert_int_equal(open_capture(recording, recording->path)->num_defects, 0);
   assert_int_equal(stat(recording->path, &status), 0);
   assert_in_range(status.st_size, limit_B - 1024, limit_B);

   for (uint32_t i = 0; i < NUM_ENGINES; i++) {
      const struct gpuprof_trace_piece *piece = check_piece(recording->capture, i);
      assert_in_range(piece->size_B, limit_B / NUM_ENGINES - 1024, limit_B / NUM_ENGINES);
      assert_int_equal(piece->flags, GPUPROF_FLAG_TRUNCATED);
   }
}

static void
damage(const char *path, off_t offset_B)
{
   const int fd = open(path, O_WRONLY);

   assert_int_equal(pwrite(fd, "damage", 6, offset_B), 6);
   close(fd);
}

static void
a_damaged_part_cuts_only_its_piece(void **state)
{
   struct recording *recording = start_trace(state, "navi21", 0);

   assert_int_equal(add_job(recording), 0);
   damage(recording->path, LONG_PIECE_B + GP_DATA_PER_CHUNK_B * 3 / 2);
   assert_int_equal(open_capture(recording, recording->path)->num_defects, 1);
   assert_message_has("damaged trace chunk at offset");

   for (uint32_t i = 0; i < NUM_ENGINES; i++) {
      const struct gpuprof_trace_piece *piece = check_piece(recording->capture, i);
      assert_int_equal(piece->size_B, i == 1 ? GP_DATA_PER_CHUNK_B : LONG_PIECE_B);
      assert_int_equal(piece->flags, i == 1 ? GPUPROF_FLAG_TRUNCATED : 0);
   }
}

static void
a_damaged_code_object_is_left_out(void **state)
{
   static uint8_t bytes[LONG_PIECE_B];
   struct recording *recording = start_trace(state, "navi21", 0);
   struct gpuprof_code_desc desc = {sizeof(desc), 0, "kernel", noise, LONG_PIECE_B, true, ADDRESS};

   for (desc.id = 1; desc.id <= 2; desc.id++)
      assert_int_equal(gpuprof_writer_add_code(recording->writer, &desc), 0);
   next_piece.size_B = 32;
   assert_int_equal(add_job(recording), 0);
   damage(recording->path, GP_DATA_PER_CHUNK_B * 3 / 2);
   assert_int_equal(open_capture(recording, recording->path)->num_defects, 1);

   for (int pass = 0; pass < 2; pass++) {
      const struct gpuprof_code_info *code = gpuprof_capture_get_code(recording->capture, 0);

      assert_null(gpuprof_capture_get_code(recording->capture, 1));
      assert_int_equal(code->id, 2);
      assert_string_equal(code->name, "kernel");
      assert_int_equal(code->load_address, ADDRESS);
      assert_int_equal(code->elf_size_B, LONG_PIECE_B);
      assert_int_equal(gpuprof_capture_read_code(recording->capture, 0, bytes), 0);
      assert_memory_equal(bytes, noise, LONG_PIECE_B);
      if (!pass)
         export_and_open(recording);
   }
}

static void
check_shader(Elf *elf, int index, const char *name, const struct gpuprof_shader *shader)
{
   GElf_Sym symbol;

   assert_non_null(gelf_getsym(elf_getdata(elf_getscn(elf, 3), NULL), index, &symbol));
   assert_string_equal(elf_strptr(elf, 1, symbol.st_name), name);
   assert_int_equal(GELF_ST_TYPE(symbol.st_info), STT_FUNC);
   assert_int_equal(symbol.st_value, shader->address - ADDRESS);
   assert_int_equal(symbol.st_size, shader->size_B);

   const uint8_t *text = elf_getdata(elf_getscn(elf, symbol.st_shndx), NULL)->d_buf;
   assert_memory_equal(text + symbol.st_value, shader->code, shader->size_B);
}

static void
check_metadata(Elf *elf)
{
   Elf_Data *notes = elf_getdata(elf_getscn(elf, 4), NULL);
   size_t name_B, content_B, offset_B = 0;
   msgpack_unpacked root;
   GElf_Nhdr header;
   char text[2048];

   assert_int_equal(gelf_getnote(notes, 0, &header, &name_B, &content_B), notes->d_size);
   assert_string_equal((char *)notes->d_buf + name_B, "AMDGPU");
   msgpack_unpacked_init(&root);
   assert_int_equal(
      msgpack_unpack_next(&root, (char *)notes->d_buf + content_B, header.n_descsz, &offset_B),
      MSGPACK_UNPACK_SUCCESS);
   msgpack_object_print_buffer(text, sizeof(text), root.data);
   msgpack_unpacked_destroy(&root);

   assert_non_null(strstr(text, "\".internal_pipeline_hash\"=>[77, "));
   assert_non_null(strstr(text, "\".hardware_mapping\"=>[\".gs\"]}, \".pixel\"=>"));
   assert_non_null(strstr(text, "\"_amdgpu_gs_main\", \".sgpr_count\"=>11, \".vgpr_count\"=>22"));
}

static void
a_pipeline_becomes_an_elf_file(void **state)
{
   struct recording *recording = start_trace(state, "navi22", 0);
   char bytes[4096];
   GElf_Ehdr header;

   assert_int_equal(add_pipeline(recording, 77, "sky", pixel, vertex), 0);
   assert_int_equal(open_capture(recording, recording->path)->num_codes, 1);

   const struct gpuprof_code_info *code = gpuprof_capture_get_code(recording->capture, 0);
   assert_int_equal(code->load_address, ADDRESS);
   assert_in_range(code->elf_size_B, 1, sizeof(bytes));
   assert_int_equal(gpuprof_capture_read_code(recording->capture, 0, bytes), 0);

   Elf *elf = elf_memory(bytes, code->elf_size_B);
   assert_non_null(gelf_getehdr(elf, &header));
   assert_int_equal(header.e_machine, EM_AMDGPU);
   assert_int_equal(header.e_flags, 0x37);
   check_shader(elf, 1, "_amdgpu_gs_main", &vertex);
   check_shader(elf, 2, "_amdgpu_ps_main", &pixel);
   check_metadata(elf);
   elf_end(elf);
}

static void
check_code(const struct gpuprof_capture *capture, uint32_t index, uint64_t id, const char *name,
           uint64_t address, uint32_t first_job)
{
   assert_in_range(index, 0, capture->info.num_codes - 1);
   const struct gp_code *code = gp_array_at(&capture->codes, struct gp_code, index);

   assert_int_equal(code->info.id, id);
   assert_string_equal(code->info.name, name);
   assert_int_equal(code->info.load_address, address);
   assert_int_equal(code->first_job, first_job);
   assert_true(code->is_pipeline);
   assert_in_range(code->info.elf_size_B, 1, 4096);
}

static void
distant_shaders_and_reused_addresses_are_kept(void **state)
{
   struct recording *recording = start_trace(state, "navi21", 0);
   struct gpuprof_shader distant = pixel;

   distant.address += UINT64_C(0xffff000100000000);
   next_piece.size_B = 0;
   assert_int_equal(add_pipeline(recording, 1, "far", vertex, distant), 0);
   assert_int_equal(add_job(recording), 0);
   assert_int_equal(add_pipeline(recording, 2, NULL, vertex, pixel), 0);
   assert_int_equal(add_job(recording), 0);
   assert_int_equal(add_pipeline(recording, 1, "far", vertex, distant), 0);
   assert_int_equal(add_job(recording), 0);

   open_capture(recording, recording->path);
   for (int pass = 0; pass < 2; pass++) {
      assert_int_equal(recording->capture->info.num_codes, 5);
      check_code(recording->capture, 0, 1, "far", ADDRESS, 0);
      check_code(recording->capture, 1, 1, "far", pixel.address + (UINT64_C(1) << 32), 0);
      check_code(recording->capture, 2, 2, "", ADDRESS, 1);
      check_code(recording->capture, 3, 1, "far", ADDRESS, 2);
      if (!pass)
         export_and_open(recording);
   }
}

static void
a_long_name_is_cut_between_characters(void **state)
{
   struct recording *recording = start_trace(state, "navi21", 0);
   char name[80];

   snprintf(name, sizeof(name), "%062d\xc3\xa9 and more", 0);
   assert_int_equal(add_pipeline(recording, 1, name, vertex, pixel), 0);
   assert_int_equal(add_job(recording), 0);
   open_capture(recording, recording->path);
   check_code(recording->capture, 0, 1, name, ADDRESS, 0);

   export_and_open(recording);
   name[62] = 0;
   check_code(recording->capture, 0, 1, name, ADDRESS, 0);
}

static void
a_bad_pipeline_is_refused_and_costs_nothing(void **state)
{
   struct recording *recording = start_trace(state, "navi21", 0);
   struct gpuprof_shader empty = pixel;

   empty.size_B = 0;
   assert_int_equal(add_pipeline(recording, 1, NULL, pixel, pixel), -EINVAL);
   assert_message_has("repeated stage");
   assert_int_equal(add_pipeline(recording, 1, NULL, vertex, empty), -EINVAL);
   assert_int_equal(add_pipeline(recording, 1, NULL, vertex, pixel), 0);
   assert_int_equal(open_capture(recording, recording->path)->num_codes, 1);
}

static void
a_trace_past_2_gib_is_not_exported(void **state)
{
   struct recording *recording = start_trace(state, "navi21", 0);
   const struct gp_extent extent = {.memory = noise, .size_B = UINT64_C(1) << 31};

   assert_int_equal(gpuprof_capture_create_from_stream(recording->stream, &recording->capture), 0);
   gp_piece_add_bytes(recording->capture, recording->capture->trace.pieces.data, &extent);
   recording->capture->info.chip = &chip_named("navi21")->base;

   assert_int_equal(gpuprof_capture_export(recording->capture, recording->rgp_path, false), -EFBIG);
   assert_message_has("2 GiB");
   assert_int_equal(access(recording->rgp_path, F_OK), -1);
}

static void
the_hash_follows_stages_and_code_only(void **state)
{
   struct gpuprof_shader shaders[] = {vertex, pixel}, swapped[] = {pixel, vertex};
   const uint64_t hash = gpuprof_hash_shaders(shaders, 2);

   swapped[0].address += 4096;
   assert_int_equal(gpuprof_hash_shaders(swapped, 2), hash);
   swapped[1].stage = GPUPROF_STAGE_VS;
   assert_int_not_equal(gpuprof_hash_shaders(swapped, 2), hash);
   shaders[1].code = noise;
   assert_int_not_equal(gpuprof_hash_shaders(shaders, 2), hash);
}

#define FILE_TEST(function) \
   cmocka_unit_test_setup_teardown(function, set_up_recording, tear_down_recording)

int
main(void)
{
   const struct CMUnitTest tests[] = {
      FILE_TEST(pieces_come_back_from_both_formats),
      FILE_TEST(a_stream_gives_its_trace_without_a_file),
      FILE_TEST(at_the_size_limit_each_engine_keeps_its_start),
      FILE_TEST(a_damaged_part_cuts_only_its_piece),
      FILE_TEST(a_damaged_code_object_is_left_out),
      FILE_TEST(a_pipeline_becomes_an_elf_file),
      FILE_TEST(distant_shaders_and_reused_addresses_are_kept),
      FILE_TEST(a_long_name_is_cut_between_characters),
      FILE_TEST(a_bad_pipeline_is_refused_and_costs_nothing),
      FILE_TEST(a_trace_past_2_gib_is_not_exported),
      cmocka_unit_test(the_hash_follows_stages_and_code_only),
   };

   for (uint32_t i = 0; i < sizeof(noise); i++)
      noise[i] = XXH32(&i, sizeof(i), 0);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
