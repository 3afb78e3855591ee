/* SPDX-License-Identifier: MIT */

#include "util/elf_file.h"

#include <endian.h>
#include <errno.h>
#include <gelf.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "util/macros.h"

/* Sections may be compressed, or share their bytes. */
#define MAX_GROWTH 64
/* Any number of symbols may have the same name. */
#define MAX_NAME_B (64u << 10)

/* A .zdebug section opens with this and its size, in 64 big-endian bits. */
#define GNU_ZLIB_MAGIC "ZLIB"

/* Some assemblers write only sections, and leave zeroes in the header, which libelf refuses. */
static bool
complete_header(void *bytes, size_t size_B)
{
   Elf64_Ehdr header;

   if (size_B < sizeof(header))
      return false;
   memcpy(&header, bytes, sizeof(header));
   if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
      return false;

   if (header.e_ident[EI_DATA] == ELFDATANONE) {
      header.e_ident[EI_DATA] = ELFDATA2LSB;
      header.e_ident[EI_VERSION] = EV_CURRENT;
      header.e_version = EV_CURRENT;
      header.e_shentsize = sizeof(Elf64_Shdr);
      memcpy(bytes, &header, sizeof(header));
   }
   return header.e_ident[EI_DATA] == ELFDATA2LSB;
}

/* Of two at one address, the larger comes first; then the one that is earlier in the file. */
static int
compare_parts(const void *left, const void *right)
{
   const struct gp_elf_part *a = left, *b = right;

   if (a->vaddr != b->vaddr)
      return a->vaddr < b->vaddr ? -1 : 1;
   if (a->size_B != b->size_B)
      return a->size_B > b->size_B ? -1 : 1;
   if (a->bytes != b->bytes)
      return a->bytes < b->bytes ? -1 : 1;
   return (a->name > b->name) - (a->name < b->name);
}

/* Sort the parts, and end each where the next begins. */
static void
separate(struct gp_array *array)
{
   struct gp_elf_part *parts = array->data;
   const size_t count = gp_array_count(array, struct gp_elf_part);
   size_t last = 0;

   if (!count)
      return;

   qsort(parts, count, sizeof(*parts), compare_parts);
   for (size_t i = 1; i < count; i++) {
      if (parts[i].vaddr == parts[last].vaddr)
         continue;
      parts[last].size_B = MIN2(parts[last].size_B, parts[i].vaddr - parts[last].vaddr);
      parts[++last] = parts[i];
   }
   array->size_B = (last + 1) * sizeof(*parts);
}

static bool
is_code(const struct gp_elf *elf, const GElf_Shdr *header)
{
   size_t names;

   if (header->sh_type != SHT_PROGBITS)
      return false;
   if (header->sh_flags & SHF_EXECINSTR)
      return true;

   const char *name = elf_getshdrstrndx(elf->handle, &names)
                         ? NULL
                         : elf_strptr(elf->handle, names, header->sh_name);
   return name && strcmp(name, ".text") == 0;
}

static int
read_sections(struct gp_elf *elf, const uint8_t *bytes, size_t size_B)
{
   uint64_t total_B = 0;
   GElf_Shdr header;

   /* Those assemblers do not leave section 0 empty, either. */
   for (Elf_Scn *section = elf_getscn(elf->handle, 0); section;
        section = elf_nextscn(elf->handle, section)) {
      if (!gelf_getshdr(section, &header) || !header.sh_size || !is_code(elf, &header))
         continue;
      if (header.sh_offset > size_B || header.sh_size > size_B - MAX2(header.sh_offset, total_B) ||
          header.sh_addr > UINT64_MAX - header.sh_size)
         return -ENOEXEC;

      const struct gp_elf_part part = {header.sh_addr, header.sh_size, bytes + header.sh_offset};
      if (gp_array_append(&elf->sections, &part, sizeof(part)))
         return -ENOMEM;
      total_B += header.sh_size;
   }
   separate(&elf->sections);
   return elf->sections.size_B ? 0 : -ENOEXEC;
}

/* Assembly code often gives its entry points no type and no size. */
static int
add_function(struct gp_elf *elf, const GElf_Sym *symbol, size_t names)
{
   const int type = GELF_ST_TYPE(symbol->st_info);
   const bool is_entry = type == STT_NOTYPE && GELF_ST_BIND(symbol->st_info) != STB_LOCAL;
   const struct gp_elf_part *section = gp_elf_find(&elf->sections, symbol->st_value);
   const char *name = elf_strptr(elf->handle, names, symbol->st_name);

   if ((type != STT_FUNC && !is_entry) || symbol->st_shndx == SHN_UNDEF ||
       symbol->st_shndx == SHN_ABS || !section || !name)
      return 0;

   const uint64_t offset_B = symbol->st_value - section->vaddr;
   const uint64_t rest_B = section->size_B - offset_B;
   const struct gp_elf_part function = {
      .vaddr = symbol->st_value,
      .size_B = symbol->st_size ? MIN2(symbol->st_size, rest_B) : rest_B,
      .bytes = section->bytes + offset_B,
      .name = name,
   };
   return gp_array_append(&elf->functions, &function, sizeof(function));
}

