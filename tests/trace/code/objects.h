/* SPDX-License-Identifier: MIT */

/* Captures that hold nothing but small code objects. */

#ifndef TESTS_OBJECTS_H
#define TESTS_OBJECTS_H

#include <elf.h>

#include "common/capture/capture.h"

#define TEXT_VADDR  0x100
#define TEXT_DW     256
#define MAX_SYMBOLS 2

struct object {
   Elf64_Ehdr header;
   Elf64_Phdr segment;
   Elf64_Shdr sections[4];
   Elf64_Sym symbols[1 + MAX_SYMBOLS];
   char names[8];
   uint32_t text[TEXT_DW];
};

/* A linked one without symbols, which takes so many bytes of memory. */
struct object
make_object(uint64_t load_size_B);

struct gpuprof_capture *
make_capture(const char *target);

/* With a load address of 0 it has none. */
struct gp_code *
add_object(struct gpuprof_capture *capture, const struct object *object, uint64_t id,
           uint64_t load_address);

/* The last message of any capture. */
extern char last_message[1024];

#endif
