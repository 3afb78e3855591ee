/* SPDX-License-Identifier: MIT */

#ifndef GP_CAPTURE_H
#define GP_CAPTURE_H

#include "common/capture/code.h"
#include "common/capture/pc_samples.h"
#include "common/capture/sample_sums.h"
#include "common/capture/samples.h"
#include "common/capture/trace.h"
#include "common/vendor.h"

/* What a file may ask for. They bound a reader's memory, and are far above any hardware's needs. */
#define GP_MAX_SIGNALS  16384
#define GP_MAX_SERIES   2048
#define GP_MAX_CONTEXTS 4096
#define GP_MAX_ENGINES  256
#define GP_MAX_TEXT_B   (4u << 20)

#define GP_NO_SERIES UINT32_MAX

/* A column of finished values, from a tool that keeps neither formulas nor the hardware's data. */
struct gp_series {
   struct gpuprof_counter_info info;
   /* It is a term of other series, and shown only among raw values. */
   bool is_term;
   /* For a ratio, the series that holds its divisor; otherwise GP_NO_SERIES. */
   uint32_t divisor;
};

/* One of several passes. The capture itself has the layout and the catalog of the first. */
struct gp_capture_pass {
   /* Without signals if the file lacks it. */
   struct gp_layout layout;
   /* These are NULL without metric sets. */
   const char *catalog_text;
   struct gpuprof_catalog *catalog;
   const struct gp_counter_file *set;
};

struct gpuprof_capture {
   const struct gp_format *format;
   struct gpuprof_capture_info info;
   struct gpuprof_log log;

   /* For messages. */
   const char *path;
   int fd;
   uint64_t size_B;
   void (*progress)(void *data, uint64_t done_B, uint64_t total_B);
   void *progress_data;

   /* Only a .gpuprof file or a stream has samples; other formats give the signals' widths. */
   struct gp_layout layout;
   /* 0 if unknown. */
   uint64_t timestamp_hz;
   /* The flags that hold for every sample. */
   uint32_t row_flags;
   /* Each signal's, if opening has added up the samples; otherwise NULL. */
   struct gp_signal_sum *sums;
   struct gp_sample_times times;

   /* What the survey found: the first clocks, and where on the timeline the first pair begins. */
   bool has_clocks;
   struct gpuprof_clocks first_clocks;
   uint64_t first_ticks;
   /* Of struct gpuprof_context, sorted. */
   struct gp_array contexts;
   /* Of pointers to struct gp_pair_totals, in the same order. */
   struct gp_array context_totals;
   /* Of struct gpuprof_clocks: the earliest among the entries. The rest come after the place. */
   struct gp_array surveyed_clocks;
   struct gp_place after_surveyed_clocks;

   /* NULL for one pass. */
   struct gp_capture_pass *passes;
   /* What the survey found of results: bits of their kinds, and when the earliest began. */
   uint32_t result_kinds;
   uint64_t first_result_ticks;
   /* Of struct gp_late_result, by turn. */
   struct gp_array late_results;

   /* NULL without a chip. */
   const struct gpuprof_catalog *catalog;
   /* The list to read by default, or NULL for the raw signals. */
   const char *counters;
   /* The list is what the capture was made for. If not, any series are shown instead. */
   bool has_own_counters;
   /* The desc's counter file has been loaded. */
   bool has_counter_file;
   /* Its writer sampled whichever instances it liked, so a counter has to make do with those. */
   bool partial_instances;
   struct gp_array series;

   struct gp_trace trace;
   /* Of struct gp_code. */
   struct gp_array codes;
   /* Of struct gpuprof_clocks. Those among running signals are entries instead. */
   struct gp_array clocks;
   struct gp_pc_samples pc;

   /* NULL if all of it is read. */
   struct gp_filter *filter;

   /* Of struct gpuprof_slow_frame. */
   struct gp_array slow_frames;
   struct gp_array gaps;
   struct gp_array chunks;
   struct gp_array defects;
   /* The format's own. */
   const void *data;

   struct gpuprof_chip *own_chip;
   struct gpuprof_catalog *own_catalog;
   struct gpuprof_catalog *merged_catalog;
   /* The counters of own_plan, with those of a counter file. */
   struct gpuprof_catalog *extended_catalog;
   struct gpuprof_plan *own_plan;
   struct gp_array allocations;

