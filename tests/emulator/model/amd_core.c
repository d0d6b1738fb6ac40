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

/* Zen 4 brought bfloat16, which stands in for half precision here. */
static int fp_precisions(void)
{
	return part->generation >= 4 ? FP_PRECISIONS : FP_HALF;
}

/*
 * fp_ret_sse_avx_ops in each floating-point.json. The low four bits of its umask choose kinds
 * of operation, and only all four together have a meaning here. Zen 4 has bfloat16 at bit 4. Zen 5
 * has a type in bits 5 to 7: all, bfloat16, then scalar and packed single, and the same for double.
 */
static u64 flops(const struct lab_cpu_load *t, u8 umask)
{
	u64 singles = lab_flops(t, FP_SINGLE), doubles = lab_flops(t, FP_DOUBLE);
	u64 halves = fp_precisions() > FP_HALF ? lab_flops(t, FP_HALF) : 0;

	if ((umask & 0x0f) != 0x0f)
		return LAB_UNKNOWN;
	if (part->generation < 5)
		return singles + doubles + (umask & 0x10 ? halves : 0);
	switch (umask >> 5) {
	case 0: return singles + doubles + halves;
	case 1: return halves;
	case 2: return t->fp[FP_SINGLE][FP_SCALAR];
	case 3: return singles - t->fp[FP_SINGLE][FP_SCALAR];
	case 4: return t->fp[FP_DOUBLE][FP_SCALAR];
	case 5: return doubles - t->fp[FP_DOUBLE][FP_SCALAR];
	}
	return LAB_UNKNOWN;
}

/* The events of the PipelineL2 metrics in amdzen4/ and amdzen5/pipeline.json. */
static u64 level2_rate(const struct lab_cpu_load *t, u64 event)
{
	u64 width = lab_machine->pipeline_width, retire_stalls = t->cycles / 3;
	const u8 *td = t->topdown;

	/* With a counter mask of the width: cycles in which the front end gave nothing. */
	if (event == (0x1000001a0 | width << 24))
		return lab_topdown_slots(t, TD_FETCH_LATENCY) / width;
	/* resyncs_or_nc_redirects, then bp_redirects.resync */
	if (event == (part->generation == 4 ? 0x0096 : 0x019f))
		return t->branch_misses * (td[TD_BAD_SPEC] - td[TD_BR_MISPREDICT]) /
		       td[TD_BR_MISPREDICT];
	switch (event) {
	case 0x1000000c2: return lab_topdown_slots(t, TD_HEAVY_OPS); /* ex_ret_ucode_ops */
	case 0x02d6: return retire_stalls; /* ex_no_retire.not_complete, and load_not_complete */
	case 0xa2d6: return retire_stalls * td[TD_MEMORY_BOUND] / td[TD_BACKEND];
	}
	return LAB_UNKNOWN;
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
	case 0x002b: return lab_smi_rate();		       /* ls_smi_rx */
	}
	if ((event & ~0xff00ULL) == 0x03)
		return flops(t, event >> 8);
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
	return level2_rate(t, event);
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

static int miss_nanoseconds(int socket)
{
	return lab_pick("miss nanoseconds", socket, 0, 95, 160);
}

/* An L3 slice's clock is taken to be the mean of its cores' clocks while they are busy. */
static u64 miss_core_clocks(int l3, int socket)
{
	u64 cycles = 0, ref_cycles = 0;

	for (int cpu = l3 * cpus_per_l3(); cpu < (l3 + 1) * cpus_per_l3(); cpu++) {
		cycles += lab_cpu_load[cpu].cycles;
		ref_cycles += lab_cpu_load[cpu].ref_cycles;
	}
	return mul_u64_u64_div_u64(l3_lookups(l3, false, true) * miss_nanoseconds(socket),
				   mul_u64_u64_div_u64(lab_tsc_hz, cycles, ref_cycles), GIGA);
}

/* These are family 19h's formats in arch/x86/events/amd/uncore.c. */
#define L3_THREADS	  GENMASK_ULL(57, 56)
#define L3_EVERYTHING	  (L3_THREADS | BIT_ULL(47) | BIT_ULL(46)) /* all cores, all slices */
#define L3_CORE_AND_SLICE (GENMASK_ULL(44, 42) | GENMASK_ULL(50, 48))

/*
 * l3_xi_sampled_latency.all, in units of 10 ns, and l3_xi_sampled_latency_requests.all. The lists
 * give both a slice of 3, so they mean nothing here without it. One miss in 64 is sampled.
 */
static u64 sampled_latency(const struct lab_box *box, u64 event)
{
	u64 samples = l3_lookups(box->index, false, true) / 64;

	switch (event) {
	case L3_EVERYTHING | 3ULL << 48 | 0x3fac:
		return samples * miss_nanoseconds(box->socket) / 10;
	case L3_EVERYTHING | 3ULL << 48 | 0x3fad: return samples;
	}
	return LAB_UNKNOWN;
}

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
		return sampled_latency(box, event);

	/* l3_request_g1 and l3_comb_clstr_state in amdzen3/cache.json */
	switch (event & ~L3_CORE_AND_SLICE) {
	case L3_EVERYTHING | 0x8001: return l3_lookups(box->index, true, true);
	case L3_EVERYTHING | 0x0106: return l3_lookups(box->index, false, true);
	/* xi_sys_fill_latency counts sixteens of clocks, for the requests of xi_ccx_sdp_req1. */
	case L3_EVERYTHING | 0x0090: return miss_core_clocks(box->index, box->socket) / 16;
	case L3_EVERYTHING | 0xff9a: return l3_lookups(box->index, false, true);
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
	lab_flops_truth(cpu, fp_precisions());
	if (part->generation >= 4)
		lab_level2_truth(cpu);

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
	amd_hsmp_build(part, socket, root);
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
	lab_truth("l3_miss_nanoseconds", socket, -1, miss_nanoseconds(socket));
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
