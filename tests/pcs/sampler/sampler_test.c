/* SPDX-License-Identifier: MIT */

/* The life cycle of a sampler, and what it says to each bad input. */

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "amd/pcs/ac_pcs_store.h"
#include "registers/amd_pm4.h"
#include "scripted_kfd.h"
#include "unit.h"

#define GFX90A  90010
#define GFX942  90402
#define GFX950  90500
#define GFX1100 110000
#define GFX1201 120001

#define REVISION(major, minor) ((major) << 16 | (minor))

#define HOST_TRAP  GPUPROF_PC_HOST_TRAP, GPUPROF_PC_MICROSECONDS
#define STOCHASTIC GPUPROF_PC_STOCHASTIC, GPUPROF_PC_CYCLES

static struct {
   struct gpuprof_pc_device *device;
   struct gpuprof_sampler *sampler;
   char message[512];
   uint32_t num_messages;

   uint32_t num_buffers, max_buffers;
   struct ac_pcs_store_header *stores[2];
   int swap_error, collect_error, set_store_error;
   bool wrote_back;

   uint64_t num_records, num_lost;
   bool calls_sampler;
   int call_result;
   sigset_t blocked;
   sem_t delivered;
} user;

static void
keep_message(void *data, enum gpuprof_log_level level, const char *text)
{
   snprintf(user.message, sizeof(user.message), "%s", text);
   user.num_messages++;
}

static int
create_buffer(void *data, uint64_t size_B, struct gpuprof_buffer *out)
{
   if (user.num_buffers == user.max_buffers)
      return -ENOMEM;
   user.num_buffers++;
   /* Nothing here touches the records. */
   out->map = calloc(1, sizeof(struct ac_pcs_store_header));
   out->gpu_address = (uintptr_t)out->map;
   return 0;
}

static void
destroy_buffer(void *data, const struct gpuprof_buffer *buffer)
{
   user.num_buffers--;
   free(buffer->map);
}

static uint64_t *
get_pointer(const uint32_t *dwords)
{
   return (uint64_t *)(uintptr_t)(dwords[0] | (uint64_t)dwords[1] << 32);
}

/* Only the swap is carried out: the counts are all that these tests look at. */
static int
run_packets(void *data, const uint32_t *packets, uint32_t size_dw)
{
   if (PKT3_IT_OPCODE_G(packets[0]) != PKT3_ATOMIC_MEM) {
      user.wrote_back = PKT3_IT_OPCODE_G(packets[7]) == PKT3_ACQUIRE_MEM;
      return user.collect_error;
   }
   *get_pointer(&packets[13]) =
      __atomic_exchange_n(get_pointer(&packets[2]), (uint64_t)packets[5] << 32, __ATOMIC_SEQ_CST);
   return user.swap_error;
}

static int
set_store(void *data, enum gpuprof_pc_method method, uint64_t gpu_address)
{
   user.stores[method] = (void *)(uintptr_t)gpu_address;
   return user.set_store_error;
}

static void
on_data(void *data, const void *records, size_t num_records, uint64_t num_lost)
{
   user.num_records += num_records;
   user.num_lost += num_lost;
   if (user.calls_sampler)
      user.call_result = gpuprof_sampler_flush(user.sampler);
   pthread_sigmask(SIG_BLOCK, NULL, &user.blocked);
   sem_post(&user.delivered);
}

static void
trap_waves(uint64_t count)
{
   __atomic_fetch_add(&user.stores[GPUPROF_PC_HOST_TRAP]->claims, count, __ATOMIC_SEQ_CST);
}

static void
set_kernel(uint32_t gfx_version, uint32_t revision, uint32_t num_methods)
{
   kfd = (struct scripted_kfd){
      .gfx_version = gfx_version,
      .revision = revision,
      .offered = {{0, gfx_version == GFX1201 ? 512 : 1, UINT64_MAX, 0, 1, 0},
                  {0, 256, UINT64_C(1) << 31, 1, 2, 1}},
      .num_offered = num_methods,
   };
}

static int
set_up(void **state)
{
   memset(&user, 0, sizeof(user));
   user.max_buffers = UINT32_MAX;
   set_kernel(GFX942, REVISION(1, 7), 2);
   return sem_init(&user.delivered, 0, 0);
}

