// SPDX-License-Identifier: GPL-2.0
/* A Xeon outside its uncore: core PMU, clocks, C-states, sensors and RAPL. */
#include <asm/msr-index.h>
#include "intel.h"

#define FIRST_FIXED   8 /* in a box's ctl[] and ctr[] */
#define SLOTS_COUNTER (FIRST_FIXED + 3)

#define EVENT_RINGS	 (BIT(16) | BIT(17))
#define EVENT_ANY_THREAD BIT(21)
#define EVENT_ENABLE	 BIT(22)
#define GLOBAL_METRICS	 BIT_ULL(48)

#define CRYSTAL_HZ (25 * MEGA)

static const struct intel_core *core;
static int general_counters;

static struct core_pmu {
	struct lab_box *box;
	struct lab_reg *global, *fixed, *metrics, *offcore[2], *load_latency, *frontend;
} pmus[LAB_MAX_CPUS];

/* Pseudo-encodings of the fixed counters, as in the vendor's event lists. */
static const u16 fixed_events[] = { 0x00c0, 0x003c, 0x0300, 0x0400 };

/* Haswell has no such events, and half precision came with Sapphire Rapids. */
static int fp_precisions(void)
{
	return core->version < 4 ? 0 : core->topdown_metrics < 8 ? FP_HALF : FP_PRECISIONS;
}

/*
 * FP_ARITH_INST_RETIRED (0xc7) has a bit for double and one for single precision at each width.
 * FP_ARITH_INST_RETIRED2 (0xcf) has half precision, with complex scalars at bit 1. Both are in
 * floating-point.json of Intel's perfmon lists.
 */
static u64 fp_instructions(const struct lab_cpu_load *t, u8 code, u8 umask)
{
	u64 rate = 0;

	for (int width = 0; width < FP_WIDTHS; width++) {
		if (code == 0xcf) {
			rate += umask & BIT(width ? width + 1 : 0) ? t->fp[FP_HALF][width] : 0;
			continue;
		}
		rate += umask & BIT(2 * width) ? t->fp[FP_DOUBLE][width] : 0;
		rate += umask & BIT(2 * width + 1) ? t->fp[FP_SINGLE][width] : 0;
	}
	return rate;
}

static u64 known_rate(const struct lab_cpu_load *t, u64 event)
{
	u64 reference_clock = core->version >= 4 ? CRYSTAL_HZ : 100 * MEGA;
	u64 recovery = t->core_cycles / 100; /* of the whole core */

	if (event == core->uops_issued)
		return lab_topdown_slots(t, TD_RETIRING) + lab_topdown_slots(t, TD_BAD_SPEC) -
		       recovery * lab_machine->pipeline_width / lab_threads;
	/* Haswell counts recovery cycles only with a counter mask of one. */
	if ((event & ~EVENT_ANY_THREAD) == (core->recovery_cycles | (core->version < 4) << 24))
		return event & EVENT_ANY_THREAD ? recovery : recovery / lab_threads;

	if (event <= 0xffff && (((u8)event == 0xc7 && fp_precisions()) ||
				((u8)event == 0xcf && fp_precisions() > FP_HALF)))
		return fp_instructions(t, event, event >> 8);

	switch (event) {
	case 0x003c: return t->cycles;
	case 0x003c | EVENT_ANY_THREAD: return t->core_cycles;
	case 0x0300: return t->ref_cycles;
	case 0x0300 | EVENT_ANY_THREAD: return t->core_ref_cycles;
	case 0x013c: /* the reference clock, until Sapphire Rapids made it the TSC */
		return core->topdown_metrics == 8 ?
			       t->ref_cycles :
			       mul_u64_u64_div_u64(t->ref_cycles, reference_clock, lab_tsc_hz);
	case 0x00c0: return t->instructions;
	case 0x00c4: return t->branches;
	case 0x00c5: return t->branch_misses;
	case 0x4f2e: return t->llc_references;
	case 0x412e: return t->llc_misses;
	case 0x01d1: return t->l1_hits;
	case 0x02d1: return t->l2_hits;
	case 0x04d1: return t->l3_hits;
	case 0x08d1: return t->l2_hits + t->l2_misses;
	case 0x10d1: return t->l2_misses;
	case 0x20d1: return t->l3_misses;
	case 0x3f24: return t->llc_references;
	case 0xff24: return t->llc_references + t->l2_hits * 5 / 3;
	case 0x02c2: return lab_topdown_slots(t, TD_RETIRING);
	case 0x019c: return lab_topdown_slots(t, TD_FRONTEND);
	}
	if (!core->topdown_metrics)
		return LAB_UNKNOWN;

	/* Dropped uops and pipeline clears only correct PERF_METRICS, which is exact. */
	if (event == (0x1000 | (core->recovery_cycles & 0xff)) ||
	    event == (core->recovery_cycles | BIT(24) | BIT(18)))
		return 0;
	switch (event) {
	case 0x0400:
	case 0x01a4: return t->slots;
	case 0x02a4: return lab_topdown_slots(t, TD_BACKEND);
	}
	return LAB_UNKNOWN;
}

