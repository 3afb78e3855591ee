/* SPDX-License-Identifier: MIT */

/* Packs shaders into an ELF file. It has the sections, in the order, that Mesa's
 * src/amd/common/ac_rgp_elf_object_pack.c gives it.
 *
 * The host may use libelf too. Of its global settings only the version is set, which has one value.
 */

#include "amd/code/ac_pack.h"

#include <gelf.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

#include "amd/code/ac_target.h"
#include "common/chip.h"
#include "common/log.h"
#include "registers/amd_shader.h"

#define TEXT_ALIGNMENT_B 256

/* LLVM, llvm/include/llvm/BinaryFormat/ELF.h. */
#define OSABI_AMDGPU_PAL 65

enum section {
   STRTAB = 1,
   TEXT,
   SYMTAB,
   NOTE,
   NUM_SECTIONS
};

static const struct {
   const char *name;
   Elf64_Shdr header;
} sections[NUM_SECTIONS] = {
   [STRTAB] = {".strtab", {.sh_type = SHT_STRTAB, .sh_addralign = 1}},
   [TEXT] = {".text",
             {.sh_type = SHT_PROGBITS,
              .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
              .sh_addralign = TEXT_ALIGNMENT_B}},
   [SYMTAB] = {".symtab",
               {.sh_type = SHT_SYMTAB,
                .sh_link = STRTAB,
                .sh_addralign = 8,
                .sh_entsize = sizeof(Elf64_Sym)}},
   [NOTE] = {".note", {.sh_type = SHT_NOTE, .sh_addralign = 4}},
};

struct object {
   uint32_t e_flags;
   struct gp_array contents[NUM_SECTIONS];
   uint32_t names[NUM_SECTIONS];
};

static int
add_string(struct object *object, const char *text, uint32_t *offset_B)
{
   *offset_B = object->contents[STRTAB].size_B;
   return gp_array_append(&object->contents[STRTAB], text, strlen(text) + 1);
}

/* Pad with zeroes to a size, unless it is there already. */
static int
extend(struct gp_array *array, size_t size_B)
{
   return size_B <= array->size_B || gp_array_grow(array, size_B - array->size_B) ? 0 : -ENOMEM;
}

static int
add_shader(struct object *object, const struct gpuprof_shader *shader, size_t offset_B)
{
   struct gp_array *text = &object->contents[TEXT];
   Elf64_Sym symbol = {
      .st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC),
      .st_shndx = TEXT,
      .st_value = offset_B,
      .st_size = shader->size_B,
   };

   if (extend(text, ALIGN_UP(offset_B + shader->size_B, TEXT_ALIGNMENT_B)) ||
       add_string(object, ac_pack_get_entry_point(shader->stage), &symbol.st_name))
      return -ENOMEM;

   memcpy((uint8_t *)text->data + offset_B, shader->code, shader->size_B);
   return gp_array_append(&object->contents[SYMTAB], &symbol, sizeof(symbol));
}

/* One pipeline can give different objects, by where its shaders lie. Each has a unique hash. */
static int
add_note(struct object *object, const struct gpuprof_pipeline_desc *desc)
{
   struct ac_code_hash hash = {desc->hash, desc->hash};
   for (enum section i = STRTAB; i < NOTE; i++)
      hash.unique = XXH64(object->contents[i].data, object->contents[i].size_B, hash.unique);

   struct gp_array *note = &object->contents[NOTE];
   struct head {
      Elf64_Nhdr header;
      char owner[ALIGN_UP(sizeof(AC_NOTE_OWNER), 4)];
   };

   if (extend(note, sizeof(struct head)) || ac_pack_metadata(desc, &hash, note))
      return -ENOMEM;

   *(struct head *)note->data = (struct head){
      {sizeof(AC_NOTE_OWNER), note->size_B - sizeof(struct head), AC_NOTE_METADATA},
      AC_NOTE_OWNER,
   };
   return extend(note, ALIGN_UP(note->size_B, 4));
}

static int
fill_sections(struct object *object, const struct gpuprof_pipeline_desc *desc)
{
   int result = extend(&object->contents[SYMTAB], sizeof(Elf64_Sym));

   for (uint32_t i = 0; !result && i < NUM_SECTIONS; i++)
      result = add_string(object, i ? sections[i].name : "", &object->names[i]);
   for (uint32_t i = 0; !result && i < desc->num_shaders; i++) {
      const struct gpuprof_shader *shader = &desc->shaders[i];
      result = add_shader(object, shader, shader->address - desc->shaders[0].address);
   }
   return result ? result : add_note(object, desc);
}

