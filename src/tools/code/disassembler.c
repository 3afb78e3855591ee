/* SPDX-License-Identifier: MIT */

#include "tools/code/disassembler.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/environment.h"
#include "tools/message.h"
#include "util/array.h"
#include "util/ascii.h"
#include "util/thread.h"

#define LIBRARY_VARIABLE "GPUPROF_LLVM"
#define TRIPLE           "amdgcn-amd-amdhsa"

/* The versions that are looked for. */
#define NEWEST_VERSION 40
#define OLDEST_VERSION 11

/* From llvm-c/Disassembler.h, which has not changed in these versions. */
typedef void *
create_func(const char *triple, const char *cpu, void *info, int tag_type, void *get_operand_info,
            void *look_up_symbol);
typedef size_t
disassemble_func(void *context, const uint8_t *bytes, uint64_t size_B, uint64_t pc, char *text,
                 size_t text_size_B);

/* The exit status of a probe. LLVM itself may exit with 1. */
enum support {
   SUPPORTED,
   UNKNOWN_TARGET,
   NO_LIBRARY,
};

struct disassembler {
   char *target;
   /* NULL if the target cannot be disassembled. */
   void *context;
   disassemble_func *run;
   /* What is wrong, until the user has been told. */
   enum support untold;
};

static struct gp_array disassemblers;
static pthread_t preloader;
static bool is_preloading;

/* While LLVM is disassembling, where to go if it crashes. */
static sigjmp_buf *volatile escape;

static void *
open_newest_library(void)
{
   void *library = NULL;
   char name[64];

   for (int version = NEWEST_VERSION; !library && version >= OLDEST_VERSION; version--) {
      snprintf(name, sizeof(name), "libLLVM.so.%d.1", version);
      library = dlopen(name, RTLD_LAZY);
      if (!library) {
         snprintf(name, sizeof(name), "libLLVM-%d.so", version);
         library = dlopen(name, RTLD_LAZY);
      }
   }
   return library;
}

/* NULL if there is none. */
static void *
get_library(void)
{
   static void *library;
   const char *chosen = get_variable(LIBRARY_VARIABLE, NULL);

   if (!library)
      library = chosen ? dlopen(chosen, RTLD_LAZY) : open_newest_library();
   return library;
}

static void *
preload(void *data)
{
   return get_library();
}

void
disassembler_begin_preload(void)
{
   is_preloading = !gp_thread_create(&preloader, preload, NULL);
}

void
disassembler_end_preload(void)
{
   if (is_preloading)
      pthread_join(preloader, NULL);
   is_preloading = false;
}

static enum support
load(struct disassembler *disassembler)
{
   static const char *const initializers[] = {
      "LLVMInitializeAMDGPUTargetInfo",
      "LLVMInitializeAMDGPUTargetMC",
      "LLVMInitializeAMDGPUDisassembler",
   };
   void *library = get_library();
   if (!library)
      return NO_LIBRARY;

   for (size_t i = 0; i < ARRAY_SIZE(initializers); i++) {
      void (*initialize)(void) = dlsym(library, initializers[i]);
      if (!initialize)
         return NO_LIBRARY;
      initialize();
   }

   create_func *create = dlsym(library, "LLVMCreateDisasmCPU");
   disassembler->run = dlsym(library, "LLVMDisasmInstruction");
   if (!create || !disassembler->run)
      return NO_LIBRARY;

   disassembler->context = create(TRIPLE, disassembler->target, NULL, 0, NULL, NULL);
   return disassembler->context ? SUPPORTED : UNKNOWN_TARGET;
}

static void
give_up(int number)
{
   _exit(UNKNOWN_TARGET);
}

/* The handlers that the child inherited are the parent's to run. */
static void
give_up_at_exit(void)
{
   _exit(UNKNOWN_TARGET);
}

/* LLVM cannot be asked whether it knows a target, and ends the process if it does not. So a child
 * tries first.
 */
