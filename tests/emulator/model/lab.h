/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The silicon model: registers and counters (silicon.c), the buses they sit
 * on (bus.c), the workload that drives them (workload.c) and the counter
 * blocks that the machines are assembled from (intel.h, amd.h).
 */
#ifndef LAB_H
#define LAB_H

#include <linux/bits.h>
#include <linux/errno.h>
#include <linux/init.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/units.h>
#include <asm/processor.h>
#include <asm/lab_hooks.h>
#include "compat.h"
#include "seed.h"

#define LAB_SOCKETS	 2
#define LAB_MAX_CPUS	 64
#define LAB_MAX_CHANNELS 12
#define LAB_MAX_LINKS	 6
#define LAB_MAX_STACKS	 16
#define LAB_MAX_PORTS	 8
#define LAB_LINE	 64 /* bytes in a cache line */

/* Machines */

struct lab_machine {
	const char *name;
	const char *brand;
	void (*build)(void);
	/* Edits the answer that QEMU gave to a CPUID instruction. */
	void (*cpuid)(int cpu, u32 leaf, u32 subleaf, struct cpuid_regs *r);

	int pipeline_width;
	bool slots_follow_activity; /* or else each thread has an equal part of a core */
	u32 channels;		    /* populated memory channels, by box number */
	bool pmm;		    /* Optane modules beside the DRAM */
	int links, stacks, ports;
	u64 dram_clock, link_clock, pcu_clock, iio_clock;
};

extern const struct lab_machine lab_icx, lab_clx, lab_hsx, lab_spr, lab_gnr;
extern const struct lab_machine lab_zen3, lab_zen4, lab_zen5;
extern const struct lab_machine *lab_machine;
extern unsigned int lab_cores, lab_threads, lab_nodes_per_socket;
extern unsigned int lab_platform_socket; /* the one that measures the platform's energy */
extern bool lab_umc_fix, lab_hsmp;
extern u64 lab_tsc_hz;

static inline int lab_cpus_per_socket(void)
{
	return lab_cores * lab_threads;
}

static inline int lab_cpus(void)
{
	return LAB_SOCKETS * lab_cpus_per_socket();
}

static inline int lab_socket_of(int cpu)
{
	return cpu / lab_cpus_per_socket();
}

#define for_each_socket(s) for (int s = 0; s < LAB_SOCKETS; s++)

/* Counters. All model state is under one lock, which also samples the clock. */

struct lab_counter {
	u64 value, rate, stamp;
	u64 skipped;  /* what lab_near_wrap() has added since the last write */
	u32 fraction; /* billionths of a count */
	u8 width;
	bool overflowed;
	bool programmable;
	bool saturates; /* or else it wraps */
};

unsigned long lab_lock(void);
void lab_unlock(unsigned long flags);

struct lab_counter *lab_counter(int width, u64 rate);
u64 lab_counter_read(struct lab_counter *c);
void lab_counter_write(struct lab_counter *c, u64 value);
void lab_counter_set_rate(struct lab_counter *c, u64 rate);
void lab_near_wrap(unsigned int milliseconds);

/* Registers. An address names the space and the instance as well. */

enum lab_space { LAB_SPACE_CPU, LAB_SPACE_PKG, LAB_SPACE_PCI, LAB_SPACE_MMIO, LAB_SPACES };

#define LAB_ADDR(space, rest) ((u64)(space) << 60 | (rest))
#define LAB_CPU_MSR(cpu, msr) LAB_ADDR(LAB_SPACE_CPU, (u64)(cpu) << 32 | (msr))
#define LAB_PKG_MSR(s, msr)   LAB_ADDR(LAB_SPACE_PKG, (u64)(s) << 32 | (msr))
#define LAB_PCI(bus, dev, fn) LAB_ADDR(LAB_SPACE_PCI, (bus) << 20 | (dev) << 15 | (fn) << 12)
#define LAB_MMIO(phys)	      LAB_ADDR(LAB_SPACE_MMIO, (u64)(phys))

static inline enum lab_space lab_space_of(u64 addr)
{
	return addr >> 60;
}

static inline bool lab_is_msr(u64 addr)
{
	return lab_space_of(addr) <= LAB_SPACE_PKG;
}

