// SPDX-License-Identifier: GPL-2.0
/*
 * The general counters of a Neoverse V2. The cycle counter, the enable bits and the overflow
 * interrupt stay QEMU's. Event numbers are those of pmu-events/arch/arm64/common-and-microarch.json,
 * and register bits those of include/linux/perf/arm_pmuv3.h.
 */
#include <linux/cpuhotplug.h>
#include <linux/hrtimer.h>
#include <linux/moduleparam.h>
#include <linux/percpu.h>
#include <linux/perf/arm_pmuv3.h>

#include <clocksource/arm_arch_timer.h>

#include "lab.h"

#undef MODULE_PARAM_PREFIX
#define MODULE_PARAM_PREFIX "lab."

#define COUNTERS   6
#define CYCLES	   1000000000ULL /* QEMU's cycle counter runs at 1 GHz. */
#define SLOTS	   (8 * CYCLES)
#define USER_SHARE 80 /* This many percent of every event are in user mode. */
#define TICK	   (50 * NSEC_PER_MSEC)

/* A hypervisor may offer fewer counters than the core has. */
static unsigned int counters = COUNTERS;
module_param(counters, uint, 0);

struct core {
	struct lab_counter counter[COUNTERS];
	u64 rate[COUNTERS];
	struct hrtimer timer;
};

static DEFINE_PER_CPU(struct core, cores);

/* What a CPU does in each second. */
struct work {
	u64 instructions, busy_ticks, mispredicts, llc_reads, llc_misses, fixed_flops, sve_flops;
	u64 retiring, bad_speculation, frontend_bound, backend_bound;
};

static struct work work_of(int cpu)
{
	struct work work = {
		.instructions = lab_pick("instructions", cpu, 0, 800, 2400) * MILLION,
		.busy_ticks = arch_timer_get_rate() * lab_pick("busy", cpu, 0, 300, 400) / 1000,
		.mispredicts = lab_pick("mispredicts", cpu, 0, 2000, 9000) * 1000,
		.llc_reads = lab_pick("llc reads", cpu, 0, 20, 40) * MILLION,
		.llc_misses = lab_pick("llc misses", cpu, 0, 4000, 15000) * 1000,
		.fixed_flops = lab_pick("fixed flops", cpu, 0, 200, 900) * MILLION,
		.sve_flops = lab_pick("sve flops", cpu, 0, 500, 2500) * MILLION,
		.retiring = SLOTS / 1000 * lab_pick("retiring", cpu, 0, 200, 350),
		.bad_speculation = SLOTS / 1000 * lab_pick("bad speculation", cpu, 0, 50, 120),
		.frontend_bound = SLOTS / 1000 * lab_pick("frontend", cpu, 0, 100, 200),
	};

	work.backend_bound = SLOTS - work.retiring - work.bad_speculation - work.frontend_bound;
	return work;
}

static u64 event_rate(int cpu, u16 event)
{
	const struct work work = work_of(cpu);
	/*
	 * In arm/neoverse-n2-v2/metrics.json, a mispredicted branch stalls the front end for one
	 * cycle and the back end for three, and those slots belong to bad speculation.
	 */
	const u64 frontend = work.frontend_bound + 8 * work.mispredicts;
	const u64 backend = work.backend_bound + 3 * 8 * work.mispredicts;

	switch (event) {
	case 0x0008: /* INST_RETIRED */ return work.instructions;
	case 0x0010: /* BR_MIS_PRED */
	case 0x0022: /* BR_MIS_PRED_RETIRED */ return work.mispredicts;
	case 0x0011: /* CPU_CYCLES */ return CYCLES;
	case 0x0036: /* LL_CACHE_RD */ return work.llc_reads;
	case 0x0037: /* LL_CACHE_MISS_RD */ return work.llc_misses;
	case 0x003a: /* OP_RETIRED */ return work.retiring;
	case 0x003b: /* OP_SPEC */ return SLOTS - frontend - backend;
	case 0x003d: /* STALL_SLOT_BACKEND */ return backend;
	case 0x003e: /* STALL_SLOT_FRONTEND */ return frontend;
	case 0x003f: /* STALL_SLOT */ return frontend + backend;
	case 0x4004: /* CNT_CYCLES */ return work.busy_ticks;
	case 0x80c0: /* FP_SCALE_OPS_SPEC, for each 128 bits, which is the whole of a V2's vector. */
		return work.sve_flops;
	case 0x80c1: /* FP_FIXED_OPS_SPEC */ return work.fixed_flops;
	}
	return lab_pick("core event", cpu, event, MILLION, 50 * MILLION);
}

