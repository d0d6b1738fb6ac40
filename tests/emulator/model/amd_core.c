// SPDX-License-Identifier: GPL-2.0
/*
 * An EPYC outside its fabric: core and L3 PMUs, clocks, sensors and RAPL. The MSRs are those of the
 * kernel's msr-index.h.
 */
#include <linux/log2.h>
#include <asm/msr-index.h>
#include "amd.h"

#define AMD	     0x1022
#define ENERGY_SHIFT 16

static const struct amd_part *part;

/* PerfMonV2 brings the global control, more fabric counters, and the memory controllers' PMUs. */
static bool has_perfmon_v2(void)
{
	return part->generation >= 4;
}

/* A socket has two core complexes, when the APIC IDs divide that way. */
static int cpus_per_l3(void)
{
	return lab_cpus_per_socket() / (lab_cores > 1 && is_power_of_2(lab_cores) ? 2 : 1);
}

/* Bits 8 to 11 of a core event are at bit 32. */
static u64 core_rate(const struct lab_box *box, u64 event, u64 filter)
{
	const struct lab_cpu_load *t = &lab_cpu_load[box->index];

	/* These are perf's generic events, from the maps in arch/x86/events/amd/core.c. */
	switch (event) {
	case 0x0076: return t->cycles;
	case 0x00c0: return t->instructions;
	case 0x00c2: return t->branches;
	case 0x00c3: return t->branch_misses;
	/* What perf calls cache references and misses are those of the L2. */
	case 0xff60: return t->llc_references + t->l2_hits * 5 / 3;
	case 0x0964: return t->llc_references;
	case 0x00c1: return lab_topdown_slots(t, TD_RETIRING); /* ex_ret_ops */
	}
	if (part->generation < 4)
		return LAB_UNKNOWN;

	switch (event) {
	case 0x100000120:
		return t->ref_cycles; /* ls_not_halted_p0_cyc */
	/*
	 * These are the slots that were dispatched, and those lost to the frontend, the backend and
	 * the sibling thread (amdzen4/ and amdzen5/pipeline.json).
	 */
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

		rate += hits ? t->llc_references - t->llc_misses : 0;
		rate += misses ? t->llc_misses : 0;
	}
	return rate;
}

/* These are family 19h's formats in arch/x86/events/amd/uncore.c. */
#define L3_THREADS	  GENMASK_ULL(57, 56)
#define L3_EVERYTHING	  (L3_THREADS | BIT_ULL(47) | BIT_ULL(46)) /* all cores, all slices */
#define L3_CORE_AND_SLICE (GENMASK_ULL(44, 42) | GENMASK_ULL(50, 48))

static u64 l3_rate(const struct lab_box *box, u64 event, u64 filter)
{
	if (!(event & L3_THREADS))
		return 0;
	/* l3_lookup_state in amdzen3/recommended.json, amdzen4/cache.json, amdzen5/l3-cache.json */
	switch (event & ~L3_CORE_AND_SLICE) {
	case L3_EVERYTHING | 0xff04: return l3_lookups(box->index, true, true);
	case L3_EVERYTHING | 0xfe04: return l3_lookups(box->index, true, false);
	case L3_EVERYTHING | 0x0104: return l3_lookups(box->index, false, true);
	}
	if (part->generation > 3)
		return LAB_UNKNOWN;

	/* l3_request_g1 and l3_comb_clstr_state in amdzen3/cache.json */
	switch (event & ~L3_CORE_AND_SLICE) {
	case L3_EVERYTHING | 0x8001: return l3_lookups(box->index, true, true);
	case L3_EVERYTHING | 0x0106: return l3_lookups(box->index, false, true);
	}
	return LAB_UNKNOWN;
}

static const struct lab_unit core = {
	.name = "cpu",
	.counters = 6,
	.width = 48,
	.event_mask = 0xfff84ffff,
	.rate = core_rate,
};

static const struct lab_unit l3 = {
	.name = "amd_l3",
	.counters = 6,
	.width = 48,
	.event_mask = 0xffff | L3_EVERYTHING | L3_CORE_AND_SLICE,
	.rate = l3_rate,
};

/* The fabric's first four counters come before the L3's (amd_uncore_df_add() in the driver). */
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