/* Physical addresses that lab_mmio registers may use; QEMU leaves them empty. */
#define LAB_MMIO_BASE 0xc0000000UL
#define LAB_MMIO_SIZE 0x20000000UL

struct lab_reg {
	u64 addr, value;
	u8 size; /* bytes; matters in PCI and MMIO space */
	bool readonly;
	struct lab_counter *counter;
	/* Optional, called with the lock held. write returns 0 or -EIO. */
	u64 (*read)(struct lab_reg *reg);
	int (*write)(struct lab_reg *reg, u64 value);
	void *owner;
	int index;
	const char *unit, *role; /* for the write log */
	int box;
	struct lab_reg *next;
};

/* Each of these adds a register. They are for start-up code only. */
struct lab_reg *lab_reg(u64 addr, int size, u64 value);
struct lab_reg *lab_const(u64 addr, int size, u64 value);
struct lab_reg *lab_counter_reg(u64 addr, struct lab_counter *c);
struct lab_reg *lab_free_running(u64 addr, int width, u64 rate);
/* Adds a read-only view of the counter at @original. */
void lab_alias(u64 addr, u64 original);
/* MSRs in this range that the machine does not add raise #GP. */
void lab_msr_range(u32 first, u32 last);
/* Adds a PCI function and returns the address of its configuration space. */
u64 lab_pci_function(int socket, int bus, int dev, int fn, u16 vendor, u16 device);
/* Gives a function a 32-bit BAR 0. It can be sized, but the registers behind it stay put. */
void lab_pci_bar(u64 function, u32 phys, u32 size);

struct lab_reg *lab_find(u64 addr);
struct lab_reg *lab_find_msr(int cpu, u32 msr);
u64 lab_bus_read(u64 addr, int size);
void lab_bus_write(u64 addr, int size, u64 value);
int lab_rdpmc_on(int cpu, u32 index, u64 *value);
void lab_cpuid_on(int cpu, struct cpuid_regs *r);
/* Translates an RDPMC index to its MSR, or to 0. */
extern u32 (*lab_pmc_msr)(u32 index);

/* What the debugfs files show */

#define LAB_LOG_SIZE 65536

struct lab_log_entry {
	u64 time, addr, value;
	const struct lab_reg *reg;
	u16 cpu;
	bool refused;
};

struct lab_activity {
	u64 reads[LAB_SPACES], writes[LAB_SPACES], refused, logged;
};

extern struct lab_activity lab_activity;
extern struct lab_log_entry lab_log[LAB_LOG_SIZE];

/*
 * Adds a line to the truth file. @index and @sub are left out when negative.
 * The value is @value / @divisor.
 */
void lab_truth_ratio(const char *name, int socket, int index, int sub, u64 value, u64 divisor);

static inline void lab_truth(const char *name, int socket, int index, u64 value)
{
	lab_truth_ratio(name, socket, index, -1, value, 1);
}

/* The workload. Everything is per second unless noted. */

enum {
	TD_RETIRING,
	TD_BAD_SPEC,
	TD_FRONTEND,
	TD_BACKEND,
	TD_HEAVY_OPS,
	TD_BR_MISPREDICT,
	TD_FETCH_LATENCY,
	TD_MEMORY_BOUND,
	TD_COUNT
};

enum { FP_DOUBLE, FP_SINGLE, FP_HALF, FP_PRECISIONS };

enum { FP_SCALAR, FP_128, FP_256, FP_512, FP_WIDTHS };

struct lab_cpu_load {
	u64 cycles, ref_cycles, instructions, slots;
	u64 branches, branch_misses, llc_references, llc_misses;
	u64 l1_hits, l2_hits, l2_misses, l3_hits, l3_misses; /* retired loads */
	u8 topdown[TD_COUNT];				     /* 255ths of the slots */
	u64 fp[FP_PRECISIONS][FP_WIDTHS]; /* instructions; a fused multiply-add is two */
	u32 user_permille;		  /* share of every event that falls in ring 3 */
	/* The same for all threads of a core: */
	u64 core_hz, core_cycles, core_ref_cycles, c1, c3, c6;
	u32 celsius, volts_8192;
};

