/* SPDX-License-Identifier: MIT */

/* The keys are those that ROCm/rocm-systems reads in
 * projects/rocr-runtime/libhsakmt/src/topology.c; their values are explained in its
 * include/hsakmt/hsakmttypes.h.
 */

#include "sim/kfd/topology.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "registers/kfd_ioctl.h"
#include "sim/drm/device.h"
#include "sim/drm/tree.h"
#include "sim/kfd/chip.h"

#define HEAP_SYSTEM      0
#define HEAP_PUBLIC_VRAM 1

/* Without bit 29, firmware that can debug, ROCr does not ask about PC sampling. */
#define CAPABILITY 0x2000a280

#define SIMDS_PER_CU 4

static const char *
add_numbered_folder(const char *folder, unsigned number)
{
   char name[16];

   snprintf(name, sizeof(name), "%u", number);
   return sim_tree_add_folder(folder, name);
}

static void
add_memory(const char *node, unsigned heap, uint64_t size_B)
{
   const char *bank = add_numbered_folder(sim_tree_add_folder(node, "mem_banks"), 0);

   sim_tree_add_file(bank, "properties",
                     "heap_type %u\nsize_in_bytes %" PRIu64 "\nflags 0\nwidth 64\n"
                     "mem_clk_max 1600\n",
                     heap, size_B);
}

static void
add_pcie_link(const char *links, unsigned index, unsigned from, unsigned to)
{
   sim_tree_add_file(add_numbered_folder(links, index), "properties",
                     "type 2\nnode_from %u\nnode_to %u\nweight 20\nflags 1\n", from, to);
}

static void
add_cpu(const char *nodes)
{
   static char properties[256];
   const char *node = add_numbered_folder(nodes, 0);
   const char *links = sim_tree_add_folder(node, "io_links");

   snprintf(properties, sizeof(properties),
            "cpu_cores_count %ld\nsimd_count 0\nmem_banks_count 1\ncaches_count 0\n"
            "io_links_count %u\np2p_links_count 0\ncpu_core_id_base 0\nsimd_id_base 0\n",
            sysconf(_SC_NPROCESSORS_ONLN), sim_kfd_count_gpus());
   sim_tree_add_long_file(node, "properties", properties);
   sim_tree_add_file(node, "gpu_id", "0\n");
   sim_tree_add_file(node, "name", "\n");
   add_memory(node, HEAP_SYSTEM, (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
   for (unsigned gpu = 0; gpu < sim_kfd_count_gpus(); gpu++)
      add_pcie_link(links, gpu, 0, gpu + 1);
}

/* ROCr divides by the number of SDMA engines. It gets no queue of theirs, and copies with kernels.
 */
static void
add_gpu(const char *nodes, unsigned gpu)
{
   static char properties[SIM_KFD_MAX_GPUS][1024];
   const struct sim_kfd_chip *chip = sim_kfd_chip;
   const char *node = add_numbered_folder(nodes, gpu + 1);

   snprintf(properties[gpu], sizeof(properties[gpu]),
            "cpu_cores_count 0\nsimd_count %u\nmem_banks_count 1\ncaches_count 0\n"
            "io_links_count 1\np2p_links_count 0\ncpu_core_id_base 0\nsimd_id_base %u\n"
            "max_waves_per_simd 8\nlds_size_in_kb 64\ngds_size_in_kb 0\nwave_front_size 64\n"
            "array_count %u\nsimd_arrays_per_engine 1\ncu_per_simd_array %u\nsimd_per_cu %u\n"
            "max_slots_scratch_cu 32\ngfx_target_version %u\nvendor_id 4098\ndevice_id %u\n"
            "location_id %u\ndomain 0\ndrm_render_minor %u\nhive_id 0\nnum_sdma_engines 2\n"
            "num_sdma_xgmi_engines 0\nnum_sdma_queues_per_engine 0\nnum_cp_queues 24\n"
            "max_engine_clk_fcompute %u\nlocal_mem_size 0\nfw_version 200\ncapability %u\n"
            "debug_prop 0\nsdma_fw_version 0\nunique_id %u\nnum_xcc %u\n",
            chip->xccs * chip->cus_per_xcc * SIMDS_PER_CU, 0x80000000 + gpu * 0x1000,
            chip->xccs * chip->ses_per_xcc, DIV_ROUND_UP(chip->cus_per_xcc, chip->ses_per_xcc),
            SIMDS_PER_CU, chip->target_version, chip->device_id, (0xf3 + gpu) << 8,
            SIM_RENDER_MINOR, SIM_KFD_CYCLES_PER_US, CAPABILITY, gpu + 1, chip->xccs);
   sim_tree_add_long_file(node, "properties", properties[gpu]);
   sim_tree_add_file(node, "gpu_id", "%u\n", sim_kfd_get_gpu_id(gpu));
   sim_tree_add_file(node, "name", "gpuprof-sim\n");
   add_memory(node, HEAP_PUBLIC_VRAM, (uint64_t)chip->memory_GiB << 30);
   add_pcie_link(sim_tree_add_folder(node, "io_links"), 0, gpu + 1, 0);
}

void
sim_kfd_add_paths(void)
{
   /* The number of GPUs is one of the settings. */
   if (sim_device_start())
      return;

   const char *topology = sim_tree_add_folder(KFD_TOPOLOGY_PATH, "");
   const char *nodes = sim_tree_add_folder(topology, "nodes");

   sim_tree_add_device(KFD_DEVICE_PATH, "", SIM_KFD_MINOR);
   sim_tree_add_file(topology, "generation_id", "1\n");
   sim_tree_add_file(topology, "system_properties",
                     "platform_oem 0\nplatform_id 0\nplatform_rev 0\n");
   add_cpu(nodes);
   for (unsigned gpu = 0; gpu < sim_kfd_count_gpus(); gpu++)
      add_gpu(nodes, gpu);
}
