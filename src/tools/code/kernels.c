/* SPDX-License-Identifier: MIT */

#include "tools/code/kernels.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include "tools/message.h"

/* ROCr, runtime/hsa-runtime/loader/AMDHSAKernelDescriptor.h: kernel_descriptor_t. */
struct descriptor {
   uint32_t lds_size_B;
   uint8_t before_entry[12];
   int64_t entry_offset_B;
   uint8_t before_resources[24];
   uint32_t resources[2];
   uint16_t properties;
   uint8_t rest[6];
};

#define VGPR_BLOCKS_MASK  0x3f
#define PROPERTY_WAVE32   (1u << 10)
#define DESCRIPTOR_SUFFIX ".kd"

static bool
is_descriptor(const GElf_Sym *symbol, const char *name)
{
   const char *suffix = name ? strrchr(name, '.') : NULL;

   return GELF_ST_TYPE(symbol->st_info) == STT_OBJECT && suffix &&
          strcmp(suffix, DESCRIPTOR_SUFFIX) == 0;
}

static void
add_kernel(struct gp_array *kernels, Elf *handle, const GElf_Sym *symbol)
{
   Elf_Scn *section = elf_getscn(handle, symbol->st_shndx);
   const Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
   struct descriptor descriptor;
   GElf_Shdr header;

   if (!data || !data->d_buf || data->d_size < sizeof(descriptor) ||
       !gelf_getshdr(section, &header) ||
       symbol->st_value - header.sh_addr > data->d_size - sizeof(descriptor))
      return;

   memcpy(&descriptor, (const char *)data->d_buf + (symbol->st_value - header.sh_addr),
          sizeof(descriptor));
   *(struct kernel *)must(gp_array_add(kernels, struct kernel)) = (struct kernel){
      .descriptor_vaddr = symbol->st_value,
      .entry_vaddr = symbol->st_value + descriptor.entry_offset_B,
      .wave_size = descriptor.properties & PROPERTY_WAVE32 ? 32 : 64,
      .vgpr_blocks = 1 + (descriptor.resources[0] & VGPR_BLOCKS_MASK),
      .lds_size_B = descriptor.lds_size_B,
   };
}

static int
compare_entries(const void *left, const void *right)
{
   const struct kernel *a = left, *b = right;

   return (a->entry_vaddr > b->entry_vaddr) - (a->entry_vaddr < b->entry_vaddr);
}

void
kernels_read(struct gp_array *kernels, const struct gp_elf *elf)
{
   GElf_Shdr header;
   GElf_Sym symbol;

   /* The loader finds kernels among the dynamic symbols, which stripping leaves. */
   for (Elf_Scn *section = NULL; elf->handle && (section = elf_nextscn(elf->handle, section));) {
      if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
         continue;

      Elf_Data *data = elf_getdata(section, NULL);
      for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
         if (is_descriptor(&symbol, elf_strptr(elf->handle, header.sh_link, symbol.st_name)))
            add_kernel(kernels, elf->handle, &symbol);
      }
      break;
   }
   if (kernels->size_B) {
      qsort(kernels->data, gp_array_count(kernels, struct kernel), sizeof(struct kernel),
            compare_entries);
   }
}

static int
compare_descriptors(const void *left, const void *right)
{
   const struct kernel *a = left, *b = right;

   return (a->descriptor_vaddr > b->descriptor_vaddr) - (a->descriptor_vaddr < b->descriptor_vaddr);
}

void
kernels_sort_by_descriptor(struct gp_array *sorted, const struct gp_array *kernels)
{
   if (!kernels->size_B)
      return;

   memcpy(must(gp_array_grow(sorted, kernels->size_B)), kernels->data, kernels->size_B);
   qsort(sorted->data, gp_array_count(sorted, struct kernel), sizeof(struct kernel),
         compare_descriptors);
}

const struct kernel *
kernels_find_descriptor(const struct gp_array *sorted, uint64_t vaddr)
{
   const struct kernel key = {.descriptor_vaddr = vaddr};
   const size_t count = gp_array_count(sorted, struct kernel);

   return count ? bsearch(&key, sorted->data, count, sizeof(key), compare_descriptors) : NULL;
}

uint32_t
kernels_get_wave_size(const struct gp_array *kernels, uint64_t vaddr)
{
   const struct kernel *first = kernels->data;
   size_t count = gp_array_count(kernels, struct kernel);

   for (; count > 1; count -= count / 2)
      first += first[count / 2].entry_vaddr <= vaddr ? count / 2 : 0;
   return count ? first->wave_size : 0;
}
