/* SPDX-License-Identifier: MIT */

/** A capture is a recording, in any format that gpuprof knows. A reader turns it into values. */

#ifndef GPUPROF_CAPTURE_H
#define GPUPROF_CAPTURE_H

#include <gpuprof/writer.h>

GPUPROF_BEGIN_DECLS

struct gpuprof_capture;
struct gpuprof_reader;

/** No string is NULL; what is not known is "" or 0. The strings are as the file has them. */
struct gpuprof_capture_info {
   /** Such as "gpuprof", "rgp" or "csv"; "" for a capture of a stream or a result. */
   const char *format;
   const char *program;
   /** What the file calls the GPU, and its chip: NULL if that is unknown or not supported. */
   const char *gpu_name;
   const struct gpuprof_chip *chip;

   /** Where counters are never reset, a sample is a pair of consecutive reports, or a result. */
   uint64_t num_samples;
   uint32_t interval_clocks;
   /** What is wrong with any part of it, as enum gpuprof_flag bits. */
   uint32_t flags;

   /** The jobs that were sampled, and those of them that ended before their first sample. */
   uint64_t num_jobs;
   uint64_t num_short_jobs;
   uint64_t first_frame;
   uint64_t last_frame;
   uint64_t first_submit;
   uint64_t last_submit;

   /** These count everything, while the getters below list only the first of many. */
   uint64_t num_unmeasured_jobs;
   uint64_t num_chunks;
   uint64_t num_defects;

   /**
    * The share of the jobs' time, from 0 to 1, that came after their last samples. A large one
    * flags the totals as lost.
    */
   double unsampled_share;

   /** The metric set that was measured, and the format of its reports. */
   const char *set_name;
   const char *set_guid;
   const char *report_format;
   /** The time between periodic reports, and the GPU's clock over all samples; 0 if unknown. */
   double interval_ns;
   double mean_clock_hz;
   /** How often reports went missing. */
   uint64_t num_losses;
   /** Those that gpuprof_capture_get_context() lists. */
   uint32_t num_contexts;
   /** Each sample is the result of the queries of one range. */
   bool has_results;
   /** Whether the first and last of each, above, are known. */
   bool has_frames;
   bool has_submits;

   /** See trace.h and code.h. */
   uint32_t num_trace_pieces;
   uint32_t num_codes;

   /** For results: the passes that took turns, and whether any range is a label, or a draw. */
   uint32_t num_passes;
   bool has_labels;
   bool has_draws;

   /** Under a filter, the time of the earliest PC sample or dispatch, whether it passes or not. */
   bool has_pc_start;
   uint64_t pc_start_ns;

   /** The GPU's timestamp from which samples and ranges count; 0 if unknown, or for reports. */
   uint64_t start_ticks;
   /** The time that the machine had been suspended: CLOCK_BOOTTIME less CLOCK_MONOTONIC. */
   bool has_suspended_ns;
   uint64_t suspended_ns;
};

/** The id of the time when no context ran, and of all time on a GPU that does not name them. */
#define GPUPROF_NO_CONTEXT UINT32_MAX

/** A context, by the id that the hardware has for it. */
struct gpuprof_context {
   uint32_t id;
   uint64_t num_samples;
   double duration_ns;
};

/** The jobs that ran unmeasured for one reason, and the first of them. */
struct gpuprof_gap {
   const char *reason;
   uint64_t num_jobs;
   uint64_t frame;
   uint64_t submit;
};

/** A part of a file that other tools also write. */
struct gpuprof_chunk {
   /** "unknown" for a type that has no name. */
   const char *name;
   uint32_t type;
   uint16_t major_version;
   uint16_t minor_version;
   uint64_t offset_B;
   uint64_t size_B;
   /** The capture takes nothing from it. */
   bool skipped;
};

/** Damage to a file. */
struct gpuprof_defect {
   const char *chunk;
   const char *reason;
   uint64_t offset_B;
};

/** What files of other tools do not say. A file that says it itself takes no notice. */
struct gpuprof_capture_desc {
   size_t struct_size;
   /** The folder of metric sets, as for gpuprof_catalog_load_metrics(). */
   const char *metrics;
   /** For an .mdapi dump: the name of its chip, and its metric set or counters of it. */
   const char *chip;
   const char *counters;
   /** The dump's structs are of frames, not of submits. */
   bool per_frame;

