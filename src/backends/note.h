/* SPDX-License-Identifier: MIT */

/* Notes say what a program recorded at one place in a command buffer. A note can travel inside the
 * commands as a run of words, so nothing else has to live as long as the command buffer does.
 */

#ifndef GP_NOTE_H
#define GP_NOTE_H

#include <gpuprof/marker.h>

enum gp_note_kind {
   /* At the begin, code is the VkQueueFlags. Either note of a pair can be missing. */
   GP_NOTE_PRIMARY_BEGIN,
   GP_NOTE_PRIMARY_END,
   GP_NOTE_SECONDARY_BEGIN,
   GP_NOTE_SECONDARY_END,
   /* code is an enum gp_command. A dispatch from a base other than 0 has its groups in values. */
   GP_NOTE_COMMAND_BEGIN,
   GP_NOTE_COMMAND_END,
   /* code is an enum gp_bind_point; values has the handle, low half first, or 0 for no pipeline. */
   GP_NOTE_BIND,
   /* These two may come late. code is then how many secondaries, of those with notes, the program
    * executed between the label and its note.
    */
   GP_NOTE_LABEL_BEGIN,
   GP_NOTE_LABEL_END,
   GP_NOTE_LABEL_INSERT,
   /* A query of the program's own; its id is the one value. */
   GP_NOTE_QUERY_BEGIN,
   GP_NOTE_QUERY_END,
   GP_NUM_NOTE_KINDS,
};

/* In the order of their bind points. */
enum gp_command {
   GP_COMMAND_DRAW,
   GP_COMMAND_DRAW_INDEXED,
   GP_COMMAND_DRAW_INDIRECT,
   GP_COMMAND_DRAW_INDEXED_INDIRECT,
   GP_COMMAND_DRAW_INDIRECT_COUNT,
   GP_COMMAND_DRAW_INDEXED_INDIRECT_COUNT,
   GP_COMMAND_DRAW_MESH,
   GP_COMMAND_DRAW_MESH_INDIRECT,
   GP_COMMAND_DRAW_MESH_INDIRECT_COUNT,
   GP_COMMAND_DISPATCH,
   GP_COMMAND_DISPATCH_INDIRECT,
   GP_COMMAND_TRACE_RAYS,
   GP_COMMAND_TRACE_RAYS_INDIRECT,
   GP_COMMAND_BARRIER,
   GP_COMMAND_WAIT_EVENTS,
   GP_COMMAND_EXECUTE,
   GP_NUM_COMMANDS,
};

enum gp_bind_point {
   GP_BIND_GRAPHICS,
   GP_BIND_COMPUTE,
   GP_BIND_RAY_TRACING,
   GP_NUM_BIND_POINTS,
};

/* GP_NUM_BIND_POINTS for a command that launches no work of the program's. */
enum gp_bind_point
gp_command_get_bind_point(enum gp_command command);

#define GP_NOTE_MAX_VALUES 3

struct gp_note {
   enum gp_note_kind kind;
   /* 16 bits. */
   uint32_t code;
   /* A note has either values or text. */
   uint32_t num_values;
   uint32_t values[GP_NOTE_MAX_VALUES];
   const char *text;
};

#define GP_NOTE_MAX_WORDS (1 + GPUPROF_MAX_LABEL_B / sizeof(uint32_t))

/* Returns the number of words, which is 1 for a note with no values or text. Long text is cut. */
uint32_t
gp_note_encode(const struct gp_note *note, uint32_t words[GP_NOTE_MAX_WORDS]);

/* All zeroes stands before a note. */
struct gp_note_reader {
   uint32_t num_words;
   /* One more, to end the text. */
   uint32_t words[GP_NOTE_MAX_WORDS + 1];
};

/* Returns 1 if the word completes a note, which lasts until the next call, 0 if more must follow,
 * and -EBADMSG if no note starts this way.
 */
int
gp_note_read(struct gp_note_reader *reader, uint32_t word, struct gp_note *out);

#endif
