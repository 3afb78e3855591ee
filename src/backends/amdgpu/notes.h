/* SPDX-License-Identifier: MIT */

/* What a backend knows about the jobs of one submit, beyond their commands. */

#ifndef GP_AMDGPU_NOTES_H
#define GP_AMDGPU_NOTES_H

#include <stdatomic.h>

#include "backends/labels.h"
#include "backends/note.h"

struct gp_amdgpu_batch;
struct gp_ledger_work;

/* How a device's notes travel: each word is the value of one carrier (see ib_copier.h). */
struct gp_amdgpu_carriers {
   uint64_t address;
   uint64_t size_B;
   /* For the device's markers. */
   uint64_t device_id;
   /* Copy the name of a pipeline that a note binds, which is "" if it has none. */
   void (*get_name)(void *data, uint64_t pipeline, char name[GPUPROF_MAX_LABEL_B]);
   void *data;
};

/* A job that is looked at but not sampled, to learn whether the carriers are recognised. */
struct gp_amdgpu_probe {
   /* The text of the label that it inserts. */
   const char *text;
   atomic_bool is_seen;
};

struct gp_amdgpu_notes {
   /* NULL if the jobs have no notes. */
   const struct gp_amdgpu_carriers *carriers;
   struct gp_amdgpu_probe *probe;
   /* The program's own queries (see meter.h), or NULL. */
   struct gp_amdgpu_batch *batch;

   /* For --per draw without carriers: the whole job is this draw or dispatch, unless it is NULL. */
   const struct gp_ledger_work *work;
   /* Any number that no other queue or context has. */
   uint64_t queue;
   /* The old ones were open during the last job too. */
   struct gp_labels queue_labels;
   /* Those that command buffers have left open. Each job brings them up to date for the next. */
   struct gp_labels command_labels;
   /* The note of a label may come after secondaries that the label came before. */
   bool has_late_labels;
   /* These two hold for the first job, which clears them. */
   struct gp_labels inserted_labels;
   bool follows_unseen_work;
};

#endif
