/* SPDX-License-Identifier: MIT */

/* amdgpu NODE FILE: a driver for RDNA GPUs that can only dispatch an empty shader. It samples and
 * traces one dispatch into FILE, and counts the waves of another. See docs/embedding.md.
 */

#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <stdlib.h>

#include "example.h"

/* Packets and registers are those of Mesa's src/amd/common/sid.h and src/amd/registers. */
#define PKT3(opcode, size_dw) (0xc0000000 | ((size_dw)-1) << 16 | (opcode) << 8)
#define SET_SH_REG(reg, n)    PKT3(0x76, (n) + 1), ((reg)-0xb000) / 4
#define NOP                   0xffff1000

struct driver {
   amdgpu_device_handle device;
   amdgpu_context_handle context;
   struct gpuprof_buffer shader, ib;
   uint32_t ib_size_dw;
};

struct handles {
   amdgpu_bo_handle bo;
   amdgpu_va_handle va;
};

/* Buffers that are always valid need no list. */
static int
create_buffer(void *data, uint64_t size_B, struct gpuprof_buffer *out)
{
   const struct driver *driver = data;
   struct amdgpu_bo_alloc_request request = {(size_B + 4095) / 4096 * 4096, 4096,
                                             AMDGPU_GEM_DOMAIN_GTT,
                                             AMDGPU_GEM_CREATE_VM_ALWAYS_VALID};
   struct handles *handles = out->handle = malloc(sizeof(*handles));

   CHECK(handles ? 0 : -1);
   CHECK(amdgpu_bo_alloc(driver->device, &request, &handles->bo));
   CHECK(amdgpu_va_range_alloc(driver->device, amdgpu_gpu_va_range_general, request.alloc_size,
                               4096, 0, &out->gpu_address, &handles->va, 0));
   CHECK(
      amdgpu_bo_va_op(handles->bo, 0, request.alloc_size, out->gpu_address, 0, AMDGPU_VA_OP_MAP));
   return amdgpu_bo_cpu_map(handles->bo, &out->map);
}

static void
destroy_buffer(void *data, const struct gpuprof_buffer *buffer)
{
   struct handles *handles = buffer->handle;

   amdgpu_bo_free(handles->bo);
   amdgpu_va_range_free(handles->va);
   free(handles);
}

static uint32_t *
reserve(void *data, void *command_buffer, uint32_t size_dw)
{
   struct driver *driver = data;

   driver->ib_size_dw += size_dw;
   return (uint32_t *)driver->ib.map + driver->ib_size_dw - size_dw;
}

static void
dispatch(struct driver *driver, uint32_t num_groups)
{
   const uint64_t address = driver->shader.gpu_address;
   /* clang-format off */
   const uint32_t packets[] = {
      SET_SH_REG(0xb810, 6), 0, 0, 0, 64, 1, 1,            /* start, and threads in a group */
      SET_SH_REG(0xb830, 2), address >> 8, address >> 40,  /* PGM_LO and _HI */
      SET_SH_REG(0xb848, 2), 0, 0,                         /* PGM_RSRC1 and 2 */
      SET_SH_REG(0xb854, 6), 0, ~0u, ~0u, 0, ~0u, ~0u,     /* no limits, all CUs, no scratch */
      PKT3(0x15, 4) | 2, num_groups, 1, 1, 1,              /* DISPATCH_DIRECT, in wave64 */
   };
   /* clang-format on */

   memcpy(reserve(driver, NULL, sizeof(packets) / 4), packets, sizeof(packets));
}

static void
submit_and_wait(struct driver *driver)
{
   while (driver->ib_size_dw % 8)
      *reserve(driver, NULL, 1) = NOP;

   struct amdgpu_cs_ib_info ib = {0, driver->ib.gpu_address, driver->ib_size_dw};
   struct amdgpu_cs_request job = {.ip_type = AMDGPU_HW_IP_COMPUTE, .number_of_ibs = 1, .ibs = &ib};
   CHECK(amdgpu_cs_submit(driver->context, 0, &job, 1));

   struct amdgpu_cs_fence fence = {driver->context, job.ip_type, .fence = job.seq_no};
   CHECK(amdgpu_cs_query_fence_status(&fence, AMDGPU_TIMEOUT_INFINITE, 0, &(uint32_t){0}));
   driver->ib_size_dw = 0;
}

static void
mark(struct driver *driver, const struct gpuprof_chip *chip, struct gpuprof_marker marker)
{
   marker.struct_size = sizeof(marker);
   const uint32_t size_dw = gpuprof_marker_get_size_dw(chip, &marker, GPUPROF_QUEUE_COMPUTE);

   gpuprof_marker_emit(chip, &marker, GPUPROF_QUEUE_COMPUTE, reserve(driver, NULL, size_dw));
}