static enum support
probe(struct disassembler *disassembler)
{
   int status;

   fflush(NULL);
   signal(SIGCHLD, SIG_DFL);

   const pid_t child = fork();
   if (!child) {
      signal(SIGABRT, give_up);
      atexit(give_up_at_exit);
      dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
      _exit(load(disassembler));
   }

   if (child < 0 || waitpid(child, &status, 0) < 0)
      return NO_LIBRARY;
   return WIFEXITED(status) && WEXITSTATUS(status) <= NO_LIBRARY ? WEXITSTATUS(status)
                                                                 : UNKNOWN_TARGET;
}

/* The caller frees the text; NULL if nothing is wrong. */
static char *
describe(enum support support, const char *target)
{
   const char *chosen = get_variable(LIBRARY_VARIABLE, NULL);

   if (support == SUPPORTED)
      return NULL;
   if (!*target)
      return format_string(
         "instructions cannot be shown: the code does not say which GPU it is for");
   if (support == UNKNOWN_TARGET) {
      return format_string(
         "%s does not know %s; install a newer one (gfx12 needs LLVM 19, and gfx950 needs 22)",
         chosen ? chosen : "the installed LLVM", target);
   }
   if (chosen) {
      return format_string(
         LIBRARY_VARIABLE ": %s cannot be loaded, or is not an LLVM that knows AMD GPUs", chosen);
   }
   return format_string("instructions need LLVM's disassembler; install it (Debian: libllvm22), or "
                        "name a libLLVM with " LIBRARY_VARIABLE);
}

char *
find_disassembler_problem(const char *target)
{
   struct disassembler disassembler = {.target = must(strdup(target))};
   const enum support support = probe(&disassembler);

   free(disassembler.target);
   return describe(support, target);
}

static void
handle_crash(int number)
{
   if (escape)
      siglongjmp(*escape, 1);
   signal(number, SIG_DFL);
   raise(number);
}

/* LLVM crashes in printing some bytes that are no instruction, such as an SDWA with a reserved
 * selector. The wrong code object, or a wrong load address, leads to such bytes.
 */
static void
catch_crashes(void)
{
   static const int numbers[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGABRT};
   const struct sigaction action = {.sa_handler = handle_crash, .sa_flags = SA_NODEFER};

   for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
      sigaction(numbers[i], &action, NULL);
}

static size_t
run_guarded(const struct disassembler *disassembler, const uint8_t *bytes, size_t size_B,
            char line[INSTRUCTION_TEXT_B])
{
   sigjmp_buf here;

   if (sigsetjmp(here, false)) {
      escape = NULL;
      return 0;
   }

   escape = &here;
   const size_t used_B =
      disassembler->run(disassembler->context, bytes, size_B, 0, line, INSTRUCTION_TEXT_B);
   escape = NULL;
   return used_B;
}

static struct disassembler *
get_disassembler(const char *target)
{
   gp_array_foreach(&disassemblers, struct disassembler, known) {
      if (strcmp(known->target, target) == 0)
         return known;
   }

   struct disassembler *disassembler = must(gp_array_add(&disassemblers, struct disassembler));
   disassembler->target = must(strdup(target));

   /* Opening it takes most of the time, and the probe inherits that. */
   const enum support support = get_library() ? probe(disassembler) : NO_LIBRARY;
   disassembler->untold = support == SUPPORTED ? load(disassembler) : support;
   catch_crashes();
   return disassembler;
}

int
disassemble(void *data, const char *target, const uint8_t *bytes, size_t size_B, char *text,
            size_t text_size_B)
{
   struct disassembler *disassembler = get_disassembler(target);
   char line[INSTRUCTION_TEXT_B] = "";

   if (disassembler->untold && !are_messages_muted()) {
      char *problem = describe(disassembler->untold, target);

      say("%s", problem);
      free(problem);
      disassembler->untold = SUPPORTED;
   }
   if (!disassembler->context)
      return -ENOTSUP;

   const size_t used_B = run_guarded(disassembler, bytes, size_B, line);
   snprintf(text, text_size_B, "%s", gp_ascii_trim(line));
   return used_B;
}
