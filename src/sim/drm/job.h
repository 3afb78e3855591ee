/* SPDX-License-Identifier: MIT */

/* A job, and its view of memory. */

#ifndef SIM_DRM_JOB_H
#define SIM_DRM_JOB_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

#include "sim/drm/device.h"
#include "sim/drm/fence.h"
#include "util/macros.h"

struct sim_job;

enum sim_step {
   SIM_STEP_AGAIN,   /* there is more to do */
   SIM_STEP_WAITING, /* the same packet must be tried again later */
   SIM_STEP_DONE,
};

struct sim_job_ops {
   void (*begin)(struct sim_job *job);
   /* Executes one packet. */
   enum sim_step (*step)(struct sim_job *job);
   /* Called for a job that ran to its end or to a fault, before its fence is signalled. */
   void (*end)(struct sim_job *job);
   /* The device was lost in this job. It and all its others are cancelled. */
   void (*reset_device)(struct sim_job *job);
   void (*destroy)(struct sim_job *job);
};

struct sim_job {
   struct sim_job *next;
   const struct sim_job_ops *ops;
   struct sim_file *file;
   const struct sim_vm *vm; /* all of it is resident; NULL for the file's, and the buffers listed */
   struct sim_queue *queue;
   uint64_t id;       /* in the machine, from 1 */
   uint64_t sequence; /* in the queue */
   struct sim_fence dependencies;
   struct sim_fence gang;      /* jobs that must finish before this one counts as finished */
   struct gp_array buffer_ids; /* of the buffers it lists, in order once it is submitted */
   int64_t resume_ns;          /* it does nothing until then */
   bool faulted;
};

/* Says something of the job in a report of this kind, and in the trace. */
void
sim_job_report(const struct sim_job *job, const char *kind, const char *format, va_list arguments)
   PRINTFLIKE(3, 0);

/* Reports a fault, which ends the job. */
void
sim_job_fault(struct sim_job *job, const char *format, ...) PRINTFLIKE(2, 3);

/* Adds a line to the trace, after a comment if the line before was another job's. */
void
sim_job_trace(const struct sim_job *job, const char *format, ...) PRINTFLIKE(2, 3);

void
sim_job_sort_buffers(struct sim_job *job);

/* These fault and return false if the job may not touch the range. `what` names it for that. */
bool
sim_job_read(struct sim_job *job, const char *what, uint64_t address, void *to, size_t size_B);
bool
sim_job_write(struct sim_job *job, const char *what, uint64_t address, const void *from,
              size_t size_B);

/* For a unit that writes through its owner's address space, whoever's work it sees. A fault ends
 * the job only if that is the owner's.
 */
bool
sim_job_write_for(struct sim_job *job, struct sim_file *owner, const char *what, uint64_t address,
                  const void *from, size_t size_B);

/* As sim_job_read(), but without the fault. */
bool
sim_job_peek(const struct sim_job *job, uint64_t address, void *to, size_t size_B);

#endif