/* Books what has been counted, and goes on at the rates that the enable bits now allow. */
void lab_core_settle(void)
{
	struct core *core = this_cpu_ptr(&cores);
	u64 enabled = read_sysreg(pmcr_el0) & ARMV8_PMU_PMCR_E ? read_sysreg(pmcntenset_el0) : 0;

	guard(irqsave)();
	for (int i = 0; i < COUNTERS; i++) {
		u64 value = lab_counter_read(&core->counter[i]);

		if (value >> 32)
			write_sysreg(BIT(i), pmovsset_el0);
		lab_counter_set(&core->counter[i], (u32)value,
				enabled & BIT(i) ? core->rate[i] : 0);
	}
}

u64 lab_core_read(int counter)
{
	return (u32)lab_counter_read(&this_cpu_ptr(&cores)->counter[counter]);
}

void lab_core_write(int counter, u64 value)
{
	struct lab_counter *own = &this_cpu_ptr(&cores)->counter[counter];

	lab_counter_set(own, (u32)value, own->rate);
}

void lab_core_select(int counter, u64 type)
{
	u64 share = (type & ARMV8_PMU_EXCLUDE_EL0 ? 0 : USER_SHARE) +
		    (type & ARMV8_PMU_EXCLUDE_EL1 ? 0 : 100 - USER_SHARE);

	this_cpu_ptr(&cores)->rate[counter] = event_rate(smp_processor_id(), type) * share / 100;
	lab_core_settle();
}

u64 lab_core_pmcr(u64 pmcr)
{
	return u64_replace_bits(pmcr, min(counters, COUNTERS), ARMV8_PMU_PMCR_N);
}

/* The common events of arm/neoverse-n2-v2. The upper halves stand for those from 0x4000. */
u64 lab_core_pmceid(int half)
{
	if (half)
		return GENMASK(6, 0) | BIT(0x0d) | BIT(0x0f) | BIT(0x11) | GENMASK(0x17, 0x14) |
		       GENMASK(0x1f, 0x19);
	return GENMASK(5, 0) | GENMASK(0x0b, 8) | GENMASK(0x1d, 0x10) | GENMASK(32 + 6, 32 + 4);
}

/* Nothing else would notice a counter's overflow. */
static enum hrtimer_restart tick(struct hrtimer *timer)
{
	lab_core_settle();
	hrtimer_forward_now(timer, TICK);
	return HRTIMER_RESTART;
}

static int start_ticking(unsigned int cpu)
{
	struct hrtimer *timer = &per_cpu(cores, cpu).timer;

	hrtimer_init(timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED);
	timer->function = tick;
	hrtimer_start(timer, TICK, HRTIMER_MODE_REL_PINNED);
	return 0;
}

static int stop_ticking(unsigned int cpu)
{
	hrtimer_cancel(&per_cpu(cores, cpu).timer);
	return 0;
}

static int __init add_timers(void)
{
	return min(cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "lab", start_ticking, stop_ticking), 0);
}

late_initcall(add_timers);

void lab_show_core_truth(struct seq_file *file, int socket, int cpu)
{
	const struct work work = work_of(cpu);

	const struct {
		const char *name;
		u64 value;
	} counts[] = {
		{ "instructions", work.instructions },
		{ "cycles", CYCLES },
		{ "ref_cycles", work.busy_ticks },
		{ "tsc_hz", arch_timer_get_rate() },
		{ "branch_misses", work.mispredicts },
		{ "llc_references", work.llc_reads },
		{ "llc_misses", work.llc_misses },
		{ "flops", work.fixed_flops + work.sve_flops },
		{ "slots", SLOTS },
	}, shares[] = {
		{ "topdown_retiring", work.retiring },
		{ "topdown_bad_speculation", work.bad_speculation },
		{ "topdown_frontend_bound", work.frontend_bound },
		{ "topdown_backend_bound", work.backend_bound },
	};

	for (int i = 0; i < ARRAY_SIZE(counts); i++)
		seq_printf(file, "%s %d %d %llu\n", counts[i].name, socket, cpu, counts[i].value);
	for (int i = 0; i < ARRAY_SIZE(shares); i++)
		seq_printf(file, "%s %d %d 0.%03llu\n", shares[i].name, socket, cpu,
			   shares[i].value * 1000 / SLOTS);
}
