/* SPDX-License-Identifier: MIT */

#include "backends/import_hook.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/macros.h"

#if __ELF_NATIVE_CLASS == 64
#define RELOCATION_SYMBOL ELF64_R_SYM
#else
#define RELOCATION_SYMBOL ELF32_R_SYM
#endif

struct relocation_table {
   uintptr_t address;
   size_t size_B;
   size_t entry_size_B;
};

struct library {
   const struct dl_phdr_info *info;
   const ElfW(Sym) * symbols;
   const char *strings;
   /* Calls go through the PLT's table, or one of the other two with -fno-plt. */
   struct relocation_table tables[3];
};

struct import_iterator {
   size_t table;
   size_t offset_B;
};

static const ElfW(Phdr) * find_segment(const struct dl_phdr_info *info, uint32_t type)
{
   for (unsigned i = 0; i < info->dlpi_phnum; i++) {
      if (info->dlpi_phdr[i].p_type == type)
         return &info->dlpi_phdr[i];
   }
   return NULL;
}

/* Whether the address lies in a loaded segment that has these PF_* flags. */
static bool
is_loaded_at(const struct dl_phdr_info *info, uintptr_t address, uint32_t flags)
{
   for (unsigned i = 0; i < info->dlpi_phnum; i++) {
      const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
      if (segment->p_type == PT_LOAD && (segment->p_flags & flags) == flags &&
          address - (info->dlpi_addr + segment->p_vaddr) < segment->p_memsz)
         return true;
   }
   return false;
}

static uintptr_t
get_dynamic_value(const struct dl_phdr_info *info, long tag)
{
   const ElfW(Phdr) *segment = find_segment(info, PT_DYNAMIC);
   if (!segment)
      return 0;

   const ElfW(Dyn) *entry = (const void *)(info->dlpi_addr + segment->p_vaddr);
   while (entry->d_tag != DT_NULL && entry->d_tag != tag)
      entry++;
   return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* The dynamic linker relocates these in place only where the dynamic section is writable. */
static uintptr_t
get_dynamic_address(const struct dl_phdr_info *info, long tag)
{
   const uintptr_t value = get_dynamic_value(info, tag);
   return !value || is_loaded_at(info, value, 0) ? value : info->dlpi_addr + value;
}

static struct relocation_table
read_table(const struct dl_phdr_info *info, long address_tag, long size_tag, long format)
{
   return (struct relocation_table){
      .address = get_dynamic_address(info, address_tag),
      .size_B = get_dynamic_value(info, size_tag),
      .entry_size_B = format == DT_RELA ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel)),
   };
}

/* The next place that holds the function's address, or 0. */
static uintptr_t
next_import(const struct library *library, const char *function, struct import_iterator *iterator)
{
   for (; iterator->table < ARRAY_SIZE(library->tables); iterator->table++) {
      const struct relocation_table *table = &library->tables[iterator->table];

      while (table->address && iterator->offset_B < table->size_B) {
         const ElfW(Rel) *relocation = (const void *)(table->address + iterator->offset_B);
         const size_t index = RELOCATION_SYMBOL(relocation->r_info);
         const ElfW(Sym) *symbol = &library->symbols[index];

         iterator->offset_B += table->entry_size_B;
         if (index && symbol->st_shndx == SHN_UNDEF &&
             !strcmp(library->strings + symbol->st_name, function))
            return library->info->dlpi_addr + relocation->r_offset;
      }
      iterator->offset_B = 0;
   }
   return 0;
}

/* The dynamic linker protects only the whole pages of the RELRO segment. */
static bool
is_read_only(const struct dl_phdr_info *info, uintptr_t page, uintptr_t page_mask)
{
   const ElfW(Phdr) *relro = find_segment(info, PT_GNU_RELRO);
   if (!relro)
      return false;

   const uintptr_t start = info->dlpi_addr + relro->p_vaddr;
   return page >= (start & page_mask) && page < ((start + relro->p_memsz) & page_mask);
}

static int
patch_slot(const struct dl_phdr_info *info, uintptr_t slot, uintptr_t value)
{
   const uintptr_t page_size_B = sysconf(_SC_PAGESIZE);
   const uintptr_t page = slot & -page_size_B;
   const bool read_only = is_read_only(info, page, -page_size_B);

   if (!is_loaded_at(info, slot, PF_W))
      return -EFAULT;
   if (read_only && mprotect((void *)page, page_size_B, PROT_READ | PROT_WRITE))
      return -errno;
   __atomic_store_n((uintptr_t *)slot, value, __ATOMIC_RELEASE);
   if (read_only && mprotect((void *)page, page_size_B, PROT_READ))
      return -errno;
   return 0;
}

/* A library is listed while another thread's dlopen() is still relocating it. To protect its table
 * then would crash that thread. glibc has been able to tell since 2.35.
 */
static bool
is_relocated(const struct library *library)
{
#ifdef DLFO_EH_SEGMENT_TYPE
   struct dl_find_object object;
   return !_dl_find_object((void *)library->symbols, &object);
#else
   return true;
#endif
}

static bool
is_wanted(const struct library *library, const struct gp_import_hook *hook)
{
   if (!library->symbols || !library->strings || !is_relocated(library) ||
       is_loaded_at(library->info, (uintptr_t)hook->replacement, 0))
      return false;

   const char *name = basename(library->info->dlpi_name);
   return !strncmp(name, hook->name_prefix, strlen(hook->name_prefix)) ||
          (hook->users_of && next_import(library, hook->users_of, &(struct import_iterator){0}));
}

static int
patch_library(struct dl_phdr_info *info, size_t size_B, void *data)
{
   const struct gp_import_hook *hook = data;
   const struct library library = {
      .info = info,
      .symbols = (const void *)get_dynamic_address(info, DT_SYMTAB),
      .strings = (const char *)get_dynamic_address(info, DT_STRTAB),
      .tables =
         {
            read_table(info, DT_JMPREL, DT_PLTRELSZ, get_dynamic_value(info, DT_PLTREL)),
            read_table(info, DT_RELA, DT_RELASZ, DT_RELA),
            read_table(info, DT_REL, DT_RELSZ, DT_REL),
         },
   };
   if (!is_wanted(&library, hook))
      return 0;

   struct import_iterator iterator = {0};
   for (uintptr_t slot; (slot = next_import(&library, hook->function, &iterator));) {
      const int result = patch_slot(info, slot, (uintptr_t)hook->replacement);
      if (result)
         return result;
   }
   return 0;
}

int
gp_import_hook_install(const struct gp_import_hook *hook)
{
   static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

   pthread_mutex_lock(&lock);
   const int result = dl_iterate_phdr(patch_library, (void *)hook);
   pthread_mutex_unlock(&lock);
   return result;
}
