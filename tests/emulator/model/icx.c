// SPDX-License-Identifier: GPL-2.0
/* Ice Lake SP, family 6 model 106. */
#include "intel.h"

#define CHAS	    40
#define CONTROLLERS 4
/* The kernel numbers three channels per controller, of which two exist. */
#define CHANNEL_SLOTS 3

static const struct intel_core core = {
	.version = 5,
	.counters = 8,
	.counters_without_smt = 8,
	.fixed_counters = 4,
	.topdown_metrics = 4,
	.tj_max = 104,
	.offcore_events = { 0xb7, 0xbb },
	.uops_issued = 0x010e,
	.recovery_cycles = 0x010d,
	.dram_energy_shift = 16,
	.c1_counter = true,
	.c3_counters = true,
	.cores_energy = true,
};

static u64 cha_rate(const struct lab_box *box, u64 event, u64 filter)
{
	return event == 0x00 ? pmon_uncore_clock(box) : pmon_cha_rate(box, CHAS, event);
}

static u64 cha_filter_mask(u64 event)
{
	return event & PMON_TID_ENABLE ? 0x1ff : 0;
}

static u64 imc_rate(const struct lab_box *box, u64 event, u64 filter)
{
	static const u8 read_kinds[] = { 61, 34, 3, 2 }, write_kinds[] = { 58, 42 },
			halves[] = { 48, 52 };
	u64 reads = box_load(box)->dram_reads[box->index],
	    writes = box_load(box)->dram_writes[box->index];

	if ((event & ~0x3f00ULL) == 0x04) /* CAS_COUNT */
		return pmon_parts(reads, event >> 8, read_kinds, 4) +
		       pmon_parts(writes, event >> 12, write_kinds, 2);
	if ((event & ~0x0300ULL) == 0x10) /* RPQ_INSERTS */
		return pmon_parts(reads, event >> 8, halves, 2);
	if ((event & ~0x0300ULL) == 0x20) /* WPQ_INSERTS */
		return pmon_parts(writes, event >> 8, halves, 2);
	return event == 0x00 ? pmon_dram_clock(box) : pmon_pmm_rate(box, event);
}

static u64 per_controller(const u64 *per_channel, int controller)
{
	return pmon_sum(per_channel, controller * CHANNEL_SLOTS, CHANNEL_SLOTS);
}

static u64 m2m_rate(const struct lab_box *box, u64 event, u64 filter)
{
	const struct lab_socket_load *s = box_load(box);
	u64 pmm_reads = per_controller(s->pmm_reads, box->index);
	u64 pmm_writes = per_controller(s->pmm_writes, box->index);

	switch (event) {
	case 0x00: return s->uncore_clock;
	case 0x0700000437:
		return per_controller(s->dram_reads, box->index) + pmm_reads; /* IMC_READS.ALL */
	case 0x0700002037: return pmm_reads;				      /* .TO_PMM */
	case 0x1c00001038:
		return per_controller(s->dram_writes, box->index) + pmm_writes; /* IMC_WRITES.ALL */
	case 0x1c00008038: return pmm_writes;					/* .TO_PMM */
	}
	return (u8)event == 0x2c ? 0 : LAB_UNKNOWN; /* TAG_HIT: not in memory mode */
}

