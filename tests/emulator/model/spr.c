// SPDX-License-Identifier: GPL-2.0
/* Sapphire Rapids, family 6 model 143. Its uncore describes itself in a discovery table. */
#include "intel.h"

#define CHAS	    56
#define CONTROLLERS 4

static const struct intel_core core = {
	.version = 5,
	.counters = 8,
	.counters_without_smt = 8,
	.fixed_counters = 4,
	.topdown_metrics = 8,
	.tj_max = 100,
	.offcore_events = { 0x2a, 0x2b },
	.uops_issued = 0x01ae,
	.recovery_cycles = 0x01ad,
	.dram_energy_shift = 14,
	.c1_counter = true,
	.platform_energy = true,
};

static u64 cha_rate(const struct lab_box *box, u64 event, u64 filter)
{
	return event == 0x01 ? pmon_uncore_clock(box) : pmon_cha_rate(box, CHAS, event);
}

static u64 pcu_rate(const struct lab_box *box, u64 event, u64 filter)
{
	if (event >= 0x35 && event <= 0x37)
		return pmon_cores_in_state(box, event - 0x34);
	return event == 0x01 ? lab_machine->pcu_clock : pmon_limited_clocks(box, event);
}

/* The top two umask bits of CAS_COUNT select the channel's two sub-channels. */
static u64 imc_rate(const struct lab_box *box, u64 event, u64 filter)
{
	static const u8 read_kinds[] = { 61, 34, 3, 2 }, write_kinds[] = { 58, 42 },
			halves[] = { 48, 52 };
	u64 reads = box_load(box)->dram_reads[box->index],
	    writes = box_load(box)->dram_writes[box->index];

	if ((event & ~0xff00ULL) == 0x05)
		return pmon_parts(pmon_parts(reads, event >> 8, read_kinds, 4) +
					  pmon_parts(writes, event >> 12, write_kinds, 2),
				  event >> 14, halves, 2);
	if ((event & ~0x0300ULL) == 0x10) /* RPQ_INSERTS */
		return pmon_parts(reads, event >> 8, halves, 2);
	if ((event & ~0x0300ULL) == 0x20) /* WPQ_INSERTS */
		return pmon_parts(writes, event >> 8, halves, 2);
	switch (event) {
	case 0x0101: return pmon_dram_clock(box);
	case 0x0001: return pmon_half_dram_clock(box);
	}
	return pmon_pmm_rate(box, event);
}

static u64 m2m_rate(const struct lab_box *box, u64 event, u64 filter)
{
	switch (event) {
	case 0x01: return pmon_uncore_clock(box);
	case 0x0300000424:
		return pmon_sum(box_load(box)->dram_reads, 2 * box->index, 2); /* IMC_READS.ALL */
	case 0x1800001025:
		return pmon_sum(box_load(box)->dram_writes, 2 * box->index, 2); /* IMC_WRITES.ALL */
	case 0x0300002024:
	case 0x1800008025: return 0; /* .TO_PMM */
	}
	return LAB_UNKNOWN;
}