   /** "att", "mdapi" or "csv", for a file whose magic number and extension do not tell. */
   const char *format;
   /**
    * NULL, or for each path a regular file to read in its place, or -1. They stay the caller's.
    * Such a file may have no extension, so its first bytes may also tell its format.
    */
   const int *fds;
   /** More counters over the captured events. Those that they allow are shown by default. */
   const char *counter_file;

   /**
    * NULL, or called after each read from the file for as long as the capture is open, by the
    * thread that reads. Opening, each reader and each export go through the file anew.
    */
   void (*progress)(void *data, uint64_t offset_B, uint64_t size_B);
   void *progress_data;
};

/**
 * Open a .gpuprof, .rgp or .record file, recognised by its content. rocprofv3's CSV of PC samples
 * is recognised by its name. Damage is not a failure: each defect is logged as a warning, and what
 * is sound is read.
 */
GPUPROF_API int
gpuprof_capture_open(const char *path, const struct gpuprof_log *log, struct gpuprof_capture **out);

/**
 * The same, also for an .mdapi dump, which is recognised by its name. Returns -ENOKEY if the desc
 * lacks what the file needs.
 */
GPUPROF_API int
gpuprof_capture_open_with(const char *path, const struct gpuprof_capture_desc *desc,
                          const struct gpuprof_log *log, struct gpuprof_capture **out);

/** Read a finished job without a file. The stream must not run again while the capture is open. */
GPUPROF_API int
gpuprof_capture_create_from_stream(const struct gpuprof_stream *stream,
                                   struct gpuprof_capture **out);

/** Read a copy of a result, as one sample. Its plan must outlive the capture. */
GPUPROF_API int
gpuprof_capture_create_from_result(const struct gpuprof_result *result,
                                   struct gpuprof_capture **out);

GPUPROF_API const struct gpuprof_capture_info *
gpuprof_capture_get_info(const struct gpuprof_capture *capture);

/** Whether a reader would know this name. It may still lack the events. Quick, and logs nothing. */
GPUPROF_API bool
gpuprof_capture_knows_counter(const struct gpuprof_capture *capture, const char *name);

/** Each gives NULL past the last. */
GPUPROF_API const struct gpuprof_context *
gpuprof_capture_get_context(const struct gpuprof_capture *capture, uint32_t index);

GPUPROF_API const struct gpuprof_gap *
gpuprof_capture_get_gap(const struct gpuprof_capture *capture, uint32_t index);

GPUPROF_API const struct gpuprof_chunk *
gpuprof_capture_get_chunk(const struct gpuprof_capture *capture, uint32_t index);

GPUPROF_API const struct gpuprof_defect *
gpuprof_capture_get_defect(const struct gpuprof_capture *capture, uint32_t index);

/** The frames that the capture was taken for, in their order. */
GPUPROF_API const struct gpuprof_slow_frame *
gpuprof_capture_get_slow_frame(const struct gpuprof_capture *capture, uint32_t index);

/** Of many, only some are kept. Pairs of reports have a batch's cpu_ns instead. */
GPUPROF_API const struct gpuprof_clocks *
gpuprof_capture_get_clocks(const struct gpuprof_capture *capture, uint32_t index);

/**
 * Write the capture in the format that the path's extension names. Returns -EEXIST if the file
 * exists and force is not set. A failure leaves no file behind.
 */
GPUPROF_API int
gpuprof_capture_export(const struct gpuprof_capture *capture, const char *path, bool force);

/**
 * Whether a capture of the plan could be exported to the path, going by its extension alone.
 * Returns -EINVAL if that is of no format, and -ENOTSUP if the format cannot hold it.
 */
GPUPROF_API int
gpuprof_plan_check_export(const struct gpuprof_plan *plan, const char *path);

GPUPROF_API void
gpuprof_capture_close(struct gpuprof_capture *capture);

/** What a reader gives a row for. */
enum gpuprof_rows {
   GPUPROF_ROWS_SAMPLES,
   /** These two are ranges. There are none unless the capture has_frames, or has_submits. */
   GPUPROF_ROWS_FRAMES,
   GPUPROF_ROWS_SUBMITS,
   /** This needs a capture of a monitor. */
   GPUPROF_ROWS_CONTEXTS,
   /**
    * The ranges of results, or those that the markers of a thread trace give, even without
    * counters: labels, draws and dispatches, or all three. They are in the order in which they
    * began, except that in a trace a label around very many others may follow them.
    */
   GPUPROF_ROWS_LABELS,
   GPUPROF_ROWS_DRAWS,
   GPUPROF_ROWS_MARKED,
};

