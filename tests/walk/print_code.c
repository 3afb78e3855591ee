/* SPDX-License-Identifier: MIT */

/* Prints the shaders in a capture as lines of "PIPELINE ADDRESS SYMBOL BYTES", in hexadecimal. */

#include <gelf.h>
#include <gpuprof/code.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void
print_symbols(const struct gpuprof_code_info *info, Elf *elf, Elf_Scn *table, size_t names)
{
   GElf_Sym symbol;

   for (int i = 0; gelf_getsym(elf_getdata(table, NULL), i, &symbol); i++) {
      if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
         continue;

      const uint8_t *text = elf_getdata(elf_getscn(elf, symbol.st_shndx), NULL)->d_buf;
      printf("%" PRIx64 " %" PRIx64 " %s ", info->id, info->load_address + symbol.st_value,
             elf_strptr(elf, names, symbol.st_name));
      for (size_t j = 0; j < symbol.st_size; j++)
         printf("%02x", text[symbol.st_value + j]);
      printf("\n");
   }
}

static bool
print_code(const struct gpuprof_capture *capture, const struct gpuprof_code_info *info)
{
   char *bytes = malloc(info->elf_size_B);
   Elf *elf = bytes && !gpuprof_capture_read_code(capture, info->index, bytes)
                 ? elf_memory(bytes, info->elf_size_B)
                 : NULL;
   const bool is_read = elf;

   for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
      GElf_Shdr header;
      if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
         print_symbols(info, elf, section, header.sh_link);
   }
   elf_end(elf);
   free(bytes);
   return is_read;
}

int
main(int argc, char **argv)
{
   struct gpuprof_capture *capture;
   const struct gpuprof_code_info *info;
   bool is_read = true;

   elf_version(EV_CURRENT);
   if (argc != 2 || gpuprof_capture_open(argv[1], NULL, &capture))
      return 1;

   for (uint32_t i = 0; is_read && (info = gpuprof_capture_get_code(capture, i)); i++)
      is_read = print_code(capture, info);
   gpuprof_capture_close(capture);
   return !is_read;
}
