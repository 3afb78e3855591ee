/* SPDX-License-Identifier: MIT */

/* The names of instruction types and stall reasons. The long ones are the enumerators of
 * rocprofiler-sdk's include/rocprofiler-sdk/pc_sampling.h.
 */

#include <gpuprof/pc_samples.h>

#include "util/macros.h"

#define TYPE(name)   "ROCPROFILER_PC_SAMPLING_INSTRUCTION_TYPE_" name
#define REASON(name) "ROCPROFILER_PC_SAMPLING_INSTRUCTION_NOT_ISSUED_REASON_" name

struct names {
   const char *own;
   const char *rocprof;
};

static const struct names types[] = {
   [GPUPROF_PC_TYPE_NONE] = {"none", TYPE("NO_INST")},
   [GPUPROF_PC_TYPE_VALU] = {"valu", TYPE("VALU")},
   [GPUPROF_PC_TYPE_DUAL_VALU] = {"dual-valu", TYPE("DUAL_VALU")},
   [GPUPROF_PC_TYPE_MATRIX] = {"matrix", TYPE("MATRIX")},
   [GPUPROF_PC_TYPE_SCALAR] = {"scalar", TYPE("SCALAR")},
   [GPUPROF_PC_TYPE_TEXTURE] = {"texture", TYPE("TEX")},
   [GPUPROF_PC_TYPE_LDS] = {"lds", TYPE("LDS")},
   [GPUPROF_PC_TYPE_LDS_DIRECT] = {"lds-direct", TYPE("LDS_DIRECT")},
   [GPUPROF_PC_TYPE_FLAT] = {"flat", TYPE("FLAT")},
   [GPUPROF_PC_TYPE_EXPORT] = {"export", TYPE("EXPORT")},
   [GPUPROF_PC_TYPE_MESSAGE] = {"message", TYPE("MESSAGE")},
   [GPUPROF_PC_TYPE_BARRIER] = {"barrier", TYPE("BARRIER")},
   [GPUPROF_PC_TYPE_BRANCH_NOT_TAKEN] = {"branch-not-taken", TYPE("BRANCH_NOT_TAKEN")},
   [GPUPROF_PC_TYPE_BRANCH_TAKEN] = {"branch-taken", TYPE("BRANCH_TAKEN")},
   [GPUPROF_PC_TYPE_JUMP] = {"jump", TYPE("JUMP")},
   [GPUPROF_PC_TYPE_OTHER] = {"other", TYPE("OTHER")},
};

static const struct names stalls[] = {
   [GPUPROF_STALL_NONE] = {"none", REASON("NONE")},
   [GPUPROF_STALL_NO_INSTRUCTION] = {"no-instruction", REASON("NO_INSTRUCTION_AVAILABLE")},
   [GPUPROF_STALL_ALU_DEPENDENCY] = {"alu-dependency", REASON("ALU_DEPENDENCY")},
   [GPUPROF_STALL_WAITCNT] = {"waitcnt", REASON("WAITCNT")},
   [GPUPROF_STALL_INTERNAL] = {"internal", REASON("INTERNAL_INSTRUCTION")},
   [GPUPROF_STALL_BARRIER] = {"barrier", REASON("BARRIER_WAIT")},
   [GPUPROF_STALL_LOST_ARBITRATION] = {"lost-arbitration", REASON("ARBITER_NOT_WIN")},
   [GPUPROF_STALL_UNIT_BUSY] = {"unit-busy", REASON("ARBITER_WIN_EX_STALL")},
   [GPUPROF_STALL_SLEEP] = {"sleep", REASON("SLEEP_WAIT")},
   [GPUPROF_STALL_OTHER] = {"other", REASON("OTHER_WAIT")},
};

const char *
gpuprof_pc_type_get_name(enum gpuprof_pc_type type)
{
   return (size_t)type < ARRAY_SIZE(types) ? types[type].own : NULL;
}

const char *
gpuprof_pc_type_get_rocprof_name(enum gpuprof_pc_type type)
{
   return (size_t)type < ARRAY_SIZE(types) ? types[type].rocprof : NULL;
}

const char *
gpuprof_stall_get_name(enum gpuprof_stall stall)
{
   return (size_t)stall < ARRAY_SIZE(stalls) ? stalls[stall].own : NULL;
}

const char *
gpuprof_stall_get_rocprof_name(enum gpuprof_stall stall)
{
   return (size_t)stall < ARRAY_SIZE(stalls) ? stalls[stall].rocprof : NULL;
}