/* The two off-core events differ only in which register holds their filter. */
static u64 core_rate(const struct lab_box *box, u64 event, u64 filter)
{
	if ((u8)event == core->offcore_events[1])
		return lab_box_rate(box, (event & ~0xffULL) | core->offcore_events[0], filter);
	return known_rate(&lab_cpu_load[box->index], event);
}

static bool is_offcore(u8 event)
{
	return event == core->offcore_events[0] || event == core->offcore_events[1];
}

static u64 core_filter_mask(u64 event)
{
	return is_offcore(event) || (u16)event == 0x01cd || (u8)event == 0xc6 ? ~0ULL : 0;
}

static struct lab_unit core_unit = {
	.name = "cpu",
	.width = 48,
	.event_mask = PMON_EVENT | EVENT_ANY_THREAD | GENMASK_ULL(33, 32),
	.rate = core_rate,
	.filter_mask = core_filter_mask,
};

static u64 filter_of(const struct core_pmu *pmu, u8 event)
{
	if (is_offcore(event))
		return pmu->offcore[event == core->offcore_events[1]]->value;
	return event == 0xcd ? pmu->load_latency->value : pmu->frontend->value;
}

static void set_counter(struct lab_box *box, int i, bool enabled, u64 rate)
{
	rate = lab_ring_rate(&lab_cpu_load[box->index], box->ctl[i], rate);
	lab_counter_set_rate(box->ctr[i], enabled ? rate : 0);
}

static void update(struct core_pmu *pmu)
{
	struct lab_box *box = pmu->box;
	u64 global = pmu->global->value;

	for (int i = 0; i < general_counters; i++) {
		u64 ctl = box->ctl[i];
		/* Event 0 is not an event: it only names the fixed counters. */
		bool enabled = global & BIT(i) && ctl & EVENT_ENABLE && (u8)ctl;

		set_counter(box, i, enabled,
			    enabled ? lab_box_rate(box, ctl, filter_of(pmu, ctl)) : 0);
	}
	for (int i = 0; i < core->fixed_counters; i++) {
		u64 bits = pmu->fixed->value >> 4 * i;
		u64 ctl = fixed_events[i] | (bits & 1 ? BIT(17) : 0) | (bits & 2 ? BIT(16) : 0) |
			  (bits & 4 ? EVENT_ANY_THREAD : 0);

		box->ctl[FIRST_FIXED + i] = ctl;
		set_counter(box, FIRST_FIXED + i, global & BIT_ULL(32 + i),
			    lab_box_rate(box, ctl, 0));
	}
	if (pmu->metrics && global & GLOBAL_METRICS && box->ctr[SLOTS_COUNTER]->rate)
		memcpy(&pmu->metrics->value, lab_cpu_load[box->index].topdown,
		       core->topdown_metrics);
}

static int write_control(struct lab_reg *reg, u64 value)
{
	struct lab_box *box = reg->owner;

	reg->value = value;
	update(&pmus[box->index]);
	return 0;
}

static int write_event_select(struct lab_reg *reg, u64 value)
{
	struct lab_box *box = reg->owner;

	if (value >> 35)
		return -EIO;
	box->ctl[reg->index] = value;
	return write_control(reg, value);
}

