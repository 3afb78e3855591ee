/* SPDX-License-Identifier: MIT */

/* Tells a shell what may stand in the word at its cursor. The first line of the answer is one of
 *
 *    words                 The other lines are the choices.
 *    list                  The same, and more may follow a comma.
 *    files [EXT|EXT...]
 *    folders
 *    program N             The Nth word starts a program's own line.
 *
 * In --flag=value, all of this is about the value.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <wordexp.h>

#include "tools/launch.h"
#include "tools/request.h"
#include "tools/selftest/checks.h"
#include "tools/setup.h"
#include "util/ascii.h"
#include "util/comma_list.h"

#define CAPTURE_EXTENSIONS "gpuprof|rgp|att|record|mdapi|csv"

/* What would mean more than itself in a list of names: in either kind of quotes, and in none. */
#define ALWAYS_SPECIAL   ",\"'`$\\!"
#define SPECIAL_UNQUOTED ALWAYS_SPECIAL " |&;()<>*?[]{}~#^"

/* The words before the cursor's. Values and operands are still quoted. */
struct line {
   const struct command *command;
   struct flag flags[MAX_FLAGS + 1];
   size_t num_flags;
   const char *first_operand;
   bool has_ended_flags;
   /* The flag that the cursor's word is the value of, or NULL. */
   const struct flag *pending;
   /* The cursor is inside quotes. */
   bool is_quoted;
};

static const struct {
   const char *flag;
   const char *(*get_name)(uint32_t index);
   const char *names[5];
} choices[] = {
   {"chip", gpuprof_chip_get_known_name},
   {"sim", get_virtual_chip_name},
   {"view", get_view_name},
   {"by", .names = {"kernel", "line", "instruction"}},
   {"format", .names = {"text", "csv", "json"}},
   {"input-format", .names = {"att", "mdapi", "csv"}},
   {"pc-sampling", .names = {"host-trap", "stochastic"}},
   {"pc-sampling-method", .names = {"host_trap", "stochastic"}},
   {"pc-sampling-unit", .names = {"time", "cycles"}},
   {"per", .names = {"frame", "submit", "label", "draw"}},
   {"queue", .names = {"graphics", "compute"}},
};

/* Offer the first length bytes of a name for what is typed, of which kept_B bytes stay. */
static void
offer_part(const char *typed, size_t kept_B, const char *name, size_t length)
{
   const size_t typed_B = strlen(typed + kept_B);

   if (typed_B <= length && strncasecmp(typed + kept_B, name, typed_B) == 0)
      printf("%.*s%.*s\n", (int)kept_B, typed, (int)length, name);
}

static void
offer(const char *typed, const char *name)
{
   offer_part(typed, 0, name, strlen(name));
}

static void
offer_all(const char *typed, const char *(*get_name)(uint32_t index))
{
   const char *name;

   for (uint32_t i = 0; (name = get_name(i)); i++)
      offer(typed, name);
}

/* Offer a name from a user's file as the last item of the typed list. The shell inserts it as it
 * is, so it must be one that stays text there.
 */
static void
offer_item(const struct line *line, const char *typed, const char *name, int length)
{
   const char *comma = strrchr(typed, ',');
   char *item = must(strndup(name, length)), *printable = make_printable(item);

   if (strcmp(item, printable) == 0 &&
       !strpbrk(item, line->is_quoted ? ALWAYS_SPECIAL : SPECIAL_UNQUOTED))
      offer_part(typed, comma ? comma + 1 - typed : 0, item, length);
   free(printable);
   free(item);
}

/* The word as a program would get it, or NULL. No command in it is run. The caller frees it. */
static char *
expand(const char *word)
{
   wordexp_t words;

   if (!word || wordexp(word, &words, WRDE_NOCMD))
      return NULL;

   char *text = words.we_wordc ? must(strdup(words.we_wordv[0])) : NULL;
   wordfree(&words);
   return text;
}

static char *
expand_value(const struct line *line, const char *name)
{
   for (size_t i = 0; i < line->num_flags; i++) {
      if (strcmp(line->flags[i].name, name) == 0)
         return expand(line->flags[i].value);
   }
   return NULL;
}

