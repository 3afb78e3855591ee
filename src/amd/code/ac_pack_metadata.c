/* SPDX-License-Identifier: MIT */

/* A pipeline's metadata, in MessagePack. The keys are from PAL's
 * inc/core/g_palPipelineAbiMetadata.h. The choice of them, and the values that never change, are
 * those of Mesa's src/amd/common/ac_rgp_elf_object_pack.c.
 */

#include <errno.h>
#include <msgpack.h>
#include <string.h>

#include "amd/code/ac_pack.h"
#include "util/macros.h"

#define HASH_KEY ".internal_pipeline_hash"

/* An object's first byte, as in msgpack-c's msgpack/pack_template.h. */
#define TYPE_LAST_FIXINT 0x7f
#define TYPE_PAIR        0x92
#define TYPE_UINT8       0xcc
#define TYPE_UINT64      0xcf

/* In the order of the bits of VkShaderStageFlags. */
enum api_stage {
   VERTEX,
   HULL,
   DOMAIN,
   GEOMETRY,
   PIXEL,
   COMPUTE,
   TASK,
   MESH,
   NUM_API_STAGES
};

static const char *const api_stage_keys[NUM_API_STAGES] = {
   ".vertex", ".hull", ".domain", ".geometry", ".pixel", ".compute", ".task", ".mesh",
};

static const struct {
   const char *key;
   const char *entry_point;
} hardware_stages[] = {
   [GPUPROF_STAGE_VS] = {".vs", "_amdgpu_vs_main"}, [GPUPROF_STAGE_HS] = {".hs", "_amdgpu_hs_main"},
   [GPUPROF_STAGE_GS] = {".gs", "_amdgpu_gs_main"}, [GPUPROF_STAGE_PS] = {".ps", "_amdgpu_ps_main"},
   [GPUPROF_STAGE_CS] = {".cs", "_amdgpu_cs_main"},
};

struct packer {
   msgpack_packer base;
   struct gp_array *out;
   int error;
};

const char *
ac_pack_get_entry_point(enum gpuprof_stage stage)
{
   return hardware_stages[stage].entry_point;
}

static int
append(void *data, const char *bytes, size_t size_B)
{
   struct packer *packer = data;

   if (!packer->error)
      packer->error = gp_array_append(packer->out, bytes, size_B);
   return packer->error;
}

static void
put_text(msgpack_packer *packer, const char *text)
{
   msgpack_pack_str_with_body(packer, text, strlen(text));
}

static void
put_number(msgpack_packer *packer, const char *key, uint64_t value)
{
   put_text(packer, key);
   msgpack_pack_uint64(packer, value);
}

static void
put_pair(msgpack_packer *packer, const char *key, uint64_t first, uint64_t second)
{
   put_text(packer, key);
   msgpack_pack_array(packer, 2);
   msgpack_pack_uint64(packer, first);
   msgpack_pack_uint64(packer, second);
}

static void
open_map(msgpack_packer *packer, const char *key, uint32_t size)
{
   put_text(packer, key);
   msgpack_pack_map(packer, size);
}

/* What a hardware stage runs, given the others. With a VS stage after it, GS is a geometry shader.
 * Without, it is the primitive shader, which need not hold one.
 */
static uint32_t
get_usual_api_stages(enum gpuprof_stage stage, uint32_t stages)
{
   const uint32_t last_vertex =
      BITFIELD_BIT(stages & BITFIELD_BIT(GPUPROF_STAGE_HS) ? DOMAIN : VERTEX);

   switch (stage) {
   case GPUPROF_STAGE_HS:
      return BITFIELD_BIT(VERTEX) | BITFIELD_BIT(HULL);
   case GPUPROF_STAGE_GS:
      return last_vertex | (stages & BITFIELD_BIT(GPUPROF_STAGE_VS) ? BITFIELD_BIT(GEOMETRY) : 0);
   case GPUPROF_STAGE_VS:
      return stages & BITFIELD_BIT(GPUPROF_STAGE_GS) ? 0 : last_vertex;
   case GPUPROF_STAGE_PS:
      return BITFIELD_BIT(PIXEL);
   default:
      return BITFIELD_BIT(COMPUTE);
   }
}

