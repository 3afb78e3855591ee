/* SPDX-License-Identifier: MIT */

#include "objects.h"

#include <stdio.h>

#include "unit.h"

#define PART(type, member)                                          \
   .sh_type = (type), .sh_offset = offsetof(struct object, member), \
   .sh_size = sizeof(((struct object *)NULL)->member)

char last_message[1024];

struct object
make_object(uint64_t load_size_B)
{
   return (struct object){
      .header =
         {
            .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
            .e_type = ET_DYN,
            .e_machine = EM_AMDGPU,
            .e_version = EV_CURRENT,
            .e_phoff = offsetof(struct object, segment),
            .e_shoff = offsetof(struct object, sections),
            .e_phentsize = sizeof(Elf64_Phdr),
            .e_phnum = 1,
            .e_shentsize = sizeof(Elf64_Shdr),
            .e_shnum = 4,
         },
      .segment = {.p_type = PT_LOAD, .p_memsz = load_size_B},
      .sections =
         {
            {0},
            {PART(SHT_PROGBITS, text), .sh_flags = SHF_EXECINSTR, .sh_addr = TEXT_VADDR},
            {PART(SHT_SYMTAB, symbols), .sh_link = 3},
            {PART(SHT_STRTAB, names)},
         },
      .names = "\0main",
   };
}

static void
keep_message(void *data, enum gpuprof_log_level level, const char *text)
{
   snprintf(last_message, sizeof(last_message), "%s", text);
}

struct gpuprof_capture *
make_capture(const char *target)
{
   const struct gpuprof_log log = {keep_message};
   struct gpuprof_capture *capture;

   *last_message = '\0';
   assert_int_equal(gp_capture_create(NULL, "capture", &log, &capture), 0);
   snprintf(capture->trace.target, sizeof(capture->trace.target), "%s", target);
   return capture;
}

struct gp_code *
add_object(struct gpuprof_capture *capture, const struct object *object, uint64_t id,
           uint64_t load_address)
{
   const struct gpuprof_code_desc desc = {
      .struct_size = sizeof(desc),
      .id = id,
      .elf = object,
      .elf_size_B = sizeof(*object),
      .has_load_address = load_address,
      .load_address = load_address,
   };

   assert_int_equal(gpuprof_capture_add_code(capture, &desc), 0);
   return gp_array_at(&capture->codes, struct gp_code, capture->info.num_codes - 1);
}