static void
destroy_sampler(void)
{
   gpuprof_sampler_destroy(user.sampler);
   user.sampler = NULL;
}

static void
close_device(void)
{
   destroy_sampler();
   gpuprof_pc_device_close(user.device);
   user.device = NULL;
}

static int
tear_down(void **state)
{
   close_device();
   return user.num_buffers || user.num_messages ? -1 : 0;
}

static struct gpuprof_kfd_desc
get_runtime(void)
{
   return (struct gpuprof_kfd_desc){
      .struct_size = sizeof(struct gpuprof_kfd_desc),
      .kfd_fd = -1,
      .gpu_id = SCRIPTED_GPU_ID,
      .create_buffer = create_buffer,
      .destroy_buffer = destroy_buffer,
      .run_packets = run_packets,
      .set_store = set_store,
   };
}

static int
open_with(struct gpuprof_kfd_desc runtime)
{
   close_device();
   return gpuprof_pc_device_open_kfd(&runtime, &(struct gpuprof_log){keep_message}, &user.device);
}

static int
create_with(struct gpuprof_sampler_desc desc)
{
   const int result = open_with(get_runtime());

   desc.struct_size = sizeof(desc);
   return result ? result : gpuprof_sampler_create(user.device, &desc, &user.sampler);
}

/* It delivers 8 records at a time, so a half of its store holds 16. */
static int
create(enum gpuprof_pc_method method, enum gpuprof_pc_unit unit, uint64_t interval)
{
   return create_with((struct gpuprof_sampler_desc){0, method, unit, interval, 512, on_data});
}

static void
assert_refused(int result, int error, const char *text)
{
   assert_int_equal(result, -error);
   assert_int_equal(user.num_messages, 1);
   if (!strstr(user.message, text))
      fail_msg("'%s' is not in '%s'", text, user.message);
   user.num_messages = 0;
}

static void
test_life_cycle(void **state)
{
   assert_int_equal(create(HOST_TRAP, 10), 0);
   assert_memory_equal(&kfd.created, (&(struct kfd_pc_sample_info){10, .method = 1}), 40);
   assert_int_equal(gpuprof_sampler_stop(user.sampler), 0);
   assert_int_equal(gpuprof_sampler_flush(user.sampler), 0);

   for (uint64_t round = 1; round <= 2; round++) {
      assert_int_equal(gpuprof_sampler_start(user.sampler), 0);
      assert_int_equal(gpuprof_sampler_start(user.sampler), 0);
      trap_waves(3);
      assert_int_equal(gpuprof_sampler_stop(user.sampler), 0);
      assert_int_equal(user.num_records, 3 * round);
      assert_int_equal(gpuprof_sampler_stop(user.sampler), 0);
   }

   assert_int_equal(gpuprof_sampler_start(user.sampler), 0);
   trap_waves(1);
   destroy_sampler();
   assert_int_equal(user.num_records, 7);
   assert_null(user.stores[GPUPROF_PC_HOST_TRAP]);
   assert_string_equal(kfd.history, "create start stop start stop start stop destroy ");
}

static void
test_lost_counts_add_up(void **state)
{
   assert_int_equal(create(HOST_TRAP, 10), 0);
   for (uint64_t i = 0; i < 3; i++) {
      trap_waves(16 + (i << 32));
      assert_int_equal(gpuprof_sampler_flush(user.sampler), 0);
   }
   assert_int_equal(user.num_records, 48);
   assert_int_equal(user.num_lost, UINT64_C(3) << 32);
}

static void
test_thread_delivers_with_signals_blocked(void **state)
{
   assert_int_equal(create(HOST_TRAP, 10), 0);
   assert_int_equal(gpuprof_sampler_start(user.sampler), 0);
   trap_waves(8);
   sem_wait(&user.delivered);
   assert_int_equal(user.num_records, 8);
   assert_true(sigismember(&user.blocked, SIGINT) && sigismember(&user.blocked, SIGALRM));

   pthread_sigmask(SIG_BLOCK, NULL, &user.blocked);
   assert_false(sigismember(&user.blocked, SIGALRM));
}

