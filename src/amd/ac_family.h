/* SPDX-License-Identifier: MIT */

#ifndef AC_FAMILY_H
#define AC_FAMILY_H

#include "amd/ac_chip.h"

/* The chips that share their ranges of event ids, named after the first of them. */
enum ac_event_set {
   AC_EVENTS_NAVI10,
   AC_EVENTS_NAVI21,
   AC_EVENTS_NAVI22,
   AC_EVENTS_REMBRANDT,
   AC_EVENTS_NAVI31,
   AC_EVENTS_NAVI33,
   AC_EVENTS_PHOENIX,
   AC_EVENTS_STRIX_HALO,
   AC_EVENTS_NAVI48,
   AC_NUM_EVENT_SETS,
   /* For a chip without blocks. */
   AC_EVENTS_NONE = AC_NUM_EVENT_SETS,
};

struct ac_family {
   const char *name;
   const char *target;
   enum ac_gfx_level gfx_level;
   enum ac_event_set event_set;

   /* The kernel's family, and the external revisions from first_rev up to end_rev. */
   uint8_t kernel_family;
   uint8_t first_rev;
   uint8_t end_rev;

   /* What the kernel does not report. The WGPs of an array lie on two sides of its SPI. */
   uint8_t near_wgps;
   uint8_t num_gl2a;
   uint8_t num_ea;
   uint8_t num_sdma;

   /* The whole die. */
   uint8_t num_se;
   uint8_t num_sa_per_se;
   uint8_t cus_per_sa;
   uint8_t rbs_per_se;
   uint8_t num_l2;

   /* The typical board, and the range of PCI ids that the chip's boards fall in. */
   uint16_t pci_device_id;
   uint16_t first_pci_id;
   uint16_t last_pci_id;

   /* With harvested render backends, a thread trace never sets FINISH_DONE. The chips are those of
    * Mesa's src/amd/common/ac_gpu_info.c. Like PAL, we treat whole ones the same.
    */
   bool has_sqtt_rb_harvest_bug;
};

extern const struct ac_family ac_families[];
extern const uint32_t ac_num_families;

/* NULL for a chip that is not supported. */
const struct ac_family *
ac_family_find(uint32_t kernel_family, uint32_t external_rev);

#endif
