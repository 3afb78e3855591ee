/* SPDX-License-Identifier: MIT */

/* The compiler for the infix formulas of counter files; docs/counters.md describes them. */

#ifndef GP_FORMULA_H
#define GP_FORMULA_H

#include "common/counters/catalog_private.h"
#include "common/counters/terms.h"

/* Parentheses, functions and references to other counters each add a level. */
#define GP_MAX_NESTING 64

struct gp_compiled;

struct gp_compiler {
   const struct gpuprof_catalog *catalog;
   const struct gpuprof_log *log;
   struct gp_terms terms;
   /* The counters of every metric set may be named, and are unknown. */
   bool only_checking;

   /* For each file, what became of each definition. None is compiled twice. */
   struct gp_compiled *compiled[GP_MAX_FILES];
   /* Kept here so that recursion needs little stack. */
   char reason[GP_REASON_B];
};

void
gp_compiler_init(struct gp_compiler *compiler, const struct gpuprof_catalog *catalog,
                 const struct gpuprof_log *log);

/* Add a definition and all that it refers to. Returns its node, or logs an error with its file and
 * line.
 */
int
gp_compile(struct gp_compiler *compiler, struct gp_reference reference);

void
gp_compiler_finish(struct gp_compiler *compiler);

/* The same, but the caller gets the terms. */
struct gp_terms
gp_compiler_finish_keeping_terms(struct gp_compiler *compiler);

#endif