static void
capture(struct driver *driver, const struct gpuprof_chip *chip,
        const struct gpuprof_catalog *catalog, const char *path)
{
   const struct gpuprof_driver_ops ops = {sizeof(ops), create_buffer, destroy_buffer, reserve};
   const struct gpuprof_trace_desc trace = {sizeof(trace)};
   const struct gpuprof_plan_desc desc = {sizeof(desc), "cache,Waves", .trace = &trace};
   const struct gpuprof_writer_desc file = {sizeof(file), path, "amdgpu example"};
   const struct gpuprof_job_desc job = {sizeof(job), .queue = GPUPROF_QUEUE_COMPUTE};
   struct gpuprof_plan *plan;
   struct gpuprof_stream *stream;
   struct gpuprof_writer *writer;

   CHECK(gpuprof_plan_create(catalog, &desc, &plan));
   CHECK(gpuprof_stream_create(plan, 1 << 20, &ops, driver, &stream));

   gpuprof_stream_emit(stream, GPUPROF_PACKETS_SETUP, job.queue, NULL);
   gpuprof_stream_emit(stream, GPUPROF_PACKETS_START, job.queue, NULL);
   mark(driver, chip,
        (struct gpuprof_marker){.kind = GPUPROF_MARKER_WORK, .code = GPUPROF_WORK_DISPATCH});
   dispatch(driver, 1000);
   mark(driver, chip, (struct gpuprof_marker){.kind = GPUPROF_MARKER_WORK_LAUNCHED});
   gpuprof_stream_emit(stream, GPUPROF_PACKETS_STOP, job.queue, NULL);
   submit_and_wait(driver);

   CHECK(gpuprof_writer_create(plan, &file, &writer));
   CHECK(gpuprof_writer_add_stream(writer, stream, &job));
   CHECK(gpuprof_writer_close(writer));
   gpuprof_stream_destroy(stream);
   gpuprof_plan_destroy(plan);
}

static void
query(struct driver *driver, const struct gpuprof_catalog *catalog)
{
   const struct gpuprof_plan_desc desc = {sizeof(desc), "Waves", .for_queries = true};
   const enum gpuprof_queue queue = GPUPROF_QUEUE_COMPUTE;
   struct gpuprof_plan *plan;
   struct gpuprof_buffer memory;

   CHECK(gpuprof_plan_create(catalog, &desc, &plan));
   CHECK(create_buffer(driver, gpuprof_plan_get_query_size_B(plan), &memory));
   memset(memory.map, 0, gpuprof_plan_get_query_size_B(plan));

   const struct gpuprof_query_desc query = {sizeof(query), memory.gpu_address};
   for (int point = GPUPROF_QUERY_BEGIN; point <= GPUPROF_QUERY_END; point++) {
      const uint32_t size_dw = gpuprof_plan_get_query_packets_size_dw(plan, point, queue);

      gpuprof_query_emit(plan, &query, point, queue, reserve(driver, NULL, size_dw));
      if (point == GPUPROF_QUERY_BEGIN)
         dispatch(driver, 3);
   }
   submit_and_wait(driver);

   print_query(plan, memory.map);
   destroy_buffer(driver, &memory);
   gpuprof_plan_destroy(plan);
}

int
main(int argc, char **argv)
{
   const int fd = open_node(argc, argv);
   struct driver driver = {0};
   struct gpuprof_chip *chip;
   struct gpuprof_catalog *catalog;

   CHECK(gpuprof_chip_create_from_fd(fd, &example_log, &chip));
   CHECK(gpuprof_catalog_create(chip, &catalog));
   CHECK(amdgpu_device_initialize(fd, &(uint32_t){0}, &(uint32_t){0}, &driver.device));
   CHECK(amdgpu_cs_ctx_create(driver.device, &driver.context));
   CHECK(create_buffer(&driver, 1 << 20, &driver.ib));
   CHECK(create_buffer(&driver, 4096, &driver.shader));

   const bool is_gfx10 = !strncmp(gpuprof_chip_get_info(chip)->generation, "gfx10", 5);
   *(uint32_t *)driver.shader.map = is_gfx10 ? 0xbf810000 : 0xbfb00000; /* s_endpgm */

   /* Hold both until the last profiled job has ended. Freeing the context restores the clocks. */
   CHECK(amdgpu_vm_reserve_vmid(driver.device, 0));
   CHECK(amdgpu_cs_ctx_stable_pstate(driver.context, AMDGPU_CTX_OP_SET_STABLE_PSTATE,
                                     AMDGPU_CTX_STABLE_PSTATE_PEAK, NULL));
   capture(&driver, chip, catalog, argv[2]);
   query(&driver, catalog);
   amdgpu_cs_ctx_free(driver.context);
   amdgpu_vm_unreserve_vmid(driver.device, 0);

   destroy_buffer(&driver, &driver.shader);
   destroy_buffer(&driver, &driver.ib);
   amdgpu_device_deinitialize(driver.device);
   gpuprof_catalog_destroy(catalog);
   gpuprof_chip_destroy(chip);
   return 0;
}