static void
test_callback_cannot_deadlock(void **state)
{
   assert_int_equal(create(HOST_TRAP, 10), 0);
   user.calls_sampler = true;
   trap_waves(1);
   assert_int_equal(gpuprof_sampler_flush(user.sampler), 0);
   assert_refused(user.call_result, EDEADLK, "must not call");
}

static void
assert_settled(enum gpuprof_pc_unit unit, uint64_t interval)
{
   const struct gpuprof_sampler_desc *desc = gpuprof_sampler_get_desc(user.sampler);

   assert_int_equal(desc->unit, unit);
   assert_int_equal(desc->interval, interval);
   assert_int_equal(kfd.created.interval, interval);
}

static void
test_defaults(void **state)
{
   struct gpuprof_sampler_desc desc = {.method = GPUPROF_PC_STOCHASTIC, .on_data = on_data};

   assert_int_equal(create_with(desc), 0);
   assert_settled(GPUPROF_PC_CYCLES, 1 << 20);
   assert_int_equal(gpuprof_sampler_get_desc(user.sampler)->buffer_size_B, 2 << 20);

   desc = (struct gpuprof_sampler_desc){.buffer_size_B = 1, .on_data = on_data};
   assert_int_equal(create_with(desc), 0);
   assert_settled(GPUPROF_PC_MICROSECONDS, 100);
   assert_int_equal(gpuprof_sampler_get_desc(user.sampler)->buffer_size_B, 128);
}

static void
test_gfx12(void **state)
{
   set_kernel(GFX1201, REVISION(1, 6), 1);
   assert_refused(create(HOST_TRAP, 511), ERANGE, "on gfx1201 takes an interval from 512 to");
   assert_int_equal(create(HOST_TRAP, 0), 0);
   assert_settled(GPUPROF_PC_MICROSECONDS, 512);
   trap_waves(1);
   assert_int_equal(gpuprof_sampler_flush(user.sampler), 0);
   assert_true(user.wrote_back);
}

static void
test_intervals(void **state)
{
   const char *const range = "a power of two from 256 to 2147483648 cycles";

   assert_int_equal(create(HOST_TRAP, 1), 0);
   assert_int_equal(create(HOST_TRAP, UINT32_MAX), 0);
   assert_refused(create(HOST_TRAP, UINT64_C(1) << 32), ERANGE,
                  "from 1 to 4294967295 microseconds, not 4294967296");

   assert_int_equal(create(STOCHASTIC, 256), 0);
   assert_int_equal(create(STOCHASTIC, UINT64_C(1) << 31), 0);
   assert_refused(create(STOCHASTIC, 128), ERANGE, range);
   assert_refused(create(STOCHASTIC, 1000), ERANGE, range);
   assert_refused(create(STOCHASTIC, UINT64_C(1) << 32), ERANGE, range);
}

static void
test_units(void **state)
{
   assert_refused(create(GPUPROF_PC_HOST_TRAP, GPUPROF_PC_CYCLES, 0), ENOTSUP,
                  "in microseconds, not in cycles");
   assert_refused(create(GPUPROF_PC_STOCHASTIC, GPUPROF_PC_MICROSECONDS, 256), ENOTSUP,
                  "in cycles, not in microseconds");
   assert_refused(create(GPUPROF_PC_STOCHASTIC, GPUPROF_PC_INSTRUCTIONS, 256), ENOTSUP,
                  "not in instructions");
}

static void
test_kernels_that_refuse(void **state)
{
   int *error = &kfd.errors[KFD_IOCTL_PCS_OP_QUERY_CAPABILITIES];

   *error = ENOTTY;
   assert_refused(open_with(get_runtime()), ENOTSUP, "not in mainline Linux");
   *error = EINVAL;
   assert_refused(open_with(get_runtime()), ENOTSUP, "not in mainline Linux");
   *error = EBUSY;
   assert_refused(open_with(get_runtime()), EBUSY, "debugger");
   *error = EBADF;
   assert_refused(open_with(get_runtime()), EBADF, "cannot ask KFD");
   assert_null(user.device);
}

