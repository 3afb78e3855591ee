/* SPDX-License-Identifier: MIT */

#include <dlfcn.h>
#include <unistd.h>

#include "backends/import_hook.h"
#include "unit.h"
#include "util/macros.h"

#define FAKE_PARENT (-7)

static const char *library_path;
static int early_result = 1;

static pid_t
fake_getppid(void)
{
   return FAKE_PARENT;
}

static const struct gp_import_hook hook = {
   .function = "getppid",
   .replacement = (void (*)(void))fake_getppid,
   .name_prefix = "libhooked",
   .users_of = "while_relocating",
};

PUBLIC void
while_relocating(void);

void
while_relocating(void)
{
   early_result = gp_import_hook_install(&hook);
}

static void
test_library_is_left_alone_until_loaded(void **state)
{
#ifndef DLFO_EH_SEGMENT_TYPE
   skip();
#endif
   void *library = dlopen(library_path, RTLD_NOW);
   assert_non_null(library);
   assert_int_equal(early_result, 0);

   pid_t (*get_parent)(void) = dlsym(library, "get_parent");
   assert_int_equal(get_parent(), getppid());
   assert_int_equal(gp_import_hook_install(&hook), 0);
   assert_int_equal(get_parent(), FAKE_PARENT);
}

int
main(int argc, char **argv)
{
   const struct CMUnitTest tests[] = {cmocka_unit_test(test_library_is_left_alone_until_loaded)};

   library_path = argv[1];
   return cmocka_run_group_tests(tests, NULL, NULL);
}
