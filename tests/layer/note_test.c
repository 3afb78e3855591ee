/* SPDX-License-Identifier: MIT */

/* Notes on their way through words, and the stack of labels. */

#include <errno.h>
#include <string.h>

#include "backends/labels.h"
#include "backends/note.h"
#include "unit.h"

static struct gp_note_reader reader;

static struct gp_note
carry(const struct gp_note *note)
{
   uint32_t words[GP_NOTE_MAX_WORDS];
   const uint32_t size_dw = gp_note_encode(note, words);
   struct gp_note out = {0};

   for (uint32_t i = 0; i < size_dw; i++)
      assert_int_equal(gp_note_read(&reader, words[i], &out), i == size_dw - 1);
   assert_int_equal(out.kind, note->kind);
   assert_int_equal(out.code, note->code);
   return out;
}

static void
test_values(void **state)
{
   const struct gp_note note = {GP_NOTE_COMMAND_BEGIN, GP_COMMAND_DISPATCH, 3, {0, UINT32_MAX, 7}};
   const struct gp_note out = carry(&note);

   assert_int_equal(out.num_values, 3);
   assert_memory_equal(out.values, note.values, sizeof(note.values));
}

static void
test_texts_of_every_length(void **state)
{
   char text[GPUPROF_MAX_LABEL_B + 8];

   memset(text, 'a', sizeof(text));
   for (size_t length = sizeof(text); length--;) {
      text[GPUPROF_MAX_LABEL_B] = 'a';
      text[length] = '\0';

      const struct gp_note out = carry(&(struct gp_note){GP_NOTE_LABEL_BEGIN, .text = text});
      text[GPUPROF_MAX_LABEL_B] = '\0';
      assert_string_equal(out.text, text);
   }
}

static void
test_text_is_cut_between_characters(void **state)
{
   char text[GPUPROF_MAX_LABEL_B + 3];

   memset(text, 'a', sizeof(text));
   memcpy(&text[GPUPROF_MAX_LABEL_B - 1], "\u20ac", sizeof("\u20ac"));

   const struct gp_note out = carry(&(struct gp_note){GP_NOTE_LABEL_INSERT, .text = text});
   text[GPUPROF_MAX_LABEL_B - 1] = '\0';
   assert_string_equal(out.text, text);
}

static void
test_words_that_start_no_note(void **state)
{
   const struct gp_note notes[] = {
      {GP_NUM_NOTE_KINDS},
      {GP_NOTE_COMMAND_BEGIN, GP_NUM_COMMANDS},
      {GP_NOTE_BIND, GP_NUM_BIND_POINTS},
      {GP_NOTE_BIND, .text = "more than three words"},
   };
   uint32_t words[GP_NOTE_MAX_WORDS];
   struct gp_note out;

   for (size_t i = 0; i < sizeof(notes) / sizeof(*notes); i++) {
      gp_note_encode(&notes[i], words);
      assert_int_equal(gp_note_read(&reader, words[0], &out), -EBADMSG);
   }
}

static void
test_labels_past_the_limit_stay_balanced(void **state)
{
   struct gp_labels labels = {0};

   assert_false(gp_labels_pop(&labels));
   for (int i = 0; i < GP_MAX_LABELS + 2; i++)
      assert_int_equal(gp_labels_push(&labels, i ? "" : "first"), i < GP_MAX_LABELS);
   labels.num_old = labels.count;
   for (int i = GP_MAX_LABELS + 1; i > 0; i--)
      assert_int_equal(gp_labels_pop(&labels), i < GP_MAX_LABELS);

   const char *text = gp_labels_next(&labels, NULL);
   assert_string_equal(text, "first");
   assert_null(gp_labels_next(&labels, text));
   assert_int_equal(labels.num_old, 1);
   gp_labels_finish(&labels);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_values),
      cmocka_unit_test(test_texts_of_every_length),
      cmocka_unit_test(test_text_is_cut_between_characters),
      cmocka_unit_test(test_words_that_start_no_note),
      cmocka_unit_test(test_labels_past_the_limit_stay_balanced),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
