/* SPDX-License-Identifier: MIT */

/* The code and the functions of an untrusted, 64-bit, little-endian ELF file. */

#ifndef GP_ELF_FILE_H
#define GP_ELF_FILE_H

#include <libelf.h>
#include <stdint.h>

#include "util/array.h"

#define GP_MAX_CODE_B     (1u << 30)
#define GP_CODE_TOO_LARGE "%s is larger than the limit of 1 GiB for a code object"

/* An executable section, or a function inside one. */
struct gp_elf_part {
   uint64_t vaddr;
   uint64_t size_B;
   const uint8_t *bytes;
   /* NULL for a section. */
   const char *name;
};

/* All zeroes is a file without code. */
struct gp_elf {
   Elf *handle;
   uint16_t type;
   uint16_t machine;
   uint32_t flags;
   /* Where its last segment ends in memory; 0 if it has none. */
   uint64_t load_size_B;
   /* Both of struct gp_elf_part, in order of address, and without overlaps. */
   struct gp_array sections;
   struct gp_array functions;
   /* If the file was refused for passing a limit, which. */
   const char *excess;
};

/* The bytes must outlive the file, and their header may be completed. Returns -ENOMEM, or -ENOEXEC
 * if they are not such a file, hold no code or pass a limit; elf then has only its excess.
 */
int
gp_elf_open(struct gp_elf *elf, void *bytes, size_t size_B);

void
gp_elf_close(struct gp_elf *elf);

/* The section or function that holds the address, or NULL. */
const struct gp_elf_part *
gp_elf_find(const struct gp_array *parts, uint64_t vaddr);

#endif
