/* SPDX-License-Identifier: MIT */

/* Redirecting the calls that a loaded library makes to a function of another. */

#ifndef GP_IMPORT_HOOK_H
#define GP_IMPORT_HOOK_H

struct gp_import_hook {
   const char *function;
   void (*replacement)(void);
   /* The libraries to patch: those whose file name starts with name_prefix, and those that import
    * the function users_of, if that is not NULL.
    */
   const char *name_prefix;
   const char *users_of;
};

/* Patch the global offset tables of the libraries that are loaded now. The library that holds the
 * replacement is left alone, so that it can call the real function, and must never be unloaded.
 * Returns 0 or a negative errno.
 */
int
gp_import_hook_install(const struct gp_import_hook *hook);

#endif
