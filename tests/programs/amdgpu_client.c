/* SPDX-License-Identifier: MIT */

#include "amdgpu_client.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "registers/amd_pm4.h"
#include "util/macros.h"

/* In the upper half, as drivers' addresses are. */
#define FIRST_ADDRESS   UINT64_C(0xffff800100000000)
#define PAGE_B          4096
#define IB_ALIGNMENT_DW 8
#define RUN_TIMEOUT_MS  60000

int
amdgpu_client_ioctl(const struct amdgpu_client *client, unsigned long request, void *argument)
{
   return ioctl(client->fd, request, argument) ? -errno : 0;
}

/* These jobs are not safe on hardware, so any other GPU is refused. */
static int
check_virtual(const struct amdgpu_client *client)
{
   char description[32] = "";
   struct drm_version version = {.desc = description, .desc_len = sizeof(description) - 1};

   int result = amdgpu_client_ioctl(client, DRM_IOCTL_VERSION, &version);
   return result || !strcmp(description, "gpuprof virtual GPU") ? result : -ENODEV;
}

int
amdgpu_client_open(struct amdgpu_client *client)
{
   *client = (struct amdgpu_client){
      .fd = open("/dev/dri/renderD128", O_RDWR | O_CLOEXEC),
      .next_address = FIRST_ADDRESS,
   };
   if (client->fd < 0)
      return -errno;

   int result = check_virtual(client);
   if (!result)
      result = amdgpu_client_create_context(client, &client->context);
   if (result)
      amdgpu_client_close(client);
   return result;
}

void
amdgpu_client_close(struct amdgpu_client *client)
{
   close(client->fd);
   client->fd = -1;
}

int
amdgpu_client_query(const struct amdgpu_client *client, uint32_t query, void *result,
                    uint32_t size_B)
{
   struct drm_amdgpu_info args = {(uintptr_t)result, size_B, query};
   return amdgpu_client_ioctl(client, DRM_IOCTL_AMDGPU_INFO, &args);
}

int
amdgpu_client_create_context(const struct amdgpu_client *client, uint32_t *context)
{
   union drm_amdgpu_ctx args = {.in.op = AMDGPU_CTX_OP_ALLOC_CTX};

   int result = amdgpu_client_ioctl(client, DRM_IOCTL_AMDGPU_CTX, &args);
   *context = args.out.alloc.ctx_id;
   return result;
}

int
amdgpu_client_destroy_context(const struct amdgpu_client *client, uint32_t context)
{
   union drm_amdgpu_ctx args = {.in = {.op = AMDGPU_CTX_OP_FREE_CTX, .ctx_id = context}};
   return amdgpu_client_ioctl(client, DRM_IOCTL_AMDGPU_CTX, &args);
}

int
amdgpu_client_set_pstate(const struct amdgpu_client *client, uint32_t context, uint32_t pstate)
{
   union drm_amdgpu_ctx args = {.in = {AMDGPU_CTX_OP_SET_STABLE_PSTATE, pstate, context}};
   return amdgpu_client_ioctl(client, DRM_IOCTL_AMDGPU_CTX, &args);
}

int
amdgpu_client_vm(const struct amdgpu_client *client, uint32_t operation)
{
   union drm_amdgpu_vm args = {.in.op = operation};
   return amdgpu_client_ioctl(client, DRM_IOCTL_AMDGPU_VM, &args);
}

int
amdgpu_client_begin_profiling(const struct amdgpu_client *client)
{
   int result = amdgpu_client_vm(client, AMDGPU_VM_OP_RESERVE_VMID);
   return result ? result
                 : amdgpu_client_set_pstate(client, client->context, AMDGPU_CTX_STABLE_PSTATE_PEAK);
}

static int
map_buffer(const struct amdgpu_client *client, struct amdgpu_client_buffer *buffer)
{
   union drm_amdgpu_gem_mmap offset = {.in.handle = buffer->handle};
   struct drm_amdgpu_gem_va mapping = {
      .handle = buffer->handle,
      .operation = AMDGPU_VA_OP_MAP,
      .flags = AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_WRITEABLE | AMDGPU_VM_PAGE_EXECUTABLE,
      .va_address = buffer->address,
      .map_size = buffer->size_B,
   };

   int result = amdgpu_client_ioctl(client, DRM_IOCTL_AMDGPU_GEM_VA, &mapping);
   if (!result)
      result = amdgpu_client_ioctl(client, DRM_IOCTL_AMDGPU_GEM_MMAP, &offset);
   if (result)
      return result;

   void *map = mmap(NULL, buffer->size_B, PROT_READ | PROT_WRITE, MAP_SHARED, client->fd,
                    (off_t)offset.out.addr_ptr);
   if (map == MAP_FAILED)
      return -errno;
   buffer->words = map;
   return 0;
}

int
amdgpu_client_create_buffer(struct amdgpu_client *client, uint64_t size_B, uint64_t flags,
                            struct amdgpu_client_buffer *buffer)
{
   union drm_amdgpu_gem_create args = {
      .in = {ALIGN_UP(size_B, PAGE_B), PAGE_B, AMDGPU_GEM_DOMAIN_GTT, flags}};