static void
test_chips(void **state)
{
   set_kernel(GFX1100, REVISION(1, 7), 0);
   assert_refused(open_with(get_runtime()), ENOTSUP, "not supported on gfx1100, only on gfx90a");
   set_kernel(GFX90A, REVISION(1, 7), 1);
   assert_refused(create(STOCHASTIC, 256), ENOTSUP, "no stochastic sampling on gfx90a; use host");
}

static void
test_revisions(void **state)
{
   static const struct {
      uint32_t gfx_version;
      enum gpuprof_pc_method method;
      uint32_t major, minor;
   } gates[] = {
      {GFX90A, GPUPROF_PC_HOST_TRAP, 0, 1},  {GFX942, GPUPROF_PC_HOST_TRAP, 0, 3},
      {GFX942, GPUPROF_PC_STOCHASTIC, 1, 3}, {GFX950, GPUPROF_PC_HOST_TRAP, 1, 2},
      {GFX950, GPUPROF_PC_STOCHASTIC, 1, 4}, {GFX1201, GPUPROF_PC_HOST_TRAP, 1, 5},
   };

   for (size_t i = 0; i < sizeof(gates) / sizeof(*gates); i++) {
      const uint32_t major = gates[i].major, minor = gates[i].minor;
      char text[128];

      snprintf(text, sizeof(text),
               "revision %u.%u of the kernel's PC sampling, and this one has %u.%u", major, minor,
               major, minor - 1);
      set_kernel(gates[i].gfx_version, REVISION(major, minor - 1), gates[i].method + 1);
      assert_refused(create(gates[i].method, 0, 0), ENOTSUP, text);
      kfd.revision++;
      assert_int_equal(create(gates[i].method, 0, 0), 0);
   }

   /* A kernel from before the chip lists nothing for it. */
   set_kernel(GFX950, REVISION(0, 3), 0);
   assert_refused(open_with(get_runtime()), ENOTSUP, "needs revision 1.2");
}

static int
print_config(void *data, const struct gpuprof_pc_config *config)
{
   return fprintf(data, "%d %d %ju-%ju %d;", config->method, config->unit,
                  (uintmax_t)config->min_interval, (uintmax_t)config->max_interval,
                  config->needs_power_of_two) < 0;
}

static void
assert_configs(const char *expected)
{
   char text[128] = "";
   FILE *file = fmemopen(text, sizeof(text), "w");

   assert_int_equal(open_with(get_runtime()), 0);
   assert_int_equal(gpuprof_pc_device_iterate_configs(user.device, print_config, file), 0);
   fclose(file);
   assert_string_equal(text, expected);
}

static int
end_at_once(void *data, const struct gpuprof_pc_config *config)
{
   return ++*(int *)data;
}

static void
test_configs(void **state)
{
   int num_calls = 0;

   assert_configs("0 0 1-4294967295 0;1 1 256-2147483648 1;");
   assert_int_equal(gpuprof_pc_device_iterate_configs(user.device, end_at_once, &num_calls), 1);
   kfd.other = (struct kfd_pc_sample_info){4096, .method = 2, .type = 1};
   assert_configs("1 1 4096-4096 1;");
   set_kernel(GFX942, REVISION(1, 2), 2);
   assert_configs("0 0 1-4294967295 0;");
}

static void
test_sharing(void **state)
{
   /* This one did not clear the members that mean nothing to create. */
   kfd.other = (struct kfd_pc_sample_info){250, 1, UINT64_MAX, .method = 1};
   assert_refused(create(HOST_TRAP, 10), EEXIST,
                  "host-trap sampler with an interval of 250 microseconds");
   assert_int_equal(create(HOST_TRAP, 250), 0);
   assert_int_equal(create(HOST_TRAP, 0), 0);
   assert_settled(GPUPROF_PC_MICROSECONDS, 250);
   assert_int_equal(create(STOCHASTIC, 256), 0);

   kfd.other = (struct kfd_pc_sample_info){0};
   kfd.latecomer = (struct kfd_pc_sample_info){77, .method = 1};
   assert_refused(create(HOST_TRAP, 10), EEXIST, "an interval of 77 microseconds");
}