static const struct lab_unit ubox = {
	.name = "ubox", .counters = 2, .width = 48, .event_mask = PMON_EVENT,
	.no_box_ctl = true, .status = 0x708, .ctl = 0x705, .ctr = 0x709,
	.fixed_ctl = 0x703, .fixed_ctr = 0x704, .fixed_rate = pmon_uncore_clock,
}, pcu = {
	.name = "pcu", .counters = 4, .width = 48, .event_mask = PMON_EVENT, .rate = pmon_pcu_rate,
	.box_ctl = 0x710, .ctl = 0x711, .filter = { 0x715 }, .status = 0x716, .ctr = 0x717,
}, cha = {
	.name = "cha", .counters = 4, .width = 48, .rate = cha_rate, .filter_mask = cha_filter_mask,
	.event_mask = PMON_EVENT | PMON_TID_ENABLE | GENMASK_ULL(57, 32),
	.constraints = (const struct lab_constraint[]){ { 0x11, 0x1 }, { 0x36, 0x1 }, {} },
	.ctl = 1, .filter = { 5 }, .status = 7, .ctr = 8,
}, m2pcie = {
	.name = "m2pcie", .counters = 4, .width = 48, .event_mask = PMON_EVENT,
	.rate = pmon_clock_is_event_1,
	.constraints = (const struct lab_constraint[]){
		{ 0x14, 0x3 }, { 0x23, 0x3 }, { 0x2d, 0x3 }, {} },
	.box_ctl = 0xa40, .ctr = 0xa41, .status = 0xa45, .ctl = 0xa46,
}, irp = {
	.name = "irp", .counters = 2, .width = 48, .event_mask = PMON_EVENT, .rate = pmon_irp_rate,
	.box_ctl = 0xa4a, .ctr = 0xa4b, .ctl = 0xa4d, .status = 0xa4f,
}, iio = {
	.name = "iio", .counters = 4, .width = 48, .rate = pmon_wide_iio_rate,
	.event_mask = PMON_EVENT | GENMASK_ULL(50, 32),
	.constraints = (const struct lab_constraint[]){
		{ 0x02, 0x3 }, { 0x03, 0x3 }, { 0x83, 0x3 }, { 0x88, 0xc }, { 0xc0, 0xc },
		{ 0xc5, 0xc }, { 0xd5, 0xc }, {} },
	.box_ctl = 0xa50, .ctr = 0xa51, .status = 0xa57, .ctl = 0xa58,
}, m2m = {
	.name = "m2m", .counters = 4, .width = 48, .rate = m2m_rate,
	.event_mask = PMON_EVENT | GENMASK_ULL(39, 32),
	.box_ctl = 0x438, .ctr = 0x440, .ctl = 0x468, .ctl_step = 8, .status = 0x4a8,
}, upi = {
	.name = "upi", .counters = 4, .width = 48, .rate = pmon_upi_rate,
	.event_mask = PMON_EVENT | GENMASK_ULL(55, 32),
	.box_ctl = 0x318, .ctr = 0x320, .ctl = 0x350, .ctl_step = 8, .status = 0x37c,
}, m3upi = {
	.name = "m3upi", .counters = 4, .width = 48, .event_mask = PMON_EVENT,
	.rate = pmon_clock_is_event_1,
	.box_ctl = 0xa0, .ctr = 0xa8, .ctl = 0xd8, .status = 0xf8,
}, imc = {
	.name = "imc", .counters = 4, .width = 48, .event_mask = PMON_EVENT, .rate = imc_rate,
	.ctr = 0x08, .ctl = 0x40, .status = 0x5c,
	.fixed_ctr = 0x38, .fixed_ctl = 0x54, .fixed_rate = pmon_half_dram_clock,
};

/* Boxes are 14 MSRs apart, with a gap after the 18th and a jump after the 34th. */
static u32 __init cha_msr(int i)
{
	return i >= 34 ? 0xb60 + 14 * (i - 34) : 0xe00 + 14 * (i + (i >= 18));
}

static void __init build_iio(int socket)
{
	static const u8 offsets[] __initconst = { 0x00, 0x20, 0x40, 0x90, 0xb0, 0xd0 };
	static const u16 bandwidth[] __initconst = { 0xaa0, 0xab0, 0xac0, 0xb30, 0xb40, 0xb50 };
	/* The last box is the stack with DMI, which has the socket's first bus. */
	static const u8 root_buses[][LAB_SOCKETS] __initconst = {
		{ 0x16, 0x97 }, { 0x30, 0xb0 }, { 0x4a, 0xc9 },
		{ 0x64, 0xe2 }, { 0x70, 0xf0 }, { 0x00, 0x80 },
	};

	for (int i = 0; i < lab_machine->stacks; i++) {
		u64 base = LAB_PKG_MSR(socket, offsets[i]);
		int bus = root_buses[i][socket];
		/* On bus 0, QEMU's host bridge is in this function's place. */
		u64 map = lab_pci_function(socket, bus, bus ? 0 : 0x10, 0, INTEL, 0x09a2);

		lab_const(map + 0x3f4, 4, (i + 1) % 6 << 4 | socket);
		pmon_box(&m2pcie, socket, i, base);
		pmon_box(&irp, socket, i, base);
		pmon_box(&iio, socket, i, base);
		lab_free_running(base + 0xa55, 48, lab_machine->iio_clock);
		for (int port = 0; port < lab_machine->ports; port++)
			lab_free_running(LAB_PKG_MSR(socket, bandwidth[i] + port), 48,
					 lab_socket_load[socket].iio_in[i][port] / 32);
	}
}

