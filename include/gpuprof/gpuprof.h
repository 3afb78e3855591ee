/* SPDX-License-Identifier: MIT */

/**
 * gpuprof programs a GPU's performance counters for a driver, and reads the results.
 *
 *    chip -> catalog -> plan -> stream -> writer -> capture -> reader
 *
 * A chip says what the GPU is and a catalog what it can count. A plan fits a choice of counters
 * into the hardware. A stream carries that plan out around one job, in memory and command space
 * that the driver lends. Where the kernel does the sampling, a monitor takes the stream's place,
 * and a query gives totals over a range of commands. Each goes to a file or straight to a reader.
 *
 * Throughout the API:
 *
 *  - Unless it says otherwise, a function that returns int gives 0, or logs one error with the
 *    cause and the fix and gives a negative errno. A failure creates nothing, and leaves the
 *    pointer for a new object untouched; other outputs then mean nothing.
 *  - What a function creates or opens is the caller's, to destroy or close. Given NULL, those do
 *    nothing. An object must outlive those created from it.
 *  - Structs, strings and arrays that are passed in are not kept. The data of a callback is.
 *  - Threads may share an object that they pass as const, and then call its log at the same time.
 *    Otherwise the caller serialises.
 *  - A struct that the caller fills starts with struct_size, its sizeof. Later releases append
 *    members, for which zero keeps the old behaviour. The few without one never change.
 *  - A struct or string that the library returns by pointer lives as long as its object, and
 *    such a struct may grow.
 */

#ifndef GPUPROF_H
#define GPUPROF_H

#include <gpuprof/base.h>
#include <gpuprof/capture.h>
#include <gpuprof/catalog.h>
#include <gpuprof/chip.h>
#include <gpuprof/code.h>
#include <gpuprof/filter.h>
#include <gpuprof/marker.h>
#include <gpuprof/monitor.h>
#include <gpuprof/pc_samples.h>
#include <gpuprof/plan.h>
#include <gpuprof/query.h>
#include <gpuprof/sampler.h>
#include <gpuprof/stream.h>
#include <gpuprof/trace.h>
#include <gpuprof/writer.h>

/* A vendor's header is installed only if the library was built with that vendor. */
#if __has_include(<gpuprof/amd.h>)
#include <gpuprof/amd.h>
#endif
#if __has_include(<gpuprof/intel.h>)
#include <gpuprof/intel.h>
#endif

#endif