static void
put_api_stages(msgpack_packer *packer, const struct gpuprof_pipeline_desc *desc)
{
   const struct gpuprof_shader *shaders[NUM_API_STAGES] = {0};
   uint32_t stages = 0, found = 0;

   for (uint32_t i = 0; i < desc->num_shaders; i++)
      stages |= BITFIELD_BIT(desc->shaders[i].stage);

   for (uint32_t i = 0; i < desc->num_shaders; i++) {
      const struct gpuprof_shader *shader = &desc->shaders[i];
      const uint32_t stated = shader->api_stages & BITFIELD_MASK(NUM_API_STAGES);
      const uint32_t mask = stated ? stated : get_usual_api_stages(shader->stage, stages);

      for (uint32_t api = 0; api < NUM_API_STAGES; api++) {
         if (mask & BITFIELD_BIT(api))
            shaders[api] = shader;
      }
      found |= mask;
   }

   open_map(packer, ".shaders", __builtin_popcount(found));
   for (uint32_t api = 0; api < NUM_API_STAGES; api++) {
      if (!shaders[api])
         continue;

      open_map(packer, api_stage_keys[api], 2);
      put_pair(packer, ".api_shader_hash", gpuprof_hash_shaders(shaders[api], 1), 0);
      put_text(packer, ".hardware_mapping");
      msgpack_pack_array(packer, 1);
      put_text(packer, hardware_stages[shaders[api]->stage].key);
   }
}

static void
put_hardware_stage(msgpack_packer *packer, const struct gpuprof_shader *shader)
{
   open_map(packer, hardware_stages[shader->stage].key, 6);
   put_text(packer, ".entry_point");
   put_text(packer, hardware_stages[shader->stage].entry_point);
   put_number(packer, ".sgpr_count", shader->num_sgprs);
   put_number(packer, ".vgpr_count", shader->num_vgprs);
   put_number(packer, ".scratch_memory_size", shader->scratch_size_B);
   put_number(packer, ".wavefront_size", shader->wave_size ? shader->wave_size : 64);
   put_number(packer, ".lds_size", shader->lds_size_B);
}

int
ac_pack_metadata(const struct gpuprof_pipeline_desc *desc, const struct ac_code_hash *hash,
                 struct gp_array *out)
{
   struct packer state = {.out = out};
   msgpack_packer *packer = &state.base;

   msgpack_packer_init(packer, &state, append);
   msgpack_pack_map(packer, 2);
   put_pair(packer, "amdpal.version", 2, 1);
   put_text(packer, "amdpal.pipelines");
   msgpack_pack_array(packer, 1);

   msgpack_pack_map(packer, 6);
   put_number(packer, ".spill_threshold", UINT16_MAX);
   put_number(packer, ".user_data_limit", 32);
   put_api_stages(packer, desc);
   open_map(packer, ".hardware_stages", desc->num_shaders);
   for (uint32_t i = 0; i < desc->num_shaders; i++)
      put_hardware_stage(packer, &desc->shaders[i]);
   put_pair(packer, HASH_KEY, hash->stable, hash->unique);
   put_text(packer, ".api");
   put_text(packer, "Vulkan");
   return state.error;
}

/* msgpack-c allocates for as many elements as a container claims, so it is never shown one. */
static bool
unpack_number(const uint8_t *bytes, size_t size_B, size_t *offset_B, uint64_t *value)
{
   const uint8_t type = *offset_B < size_B ? bytes[*offset_B] : TYPE_PAIR;
   msgpack_unpacked number;

   if (type > TYPE_LAST_FIXINT && (type < TYPE_UINT8 || type > TYPE_UINT64))
      return false;

   msgpack_unpacked_init(&number);
   const bool found =
      msgpack_unpack_next(&number, (const char *)bytes, size_B, offset_B) == MSGPACK_UNPACK_SUCCESS;
   *value = number.data.via.u64;
   msgpack_unpacked_destroy(&number);
   return found;
}

bool
ac_unpack_metadata_hash(const void *metadata, size_t size_B, struct ac_code_hash *hash)
{
   const uint8_t *bytes = metadata, *key = memmem(metadata, size_B, HASH_KEY, strlen(HASH_KEY));
   size_t offset_B = key ? key - bytes + strlen(HASH_KEY) : size_B;
   struct ac_code_hash found;

   if (offset_B == size_B || bytes[offset_B++] != TYPE_PAIR ||
       !unpack_number(bytes, size_B, &offset_B, &found.stable) ||
       !unpack_number(bytes, size_B, &offset_B, &found.unique))
      return false;

   *hash = found;
   return true;
}