static void
test_one_sampler_of_each_method(void **state)
{
   struct gpuprof_sampler_desc desc = {sizeof(desc), .on_data = on_data};
   struct gpuprof_sampler *second = NULL;

   assert_int_equal(create(STOCHASTIC, 256), 0);
   assert_int_equal(gpuprof_sampler_create(user.device, &desc, &second), 0);
   assert_refused(gpuprof_sampler_create(user.device, &desc, &second), EEXIST, "this process");
   gpuprof_sampler_destroy(second);
   assert_int_equal(gpuprof_sampler_create(user.device, &desc, &second), 0);
   gpuprof_sampler_destroy(second);
}

static void
test_bad_descs(void **state)
{
   struct gpuprof_sampler_desc desc = {.buffer_size_B = (128 << 20) + 1};
   struct gpuprof_kfd_desc runtime = get_runtime();

   assert_refused(create_with(desc), EINVAL, "on_data");
   desc.on_data = on_data;
   assert_refused(create_with(desc), EINVAL, "at most 128 MiB");
   desc.buffer_size_B--;
   assert_int_equal(create_with(desc), 0);
   assert_refused(create(2, 0, 0), EINVAL, "2 is not a method");
   assert_refused(create(0, 3, 0), EINVAL, "3 is not a unit");

   runtime.gpu_id = 5;
   assert_refused(open_with(runtime), ENODEV, "no GPU with the id 5");
   runtime.run_packets = NULL;
   assert_refused(open_with(runtime), EINVAL, "callbacks");
}

static void
test_failed_steps_are_undone(void **state)
{
   for (user.max_buffers = 0; user.max_buffers < 2; user.max_buffers++)
      assert_refused(create(HOST_TRAP, 10), ENOMEM, "create_buffer failed");
   user.set_store_error = -EIO;
   assert_refused(create(HOST_TRAP, 10), EIO, "set_store failed");
   assert_string_equal(kfd.history, "create destroy create destroy create destroy ");

   user.set_store_error = 0;
   kfd.errors[KFD_IOCTL_PCS_OP_CREATE] = ENOMEM;
   assert_refused(create(HOST_TRAP, 10), ENOMEM, "KFD cannot create");
   kfd.errors[KFD_IOCTL_PCS_OP_CREATE] = 0;
   assert_int_equal(create(HOST_TRAP, 10), 0);

   kfd.errors[KFD_IOCTL_PCS_OP_START] = ENOMEM;
   assert_refused(gpuprof_sampler_start(user.sampler), ENOMEM, "KFD cannot start");
   kfd.errors[KFD_IOCTL_PCS_OP_START] = 0;
   assert_int_equal(gpuprof_sampler_start(user.sampler), 0);
}

static void
test_failed_packets_end_the_draining(void **state)
{
   assert_int_equal(create(HOST_TRAP, 10), 0);
   user.collect_error = -ETIMEDOUT;
   trap_waves(5);
   assert_refused(gpuprof_sampler_flush(user.sampler), ETIMEDOUT, "run_packets failed");
   user.collect_error = 0;
   trap_waves(5);
   assert_refused(gpuprof_sampler_flush(user.sampler), ETIMEDOUT, "run_packets failed");
   assert_int_equal(user.num_records, 0);
   assert_int_equal(user.num_lost, 5);

   assert_int_equal(create(HOST_TRAP, 10), 0);
   user.swap_error = -EIO;
   assert_refused(gpuprof_sampler_flush(user.sampler), EIO, "run_packets failed");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int
main(void)
{
   const struct CMUnitTest tests[] = {
      TEST(test_life_cycle),
      TEST(test_lost_counts_add_up),
      TEST(test_thread_delivers_with_signals_blocked),
      TEST(test_callback_cannot_deadlock),
      TEST(test_defaults),
      TEST(test_gfx12),
      TEST(test_intervals),
      TEST(test_units),
      TEST(test_kernels_that_refuse),
      TEST(test_chips),
      TEST(test_revisions),
      TEST(test_configs),
      TEST(test_sharing),
      TEST(test_one_sampler_of_each_method),
      TEST(test_bad_descs),
      TEST(test_failed_steps_are_undone),
      TEST(test_failed_packets_end_the_draining),
   };

   return cmocka_run_group_tests(tests, NULL, NULL);
}