static void __init build_cpu(int cpu, struct lab_box *l3_box)
{
	const struct lab_cpu_load *t = &lab_cpu_load[cpu];
	int socket = lab_socket_of(cpu), first = rounddown(cpu, lab_threads);
	u64 milliwatts = lab_share("core power", socket, lab_socket_load[socket].cores_mw,
				   cpu % lab_cpus_per_socket() / lab_threads, lab_cores);
	u64 energy = LAB_CPU_MSR(cpu, MSR_AMD_CORE_ENERGY_STATUS);

	amd_core_registers(lab_box(&core, socket, cpu), has_perfmon_v2());
	amd_box_registers(l3_box, LAB_CPU_MSR(cpu, MSR_F16H_L2I_PERF_CTL));

	lab_free_running(LAB_CPU_MSR(cpu, MSR_IA32_APERF), 64, t->cycles)->readonly = false;
	lab_free_running(LAB_CPU_MSR(cpu, MSR_IA32_MPERF), 64, t->ref_cycles)->readonly = false;
	lab_alias(LAB_CPU_MSR(cpu, 0xc00000e7), LAB_CPU_MSR(cpu, MSR_IA32_MPERF));
	lab_alias(LAB_CPU_MSR(cpu, 0xc00000e8), LAB_CPU_MSR(cpu, MSR_IA32_APERF));
	lab_free_running(LAB_CPU_MSR(cpu, MSR_F17H_IRPERF), 48, t->instructions);

	if (cpu == first)
		lab_energy(energy, "core_watts", socket, cpu, milliwatts, ENERGY_SHIFT);
	else
		lab_alias(energy, LAB_CPU_MSR(first, MSR_AMD_CORE_ENERGY_STATUS));
}

/* The sensors' addresses and layouts are those of drivers/hwmon/k10temp.c. */
#define THERMAL_BLOCK	 0x59800
#define CCD_VALID	 BIT(11)
#define CCD_ZERO_CELSIUS 49

static int ccds_per_socket(void)
{
	return part->ccd_sensors ? lab_cpus_per_socket() / cpus_per_l3() : 0;
}

static u32 ccd_celsius(int socket, int ccd)
{
	return lab_cpu_load[socket * lab_cpus_per_socket() + ccd * cpus_per_l3()].celsius;
}

/* The system management network is behind an address and a data register (amd_nb.c). */
static u64 read_smn_data(struct lab_reg *reg)
{
	u32 address = lab_find(reg->addr - 4)->value;
	int socket = reg->index;

	for (int ccd = 0; ccd < ccds_per_socket(); ccd++)
		if (address == THERMAL_BLOCK + part->ccd_sensors + 4 * ccd)
			return CCD_VALID | (ccd_celsius(socket, ccd) + CCD_ZERO_CELSIUS) * 8;
	return address == THERMAL_BLOCK ? lab_socket_load[socket].celsius * 8 << 21 : 0;
}

static void __init build_sensors(int socket)
{
	u64 root = lab_pci_function(socket, socket ? 0x80 : 0x20, 0, 0, AMD, part->root_id);
	struct lab_reg *smn_data = lab_reg(root + 0x64, 4, 0);

	lab_reg(root + 0x60, 4, 0);
	smn_data->index = socket;
	smn_data->read = read_smn_data;
	lab_truth("package_celsius", socket, -1, lab_socket_load[socket].celsius);
	for (int ccd = 0; ccd < ccds_per_socket(); ccd++)
		lab_truth("ccd_celsius", socket, ccd, ccd_celsius(socket, ccd));
	for (int fn = 0; fn < 8; fn++)
		lab_pci_function(0, 0, 0x18 + socket, fn, AMD, part->fabric_id + fn);
}

static void __init build_socket(int socket)
{
	build_sensors(socket);
	lab_const(LAB_PKG_MSR(socket, MSR_AMD_RAPL_POWER_UNIT), 8, 0xa0003 | ENERGY_SHIFT << 8);
	lab_energy(LAB_PKG_MSR(socket, MSR_AMD_PKG_ENERGY_STATUS), "package_watts", socket, -1,
		   lab_socket_load[socket].package_mw, ENERGY_SHIFT);
	amd_box_registers(lab_box(part->fabric, socket, 0),
			  LAB_PKG_MSR(socket, MSR_F15H_NB_PERF_CTL));
	for (int channel = 0; has_perfmon_v2() && channel < amd_channels(); channel++)
		amd_umc_box(socket, channel);
}

void __init amd_build(const struct amd_part *description)
{
	part = description;
	lab_pmc_msr = pmc_msr;
	lab_msr_range(MSR_F15H_PERF_CTL, MSR_F15H_PERF_CTL + 0xff);
	lab_msr_range(MSR_AMD64_PERF_CNTR_GLOBAL_CTL, MSR_AMD64_PERF_CNTR_GLOBAL_CTL);
	lab_msr_range(AMD_UMC_MSRS, AMD_UMC_MSRS + 0xff);
	lab_msr_range(0x600, 0x7ff); /* Intel's RAPL and uncore are not here. */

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

/* The bits are those of the kernel's cpufeatures.h, scattered.c and perf_event.h. */
void amd_cpuid(int cpu, u32 leaf, u32 subleaf, struct cpuid_regs *r)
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
	case 0x80000022:
		*r = (struct cpuid_regs){};
		if (!has_perfmon_v2())
			break;
		r->eax = BIT(0);
		r->ebx = core.counters | part->fabric->counters << 10 |
			 amd_channels() * AMD_UMC_COUNTERS << 16;
		r->ecx = lab_machine->channels;
		break;
	}
}