static void
offer_catalog(const struct line *line, const char *chip, const char *typed)
{
   char *metrics = expand_value(line, "metrics"), *file = expand_value(line, "counter-file");
   const struct gp_options options = {.metrics = metrics, .counter_file = file};
   const struct gpuprof_counter_info *counter;
   const struct gpuprof_set_info *set;
   struct setup setup = {0};

   if (setup_catalog(&setup, chip, &options) == STATUS_DONE) {
      for (uint32_t i = 0; (set = gpuprof_catalog_get_set(setup.catalog, i)); i++)
         offer_item(line, typed, set->name, (int)strlen(set->name));
      for (uint32_t i = 0; (counter = gpuprof_catalog_get_counter(setup.catalog, i)); i++) {
         const char *group;
         int length;

         offer_item(line, typed, counter->name, (int)strlen(counter->name));
         for (const char *groups = counter->groups; gp_comma_list_next(&groups, &group, &length);)
            offer_item(line, typed, group, length);
      }
   }
   setup_finish(&setup);
   free(file);
   free(metrics);
}

/* Returns NULL unless it is a capture. Opening a pipe would hang the shell. */
static char *
get_chip_of_capture(const char *path)
{
   struct gpuprof_capture *capture;
   struct stat status;

   if (!path || stat(path, &status) || !S_ISREG(status.st_mode) ||
       gpuprof_capture_open(path, NULL, &capture))
      return NULL;

   const struct gpuprof_chip *chip = gpuprof_capture_get_info(capture)->chip;
   char *name = chip ? must(strdup(gpuprof_chip_get_info(chip)->name)) : NULL;
   gpuprof_capture_close(capture);
   return name;
}

/* The chip is the one that a flag names, or the first file's, or else this machine's. */
static void
complete_counters(const struct line *line, const char *typed)
{
   char *path = expand(line->first_operand), *chip = expand_value(line, "chip");

   if (!chip)
      chip = expand_value(line, "sim");
   if (!chip)
      chip = get_chip_of_capture(path);

   puts("list");
   offer_catalog(line, chip, typed);
   free(chip);
   free(path);
}

/* A feature comes alone, and its checks once all of its name is typed. */
static void
complete_checks(const char *typed)
{
   const char *comma = strrchr(typed, ','), *name;
   const size_t kept_B = comma ? comma + 1 - typed : 0;

   puts("list");
   for (uint32_t i = 0; (name = get_selftest_check_name(i)); i++) {
      const size_t feature_B = strcspn(name, ".");

      if (!i || strncmp(get_selftest_check_name(i - 1), name, feature_B + 1) != 0)
         offer_part(typed, kept_B, name, feature_B);
      if (strlen(typed + kept_B) >= feature_B)
         offer_part(typed, kept_B, name, strlen(name));
   }
}

/* A flag takes the extensions that its help names. */
static void
complete_files(const char *help)
{
   char separator = ' ';

   fputs("files", stdout);
   for (const char *dot = help; (dot = strchr(dot, '.')); dot++) {
      int length = 0;

      while (gp_ascii_is_letter(dot[length + 1]))
         length++;
      if (length && (dot == help || dot[-1] == ' ')) {
         printf("%c%.*s", separator, length, dot + 1);
         separator = '|';
      }
   }
   putchar('\n');
}

static const char *
skip_quote(const char *typed)
{
   return typed + (*typed == '"' || *typed == '\'');
}

static void
complete_value(struct line *line, const struct flag *flag, const char *value)
{
   const char *typed = skip_quote(value);

   line->is_quoted = typed != value && !strchr(typed, *value);
   if (strcmp(flag->name, "counters") == 0) {
      complete_counters(line, typed);
   } else if (strcmp(flag->argument, "CHECKS") == 0) {
      complete_checks(typed);
   } else if (strcmp(flag->argument, "DIR") == 0) {
      puts("folders");
   } else if (strstr(flag->argument, "FILE") || strstr(flag->argument, "ELF")) {
      complete_files(flag->help);
   } else {
      puts("words");
   }

   for (size_t i = 0; i < ARRAY_SIZE(choices); i++) {
      if (strcmp(choices[i].flag, flag->name) != 0)
         continue;
      if (choices[i].get_name)
         offer_all(typed, choices[i].get_name);
      for (const char *const *name = choices[i].names; *name; name++)
         offer(typed, *name);
   }
}

