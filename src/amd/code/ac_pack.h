/* SPDX-License-Identifier: MIT */

/* The code objects of PAL's pipeline ABI, which are those that RGP reads. */

#ifndef AC_PACK_H
#define AC_PACK_H

#include <gpuprof/code.h>

#include "util/array.h"

/* LLVM, llvm/include/llvm/BinaryFormat/ELF.h. */
#define AC_NOTE_OWNER    "AMDGPU"
#define AC_NOTE_METADATA 32

/* What ties a code object to its loader events and its pipeline in an .rgp file. */
struct ac_code_hash {
   uint64_t stable;
   uint64_t unique;
};

/* The vendor's pack_pipeline. The shaders are valid, sorted by address, and close together. */
int
ac_pack_pipeline(const struct gpuprof_chip *chip, const struct gpuprof_pipeline_desc *desc,
                 struct gp_array *elf, uint64_t *load_address);

/* Whether the bytes, which libelf may change, are an ELF file that states its hash. */
bool
ac_pack_read_hash(void *elf, size_t size_B, struct ac_code_hash *hash);

/* The symbol at which a stage starts. */
const char *
ac_pack_get_entry_point(enum gpuprof_stage stage);

/* Append the content of the metadata note. Returns 0 or -ENOMEM. */
int
ac_pack_metadata(const struct gpuprof_pipeline_desc *desc, const struct ac_code_hash *hash,
                 struct gp_array *out);

bool
ac_unpack_metadata_hash(const void *metadata, size_t size_B, struct ac_code_hash *hash);

#endif
