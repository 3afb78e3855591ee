/* SPDX-License-Identifier: MIT */

/* The columns of rocprofv3's PC samples, from rocprofiler-sdk's lib/output/generateCSV.cpp. */

#ifndef AC_PCS_CSV_H
#define AC_PCS_CSV_H

#include "common/capture/csv.h"

enum ac_pcs_column {
   AC_PCS_TIMESTAMP,
   AC_PCS_EXEC_MASK,
   AC_PCS_DISPATCH,
   AC_PCS_INSTRUCTION,
   AC_PCS_COMMENT,
   AC_PCS_CORRELATION,
   /* Only the stochastic method has the rest. */
   AC_PCS_ISSUED,
   AC_PCS_TYPE,
   AC_PCS_STALL,
   AC_PCS_NUM_WAVES,
   AC_PCS_NUM_COLUMNS,
};

#define AC_PCS_NO_FIELD UINT32_MAX

extern const char *const ac_pcs_column_names[AC_PCS_NUM_COLUMNS];

struct ac_pcs_header {
   struct gp_csv_dialect dialect;
   /* The row after it. */
   struct gp_csv_place body;
   /* Each column's place in a row, or AC_PCS_NO_FIELD. */
   uint32_t fields[AC_PCS_NUM_COLUMNS];
   /* A row has at least so many fields, and any past the most are empty. */
   uint32_t min_fields;
   uint32_t max_fields;
};

/* Whether a field names the column, in any letter case and with or without its underscores. */
bool
ac_pcs_names_column(const char *field, enum ac_pcs_column column);

/* Errors are logged. */
int
ac_pcs_find_header(const struct gpuprof_capture *capture, struct ac_pcs_header *header);

#endif
