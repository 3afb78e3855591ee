/* SPDX-License-Identifier: MIT */

/* The options of PC sampling, for the table of options. */

#ifndef GP_PC_OPTIONS_H
#define GP_PC_OPTIONS_H

#include "options/options.h"

int
gp_parse_pc_method(const char *text, struct gp_options *options, struct gp_option_error *error);

int
gp_parse_pc_unit(const char *text, struct gp_options *options, struct gp_option_error *error);

int
gp_parse_pc_interval(const char *text, struct gp_options *options, struct gp_option_error *error);

/* Refuse what PC sampling has no use for, and what is of no use without it. */
int
gp_check_pc_options(const struct gp_options *options, struct gp_option_error *error);

#endif