static void
complete_flags(const struct line *line, const char *typed)
{
   puts("words");
   for (size_t i = 0; i < line->num_flags; i++) {
      char *word = format_string("--%s", line->flags[i].name);

      offer(typed, word);
      free(word);
   }
}

/* Sets *value if the word holds that too. */
static struct flag *
find_flag(struct line *line, const char *word, const char **value)
{
   const bool is_long = word[1] == '-';
   const size_t length = is_long ? strcspn(word, "=") : 2;

   for (struct flag *flag = line->flags; flag < line->flags + line->num_flags; flag++) {
      if (is_long ? gp_ascii_matches(word + 2, length - 2, flag->name)
                  : word[1] && word[1] == flag->short_name) {
         *value = word[length] ? word + length + is_long : NULL;
         return flag;
      }
   }
   return NULL;
}

/* 'gpuprof sim' has a chip before its program. */
static bool
wants_chip(const struct line *line)
{
   return !line->first_operand && strncmp(line->command->operands, "CHIP", 4) == 0;
}

/* Reads the words before the last, from the second on. Returns where a program starts, or 0. */
static int
read_line(struct line *line, int last, char **words)
{
   for (int i = 1; i < last; i++) {
      if (!line->has_ended_flags && strcmp(words[i], "--") == 0) {
         line->has_ended_flags = true;
      } else if (!line->has_ended_flags && *words[i] == '-' && words[i][1]) {
         const char *value = NULL;
         struct flag *flag = find_flag(line, words[i], &value);

         if (flag && !value && (needs_value(flag) || is_optional_value(flag, words + i + 1))) {
            value = words[++i];
            line->pending = i == last ? flag : NULL;
         }
         if (flag)
            flag->value = value;
      } else if (line->command->runs_program && !wants_chip(line)) {
         return i;
      } else if (!line->first_operand) {
         line->first_operand = words[i];
      }
   }
   return 0;
}

static void
complete_operand(const struct line *line, int index, const char *typed)
{
   if (wants_chip(line)) {
      puts("words");
      offer_all(typed, get_virtual_chip_name);
   } else if (line->command->runs_program && (line->has_ended_flags || *typed)) {
      printf("program %d\n", index + 1);
   } else if (line->command->runs_program && line->first_operand) {
      puts("words\n--");
   } else if (!line->command->runs_program && *line->command->operands != '[') {
      puts("files " CAPTURE_EXTENSIONS);
   } else {
      complete_flags(line, typed);
   }
}

static void
complete_command(const char *typed, bool is_first)
{
   puts("words");
   for (size_t i = 0; get_command(i); i++)
      offer(typed, get_command(i)->name);
   if (is_first)
      offer(typed, "help");
   if (is_first && *typed) {
      offer(typed, "--help");
      offer(typed, "--version");
   }
}

void
complete_words(int num_words, char **words)
{
   const int last = num_words - 1;
   const char *typed = num_words ? words[last] : "", *value = NULL;

   if (last < 1 || (last == 1 && strcmp(words[0], "help") == 0)) {
      complete_command(typed, last < 1);
      return;
   }

   struct line line = {.command = find_command(words[0])};
   if (!line.command)
      return;
   line.num_flags = get_flags(line.command, line.flags);

   const int program = read_line(&line, last, words);
   if (program) {
      printf("program %d\n", program + 1);
   } else if (line.pending) {
      complete_value(&line, line.pending, typed);
   } else if (line.has_ended_flags || *typed != '-') {
      complete_operand(&line, last, skip_quote(typed));
   } else if (strncmp(typed, "--", 2) != 0 || !strchr(typed, '=')) {
      complete_flags(&line, typed);
   } else {
      const struct flag *flag = find_flag(&line, typed, &value);

      if (flag && flag->argument && value)
         complete_value(&line, flag, value);
   }
}