/** A part of a program's work. Members may be added at the end. */
struct gpuprof_range {
   enum gpuprof_range_kind kind;
   /** How many labels are around it. */
   uint32_t depth;
   /** A frame's or submit's number. Labels count from 0, as do draws and dispatches together. */
   uint64_t index;
   /** Its own label or the innermost around it, else pipeline_name, else the hash, else "". */
   const char *name;
   /** "" if it has none. */
   const char *pipeline_name;
   /** What is wrong with its times and waves, as enum gpuprof_flag bits. */
   uint32_t flags;

   /** Which of the members below are known. */
   bool has_frame;
   bool has_submit;
   bool has_trace;
   bool has_pipeline;
   bool has_groups;

   /** Where it began. */
   uint64_t frame;
   uint64_t submit;
   /** From the start of the capture. Any of these three may be NaN, for unknown. */
   double begin_ns;
   double end_ns;
   /** Without the time between its jobs. */
   double duration_ns;
   /** From the trace: the same in shader clocks, and the waves that it launched on all engines. */
   uint64_t duration_clocks;
   uint64_t num_waves;
   uint64_t pipeline_hash;
   /** The size of a dispatch. */
   uint32_t groups[3];
};

struct gpuprof_reader_desc {
   size_t struct_size;
   /** A comma list of counters, groups and raw events; NULL for those that were captured. */
   const char *counters;
   /** Give the values behind the counters instead: a column for each event and instance. */
   bool raw;
   /** Count only what ran in this context. */
   bool one_context;
   uint32_t context;
   enum gpuprof_rows rows;
   /** Give the ranges of a thread trace alone, with no columns. */
   bool without_counters;
   /** Read all of the capture, though it has a filter; see filter.h. */
   bool unfiltered;
};

/** One counter over the rows of a batch. An unknown value is NaN. */
struct gpuprof_column {
   const double *values;
   /** enum gpuprof_flag bits, for each value. */
   const uint16_t *flags;
};

/** Consecutive rows. */
struct gpuprof_batch {
   uint32_t num_rows;
   /**
    * When each sample was taken, counted from the start of the capture. It never decreases. NULL
    * if the rate of the capture's clock is unknown, and for the ranges of streams and traces.
    */
   const uint64_t *time_ns;
   /** How long the GPU was measured for each row; NaN if unknown. */
   const double *duration_ns;
   /** One for each counter of the reader. */
   const struct gpuprof_column *columns;
   /**
    * The index of each range; for pairs of reports and for contexts, the context. NULL
    * for the samples of streams.
    */
   const uint64_t *ids;
   /** When each pair of reports ended, in CLOCK_MONOTONIC. It never decreases. NULL if unknown. */
   const uint64_t *cpu_ns;
   /** NULL unless the rows are ranges or results. */
   const struct gpuprof_range *const *ranges;
};

/**
 * desc may be NULL, for the samples of the captured counters. Returns -ENOENT for a counter that is
 * unknown or needs an event that was not captured, and -ENODATA or -ENOTSUP for rows or counters of
 * a kind that the capture does not have. Each thread needs a reader of its own.
 */
GPUPROF_API int
gpuprof_reader_create(const struct gpuprof_capture *capture, const struct gpuprof_reader_desc *desc,
                      struct gpuprof_reader **out);

/** NULL past the last counter. */
GPUPROF_API const struct gpuprof_counter_info *
gpuprof_reader_get_counter(const struct gpuprof_reader *reader, uint32_t index);

/** The next rows, valid until the reader is used again. *out is NULL after the last. */
GPUPROF_API int
gpuprof_reader_next(struct gpuprof_reader *reader, const struct gpuprof_batch **out);

/**
 * Each counter over the whole capture, as a batch of one row. A ratio is that of the totals, not
 * an average of ratios. This reads whatever samples are left. Of nested results only the outermost
 * count, and each of several passes is scaled up to all turns, which flags the values as multipass.
 */
GPUPROF_API int
gpuprof_reader_get_totals(struct gpuprof_reader *reader, const struct gpuprof_batch **out);

GPUPROF_API void
gpuprof_reader_destroy(struct gpuprof_reader *reader);

GPUPROF_END_DECLS

#endif