static int write_global_control(struct lab_reg *reg, u64 value)
{
	u64 valid = GENMASK_ULL(general_counters - 1, 0) |
		    GENMASK_ULL(31 + core->fixed_counters, 32) |
		    (core->topdown_metrics ? GLOBAL_METRICS : 0);

	return value & ~valid ? -EIO : write_control(reg, value);
}

/* IA32_PMCx takes 32 bits and extends the sign; IA32_A_PMCx takes all 48. */
static int write_legacy_counter(struct lab_reg *reg, u64 value)
{
	lab_counter_write(reg->counter, (s32)value);
	return 0;
}

static int status_bit(int i)
{
	return i < FIRST_FIXED ? i : 32 + i - FIRST_FIXED;
}

static u64 read_global_status(struct lab_reg *reg)
{
	struct lab_box *box = reg->owner;
	u64 status = 0;

	for (int i = 0; i < LAB_BOX_COUNTERS; i++) {
		if (box->ctr[i]) {
			lab_counter_read(box->ctr[i]);
			status |= (u64)box->ctr[i]->overflowed << status_bit(i);
		}
	}
	return status;
}

static int write_status_reset(struct lab_reg *reg, u64 value)
{
	struct lab_box *box = reg->owner;

	read_global_status(reg);
	for (int i = 0; i < LAB_BOX_COUNTERS; i++)
		if (box->ctr[i] && value & BIT_ULL(status_bit(i)))
			box->ctr[i]->overflowed = false;
	return 0;
}

static u64 read_in_use(struct lab_reg *reg)
{
	struct lab_box *box = reg->owner;
	u64 in_use = 0;

	for (int i = 0; i < LAB_BOX_COUNTERS; i++)
		if (box->ctl[i] & (i < FIRST_FIXED ? 0xff : EVENT_RINGS))
			in_use |= BIT_ULL(status_bit(i));
	return in_use;
}

static u32 pmc_msr(u32 index)
{
	if (index < 8)
		return MSR_IA32_PMC0 + index;
	if (index - BIT(30) < 4)
		return MSR_CORE_PERF_FIXED_CTR0 + index - BIT(30);
	return index == BIT(29) ? MSR_PERF_METRICS : 0;
}

static struct lab_reg *__init pmu_reg(struct lab_box *box, u32 msr, const char *role, int index,
				      int (*write)(struct lab_reg *, u64))
{
	return lab_box_reg(box, LAB_CPU_MSR(box->index, msr), 8, role, index, write);
}

static void __init build_pmu(int cpu)
{
	struct lab_box *box = lab_box(&core_unit, lab_socket_of(cpu), cpu);
	struct core_pmu *pmu = &pmus[cpu];
	struct lab_reg *reg;

	pmu->box = box;
	for (int i = 0; i < general_counters; i++) {
		pmu_reg(box, MSR_P6_EVNTSEL0 + i, "ctl", i, write_event_select);
		lab_box_counter_reg(box, LAB_CPU_MSR(cpu, MSR_IA32_PMC0 + i), i);
		lab_box_counter_reg(box, LAB_CPU_MSR(cpu, MSR_IA32_PERFCTR0 + i), i)->write =
			write_legacy_counter;
	}
	for (int i = 0; i < core->fixed_counters; i++) {
		box->ctr[FIRST_FIXED + i] = lab_counter(48, 0);
		/* SLOTS has to start from zero for PERF_METRICS to mean anything. */
		box->ctr[FIRST_FIXED + i]->programmable = FIRST_FIXED + i != SLOTS_COUNTER;
		lab_box_counter_reg(box, LAB_CPU_MSR(cpu, MSR_CORE_PERF_FIXED_CTR0 + i),
				    FIRST_FIXED + i);
	}
	pmu->fixed = pmu_reg(box, MSR_CORE_PERF_FIXED_CTR_CTRL, "fixed_ctl", -1, write_control);
	pmu->global =
		pmu_reg(box, MSR_CORE_PERF_GLOBAL_CTRL, "global_ctl", -1, write_global_control);
	pmu->global->value = GENMASK_ULL(general_counters - 1, 0);
	for (int i = 0; i < 2; i++)
		pmu->offcore[i] = pmu_reg(box, MSR_OFFCORE_RSP_0 + i, "offcore", i, write_control);
	pmu->load_latency =
		pmu_reg(box, MSR_PEBS_LD_LAT_THRESHOLD, "load_latency", -1, write_control);
	pmu->frontend = pmu_reg(box, MSR_PEBS_FRONTEND, "frontend", -1, write_control);
	if (core->topdown_metrics)
		pmu->metrics = pmu_reg(box, MSR_PERF_METRICS, "metrics", -1, write_control);

	reg = pmu_reg(box, MSR_CORE_PERF_GLOBAL_STATUS, "status", -1, NULL);
	reg->read = read_global_status;
	reg->readonly = true;
	pmu_reg(box, MSR_CORE_PERF_GLOBAL_OVF_CTRL, "status_reset", -1, write_status_reset);
	if (core->version >= 4) {
		reg = pmu_reg(box, 0x392, "in_use", -1, NULL);
		reg->read = read_in_use;
		reg->readonly = true;
	}
	/* Full-width writes, PERF_METRICS */
	lab_const(LAB_CPU_MSR(cpu, MSR_IA32_PERF_CAPABILITIES), 8,
		  BIT(13) | (core->topdown_metrics ? BIT(15) : 0));
}