static const struct lab_unit cha = {
	.name = "cha", .counters = 4, DISCOVERY_MSR_LAYOUT, .filter = { 0xe },
	.event_mask = PMON_EVENT | DISCOVERY_CHA_TID_ENABLE | GENMASK_ULL(63, 32),
	.rate = cha_rate, .filter_mask = pmon_discoverable_cha_filter,
	.constraints = (const struct lab_constraint[]){ { 0x11, 0x1 }, { 0x36, 0x1 }, {} },
}, iio = {
	.name = "iio", .counters = 4, DISCOVERY_MSR_LAYOUT,
	.event_mask = PMON_EVENT | GENMASK_ULL(50, 32),
	.rate = pmon_wide_iio_rate,
	.constraints = (const struct lab_constraint[]){
		{ 0x02, 0x3 }, { 0x03, 0x3 }, { 0x83, 0x3 }, { 0x88, 0xc }, { 0xc0, 0xc },
		{ 0xc5, 0xc }, { 0xd5, 0xc }, {} },
}, irp = {
	.name = "irp", .counters = 2, DISCOVERY_MSR_LAYOUT, .event_mask = PMON_WIDE_EVENT,
	.rate = pmon_irp_rate,
}, m2pcie = {
	.name = "m2pcie", .counters = 4, DISCOVERY_MSR_LAYOUT, .event_mask = PMON_WIDE_EVENT,
	.rate = pmon_clock_is_event_1,
}, pcu = {
	.name = "pcu", .counters = 4, DISCOVERY_MSR_LAYOUT, .event_mask = PMON_EVENT,
	.rate = pcu_rate,
}, ubox = {
	.name = "ubox", .counters = 2, DISCOVERY_MSR_LAYOUT, .event_mask = PMON_EVENT,
	.fixed_ctl = 0xe, .fixed_ctr = 0xf, .fixed_rate = pmon_uncore_clock,
}, imc = {
	.name = "imc", .counters = 4, .width = 48, .event_mask = PMON_EVENT, .rate = imc_rate,
	.discoverable = true, .ctr = 0x08, .ctl = 0x40, .status = 0x5c,
	.fixed_ctr = 0x38, .fixed_ctl = 0x54, .fixed_rate = pmon_half_dram_clock,
}, m2m = {
	.name = "m2m", .counters = 4, .width = 48, .event_mask = PMON_WIDE_EVENT, .rate = m2m_rate,
	.discoverable = true, .box_ctl = 0x438, .ctr = 0x440, .ctl = 0x468, .ctl_step = 8,
	.status = 0x4a8,
}, upi = {
	.name = "upi", .counters = 4, .width = 48, .event_mask = PMON_WIDE_EVENT,
	.rate = pmon_upi_rate,
	.discoverable = true, .box_ctl = 0x318, .ctr = 0x320, .ctl = 0x350, .ctl_step = 8,
	.status = 0x37c,
}, m3upi = {
	.name = "m3upi", .counters = 4, .width = 48, .event_mask = PMON_WIDE_EVENT,
	.rate = pmon_clock_is_event_1,
	.discoverable = true, .box_ctl = 0xa0, .ctr = 0xa8, .ctl = 0xd8, .ctl_step = 8,
	.status = 0xf8,
};

static void __init build_iio(int socket)
{
	/* DMI, five PCI Express stacks and four accelerator stacks */
	static const u8 root_buses[LAB_SOCKETS][10] __initconst = {
		{ 0x00, 0x15, 0x26, 0x37, 0x48, 0x59, 0x6a, 0x6f, 0x74, 0x79 },
		{ 0x80, 0x97, 0xa7, 0xb7, 0xc7, 0xd7, 0xe7, 0xec, 0xf1, 0xf6 },
	};
	const struct lab_socket_load *s = &lab_socket_load[socket];

	for (int i = 0; i < ARRAY_SIZE(root_buses[0]); i++) {
		int bus = root_buses[socket][i];

		/* On bus 0, QEMU's host bridge is in this function's place. */
		lab_const(lab_pci_function(socket, bus, bus ? 0 : 0x10, 0, INTEL, 0x09a2) + 0x3f4,
			  4, (i < 6 ? i : i + 2) << 4 | socket);
	}
	for (int i = 0; i < lab_machine->stacks; i++) {
		u64 base = LAB_PKG_MSR(socket, 0x10 * i);

		discovery_box(BOX_IIO, &iio, socket, i, base + 0x3000);
		discovery_box(BOX_M2PCIE, &m2pcie, socket, i, base + 0x3200);
		discovery_box(BOX_IRP, &irp, socket, i, base + 0x3400);
		lab_free_running(base + 0x340e, 48, lab_machine->iio_clock);
		for (int port = 0; port < lab_machine->ports; port++) {
			lab_free_running(base + 0x3800 + port, 48, s->iio_in[i][port] / 32);
			lab_free_running(base + 0x3808 + port, 48, s->iio_out[i][port] / 32);
		}
	}
}

