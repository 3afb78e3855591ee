/* SPDX-License-Identifier: MIT */

/* A small user of amdgpu's ioctls, for tests that drive the virtual GPU with no driver between.
 * Functions that return int give 0 or a negative errno.
 */

#ifndef TESTS_PROGRAMS_AMDGPU_CLIENT_H
#define TESTS_PROGRAMS_AMDGPU_CLIENT_H

#include <amdgpu_drm.h>
#include <stddef.h>
#include <stdint.h>

#define AMDGPU_CLIENT_MAX_BUFFERS 64

struct amdgpu_client {
   int fd;
   uint32_t context; /* the one that amdgpu_client_open() made */
   uint64_t next_address;
   /* The live buffers that are not always valid. Every job lists them. */
   struct drm_amdgpu_bo_list_entry listed[AMDGPU_CLIENT_MAX_BUFFERS];
   unsigned num_listed;
};

struct amdgpu_client_buffer {
   uint32_t handle;
   uint64_t address, size_B;
   uint32_t *words;
};

/* One IB, and where it goes. */
struct amdgpu_client_job {
   uint32_t context; /* 0 for the client's own */
   uint32_t ip_type, ring;
   const struct amdgpu_client_buffer *ib;
   uint32_t size_dw; /* the buffer needs room to pad this to a multiple of 8 */
   uint32_t ib_flags;
   const struct drm_amdgpu_cs_chunk *chunks; /* any others */
   unsigned num_chunks;
};

int
amdgpu_client_open(struct amdgpu_client *client);
void
amdgpu_client_close(struct amdgpu_client *client);
int
amdgpu_client_ioctl(const struct amdgpu_client *client, unsigned long request, void *argument);
int
amdgpu_client_query(const struct amdgpu_client *client, uint32_t query, void *result,
                    uint32_t size_B);

int
amdgpu_client_create_context(const struct amdgpu_client *client, uint32_t *context);
int
amdgpu_client_destroy_context(const struct amdgpu_client *client, uint32_t context);
int
amdgpu_client_set_pstate(const struct amdgpu_client *client, uint32_t context, uint32_t pstate);

/* `operation` is AMDGPU_VM_OP_RESERVE_VMID or AMDGPU_VM_OP_UNRESERVE_VMID. */
int
amdgpu_client_vm(const struct amdgpu_client *client, uint32_t operation);

/* Reserves the VMID and sets the peak pstate, as SPM needs. */
int
amdgpu_client_begin_profiling(const struct amdgpu_client *client);

/* A zeroed buffer, mapped for the GPU and the CPU. `flags` are AMDGPU_GEM_CREATE_*. */
int
amdgpu_client_create_buffer(struct amdgpu_client *client, uint64_t size_B, uint64_t flags,
                            struct amdgpu_client_buffer *buffer);
void
amdgpu_client_destroy_buffer(struct amdgpu_client *client, struct amdgpu_client_buffer *buffer);

/* Pads the IB with NOPs and submits it. */
int
amdgpu_client_submit(const struct amdgpu_client *client, const struct amdgpu_client_job *job,
                     struct drm_amdgpu_fence *fence);

/* Returns -ETIME if the job has not finished in time. */
int
amdgpu_client_wait(const struct amdgpu_client *client, const struct drm_amdgpu_fence *fence,
                   unsigned timeout_ms);

/* Submits the job and waits for it. */
int
amdgpu_client_run(const struct amdgpu_client *client, const struct amdgpu_client_job *job);

#endif
