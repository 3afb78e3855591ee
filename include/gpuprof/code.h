/* SPDX-License-Identifier: MIT */

/** Code objects: the ELF files that give a GPU's addresses their instructions and names. */

#ifndef GPUPROF_CODE_H
#define GPUPROF_CODE_H

#include <gpuprof/capture.h>

GPUPROF_BEGIN_DECLS

/** The hardware's stages. From gfx9 on, HS includes LS and GS includes ES. */
enum gpuprof_stage {
   GPUPROF_STAGE_VS,
   GPUPROF_STAGE_HS,
   GPUPROF_STAGE_GS,
   GPUPROF_STAGE_PS,
   GPUPROF_STAGE_CS,
   GPUPROF_STAGE_UNKNOWN,
};

struct gpuprof_shader {
   enum gpuprof_stage stage;
   /** The VkShaderStageFlags that were compiled into it; 0 for the usual one of its stage. */
   uint32_t api_stages;
   uint64_t address;
   const void *code;
   uint32_t size_B;
   /** 0 if unknown. */
   uint32_t wave_size;
   uint32_t num_sgprs;
   uint32_t num_vgprs;
   uint32_t lds_size_B;
   uint32_t scratch_size_B;
};

/** Shaders that are bound together. */
struct gpuprof_pipeline_desc {
   size_t struct_size;
   /** What its GPUPROF_MARKER_PIPELINE_BIND markers carry. */
   uint64_t hash;
   /** May be NULL. */
   const char *name;
   const struct gpuprof_shader *shaders;
   uint32_t num_shaders;
};

/** A hash of the shaders' stages and code, which is the same wherever they are loaded. */
GPUPROF_API uint64_t
gpuprof_hash_shaders(const struct gpuprof_shader *shaders, uint32_t num_shaders);

/**
 * Pack a pipeline into a code object, and add that. It holds for the jobs that are added later,
 * until other code takes its addresses.
 */
GPUPROF_API int
gpuprof_writer_add_pipeline(struct gpuprof_writer *writer,
                            const struct gpuprof_pipeline_desc *desc);

/** A code object that is an ELF file already. */
struct gpuprof_code_desc {
   size_t struct_size;
   /** What its GPUPROF_MARKER_CODE_LOAD markers carry; 0 if there are none. */
   uint64_t id;
   /** May be NULL. */
   const char *name;
   const void *elf;
   size_t elf_size_B;
   /** What is added to an ELF address to give the GPU's. Without it, the markers must say. */
   bool has_load_address;
   uint64_t load_address;
};

/** It holds as a pipeline does. Returns -EINVAL for one that is empty or over 1 GiB. */
GPUPROF_API int
gpuprof_writer_add_code(struct gpuprof_writer *writer, const struct gpuprof_code_desc *desc);

/**
 * Give a copy to a capture that lacks it, before any reader is created. The infos of its other
 * code objects may move. Returns -ENOEXEC if it is not a GPU's code object.
 */
GPUPROF_API int
gpuprof_capture_add_code(struct gpuprof_capture *capture, const struct gpuprof_code_desc *desc);

struct gpuprof_code_info {
   /** Its place in the capture. */
   uint32_t index;
   /** The pipeline's hash, or the id of its markers. */
   uint64_t id;
   /** "" if it has none. */
   const char *name;
   bool has_load_address;
   uint64_t load_address;
   uint64_t elf_size_B;
};

/** NULL past the last. */
GPUPROF_API const struct gpuprof_code_info *
gpuprof_capture_get_code(const struct gpuprof_capture *capture, uint32_t index);

/** What to disassemble it for, such as "gfx1100": the capture's GPU, or else its own; or "". */
GPUPROF_API const char *
gpuprof_capture_get_code_target(const struct gpuprof_capture *capture, uint32_t index);

/** Copy that code object's elf_size_B bytes. Returns -ENOENT past the last. */
GPUPROF_API int
gpuprof_capture_read_code(const struct gpuprof_capture *capture, uint32_t index, void *elf);

GPUPROF_END_DECLS

#endif