   /* The log of the chip and catalog. While they load from a file, their errors are only kept. */
   struct gpuprof_log part_log;
   bool loading;
   /* Warnings are shown even then. */
   bool relays_warnings;
   char part_error[GP_REASON_B];
};

static inline const struct gp_layout *
gp_capture_get_layout(const struct gpuprof_capture *capture, uint32_t pass)
{
   return pass ? &capture->passes[pass].layout : &capture->layout;
}

int
gp_capture_create(const struct gp_format *format, const char *path, const struct gpuprof_log *log,
                  struct gpuprof_capture **out);

/* Give a new capture to the caller or, if result is an error, close it. Returns result. */
int
gp_capture_hand_over(struct gpuprof_capture *capture, int result, struct gpuprof_capture **out);

/* Zeroed memory and a string that live as long as the capture. NULL, logged, if out of memory. */
void *
gp_capture_allocate(struct gpuprof_capture *capture, size_t size_B);

char *
gp_capture_copy_text(struct gpuprof_capture *capture, const void *text, size_t max_size_B);

/* Open one of its files, or copy the caller's descriptor unless that is -1. Returns the descriptor.
 */
int
gp_capture_open_file(const struct gpuprof_capture *capture, const char *path, int fd,
                     uint64_t *size_B);

/* Read all of the bytes from the file, or fail. */
int
gp_capture_read(const struct gpuprof_capture *capture, uint64_t offset_B, void *data,
                size_t size_B);

/* The same, from another of its files. */
int
gp_capture_read_from(const struct gpuprof_capture *capture, int fd, uint64_t offset_B, void *data,
                     size_t size_B);

/* The same in two steps, for threads: the first calls nothing of the caller's, and the second logs
 * its error.
 */
int
gp_read_exactly(int fd, uint64_t offset_B, void *data, size_t size_B);

int
gp_capture_fail_read(const struct gpuprof_capture *capture, int error);

/* Warn of damage and list it. The chunk's name must outlive the capture. */
int
gp_capture_add_defect(struct gpuprof_capture *capture, const char *chunk, uint64_t offset_B,
                      const char *format, ...) PRINTFLIKE(4, 5);

/* The reason is copied. */
int
gp_capture_add_gap(struct gpuprof_capture *capture, const struct gpuprof_gap *gap);

int
gp_capture_add_chunk(struct gpuprof_capture *capture, const struct gpuprof_chunk *chunk);

int
gp_capture_add_clocks(struct gpuprof_capture *capture, const struct gpuprof_clocks *clocks);

/* Once the pieces have been added, say how they are decoded: by the capture's chip, if any. */
void
gp_capture_set_decoder(struct gpuprof_capture *capture);

/* Take over a chip that was created with part_log. With NULL, warn that there is none, and why. */
void
gp_capture_set_chip(struct gpuprof_capture *capture, struct gpuprof_chip *chip);

/* Load the catalog and the list that a file keeps, for a capture that has a chip, or warn and fail.
 * The list must outlive the capture.
 */
int
gp_capture_load_counters(struct gpuprof_capture *capture, const char *catalog_text,
                         const char *list);

/* The same, for any capture. If either is NULL or does not load, take the
 * chip's built-in counters, and of those the main ones that the signals allow.
 */
int
gp_capture_set_counters(struct gpuprof_capture *capture, const char *catalog_text,
                        const char *list);

/* Add the counters of a user's file, and show by default those that the signals allow. */
int
gp_capture_load_counter_file(struct gpuprof_capture *capture, const char *path);

/* Show what a plan was made for. It must outlive the capture. */
int
gp_capture_take_counters(struct gpuprof_capture *capture, const struct gpuprof_plan *plan);

/* Resolve a list in the capture's catalog, or say why it has none. */
int
gp_capture_select(const struct gpuprof_capture *capture, const char *list,
                  struct gp_selection **out);

/* Whether the chip has more instances of the event than these signals. If so, event is one. */
bool
gp_capture_find_missing_instance(const struct gpuprof_capture *capture,
                                 const struct gp_layout *layout, const uint32_t *signals,
                                 uint32_t num_signals, struct gp_event *event);

int
gp_capture_fail_missing(const struct gpuprof_capture *capture, const char *list,
                        const struct gp_event *event);

/* Complete the info of a capture of running signals or results, once its format can give entries.
 */
int
gp_capture_survey(struct gpuprof_capture *capture);

/* The index of the first listed context whose id is not lower. */
uint32_t
gp_capture_find_context(const struct gpuprof_capture *capture, uint32_t id);

#endif
