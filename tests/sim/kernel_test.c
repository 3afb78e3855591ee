/* SPDX-License-Identifier: MIT */

/* The ioctls and the scheduler, on navi31-harvested. */

#include <errno.h>
#include <fcntl.h>
#include <linux/sync_file.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench.h"
#include "sim/amd/uapi.h"
#include "unit.h"

#define CALL(name, argument) amdgpu_client_ioctl(&bench.client, DRM_IOCTL_##name, argument)
#define CHUNK(id, data) \
   ((struct drm_amdgpu_cs_chunk){AMDGPU_CHUNK_ID_##id, sizeof(data) / 4, (uintptr_t)(&(data))})

/* The dwords of bench.data. */
enum {
   GO,
   FIRST,
   SECOND,
};

static int
try_submit(struct commands *commands, const struct drm_amdgpu_cs_chunk *chunks, unsigned count,
           struct drm_amdgpu_fence *fence)
{
   struct amdgpu_client_job job = commands->job;

   job.chunks = chunks;
   job.num_chunks = count;
   commands->job.size_dw = 0;
   return amdgpu_client_submit(&bench.client, &job, fence);
}

static uint32_t
create_syncobj(void)
{
   struct drm_syncobj_create args = {0};

   assert_int_equal(CALL(SYNCOBJ_CREATE, &args), 0);
   return args.handle;
}

/* A graphics job that sets FIRST once the CPU has set GO. */
static struct drm_amdgpu_fence
submit_held_job(const struct drm_amdgpu_cs_chunk *chunk)
{
   struct drm_amdgpu_fence fence;

   bench.data.words[GO] = bench.data.words[FIRST] = bench.data.words[SECOND] = 0;
   emit_wait(&bench.gfx, bench_get_address(GO), 1);
   emit_write(&bench.gfx, bench_get_address(FIRST), 7);
   assert_int_equal(try_submit(&bench.gfx, chunk, chunk != NULL, &fence), 0);
   return fence;
}

/* A compute job of another context, with this chunk, must see what the held job writes. */
static void
check_ordered(struct drm_amdgpu_cs_chunk chunk)
{
   struct drm_amdgpu_fence fence;

   assert_int_equal(amdgpu_client_create_context(&bench.client, &bench.compute.job.context), 0);
   EMIT(&bench.compute, COPY_DATA,
        COPY_DATA_SRC_SEL(COPY_DATA_SRC_MEM) | COPY_DATA_DST_SEL(COPY_DATA_DST_MEM),
        HALVES(bench_get_address(FIRST)), HALVES(bench_get_address(SECOND)));
   assert_int_equal(try_submit(&bench.compute, &chunk, 1, &fence), 0);
   assert_int_equal(amdgpu_client_wait(&bench.client, &fence, 10), -ETIME);

   bench.data.words[GO] = 1;
   bench_wait(&fence);
   assert_int_equal(bench.data.words[SECOND], 7);
}

static void
every_kind_of_dependency_orders_jobs(void **state)
{
   const struct drm_amdgpu_fence held = submit_held_job(NULL);
   const struct drm_amdgpu_cs_chunk_dep dependency = {held.ip_type, 0, 0, held.ctx_id, held.seq_no};
   check_ordered(CHUNK(DEPENDENCIES, dependency));

   const struct drm_amdgpu_cs_chunk_sem binary = {create_syncobj()};
   submit_held_job(&CHUNK(SYNCOBJ_OUT, binary));
   check_ordered(CHUNK(SYNCOBJ_IN, binary));

   struct drm_amdgpu_cs_chunk_syncobj timeline = {create_syncobj(), 0, 5};
   submit_held_job(&CHUNK(SYNCOBJ_TIMELINE_SIGNAL, timeline));
   timeline.point = 3;
   check_ordered(CHUNK(SYNCOBJ_TIMELINE_WAIT, timeline));

   union drm_amdgpu_fence_to_handle wrap = {
      .in = {submit_held_job(NULL), AMDGPU_FENCE_TO_HANDLE_GET_SYNCOBJ}};
   assert_int_equal(CALL(AMDGPU_FENCE_TO_HANDLE, &wrap), 0);
   check_ordered(CHUNK(SYNCOBJ_IN, wrap.out.handle));
}

static void
unordered_jobs_overlap(void **state)
{
   const struct drm_amdgpu_fence held = submit_held_job(NULL);

   emit_write(&bench.compute, bench_get_address(GO), 1);
   emit_wait(&bench.compute, bench_get_address(FIRST), 7);
   emit_write(&bench.compute, bench_get_address(SECOND), 1);
   bench_run(&bench.compute);
   bench_wait(&held);
   assert_int_equal(bench.data.words[SECOND], 1);
}

static void
a_gang_finishes_together(void **state)
{
   emit_wait(&bench.compute, bench_get_address(GO), 1);
   EMIT(&bench.compute, NOP, 0, 0, 0, 0, 0, 0, 0, 0);
   EMIT(&bench.gfx, NOP, 0, 0, 0, 0, 0, 0, 0);

   const struct drm_amdgpu_cs_chunk_ib leader = {.va_start = bench.gfx.buffer.address,
                                                 .ib_bytes = 32};
   struct drm_amdgpu_fence fence;
   assert_int_equal(try_submit(&bench.compute, &CHUNK(IB, leader), 1, &fence), 0);

   fence.ip_type = AMDGPU_HW_IP_GFX;
   assert_int_equal(amdgpu_client_wait(&bench.client, &fence, 10), -ETIME);
   bench.data.words[GO] = 1;
   bench_wait(&fence);
}

static void
sync_files_merge_and_poll(void **state)
{
   union drm_amdgpu_fence_to_handle wrap = {
      .in = {submit_held_job(NULL), AMDGPU_FENCE_TO_HANDLE_GET_SYNC_FILE_FD}};
   assert_int_equal(CALL(AMDGPU_FENCE_TO_HANDLE, &wrap), 0);

   struct sync_merge_data merge = {.fd2 = (int)wrap.out.handle};
   assert_int_equal(ioctl(merge.fd2, SYNC_IOC_MERGE, &merge), 0);
   close(merge.fd2);

   struct pollfd merged = {merge.fence, POLLIN};
   struct drm_syncobj_handle import = {
      create_syncobj(), DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE, merge.fence};
   assert_int_equal(poll(&merged, 1, 0), 0);
   assert_int_equal(CALL(SYNCOBJ_FD_TO_HANDLE, &import), 0);

   check_ordered(CHUNK(SYNCOBJ_IN, import.handle));
   assert_int_equal(poll(&merged, 1, 0), 1);
   close(merge.fence);
}

static void
a_timeline_advances_in_order(void **state)
{
   const struct drm_amdgpu_cs_chunk_syncobj signal = {create_syncobj(), 0, 2};
   uint64_t point = 4;
   struct drm_syncobj_timeline_array array = {(uintptr_t)&signal.handle, (uintptr_t)&point, 1};
   struct drm_syncobj_timeline_wait wait = {array.handles, array.points, 0, 1};

   assert_int_equal(CALL(SYNCOBJ_TIMELINE_WAIT, &wait), -EINVAL);
   wait.flags = DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT;
   assert_int_equal(CALL(SYNCOBJ_TIMELINE_WAIT, &wait), -ETIME);

   submit_held_job(&CHUNK(SYNCOBJ_TIMELINE_SIGNAL, signal));
   assert_int_equal(CALL(SYNCOBJ_TIMELINE_SIGNAL, &array), 0);
   assert_int_equal(CALL(SYNCOBJ_TIMELINE_WAIT, &wait), -ETIME);
   assert_int_equal(CALL(SYNCOBJ_QUERY, &array), 0);
   assert_int_equal(point, 0);

   bench.data.words[GO] = 1;
   wait.timeout_nsec = INT64_MAX;
   assert_int_equal(CALL(SYNCOBJ_TIMELINE_WAIT, &wait), 0);
   assert_int_equal(CALL(SYNCOBJ_QUERY, &array), 0);
   assert_int_equal(point, 4);
}

static void
the_user_fence_gets_the_sequence_number(void **state)
{
   const struct drm_amdgpu_cs_chunk_fence user_fence = {bench.data.handle, 32};
   const struct drm_amdgpu_fence fence = submit_held_job(&CHUNK(FENCE, user_fence));

   assert_int_equal(bench.data.words[8], 0);
   bench.data.words[GO] = 1;
   bench_wait(&fence);
   assert_int_equal(bench.data.words[8], fence.seq_no);
}

static int
try_chunks(struct drm_amdgpu_cs_chunk chunk, unsigned count)
{
   struct drm_amdgpu_cs_chunk chunks[200];
   struct drm_amdgpu_fence fence;

   for (unsigned i = 0; i < count; i++)
      chunks[i] = chunk;
   EMIT(&bench.gfx, NOP, 0);

   int result = try_submit(&bench.gfx, chunks, count, &fence);
   return result ? result : amdgpu_client_wait(&bench.client, &fence, 60000);
}

static void
bad_submissions_get_linuxs_errors(void **state)
{
   struct drm_amdgpu_cs_chunk_ib ib = {.va_start = bench.gfx.buffer.address, .ib_bytes = 32};
   const struct drm_amdgpu_cs_chunk_dep future = {.ctx_id = bench.client.context, .handle = 99};
   const struct drm_amdgpu_cs_chunk_sem empty = {create_syncobj()}, unknown = {99};
   const struct drm_amdgpu_bo_list_in second_list = {0};

   assert_int_equal(try_chunks(CHUNK(IB, ib), 191), 0);
   assert_int_equal(try_chunks(CHUNK(IB, ib), 192), -EINVAL);
   ib.flags = AMDGPU_IB_FLAG_PREEMPT;
   assert_int_equal(try_chunks(CHUNK(IB, ib), 2), -EINVAL);
   ib.ip_type = AMDGPU_HW_IP_DMA;
   assert_int_equal(try_chunks(CHUNK(IB, ib), 1), -EINVAL);

   assert_int_equal(try_chunks(CHUNK(DEPENDENCIES, future), 1), -EINVAL);
   assert_int_equal(try_chunks(CHUNK(SYNCOBJ_IN, empty), 1), -EINVAL);
   assert_int_equal(try_chunks(CHUNK(SYNCOBJ_IN, unknown), 1), -ENOENT);
   assert_int_equal(try_chunks(CHUNK(SYNCOBJ_OUT, empty), 2), -EINVAL);
   assert_int_equal(try_chunks(CHUNK(BO_HANDLES, second_list), 1), -EINVAL);
   assert_int_equal(try_chunks((struct drm_amdgpu_cs_chunk){99}, 1), -EINVAL);

   bench.client.listed[bench.client.num_listed++].bo_handle = 99;
   assert_int_equal(try_chunks(CHUNK(IB, ib), 0), -ENOENT);
}

static void
the_pstate_has_one_owner_until_its_file_is_closed(void **state)
{
   struct amdgpu_client other;

   assert_int_equal(amdgpu_client_open(&other), 0);
   assert_int_equal(amdgpu_client_begin_profiling(&other), -EBUSY);
   assert_int_equal(amdgpu_client_destroy_context(&bench.client, bench.client.context), 0);
   assert_int_equal(amdgpu_client_begin_profiling(&other), 0);

   int duplicate = dup(other.fd);
   amdgpu_client_close(&other);
   assert_int_equal(amdgpu_client_create_context(&bench.client, &bench.client.context), 0);
   assert_int_equal(amdgpu_client_begin_profiling(&bench.client), -EBUSY);
   close(duplicate);
   assert_int_equal(amdgpu_client_begin_profiling(&bench.client), 0);
}

static void
a_shared_buffer_keeps_its_handle(void **state)
{
   struct drm_prime_handle prime = {bench.ring.handle};

   assert_int_equal(CALL(PRIME_HANDLE_TO_FD, &prime), -EPERM);
   prime.handle = bench.data.handle;
   assert_int_equal(CALL(PRIME_HANDLE_TO_FD, &prime), 0);
   assert_int_equal(lseek(prime.fd, 0, SEEK_END), bench.data.size_B);

   prime.handle = 0;
   assert_int_equal(CALL(PRIME_FD_TO_HANDLE, &prime), 0);
   assert_int_equal(prime.handle, bench.data.handle);
   close(prime.fd);
}

static void
the_topology_is_packed_as_linux_does(void **state)
{
   static const uint32_t cu_bitmap[4][4] = {
      {0xff, 0xff, 0xff, 0xff}, {0xff, 0xff, 0xff, 0xf3}, {0}, {0xff, 0xff}};
   union {
      struct drm_amdgpu_info_device head;
      uint8_t bytes[SIM_AMDGPU_DEVICE_TAIL_B + sizeof(struct sim_amdgpu_device_tail)];
   } info;
   struct sim_amdgpu_device_tail tail;

   assert_int_equal(amdgpu_client_query(&bench.client, AMDGPU_INFO_DEV_INFO, &info, sizeof(info)),
                    0);
   memcpy(&tail, &info.bytes[SIM_AMDGPU_DEVICE_TAIL_B], sizeof(tail));
   assert_int_equal(info.head.num_shader_engines, 6);
   assert_int_equal(info.head.cu_active_number, 78);
   assert_memory_equal(info.head.cu_bitmap, cu_bitmap, sizeof(cu_bitmap));
   assert_int_equal(info.head.enabled_rb_pipes_mask, 0xfff0ff);
   assert_int_equal(tail.gl2c_cache_size, 6144);
}

static uint64_t
query_timestamp(void)
{
   uint64_t ticks;

   assert_int_equal(
      amdgpu_client_query(&bench.client, AMDGPU_INFO_TIMESTAMP, &ticks, sizeof(ticks)), 0);
   return ticks;
}

static void
time_passes_with_work_and_with_the_host(void **state)
{
   const uint64_t *stamps = (const uint64_t *)bench.data.words;
   uint64_t before = query_timestamp();

   usleep(1000);
   for (unsigned i = 0; i < 2; i++) {
      EMIT(&bench.gfx, RELEASE_MEM, V_028A90_BOTTOM_OF_PIPE_TS,
           EOP_DATA_SEL(EOP_DATA_SEL_TIMESTAMP), HALVES(bench_get_address(2 * i)), 0, 0, 0);
      emit_dispatch(&bench.gfx, 4 * 256);
   }
   bench_run(&bench.gfx);

   assert_true(stamps[0] >= before + 1000 * bench.chip->platform->reference_mhz);
   assert_int_equal(stamps[1] - stamps[0], 5 * SIM_AMD_WORK_UNIT_CLK / 20);
   assert_true(query_timestamp() > stamps[1]);
}

static void
a_refused_buffer_takes_no_room(void **state)
{
   union drm_amdgpu_gem_create large = {.in.bo_size = 1 << 30}, small = {.in.bo_size = 4096};
   struct rlimit old;

   signal(SIGXFSZ, SIG_IGN);
   assert_int_equal(getrlimit(RLIMIT_FSIZE, &old), 0);
   assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 30, old.rlim_max}), 0);
   assert_int_equal(CALL(AMDGPU_GEM_CREATE, &large), -ENOMEM);
   assert_int_equal(CALL(AMDGPU_GEM_CREATE, &small), 0);
   assert_int_equal(setrlimit(RLIMIT_FSIZE, &old), 0);
}

static void
statx_gives_the_nodes_group(void **state)
{
   struct statx status;

   assert_int_equal(statx(AT_FDCWD, "/dev/dri/renderD128", 0, STATX_GID, &status), 0);
   assert_int_equal(status.stx_gid, 44);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      BENCH_TEST(every_kind_of_dependency_orders_jobs),
      BENCH_TEST(unordered_jobs_overlap),
      BENCH_TEST(a_gang_finishes_together),
      BENCH_TEST(sync_files_merge_and_poll),
      BENCH_TEST(a_timeline_advances_in_order),
      BENCH_TEST(the_user_fence_gets_the_sequence_number),
      BENCH_TEST(bad_submissions_get_linuxs_errors),
      BENCH_TEST(the_pstate_has_one_owner_until_its_file_is_closed),
      BENCH_TEST(a_shared_buffer_keeps_its_handle),
      BENCH_TEST(the_topology_is_packed_as_linux_does),
      BENCH_TEST(time_passes_with_work_and_with_the_host),
      BENCH_TEST(a_refused_buffer_takes_no_room),
      BENCH_TEST(statx_gives_the_nodes_group),
   };

   setenv("GPUPROF_SIM_INJECT", "node_group=44", true);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
