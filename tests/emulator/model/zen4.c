// SPDX-License-Identifier: GPL-2.0
/* AMD EPYC Genoa, family 25 model 17: core, L3, data fabric and memory controller PMUs. */
#include <linux/log2.h>
#include <asm/msr-index.h>
#include "lab.h"

#define AMD 0x1022
#ifndef MSR_F19H_UMC_PERF_CTL
#define MSR_F19H_UMC_PERF_CTL 0xc0010800
#endif
#define CHANNELS     12
#define ENERGY_SHIFT 16
#define ENABLE	     BIT_ULL(22)
#define UMC_ENABLE   BIT_ULL(31)
#define GUEST_ONLY   BIT_ULL(40)
#define HOST_ONLY    BIT_ULL(41)

/* Two core complexes a socket, when the APIC IDs divide that way. */
static int cpus_per_l3(void)
{
	return lab_cpus_per_socket() / (lab_cores > 1 && is_power_of_2(lab_cores) ? 2 : 1);
}

/* Core: bits 8 to 11 of the event are at bit 32. */
static u64 core_rate(const struct lab_box *box, u64 event, u64 filter)
{
	const struct lab_cpu_load *t = &lab_cpu_load[box->index];

	switch (event) {
	case 0x0076: return t->cycles;
	case 0x100000120: return t->ref_cycles;
	case 0x00c0: return t->instructions;
	case 0x00c2: return t->branches;
	case 0x00c3: return t->branch_misses;
	/* What perf calls cache references and misses are those of the L2. */
	case 0xff60: return t->llc_references + t->l2_hits * 5 / 3;
	case 0x0964: return t->llc_references;
	/* Dispatch slots: retired, dispatched, and lost to the frontend, backend and sibling */
	case 0x00c1: return lab_topdown_slots(t, TD_RETIRING);
	case 0x07aa: return lab_topdown_slots(t, TD_RETIRING) + lab_topdown_slots(t, TD_BAD_SPEC);
	case 0x1000001a0: return lab_topdown_slots(t, TD_FRONTEND);
	case 0x100001ea0: return lab_topdown_slots(t, TD_BACKEND);
	case 0x1000060a0: return lab_machine->pipeline_width * t->cycles - t->slots;
	}
	return LAB_UNKNOWN;
}

static u64 l3_lookups(int l3, bool hits, bool misses)
{
	u64 rate = 0;

	for (int cpu = l3 * cpus_per_l3(); cpu < (l3 + 1) * cpus_per_l3(); cpu++) {
		const struct lab_cpu_load *t = &lab_cpu_load[cpu];

		rate += (hits ? t->llc_references - t->llc_misses : 0) +
			(misses ? t->llc_misses : 0);
	}
	return rate;
}

#define L3_THREADS	  GENMASK_ULL(57, 56)
#define L3_EVERYTHING	  (L3_THREADS | BIT_ULL(47) | BIT_ULL(46)) /* all cores, all slices */
#define L3_CORE_AND_SLICE (GENMASK_ULL(44, 42) | GENMASK_ULL(50, 48))

static u64 l3_rate(const struct lab_box *box, u64 event, u64 filter)
{
	if (!(event & L3_THREADS))
		return 0;
	switch (event & ~L3_CORE_AND_SLICE) {
	case L3_EVERYTHING | 0xff04: return l3_lookups(box->index, true, true);
	case L3_EVERYTHING | 0xfe04: return l3_lookups(box->index, true, false);
	case L3_EVERYTHING | 0x0104: return l3_lookups(box->index, false, true);
	}
	return LAB_UNKNOWN;
}

/* Data fabric: the event is an instance number above a six-bit code. A beat is 64 bytes. */
static u64 fabric_rate(const struct lab_box *box, u64 control, u64 filter)
{
	const struct lab_socket_load *s = &lab_socket_load[box->socket];
	u32 event = (control & 0xff) | (control >> 32) << 8;
	u32 umask = (control >> 8 & 0xff) | (control >> 24 & 0xf) << 8;
	u32 instance = event >> 6, link = instance - 0x2d;

	if ((event & 0x3f) != 0x1f)
		return LAB_UNKNOWN;
	if (instance < CHANNELS && (umask & 0x3fe) == 0x3fe) {
		bool write = umask & 1;
		u64 lines = write ? s->dram_writes[instance] : s->dram_reads[instance];
		u64 remote =
			write ? lines * s->remote_writes / (s->local_writes + s->remote_writes) :
				lines * s->remote_reads / (s->local_reads + s->remote_reads);

		return (umask & 0x400 ? lines - remote : 0) + (umask & 0x800 ? remote : 0);
	}
	if (link >= 8 || umask != 0xf3e)
		return LAB_UNKNOWN;
	return link < lab_machine->links ? s->link_tx[link] : 0; /* four of eight are wired */
}

static u64 umc_rate(const struct lab_box *box, u64 event, u64 filter)
{
	const struct lab_socket_load *s = &lab_socket_load[box->socket];
	int channel = box->index % CHANNELS;

	switch (event) {
	case 0x000: return lab_machine->dram_clock;
	case 0x00a: return s->dram_reads[channel] + s->dram_writes[channel];
	case 0x10a: return s->dram_reads[channel];
	case 0x20a: return s->dram_writes[channel];
	}
	return LAB_UNKNOWN;
}