static int
read_functions(struct gp_elf *elf, uint32_t table_type)
{
   Elf_Scn *section = NULL;
   GElf_Shdr header;
   GElf_Sym symbol;
   int result = 0;

   do {
      section = elf_nextscn(elf->handle, section);
      if (!section)
         return 0;
   } while (!gelf_getshdr(section, &header) || header.sh_type != table_type);

   Elf_Data *table = elf_getdata(section, NULL);
   for (int i = 0; !result && table && gelf_getsym(table, i, &symbol); i++)
      result = add_function(elf, &symbol, header.sh_link);
   separate(&elf->functions);
   return result;
}

static uint64_t
get_unpacked_size_B(const GElf_Shdr *header, const uint8_t *content)
{
   uint64_t size_B = 0;

   if (header->sh_flags & SHF_COMPRESSED && header->sh_size >= sizeof(Elf64_Chdr)) {
      memcpy(&size_B, content + offsetof(Elf64_Chdr, ch_size), sizeof(size_B));
   } else if (header->sh_size >= strlen(GNU_ZLIB_MAGIC) + sizeof(size_B) &&
              memcmp(content, GNU_ZLIB_MAGIC, strlen(GNU_ZLIB_MAGIC)) == 0) {
      memcpy(&size_B, content + strlen(GNU_ZLIB_MAGIC), sizeof(size_B));
      size_B = be64toh(size_B);
   }
   return MAX2(size_B, header->sh_size);
}

static bool
has_long_name(const GElf_Shdr *header, const uint8_t *content)
{
   if (header->sh_flags & SHF_COMPRESSED)
      return get_unpacked_size_B(header, content) > MAX_NAME_B;

   for (size_t at_B = 0; header->sh_size - at_B > MAX_NAME_B;) {
      const uint8_t *end = memrchr(content + at_B, '\0', MAX_NAME_B + 1);
      if (!end)
         return true;
      at_B = end + 1 - content;
   }
   return false;
}

/* What would take far more time or memory than the file's size suggests, or NULL. */
static const char *
find_excess(Elf *handle, const uint8_t *bytes, size_t size_B)
{
   uint64_t room_B = (uint64_t)size_B * MAX_GROWTH;
   GElf_Shdr header;

   for (Elf_Scn *section = elf_getscn(handle, 0); section; section = elf_nextscn(handle, section)) {
      if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS ||
          header.sh_offset > size_B || header.sh_size > size_B - header.sh_offset)
         continue;

      const uint8_t *content = bytes + header.sh_offset;
      if (__builtin_sub_overflow(room_B, get_unpacked_size_B(&header, content), &room_B))
         return "its sections unpack to more than the limit of 64 times its size";
      if (header.sh_type == SHT_STRTAB && has_long_name(&header, content))
         return "it has a name that is longer than the limit of 64 KiB";
   }
   return NULL;
}

static int
read_file(struct gp_elf *elf, const uint8_t *bytes, size_t size_B)
{
   GElf_Ehdr header;
   GElf_Phdr segment;

   if (!gelf_getehdr(elf->handle, &header))
      return -ENOEXEC;
   elf->type = header.e_type;
   elf->machine = header.e_machine;
   elf->flags = header.e_flags;

   for (int i = 0; i < header.e_phnum && gelf_getphdr(elf->handle, i, &segment); i++) {
      if (segment.p_type == PT_LOAD)
         elf->load_size_B = MAX2(elf->load_size_B, segment.p_vaddr + segment.p_memsz);
   }

   int result = read_sections(elf, bytes, size_B);
   if (!result)
      result = read_functions(elf, SHT_SYMTAB);
   if (!result && !elf->functions.size_B)
      result = read_functions(elf, SHT_DYNSYM);
   return result;
}

int
gp_elf_open(struct gp_elf *elf, void *bytes, size_t size_B)
{
   *elf = (struct gp_elf){0};
   if (!complete_header(bytes, size_B))
      return -ENOEXEC;

   elf_version(EV_CURRENT);
   elf->handle = elf_memory(bytes, size_B);

   const char *excess = find_excess(elf->handle, bytes, size_B);
   const int result = elf->handle && !excess ? read_file(elf, bytes, size_B) : -ENOEXEC;
   if (result)
      gp_elf_close(elf);
   elf->excess = excess;
   return result;
}

void
gp_elf_close(struct gp_elf *elf)
{
   elf_end(elf->handle);
   gp_array_finish(&elf->sections);
   gp_array_finish(&elf->functions);
   *elf = (struct gp_elf){0};
}

static int
compare_address(const void *key, const void *element)
{
   const uint64_t vaddr = *(const uint64_t *)key;
   const struct gp_elf_part *part = element;

   return vaddr < part->vaddr ? -1 : vaddr - part->vaddr >= part->size_B;
}

const struct gp_elf_part *
gp_elf_find(const struct gp_array *parts, uint64_t vaddr)
{
   const size_t count = gp_array_count(parts, struct gp_elf_part);

   return count ? bsearch(&vaddr, parts->data, count, sizeof(struct gp_elf_part), compare_address)
                : NULL;
}