   *buffer =
      (struct amdgpu_client_buffer){.address = client->next_address, .size_B = args.in.bo_size};
   if (client->num_listed == AMDGPU_CLIENT_MAX_BUFFERS)
      return -ENOSPC;

   int result = amdgpu_client_ioctl(client, DRM_IOCTL_AMDGPU_GEM_CREATE, &args);
   if (result)
      return result;

   /* The gap makes an overrun a fault. */
   client->next_address += buffer->size_B + PAGE_B;
   buffer->handle = args.out.handle;
   if (!(flags & AMDGPU_GEM_CREATE_VM_ALWAYS_VALID))
      client->listed[client->num_listed++].bo_handle = buffer->handle;

   result = map_buffer(client, buffer);
   if (result)
      amdgpu_client_destroy_buffer(client, buffer);
   return result;
}

void
amdgpu_client_destroy_buffer(struct amdgpu_client *client, struct amdgpu_client_buffer *buffer)
{
   struct drm_amdgpu_gem_va mapping = {
      .handle = buffer->handle,
      .operation = AMDGPU_VA_OP_UNMAP,
      .va_address = buffer->address,
   };

   for (unsigned i = 0; i < client->num_listed; i++) {
      if (client->listed[i].bo_handle == buffer->handle)
         client->listed[i] = client->listed[--client->num_listed];
   }

   if (buffer->words)
      munmap(buffer->words, buffer->size_B);
   amdgpu_client_ioctl(client, DRM_IOCTL_AMDGPU_GEM_VA, &mapping);
   amdgpu_client_ioctl(client, DRM_IOCTL_GEM_CLOSE, &(struct drm_gem_close){buffer->handle});
   *buffer = (struct amdgpu_client_buffer){0};
}

int
amdgpu_client_submit(const struct amdgpu_client *client, const struct amdgpu_client_job *job,
                     struct drm_amdgpu_fence *fence)
{
   uint32_t size_dw = job->size_dw, context = job->context ? job->context : client->context;

   if (4 * ALIGN_UP((uint64_t)size_dw, IB_ALIGNMENT_DW) > job->ib->size_B)
      return -ENOSPC;
   while (size_dw % IB_ALIGNMENT_DW)
      job->ib->words[size_dw++] = PKT3_NOP_PAD;

   const struct drm_amdgpu_cs_chunk_ib ib = {
      .flags = job->ib_flags,
      .va_start = job->ib->address,
      .ib_bytes = 4 * size_dw,
      .ip_type = job->ip_type,
      .ring = job->ring,
   };
   const struct drm_amdgpu_bo_list_in list = {
      .bo_number = client->num_listed,
      .bo_info_size = sizeof(client->listed[0]),
      .bo_info_ptr = (uintptr_t)client->listed,
   };
   const struct drm_amdgpu_cs_chunk own[] = {
      {AMDGPU_CHUNK_ID_IB, sizeof(ib) / 4, (uintptr_t)&ib},
      {AMDGPU_CHUNK_ID_BO_HANDLES, sizeof(list) / 4, (uintptr_t)&list},
   };

   unsigned num_chunks = ARRAY_SIZE(own) + job->num_chunks;
   uint64_t *chunks = calloc(num_chunks, sizeof(*chunks));
   if (!chunks)
      return -ENOMEM;
   for (unsigned i = 0; i < num_chunks; i++)
      chunks[i] = (uintptr_t)(i < ARRAY_SIZE(own) ? &own[i] : &job->chunks[i - ARRAY_SIZE(own)]);

   union drm_amdgpu_cs args = {
      .in = {.ctx_id = context, .num_chunks = num_chunks, .chunks = (uintptr_t)chunks}};
   int result = amdgpu_client_ioctl(client, DRM_IOCTL_AMDGPU_CS, &args);
   *fence = (struct drm_amdgpu_fence){context, job->ip_type, 0, job->ring, args.out.handle};
   free(chunks);
   return result;
}

int
amdgpu_client_wait(const struct amdgpu_client *client, const struct drm_amdgpu_fence *fence,
                   unsigned timeout_ms)
{
   struct timespec now;

   clock_gettime(CLOCK_MONOTONIC, &now);
   union drm_amdgpu_wait_cs args = {
      .in = {
         .handle = fence->seq_no,
         .timeout = (now.tv_sec * UINT64_C(1000) + timeout_ms) * 1000000 + now.tv_nsec,
         .ip_type = fence->ip_type,
         .ring = fence->ring,
         .ctx_id = fence->ctx_id,
      }};

   int result = amdgpu_client_ioctl(client, DRM_IOCTL_AMDGPU_WAIT_CS, &args);
   return result ? result : args.out.status ? -ETIME : 0;
}

int
amdgpu_client_run(const struct amdgpu_client *client, const struct amdgpu_client_job *job)
{
   struct drm_amdgpu_fence fence;

   int result = amdgpu_client_submit(client, job, &fence);
   return result ? result : amdgpu_client_wait(client, &fence, RUN_TIMEOUT_MS);
}
