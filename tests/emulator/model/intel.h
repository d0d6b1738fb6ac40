/* SPDX-License-Identifier: GPL-2.0 */
/* Building blocks shared by the Xeon machines. */
#ifndef LAB_INTEL_H
#define LAB_INTEL_H

#include "lab.h"

#define INTEL	     0x8086
#define INTEL_OOBMSM 0x09a7 /* the PCI function that leads to the discovery table, or to TPMI */

/* Energy counts in units of 2^-shift J, so the platform's is in whole joules. */
#define INTEL_ENERGY_SHIFT	    14
#define INTEL_PLATFORM_ENERGY_SHIFT 0

/* intel_core.c */

struct intel_core {
	int version, counters, fixed_counters;
	int counters_without_smt;
	int topdown_metrics; /* bytes of PERF_METRICS in use */
	int tj_max;
	u8 offcore_events[2];
	u16 uops_issued, recovery_cycles; /* umask << 8 | event */
	int dram_energy_shift;
	bool c1_counter, c3_counters, cores_energy, platform_energy;
};

void intel_core_build(const struct intel_core *core);
void intel_cpuid(int cpu, u32 leaf, u32 subleaf, struct cpuid_regs *r);

/* pmon.c */

/* Event, umask, edge, invert and threshold. */
#define PMON_EVENT	     0xff84ffffULL
#define PMON_WIDE_EVENT	     (PMON_EVENT | GENMASK_ULL(55, 32))
#define PMON_TID_ENABLE	     BIT_ULL(19)
#define PMON_EXTENDED_SELECT BIT_ULL(21)

struct lab_box *pmon_box(const struct lab_unit *unit, int socket, int index, u64 base);
/* With @unfreeze_bit negative, writing 0 to @freeze_bit unfreezes. */
void pmon_global_control(int socket, u32 msr, int freeze_bit, int unfreeze_bit);
/* The registers from which software learns which socket a PCI bus is on. */
void pmon_node_id(u64 function, int socket, int node_id_offset, int map_offset);
/* The registers that say that a UPI link is up, and where it leads. */
void pmon_upi_link(u64 function, int socket, int link);

static inline const struct lab_socket_load *box_load(const struct lab_box *box)
{
	return &lab_socket_load[box->socket];
}

u64 pmon_uncore_clock(const struct lab_box *box);
u64 pmon_dram_clock(const struct lab_box *box);
u64 pmon_half_dram_clock(const struct lab_box *box);
u64 pmon_sum(const u64 *per_channel, int first, int count);
/* @umask bit i selects part i of @total; the parts are @percent[i] of it. */
u64 pmon_parts(u64 total, unsigned int umask, const u8 *percent, int count);
u64 pmon_home_requests(const struct lab_box *box, int boxes, unsigned int umask);
u64 pmon_llc_misses(const struct lab_box *box, int boxes);
u64 pmon_demand_read_misses(const struct lab_box *box, int boxes);
u64 pmon_cores_in_state(const struct lab_box *box, int state);
u64 pmon_iio_data(const struct lab_box *box, u64 event, u32 ports, u32 classes);
void pmon_cha_truth(int socket, int boxes);

/* Rate functions for units that are alike on several machines */
u64 pmon_clock_is_event_0(const struct lab_box *box, u64 event, u64 filter);
u64 pmon_clock_is_event_1(const struct lab_box *box, u64 event, u64 filter);
u64 pmon_irp_rate(const struct lab_box *box, u64 event, u64 filter);
u64 pmon_wide_iio_rate(const struct lab_box *box, u64 event, u64 filter);
u64 pmon_limited_clocks(const struct lab_box *box, u64 event);
u64 pmon_pcu_rate(const struct lab_box *box, u64 event, u64 filter);
u64 pmon_upi_rate(const struct lab_box *box, u64 event, u64 filter);
u64 pmon_pmm_rate(const struct lab_box *box, u64 event);
u64 pmon_ddr4_imc_rate(const struct lab_box *box, u64 event, u64 filter);
u64 pmon_cha_rate(const struct lab_box *box, int boxes, u64 event);
u64 pmon_discoverable_cha_filter(u64 event);

/* discovery.c */

/* These are the places in spr_uncores and gnr_uncores, in the kernel's uncore_snbep.c. */
enum box_type {
	BOX_CHA,
	BOX_IIO,
	BOX_IRP,
	BOX_M2PCIE,
	BOX_PCU,
	BOX_UBOX,
	BOX_IMC,
	BOX_M2M,
	BOX_UPI,
	BOX_M3UPI,
	BOX_B2CMI = 16,
	BOX_B2UPI = 18,
};

#define DISCOVERY_MSR_LAYOUT	 .discoverable = true, .width = 48, .status = 1, .ctl = 2, .ctr = 8
#define DISCOVERY_CHA_TID_ENABLE BIT_ULL(16)

/* Starts a socket's table at @phys, and adds the global control. */
void discovery_start(int socket, int bus, u32 phys, int max_boxes, u32 global_control);
/* Adds a box, and lists it in the table that was started last. */
void discovery_box(enum box_type type, const struct lab_unit *unit, int socket, int index,
		   u64 base);

/* tpmi.c */

/* Shows the socket's energy counters at @phys, as well as in their MSRs. */
void tpmi_build(const struct intel_core *core, int socket, int bus, u32 phys);

#endif
