/* SPDX-License-Identifier: MIT */

/* Findings, and the commands in them. */

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/doctor/doctor.h"

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:"

struct finding
make_finding(enum verdict verdict, const char *fix, const char *format, ...)
{
   va_list args;

   va_start(args, format);
   char *detail = vformat_string(format, args);
   va_end(args);
   return (struct finding){verdict, detail, fix ? must(strdup(fix)) : NULL};
}

static void
keep_message(void *data, enum gpuprof_log_level level, const char *text)
{
   struct patient *patient = data;

   snprintf(patient->message, sizeof(patient->message), "%s", text);
}

struct gpuprof_log
get_patient_log(struct patient *patient)
{
   return (struct gpuprof_log){keep_message, patient};
}

char *
quote_for_shell(const char *text)
{
   if (*text && !text[strspn(text, PLAIN_CHARACTERS)])
      return must(strdup(text));

   char *quoted = must(calloc(strlen(text) + 1, sizeof("'\\''")));
   char *end = stpcpy(quoted, "'");

   for (; *text; text++) {
      if (*text == '\'')
         end = stpcpy(end, "'\\''");
      else
         *end++ = *text;
   }
   *end = '\'';
   return quoted;
}

/* The group that would let this process in, if any. Nobody should be told to join root's. */
static const struct group *
find_group_to_join(const char *path)
{
   const mode_t access = S_IRGRP | S_IWGRP;
   struct stat node;

   if (stat(path, &node) || (node.st_mode & access) != access || !node.st_gid ||
       node.st_gid == getegid() || group_member(node.st_gid))
      return NULL;
   return getgrgid(node.st_gid);
}

static bool
is_member(const struct group *group, const struct passwd *user)
{
   for (char **name = group->gr_mem; *name; name++) {
      if (strcmp(*name, user->pw_name) == 0)
         return true;
   }
   return group->gr_gid == user->pw_gid;
}

struct finding
diagnose_group(const char *path, const struct group *group, const struct passwd *user)
{
   const bool has_joined = is_member(group, user);
   struct finding finding =
      make_finding(VERDICT_BROKEN, NULL, "this user may not open %s; %s", path,
                   has_joined ? "this login is older than joining its group, so log in again, or "
                                "start a shell that has the group"
                              : "join its group, then log in again");
   char *group_word = quote_for_shell(group->gr_name), *user_word = quote_for_shell(user->pw_name);

   finding.fix = has_joined ? format_string("newgrp %s", group_word)
                            : format_string("sudo usermod -aG %s %s", group_word, user_word);
   free(user_word);
   free(group_word);
   return finding;
}

struct finding
diagnose_node(const char *path, int error)
{
   if (error != EACCES) {
      return make_finding(VERDICT_BROKEN, NULL, "cannot open %s: %s%s", path, strerror(error),
                          error == EPERM || error == ENOENT
                             ? "; a container or a service must be given this device"
                             : "");
   }

   const struct passwd *user = getpwuid(geteuid());
   const struct group *group = user ? find_group_to_join(path) : NULL;
   if (group)
      return diagnose_group(path, group, user);

   struct finding finding = make_finding(
      VERDICT_BROKEN, NULL, "this user may not open %s; allow it until the next boot", path);
   char *word = quote_for_shell(path);

   finding.fix = format_string("sudo setfacl -m u:%u:rw %s", geteuid(), word);
   free(word);
   return finding;
}
