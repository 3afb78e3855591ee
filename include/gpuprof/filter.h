/* SPDX-License-Identifier: MIT */

/**
 * Reading a part of a capture. A filter holds for all that is read from the capture afterwards:
 * readers' rows and totals, the decoded trace, and PC samples. Times keep their origin.
 */

#ifndef GPUPROF_FILTER_H
#define GPUPROF_FILTER_H

#include <gpuprof/capture.h>

GPUPROF_BEGIN_DECLS

struct gpuprof_filter_desc {
   size_t struct_size;
   /**
    * A window on the axis of a batch's time_ns; a to_ns of 0 leaves it open. It has the samples,
    * results and instructions after from_ns and up to to_ns, so adjacent windows add up. It has
    * each range and wave that ran during it, whole.
    */
   uint64_t from_ns;
   uint64_t to_ns;
   /**
    * Names, or patterns as for fnmatch(). They choose the ranges whose name or pipeline_name
    * matches, and all inside a label that does. Frames and submits then hold only those.
    */
   const char *const *names;
   uint32_t num_names;
   /** To choose PC samples by name: the kernel at an address, valid until the next call. */
   const char *(*get_kernel_name)(void *data, uint32_t code, uint64_t vaddr);
   void *data;
};

/**
 * Set the filter, once, before any reader is created. This reads the whole capture. Its info, which
 * must be asked for again, and its contexts then count only the samples that pass, and it can no
 * longer be exported.
 *
 * Returns -ENOTSUP if the capture lacks the times or names, and -ENODATA if nothing passes; it then
 * has no filter. Returns -EBUSY if it has one already.
 */
GPUPROF_API int
gpuprof_capture_set_filter(struct gpuprof_capture *capture, const struct gpuprof_filter_desc *desc);

GPUPROF_END_DECLS

#endif