static u64 __init thermal_status(int celsius)
{
	return BIT(31) | BIT(27) | (core->tj_max - celsius) << 16;
}

static int ignore_write(struct lab_reg *reg, u64 value)
{
	return 0;
}

/* The threads of a core read one counter. */
static void __init core_residency(int cpu, u32 msr, const char *name, u64 rate)
{
	int first = rounddown(cpu, lab_threads);

	if (cpu == first)
		lab_free_running(LAB_CPU_MSR(cpu, msr), 64, rate);
	else
		lab_alias(LAB_CPU_MSR(cpu, msr), LAB_CPU_MSR(first, msr));
	if (rate)
		lab_truth_ratio(name, lab_socket_of(cpu), cpu, -1, rate, lab_tsc_hz);
}

static void __init build_cpu(int cpu)
{
	const struct lab_cpu_load *t = &lab_cpu_load[cpu];
	u64 c3 = core->c3_counters ? t->c3 : 0;
	int socket = lab_socket_of(cpu);

	build_pmu(cpu);
	if (core->topdown_metrics == TD_COUNT)
		lab_level2_truth(cpu);
	lab_flops_truth(cpu, fp_precisions());
	lab_truth("l2_load_hits", socket, cpu, t->l2_hits);
	lab_truth("l2_load_misses", socket, cpu, t->l2_misses);
	lab_truth("l3_load_hits", socket, cpu, t->l3_hits);
	lab_truth("l3_load_misses", socket, cpu, t->l3_misses);

	lab_free_running(LAB_CPU_MSR(cpu, MSR_IA32_APERF), 64, t->cycles)->readonly = false;
	lab_free_running(LAB_CPU_MSR(cpu, MSR_IA32_MPERF), 64, t->ref_cycles)->readonly = false;
	lab_free_running(LAB_CPU_MSR(cpu, MSR_SMI_COUNT), 32, lab_smi_rate());

	if (core->c1_counter)
		core_residency(cpu, MSR_CORE_C1_RES, "core_c1_residency", t->c1 + t->c3 - c3);
	core_residency(cpu, MSR_CORE_C3_RESIDENCY, "core_c3_residency", c3);
	core_residency(cpu, MSR_CORE_C6_RESIDENCY, "core_c6_residency", t->c6);
	core_residency(cpu, MSR_CORE_C7_RESIDENCY, "core_c7_residency", 0);

	lab_reg(LAB_CPU_MSR(cpu, MSR_IA32_THERM_STATUS), 8, thermal_status(t->celsius))->write =
		ignore_write;
	lab_truth("core_celsius", socket, cpu, t->celsius);
	lab_const(LAB_CPU_MSR(cpu, MSR_IA32_PERF_STATUS), 8,
		  (u64)t->volts_8192 << 32 | t->core_hz / (100 * MEGA) << 8);
	lab_truth_ratio("core_volts", socket, cpu, -1, t->volts_8192, 8192);
}

