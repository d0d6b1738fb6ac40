/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Building blocks shared by the EPYC machines. In their comments, amdzenN/ is a folder of the
 * kernel's tools/perf/pmu-events/arch/x86, where AMD publishes its event lists.
 */
#ifndef LAB_AMD_H
#define LAB_AMD_H

#include "lab.h"

struct amd_part {
	int generation;
	const struct lab_unit *fabric;
	u16 root_id, fabric_id; /* PCI: the root complex, and the fabric's function 0 */
	u32 ccd_sensors; /* their offset in the thermal block, or 0 if they are not modelled */
};

/* amd_core.c */

void amd_build(const struct amd_part *part);
void amd_cpuid(int cpu, u32 leaf, u32 subleaf, struct cpuid_regs *r);

/* amd_hsmp.c */

void amd_hsmp_build(const struct amd_part *part, int socket, u64 root);

/* amd_pmc.c */

/* The driver's reads call this first; see host/hooks.py. */
struct perf_event;
void lab_amd_catch_up(struct perf_event *event);

/* Adds a box's controls and counters, which alternate from @base. */
void amd_box_registers(struct lab_box *box, u64 base);
void amd_core_registers(struct lab_box *box, bool global_control);
void amd_umc_box(int socket, int channel);

#define AMD_UMC_COUNTERS 4
/* MSR_F19H_UMC_PERF_CTL in the kernel's msr-index.h, from Linux 6.7. */
#define AMD_UMC_MSRS 0xc0010800

/* Events */

static inline int amd_channels(void)
{
	return hweight32(lab_machine->channels);
}

/*
 * A fabric event is an instance number above a six-bit code. Its bits from 8 up are at bit 32 of
 * the control, and the umask's at bit 24 (the formats in arch/x86/events/amd/uncore.c).
 */
struct amd_fabric_event {
	u32 instance, code, umask;
};

static inline struct amd_fabric_event amd_fabric_event(u64 control)
{
	u32 event = (control & 0xff) | (control >> 32 & 0x3f) << 8;

	return (struct amd_fabric_event){ event >> 6, event & 0x3f,
					  (control >> 8 & 0xff) | (control >> 24 & 0xf) << 8 };
}

/* zen4.c */

/* The fabric's count for a memory channel on Zen 4 and 5, or LAB_UNKNOWN for another event. */
u64 amd_channel_beats(const struct lab_box *box, struct amd_fabric_event event);
/* The same for an I/O root complex. */
u64 amd_upstream_beats(const struct lab_box *box, struct amd_fabric_event event);

#endif