static const struct lab_unit core = {
	.name = "cpu", .counters = 6, .width = 48, .event_mask = 0xfff84ffff, .rate = core_rate,
}, l3 = {
	.name = "amd_l3", .counters = 6, .width = 48, .rate = l3_rate,
	.event_mask = 0xffff | L3_EVERYTHING | L3_CORE_AND_SLICE,
}, fabric = {
	.name = "amd_df", .counters = 16, .width = 48, .event_mask = 0x3f0f00ffff,
	.rate = fabric_rate,
}, umc = {
	.name = "amd_umc", .counters = 4, .width = 48, .event_mask = 0x3ff, .rate = umc_rate,
};

static struct lab_reg *global_controls[LAB_MAX_CPUS];

static void update(struct lab_box *box)
{
	for (int i = 0; i < box->unit->counters; i++) {
		u64 ctl = box->ctl[i];
		u64 rate = ctl & (box->unit == &umc ? UMC_ENABLE : ENABLE) ?
				   lab_box_rate(box, ctl, 0) :
				   0;

		if (box->unit == &core) {
			rate = lab_ring_rate(&lab_cpu_load[box->index], ctl, rate);
			if (!(global_controls[box->index]->value & BIT(i)) ||
			    (ctl & (GUEST_ONLY | HOST_ONLY)) == GUEST_ONLY)
				rate = 0;
		}
		lab_counter_set_rate(box->ctr[i], rate);
	}
}

static u64 read_control(struct lab_reg *reg)
{
	struct lab_box *box = reg->owner;

	return box->ctl[reg->index];
}

static int write_control(struct lab_reg *reg, u64 value)
{
	struct lab_box *box = reg->owner;

	if (reg->index < 0)
		reg->value = value;
	else
		box->ctl[reg->index] = value;
	update(box);
	return 0;
}

/* A memory controller's counter sticks at its maximum until it is written. */
static u64 read_saturating(struct lab_reg *reg)
{
	u64 value = lab_counter_read(reg->counter);

	return reg->counter->overflowed ? GENMASK_ULL(47, 0) : value;
}

static int write_saturating(struct lab_reg *reg, u64 value)
{
	lab_counter_write(reg->counter, value);
	reg->counter->overflowed = false;
	return 0;
}

/* Controls and counters alternate. */
static void __init add_registers(struct lab_box *box, u64 base)
{
	for (int i = 0; i < box->unit->counters; i++) {
		struct lab_reg *counter = lab_box_counter_reg(box, base + 2 * i + 1, i);

		lab_box_reg(box, base + 2 * i, 8, "ctl", i, write_control)->read = read_control;
		if (box->unit == &umc) {
			counter->read = read_saturating;
			counter->write = write_saturating;
			counter->counter->programmable = false;
		}
	}
}

static u32 pmc_msr(u32 index)
{
	if (index < 6)
		return MSR_F15H_PERF_CTR + 2 * index;
	if (index >= 10 && index < 16)
		return MSR_F16H_L2I_PERF_CTR + 2 * (index - 10);
	if (index < 28)
		return MSR_F15H_NB_PERF_CTR + 2 * (index - (index < 10 ? 6 : 12));
	return 0;
}

static void __init alias(int cpu, u32 msr, u64 original)
{
	lab_counter_reg(LAB_CPU_MSR(cpu, msr), lab_find(original)->counter)->readonly = true;
}

static void __init build_cpu(int cpu, struct lab_box *l3_box)
{
	const struct lab_cpu_load *t = &lab_cpu_load[cpu];
	int socket = lab_socket_of(cpu), first = rounddown(cpu, lab_threads);
	struct lab_box *box = lab_box(&core, socket, cpu);

	add_registers(box, LAB_CPU_MSR(cpu, MSR_F15H_PERF_CTL));
	for (int i = 0; i < 4; i++) {
		lab_box_reg(box, LAB_CPU_MSR(cpu, MSR_K7_EVNTSEL0 + i), 8, "ctl", i, write_control)
			->read = read_control;
		lab_box_counter_reg(box, LAB_CPU_MSR(cpu, MSR_K7_PERFCTR0 + i), i);
	}
	global_controls[cpu] = lab_box_reg(box, LAB_CPU_MSR(cpu, MSR_AMD64_PERF_CNTR_GLOBAL_CTL), 8,
					   "global_ctl", -1, write_control);
	add_registers(l3_box, LAB_CPU_MSR(cpu, MSR_F16H_L2I_PERF_CTL));

	lab_free_running(LAB_CPU_MSR(cpu, MSR_IA32_APERF), 64, t->cycles)->readonly = false;
	lab_free_running(LAB_CPU_MSR(cpu, MSR_IA32_MPERF), 64, t->ref_cycles)->readonly = false;
	alias(cpu, 0xc00000e7, LAB_CPU_MSR(cpu, MSR_IA32_MPERF));
	alias(cpu, 0xc00000e8, LAB_CPU_MSR(cpu, MSR_IA32_APERF));
	lab_free_running(LAB_CPU_MSR(cpu, MSR_F17H_IRPERF), 48, t->instructions);

	if (cpu == first)
		lab_energy(LAB_CPU_MSR(cpu, MSR_AMD_CORE_ENERGY_STATUS), "core_watts", socket, cpu,
			   lab_share("core power", socket, lab_socket_load[socket].cores_mw,
				     cpu % lab_cpus_per_socket() / lab_threads, lab_cores),
			   ENERGY_SHIFT);
	else
		alias(cpu, MSR_AMD_CORE_ENERGY_STATUS,
		      LAB_CPU_MSR(first, MSR_AMD_CORE_ENERGY_STATUS));
}