static void __init package_residency(int socket, u32 msr, const char *name, u64 rate)
{
	lab_free_running(LAB_PKG_MSR(socket, msr), 64, rate);
	if (rate)
		lab_truth_ratio(name, socket, -1, -1, rate, lab_tsc_hz);
}

static void __init build_rapl(int socket)
{
	const struct lab_socket_load *s = &lab_socket_load[socket];
	const u64 tdp = 270 * 8; /* eighths of a watt */

	lab_const(LAB_PKG_MSR(socket, MSR_RAPL_POWER_UNIT), 8, 0xa0003 | INTEL_ENERGY_SHIFT << 8);
	lab_energy(LAB_PKG_MSR(socket, MSR_PKG_ENERGY_STATUS), "package_watts", socket, -1,
		   s->package_mw, INTEL_ENERGY_SHIFT);
	lab_reg(LAB_PKG_MSR(socket, MSR_PKG_POWER_LIMIT), 8,
		0x158000 | tdp | (0x58000 | tdp * 6 / 5) << 32);
	lab_const(LAB_PKG_MSR(socket, MSR_PKG_POWER_INFO), 8, tdp | tdp / 2 << 16 | 2 * tdp << 32);
	lab_const(LAB_PKG_MSR(socket, MSR_PKG_PERF_STATUS), 8, 0);

	/* Until Sapphire Rapids, DRAM ignores the unit that the register above gives. */
	lab_energy(LAB_PKG_MSR(socket, MSR_DRAM_ENERGY_STATUS), "dram_watts", socket, -1,
		   s->dram_mw, core->dram_energy_shift);
	lab_reg(LAB_PKG_MSR(socket, MSR_DRAM_POWER_LIMIT), 8, 0);
	lab_const(LAB_PKG_MSR(socket, MSR_DRAM_POWER_INFO), 8, 60 * 8);
	lab_const(LAB_PKG_MSR(socket, MSR_DRAM_PERF_STATUS), 8, 0);

	lab_reg(LAB_PKG_MSR(socket, MSR_PP0_POWER_LIMIT), 8, 0);
	lab_reg(LAB_PKG_MSR(socket, MSR_PP0_POLICY), 8, 0);
	if (core->cores_energy)
		lab_energy(LAB_PKG_MSR(socket, MSR_PP0_ENERGY_STATUS), "cores_watts", socket, -1,
			   s->cores_mw, INTEL_ENERGY_SHIFT);
	else
		lab_const(LAB_PKG_MSR(socket, MSR_PP0_ENERGY_STATUS), 8, 0);

	/* Only one socket measures the platform. */
	if (core->platform_energy && socket == lab_platform_socket) {
		u64 milliwatts = 90 * KILO;

		for_each_socket(k)
			milliwatts += lab_socket_load[k].package_mw + lab_socket_load[k].dram_mw;
		lab_energy(LAB_PKG_MSR(socket, MSR_PLATFORM_ENERGY_STATUS), "platform_watts",
			   socket, -1, milliwatts, INTEL_PLATFORM_ENERGY_SHIFT);
	} else if (core->version >= 4) {
		lab_const(LAB_PKG_MSR(socket, MSR_PLATFORM_ENERGY_STATUS), 8, 0);
	}
	if (core->platform_energy)
		lab_reg(LAB_PKG_MSR(socket, 0x65c), 8, 0); /* platform power limit */
}