static void __init build_memory(int socket, int bus, u32 region)
{
	const struct lab_socket_load *s = &lab_socket_load[socket];
	u64 bars = lab_pci_function(socket, bus, 0, 1, INTEL, 0x3251);

	lab_const(bars + 0xd0, 4, region >> 23);
	for (int i = 0; i < CONTROLLERS; i++) {
		u32 offset = 0x100000 + i * 0x80000;
		u64 base = LAB_MMIO(region + offset);

		lab_const(bars + 0xd8 + 4 * i, 4, offset >> 12);
		discovery_box(BOX_IMC, &imc, socket, 2 * i, base + 0x22800);
		discovery_box(BOX_IMC, &imc, socket, 2 * i + 1, base + 0x26800);
		/* The clock, and the clocks in which each pending queue is not empty */
		lab_free_running(base + 0x22b0, 48, lab_machine->dram_clock);
		lab_free_running(base + 0x2318, 48, 5 * pmon_sum(s->dram_reads, 2 * i, 2));
		lab_free_running(base + 0x2320, 48, 7 * pmon_sum(s->dram_writes, 2 * i, 2));
		discovery_box(BOX_M2M, &m2m, socket, i,
			      lab_pci_function(socket, bus, 12 + i, 0, INTEL, 0x324a));
	}
}

static void __init build_socket(int socket)
{
	u32 region = LAB_MMIO_BASE + socket * 0x800000;
	int bus = socket ? 0xfe : 0x7e;

	discovery_start(socket, socket ? 0xe7 : 0x6a, region, 160, 0x2ff0);
	pmon_node_id(lab_pci_function(socket, bus, 0, 0, INTEL, 0x3250), socket, 0xc0, 0xd4);
	pmon_box(&ubox, socket, 0, LAB_PKG_MSR(socket, 0x2fd0)); /* not in the table */
	discovery_box(BOX_PCU, &pcu, socket, 0, LAB_PKG_MSR(socket, 0x2fc0));

	lab_const(lab_pci_function(socket, bus + 1, 30, 3, INTEL, 0x325b) + 0x9c, 8,
		  GENMASK_ULL(CHAS - 1, 0));
	lab_const(LAB_PKG_MSR(socket, 0x2ffe), 8, CHAS);
	for (int i = 0; i < CHAS; i++)
		discovery_box(BOX_CHA, &cha, socket, i, LAB_PKG_MSR(socket, 0x2000 + 0x10 * i));
	pmon_cha_truth(socket, CHAS);

	for (int i = 0; i < lab_machine->links; i++) {
		u64 link = lab_pci_function(socket, bus, 1 + i, 1, INTEL, 0x3241);

		discovery_box(BOX_UPI, &upi, socket, i, link);
		pmon_upi_link(link, socket, i);
		lab_const(lab_pci_function(socket, bus, 1 + i, 2, INTEL, 0x3242) + 0x2e0, 4,
			  3); /* 16 GT/s */
		discovery_box(BOX_M3UPI, &m3upi, socket, i,
			      lab_pci_function(socket, bus, 5 + i, 1, INTEL, 0x3246));
	}
	build_iio(socket);
	build_memory(socket, bus, region);
}

static void __init build(void)
{
	intel_core_build(&core);
	for_each_socket(socket)
		build_socket(socket);
}

const struct lab_machine lab_spr __refconst = {
	.name = "spr",
	.brand = "Intel(R) Xeon(R) Platinum 8480+",
	.build = build,
	.cpuid = intel_cpuid,
	.pipeline_width = 6,
	.slots_follow_activity = true,
	.channels = 0xff,
	.links = 4,
	.stacks = 12,
	.ports = 8,
	.dram_clock = 2400 * MEGA,
	.link_clock = 2000 * MEGA,
	.pcu_clock = GIGA,
	.iio_clock = GIGA,
};