/* The system management network is behind an address and a data register. */
static u64 read_smn_data(struct lab_reg *reg)
{
	u32 address = lab_find(reg->addr - 4)->value;

	return address == 0x59800 ? lab_socket_load[reg->index].celsius * 8 << 21 : 0;
}

static void __init build_socket(int socket)
{
	const struct lab_socket_load *s = &lab_socket_load[socket];
	u64 root = lab_pci_function(socket, socket ? 0x80 : 0x20, 0, 0, AMD, 0x14a4);
	struct lab_reg *smn_data = lab_reg(root + 0x64, 4, 0);

	lab_reg(root + 0x60, 4, 0);
	smn_data->index = socket;
	smn_data->read = read_smn_data;
	lab_truth("package_celsius", socket, -1, s->celsius);
	for (int fn = 0; fn < 8; fn++)
		lab_pci_function(0, 0, 0x18 + socket, fn, AMD, 0x14ad + fn);

	lab_const(LAB_PKG_MSR(socket, MSR_AMD_RAPL_POWER_UNIT), 8, 0xa0003 | ENERGY_SHIFT << 8);
	lab_energy(LAB_PKG_MSR(socket, MSR_AMD_PKG_ENERGY_STATUS), "package_watts", socket, -1,
		   s->package_mw, ENERGY_SHIFT);
	add_registers(lab_box(&fabric, socket, 0), LAB_PKG_MSR(socket, MSR_F15H_NB_PERF_CTL));
	/* The kernel numbers the controllers across sockets. */
	for (int i = 0; i < CHANNELS; i++)
		add_registers(lab_box(&umc, socket, socket * CHANNELS + i),
			      LAB_PKG_MSR(socket, MSR_F19H_UMC_PERF_CTL + 2 * umc.counters * i));
}

static void __init build(void)
{
	lab_pmc_msr = pmc_msr;
	lab_msr_range(MSR_F15H_PERF_CTL, MSR_F15H_PERF_CTL + 0xff);
	lab_msr_range(MSR_F19H_UMC_PERF_CTL, MSR_F19H_UMC_PERF_CTL + 0xff);
	lab_msr_range(0x600, 0x7ff); /* Intel's RAPL and uncore are not here */

	for (int first = 0; first < lab_cpus(); first += cpus_per_l3()) {
		int socket = lab_socket_of(first), index = first / cpus_per_l3();
		struct lab_box *l3_box = lab_box(&l3, socket, index);

		lab_truth("l3_references", socket, index, l3_lookups(index, true, true));
		lab_truth("l3_misses", socket, index, l3_lookups(index, false, true));
		for (int cpu = first; cpu < first + cpus_per_l3(); cpu++)
			build_cpu(cpu, l3_box);
	}
	for_each_socket(socket)
		build_socket(socket);
}

static void zen4_cpuid(int cpu, u32 leaf, u32 subleaf, struct cpuid_regs *r)
{
	switch (leaf) {
	case 0x6:
		r->ecx |= BIT(0); /* APERF and MPERF */
		break;
	case 0x80000001: /* topology extensions; core, fabric and L3 counters */
		r->ecx |= BIT(22) | BIT(23) | BIT(24) | BIT(28);
		break;
	case 0x80000007:
		r->edx |= BIT(10) | BIT(14); /* read-only APERF and MPERF, RAPL */
		break;
	case 0x80000008:
		r->ebx |= BIT(1); /* the retired-instructions counter */
		break;
	case 0x8000001d:
		if (subleaf == 3)
			r->eax = (r->eax & ~GENMASK(25, 14)) | (cpus_per_l3() - 1) << 14;
		break;
	case 0x8000001e: r->ecx = lab_socket_of(cpu); break;
	case 0x80000022: /* PerfMonV2 */
		*r = (struct cpuid_regs){
			BIT(0),
			core.counters | fabric.counters << 10 | CHANNELS * umc.counters << 16,
			GENMASK(CHANNELS - 1, 0),
		};
		break;
	}
}

const struct lab_machine lab_zen4 __refconst = {
	.name = "zen4",
	.brand = "AMD EPYC 9654 96-Core Processor",
	.build = build,
	.cpuid = zen4_cpuid,
	.pipeline_width = 6,
	.slots_follow_activity = true,
	.channels = GENMASK(CHANNELS - 1, 0),
	.links = 4,
	.dram_clock = 2400 * MEGA,
};
