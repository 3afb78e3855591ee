/* SPDX-License-Identifier: MIT */

/* Puts the words that one pipe wrote to the two user-data registers together into markers. */

#ifndef AC_MARKER_READER_H
#define AC_MARKER_READER_H

#include <gpuprof/marker.h>

/* A label's two leading words and its text. */
#define AC_MAX_MARKER_DW (2 + GPUPROF_MAX_LABEL_B / 4)

/* It starts as zeroes. */
struct ac_marker_reader {
   /* The words of the marker so far. Those past the array are only counted. */
   uint32_t num_words;
   uint32_t words[AC_MAX_MARKER_DW];
   /* Likewise for ROCm's real-time marker, which has a register to itself. */
   uint32_t num_stamp_words;
   uint32_t stamp_words[4];

   /* The pipe has sent ROCm's markers since it last sent a command buffer's. */
   bool is_roc;
   /* The parts of a code object's marker, by ROC_CODE_*. */
   uint32_t code_words[8];

   char text[GPUPROF_MAX_LABEL_B + 1];
};

/* Take a word from USERDATA_2, or from USERDATA_3. Returns how many markers it completes, which
 * last until the next call.
 */
uint32_t
ac_marker_reader_add(struct ac_marker_reader *reader, bool is_userdata3, uint32_t word,
                     struct gpuprof_marker out[2]);

/* No more of the present marker will come. Returns whether what there is makes one. */
bool
ac_marker_reader_flush(struct ac_marker_reader *reader, struct gpuprof_marker *out);

#endif