static void __init build_package(int socket)
{
	const struct lab_socket_load *s = &lab_socket_load[socket];
	u64 ratio = lab_tsc_hz / (100 * MEGA), uncore_ratio = s->uncore_clock / (100 * MEGA);
	u64 turbo = (ratio + 8) * 0x0101010101010101;

	lab_const(LAB_PKG_MSR(socket, MSR_PLATFORM_INFO), 8, ratio << 8 | 8ULL << 40);
	lab_const(LAB_PKG_MSR(socket, MSR_TURBO_RATIO_LIMIT), 8, turbo);
	lab_const(LAB_PKG_MSR(socket, MSR_TURBO_RATIO_LIMIT1), 8,
		  core->version >= 4 ? 0x1c1814100c080402 : turbo);
	lab_reg(LAB_PKG_MSR(socket, 0x620), 8, 8 << 8 | 24); /* uncore ratio limits */
	lab_const(LAB_PKG_MSR(socket, 0x621), 8, uncore_ratio);
	lab_truth("uncore_clock_hz", socket, -1, s->uncore_clock);
	lab_truth("pcu_clock_hz", socket, -1, lab_machine->pcu_clock);
	lab_truth("link_clock_hz", socket, -1, lab_machine->link_clock);
	lab_limits_truth(socket);
	if (lab_machine->stacks)
		lab_truth("iio_clock_hz", socket, -1, lab_machine->iio_clock);

	lab_const(LAB_PKG_MSR(socket, MSR_IA32_TEMPERATURE_TARGET), 8,
		  core->tj_max << 16 | 10 << 8);
	lab_reg(LAB_PKG_MSR(socket, MSR_IA32_PACKAGE_THERM_STATUS), 8, thermal_status(s->celsius))
		->write = ignore_write;
	lab_truth("package_celsius", socket, -1, s->celsius);
	lab_truth("tj_max_celsius", socket, -1, core->tj_max);

	package_residency(socket, MSR_PKG_C2_RESIDENCY, "package_c2_residency", s->c2);
	package_residency(socket, MSR_PKG_C3_RESIDENCY, "package_c3_residency",
			  core->c3_counters ? s->c3 : 0);
	package_residency(socket, MSR_PKG_C6_RESIDENCY, "package_c6_residency", s->c6);
	package_residency(socket, MSR_PKG_C7_RESIDENCY, "package_c7_residency", 0);
	build_rapl(socket);
}

void __init intel_core_build(const struct intel_core *description)
{
	core = description;
	general_counters = lab_threads > 1 ? core->counters : core->counters_without_smt;
	core_unit.counters = general_counters;
	lab_pmc_msr = pmc_msr;

	lab_msr_range(MSR_IA32_PERFCTR0, MSR_IA32_PERFCTR0 + 7);
	lab_msr_range(MSR_P6_EVNTSEL0, MSR_P6_EVNTSEL0 + 7);
	lab_msr_range(0x300, 0x32f); /* fixed counters */
	lab_msr_range(MSR_IA32_PMC0, MSR_IA32_PMC0 + 7);
	lab_msr_range(0x601, 0x67f); /* power management */
	lab_msr_range(0x700, 0x7ff); /* the rest are uncore */
	lab_msr_range(0xa00, 0xbff);
	lab_msr_range(0xe00, 0x3fff);

	for (int cpu = 0; cpu < lab_cpus(); cpu++)
		build_cpu(cpu);
	for_each_socket(socket)
		build_package(socket);
}

void intel_cpuid(int cpu, u32 leaf, u32 subleaf, struct cpuid_regs *r)
{
	switch (leaf) {
	case 0x1:
		r->ecx |= BIT(8) | BIT(15);  /* thermal monitor 2, IA32_PERF_CAPABILITIES */
		r->edx |= BIT(22) | BIT(29); /* thermal MSRs, thermal monitor */
		break;
	case 0x6:
		r->eax |= BIT(0) | BIT(1) | BIT(6); /* core sensor, turbo, package sensor */
		r->ecx |= BIT(0);		    /* APERF and MPERF */
		break;
	case 0xa:
		r->eax = core->version | general_counters << 8 | 48 << 16 |
			 (core->version >= 5 ? 8 : 7) << 24;
		r->ebx = 0;
		r->ecx = core->version >= 5 ? GENMASK(core->fixed_counters - 1, 0) : 0;
		r->edx = core->fixed_counters | 48 << 5 | (core->version >= 5 ? BIT(15) : 0);
		break;
	case 0x15:
		if (core->version >= 4)
			*r = (struct cpuid_regs){ 2, 2 * lab_tsc_hz / CRYSTAL_HZ,
						  core->version >= 5 ? CRYSTAL_HZ : 0 };
		break;
	case 0x16:
		if (core->version >= 4)
			*r = (struct cpuid_regs){ lab_tsc_hz / MEGA, lab_tsc_hz / MEGA + 800, 100 };
		break;
	}
}
