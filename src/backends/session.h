/* SPDX-License-Identifier: MIT */

/* The one session of a process, whichever devices and threads feed it.
 *
 * An API backend reports frames and submits, and learns which are selected. A way into the driver
 * samples their jobs and hands them over. A worker thread waits for the jobs, writes them, and
 * completes the file once the trigger is spent, the file is full or the process exits. A program
 * that uses gpuprof/control.h gets a file for each of its captures. Every function is thread-safe,
 * and only gp_session_drain() waits for the GPU or the disk, as does the start of a label while
 * the samples of the last are still being read.
 */

#ifndef GP_SESSION_H
#define GP_SESSION_H

#include "backends/job.h"
#include "backends/label_watch.h"
#include "backends/trigger.h"

/* Read the options and start the worker, the first time. Returns NULL if nothing more will be
 * captured; the user has been told why.
 */
const struct gp_options *
gp_session_start(void);

/* Whether this is the child of a fork(), whose session and devices belong to its parent. */
bool
gp_session_is_inherited(void);

/* Bracket the life of a device that can be profiled. */
void
gp_session_add_device(void);

void
gp_session_remove_device(void);

/* The program has a window, so it will present frames. */
void
gp_session_expect_frames(void);

void
gp_session_end_frame(void);

/* The program was held up from then until now, in CLOCK_MONOTONIC, to get the hardware or memory
 * for a job. That does not make its frame slow.
 */
void
gp_session_excuse(uint64_t since_ns);

/* The time to give to that. The clock is read only if frames are being timed. */
uint64_t
gp_session_begin_excuse(void);

/* A label that was inserted on a queue. AmdFrameBegin and AmdFrameEnd mark frames. */
void
gp_session_insert_label(const char *text);

/* For an API that holds work back: flush is called on the program's thread just before the program
 * begins or ends a capture. It submits that thread's work, and ends its open submit. If the
 * thread has a context, it also starts the session and adds the device, unless that is done.
 * resume follows once the capture has begun or ended, and may open the next submit.
 */
void
gp_session_set_flush(void (*flush)(void), void (*resume)(void));

/* Whether a later submit may still be selected. */
bool
gp_session_is_selecting(void);

/* Count a submit. If it is selected, this returns true and the capture stays open until
 * gp_session_end_submit() says that all its jobs have reached the kernel. is_labelled is for
 * --label: some of its work is inside that label, as told by a struct gp_label_watch.
 */
bool
gp_session_begin_submit(bool can_be_sampled, bool is_labelled, struct gp_position *out);

void
gp_session_end_submit(uint64_t submit);

static inline struct gpuprof_job_desc
gp_describe_job(const struct gp_position *position, enum gpuprof_queue queue)
{
   return (struct gpuprof_job_desc){
      .struct_size = sizeof(struct gpuprof_job_desc),
      .frame = position->frame,
      .submit = position->submit,
      .queue = queue,
      .turn = position->turn,
   };
}

/* Ask to sample a job. If this returns true, gp_session_end_job() must follow. */
bool
gp_session_begin_job(struct gp_sampler *sampler, const struct gpuprof_job_desc *desc);

/* Hand over a submitted job. The order of these calls is the order in which the jobs run. */
void
gp_session_add_job(struct gp_job *job);

void
gp_session_end_job(void);

void
gp_session_add_gap(const struct gpuprof_job_desc *desc, enum gp_gap_reason reason);

/* Stop capturing and keep what there is, giving the user gp_get_error() as the cause. */
void
gp_session_fail(void);

/* Leave the counters to the program for good, ending any capture. The user is given the cause only
 * if a capture was asked for or has begun.
 */
void
gp_session_yield(const char *cause);

/* Wait, for a bounded time, until the jobs handed over so far are written and recycled. If they
 * were the capture's last, also wait for the file to be completed, and if no device is left, for
 * the hardware to be given back.
 */
void
gp_session_drain(void);

#endif