static void __init build_memory(int socket, int bus)
{
	const struct lab_socket_load *s = &lab_socket_load[socket];
	u64 bars = lab_pci_function(socket, bus, 0, 1, INTEL, 0x3451);
	u32 region = LAB_MMIO_BASE + socket * 0x800000;

	lab_const(bars + 0xd0, 4, region >> 23);
	for (int i = 0; i < CONTROLLERS; i++) {
		u32 offset = 0x100000 + i * 0x80000;
		u64 base = LAB_MMIO(region + offset);

		lab_const(bars + 0xd8 + 4 * i, 4, offset >> 12);
		pmon_box(&imc, socket, i * CHANNEL_SLOTS, base + 0x22800);
		pmon_box(&imc, socket, i * CHANNEL_SLOTS + 1, base + 0x26800);
		lab_follow_load(
			lab_free_running(base + 0x2290, 48, per_controller(s->dram_reads, i)));
		lab_follow_load(
			lab_free_running(base + 0x2298, 48, per_controller(s->dram_writes, i)));
		lab_free_running(base + 0x22a0, 48, per_controller(s->pmm_reads, i));
		lab_free_running(base + 0x22a8, 48, per_controller(s->pmm_writes, i));
		lab_free_running(base + 0x22b0, 48, lab_machine->dram_clock);
		pmon_box(&m2m, socket, i, lab_pci_function(socket, bus, 12 + i, 0, INTEL, 0x344a));
	}
}

static void __init build_socket(int socket)
{
	int bus = socket ? 0xfe : 0x7e;
	u64 capabilities = lab_pci_function(socket, bus + 1, 30, 3, INTEL, 0x345b);

	pmon_node_id(lab_pci_function(socket, bus, 0, 0, INTEL, 0x3450), socket, 0xc0, 0xd4);
	pmon_global_control(socket, 0x700, 63, 61);
	lab_reg(LAB_PKG_MSR(socket, 0x701), 8, 0); /* global status */
	lab_reg(LAB_PKG_MSR(socket, 0x70e), 8, 0);
	lab_reg(LAB_PKG_MSR(socket, 0x70f), 8, 0);
	pmon_box(&ubox, socket, 0, LAB_PKG_MSR(socket, 0));
	pmon_box(&pcu, socket, 0, LAB_PKG_MSR(socket, 0));

	lab_const(capabilities + 0x9c, 8, GENMASK_ULL(CHAS - 1, 0));
	lab_const(LAB_PKG_MSR(socket, 0x702), 8, CHAS);
	for (int i = 0; i < CHAS; i++)
		pmon_box(&cha, socket, i, LAB_PKG_MSR(socket, cha_msr(i)));
	pmon_cha_truth(socket, CHAS);

	for (int i = 0; i < lab_machine->links; i++) {
		u64 link = lab_pci_function(socket, bus, 2 + i, 1, INTEL, 0x3441);

		pmon_box(&upi, socket, i, link);
		pmon_upi_link(link, socket, i);
		pmon_box(&m3upi, socket, i, lab_pci_function(socket, bus, 5 + i, 1, INTEL, 0x3446));
	}
	build_iio(socket);
	build_memory(socket, bus);
}

static void __init build(void)
{
	intel_core_build(&core);
	for_each_socket(socket)
		build_socket(socket);
}

const struct lab_machine lab_icx __refconst = {
	.name = "icx",
	.brand = "Intel(R) Xeon(R) Platinum 8380 CPU @ %d.%02dGHz",
	.build = build,
	.cpuid = intel_cpuid,
	.pipeline_width = 5,
	.slots_follow_activity = true,
	.channels = 03333,
	.pmm = true,
	.links = 3,
	.stacks = 6,
	.ports = 8,
	.dram_clock = 1600 * MEGA,
	.link_clock = 1400 * MEGA,
	.pcu_clock = GIGA,
	.iio_clock = GIGA,
};