static bool
add_section(Elf *elf, const struct object *object, enum section index)
{
   const struct gp_array *content = &object->contents[index];
   Elf_Scn *section = elf_newscn(elf);
   Elf64_Shdr *header = elf64_getshdr(section);
   Elf_Data *data = elf_newdata(section);
   if (!header || !data)
      return false;

   *header = sections[index].header;
   header->sh_name = object->names[index];
   if (index == SYMTAB)
      header->sh_info = gp_array_count(content, Elf64_Sym);

   data->d_buf = content->data;
   data->d_size = content->size_B;
   data->d_align = header->sh_addralign;
   return true;
}

/* Returns the file's size, or a negative number. */
static int64_t
write_object(Elf *elf, const struct object *object)
{
   Elf64_Ehdr *header = elf64_newehdr(elf);
   if (!header)
      return -1;

   header->e_ident[EI_DATA] = ELFDATA2LSB;
   header->e_ident[EI_OSABI] = OSABI_AMDGPU_PAL;
   header->e_type = ET_REL;
   header->e_machine = EM_AMDGPU;
   header->e_version = EV_CURRENT;
   header->e_flags = object->e_flags;
   header->e_shstrndx = STRTAB;

   for (enum section i = STRTAB; i < NUM_SECTIONS; i++) {
      if (!add_section(elf, object, i))
         return -1;
   }
   return elf_update(elf, ELF_C_WRITE);
}

/* libelf writes only to a file. */
static int
append_object(const struct object *object, const struct gpuprof_log *log, struct gp_array *out)
{
   const int fd = memfd_create("gpuprof-code", MFD_CLOEXEC);
   if (fd < 0)
      return gp_fail(log, -EIO, "cannot pack a code object: %m");

   elf_version(EV_CURRENT);
   Elf *elf = elf_begin(fd, ELF_C_WRITE, NULL);
   const int64_t size_B = write_object(elf, object);
   elf_end(elf);

   void *bytes = size_B > 0 ? gp_array_grow(out, size_B) : NULL;
   int result = 0;
   if (size_B <= 0)
      result = gp_fail(log, -EIO, "cannot pack a code object: %s", elf_errmsg(elf_errno()));
   else if (!bytes || pread(fd, bytes, size_B, 0) != size_B)
      result = gp_fail_no_memory(log);
   close(fd);
   return result;
}

int
ac_pack_pipeline(const struct gpuprof_chip *chip, const struct gpuprof_pipeline_desc *desc,
                 struct gp_array *elf, uint64_t *load_address)
{
   struct object object = {.e_flags = ac_get_target_machine(chip->info.target)};
   *load_address = desc->shaders[0].address & AMD_ADDRESS_MASK;

   const int result = fill_sections(&object, desc) ? gp_fail_no_memory(&chip->log)
                                                   : append_object(&object, &chip->log, elf);
   for (uint32_t i = 0; i < NUM_SECTIONS; i++)
      gp_array_finish(&object.contents[i]);
   return result;
}

static bool
find_hash(Elf_Data *notes, struct ac_code_hash *hash)
{
   GElf_Nhdr header;
   size_t name_B, content_B;

   for (size_t next_B = 0; (next_B = gelf_getnote(notes, next_B, &header, &name_B, &content_B));) {
      if (header.n_type == AC_NOTE_METADATA &&
          ac_unpack_metadata_hash((const char *)notes->d_buf + content_B, header.n_descsz, hash))
         return true;
   }
   return false;
}

bool
ac_pack_read_hash(void *bytes, size_t size_B, struct ac_code_hash *hash)
{
   bool found = false;

   elf_version(EV_CURRENT);
   Elf *elf = elf_memory(bytes, size_B);

   /* Sections may share their bytes. */
   uint64_t unread_B = size_B;
   for (Elf_Scn *section = NULL; !found && (section = elf_nextscn(elf, section));) {
      GElf_Shdr header;
      if (!gelf_getshdr(section, &header) || header.sh_type != SHT_NOTE ||
          header.sh_size > unread_B)
         continue;

      unread_B -= header.sh_size;
      found = find_hash(elf_getdata(section, NULL), hash);
   }
   elf_end(elf);

   /* The host's next error is not to be one of ours. */
   elf_errno();
   return found;
}