struct lab_socket_load {
	u64 uncore_clock, c2, c3, c6;
	u32 celsius;
	u64 package_mw, cores_mw, dram_mw;
	u32 heat_limited, power_limited, prochot; /* thousandths of the time */
	/* Cache lines: */
	u64 dram_reads[LAB_MAX_CHANNELS], dram_writes[LAB_MAX_CHANNELS];
	u64 pmm_reads[LAB_MAX_CHANNELS], pmm_writes[LAB_MAX_CHANNELS];
	u64 local_reads, remote_reads, local_writes, remote_writes; /* of this socket's memory */
	u64 llc_misses;
	u64 link_tx[LAB_MAX_LINKS];
	u32 miss_latency; /* uncore clocks */
	/* Bytes that devices write to (in) and read from (out) memory: */
	u64 iio_in[LAB_MAX_STACKS][LAB_MAX_PORTS], iio_out[LAB_MAX_STACKS][LAB_MAX_PORTS];
};

extern struct lab_cpu_load lab_cpu_load[LAB_MAX_CPUS];
extern struct lab_socket_load lab_socket_load[LAB_SOCKETS];

void lab_workload_init(void);
/* Sets DRAM traffic to @percent of what the truth file says. Call it with the lock held. */
void lab_set_load(unsigned int percent);
/* A free-running counter of DRAM traffic, which has no box to follow the load by. */
void lab_follow_load(struct lab_reg *reg);
/* The rate of an event that the workload says nothing about. */
u64 lab_arbitrary_rate(const char *unit, int socket, int box, u64 event, u64 filter);
u64 lab_topdown_slots(const struct lab_cpu_load *load, int metric);
/* Floating-point operations: each instruction counts once for each of its elements. */
u64 lab_flops(const struct lab_cpu_load *load, int precision);
void lab_flops_truth(int cpu, int precisions);
void lab_level2_truth(int cpu);
/* Far more SMIs than a real machine has, so that seconds give a rate. Every CPU sees each. */
u64 lab_smi_rate(void);
void lab_limits_truth(int socket);
/* The part of @rate that the USR (bit 16) and OS (bit 17) flags select. */
u64 lab_ring_rate(const struct lab_cpu_load *load, u64 control, u64 rate);
/* Adds a 32-bit energy counter that counts units of 2^-@shift J. */
struct lab_counter *lab_energy(u64 addr, const char *name, int socket, int index, u64 milliwatts,
			       int shift);

/* Boxes of programmable counters */

#define LAB_UNKNOWN	 (~0ULL)
#define LAB_BOX_COUNTERS 16

struct lab_box;

struct lab_constraint {
	u8 event, counters;
};

struct lab_unit {
	const char *name; /* the kernel's name for the PMU, less "uncore_" */
	int counters, width;
	u64 event_mask; /* control bits that select what is counted */
	/* The rate of a well-known event, or LAB_UNKNOWN. */
	u64 (*rate)(const struct lab_box *box, u64 event, u64 filter);
	/* The filter bits that matter to an event. */
	u64 (*filter_mask)(u64 event);
	/* Events that count on some counters only; ends with a zero entry. */
	const struct lab_constraint *constraints;

	/* Register offsets from the box's base; 0 means absent, except for box_ctl. */
	int box_ctl, status, ctl, ctr, filter[2], fixed_ctl, fixed_ctr;
	int ctl_step; /* bytes between controls outside MSR space; 4 if 0 */
	bool no_box_ctl;
	u64 (*fixed_rate)(const struct lab_box *box);
	bool discoverable; /* Sapphire Rapids style: no enable bit, other box bits */
};

struct lab_box {
	const struct lab_unit *unit;
	int socket, index;
	bool frozen;
	u64 filter;
	/* The fixed counter follows the general ones. */
	u64 ctl[LAB_BOX_COUNTERS];
	struct lab_counter *ctr[LAB_BOX_COUNTERS];
	struct lab_box *next;
};

extern struct lab_box *lab_boxes;

/* Adds a box with counters but no registers. */
struct lab_box *lab_box(const struct lab_unit *unit, int socket, int index);
u64 lab_box_rate(const struct lab_box *box, u64 control, u64 filter);
struct lab_reg *lab_box_reg(struct lab_box *box, u64 addr, int size, const char *role, int index,
			    int (*write)(struct lab_reg *, u64));
struct lab_reg *lab_box_counter_reg(struct lab_box *box, u64 addr, int index);

#endif
