// SPDX-License-Identifier: GPL-2.0
/* Cascade Lake SP, family 6 model 85 stepping 7, with Optane in App Direct mode. */
#include "intel.h"

#define CHAS 28

static const struct intel_core core = {
	.version = 4,
	.counters = 4,
	.counters_without_smt = 8,
	.fixed_counters = 3,
	.tj_max = 98,
	.offcore_events = { 0xb7, 0xbb },
	.uops_issued = 0x010e,
	.recovery_cycles = 0x010d,
	.dram_energy_shift = 16,
};

/* The second filter register says which requests the TOR events count. */
#define TOR_ANY_TARGET	0x33 /* local and remote, near and far memory */
#define TOR_ALL_OPCODES 0x08
#define TOR_DEMAND_READ (0x202 << 9)

static bool is_tor(u8 event)
{
	return event == 0x35 || event == 0x36;
}

static u64 cha_rate(const struct lab_box *box, u64 event, u64 filter)
{
	u64 each = (u8)event == 0x36 ? box_load(box)->miss_latency : 1;
	u32 match = filter >> 32;

	if (is_tor(event)) {
		if (!(match & 0x03) || !(match & 0x30))
			return 0;
		if (event >> 8 == 0x21 && match == (TOR_ANY_TARGET | TOR_ALL_OPCODES)) /* IA_MISS */
			return pmon_llc_misses(box, CHAS) * each;
		if (event >> 8 == 0x21 && match == (TOR_ANY_TARGET | TOR_DEMAND_READ))
			return pmon_demand_read_misses(box, CHAS) * each;
		return LAB_UNKNOWN;
	}
	if ((u8)event == 0x34 && !(filter & GENMASK(26, 17))) /* LLC_LOOKUP of no state */
		return 0;
	return event == 0x00 ? pmon_uncore_clock(box) : pmon_cha_rate(box, CHAS, event);
}

static u64 cha_filter_mask(u64 event)
{
	return (event & PMON_TID_ENABLE ? 0x1ff : 0) | ((u8)event == 0x34 ? GENMASK(26, 17) : 0) |
	       (is_tor(event) ? 0xdffffe3bULL << 32 : 0);
}

static u64 iio_rate(const struct lab_box *box, u64 event, u64 filter)
{
	return pmon_iio_data(box, event & GENMASK_ULL(35, 0), event >> 36 & 0xff, event >> 44);
}

static u64 m2m_rate(const struct lab_box *box, u64 event, u64 filter)
{
	const struct lab_socket_load *s = box_load(box);
	int first = 3 * box->index;
	u64 pmm_reads = pmon_sum(s->pmm_reads, first, 3),
	    pmm_writes = pmon_sum(s->pmm_writes, first, 3);

	switch (event) {
	case 0x0000: return s->uncore_clock;
	case 0x0437: return pmon_sum(s->dram_reads, first, 3) + pmm_reads;   /* IMC_READS.ALL */
	case 0x0837: return pmm_reads;					     /* .TO_PMM */
	case 0x1038: return pmon_sum(s->dram_writes, first, 3) + pmm_writes; /* IMC_WRITES.ALL */
	case 0x2038: return pmm_writes;					     /* .TO_PMM */
	}
	return (u8)event == 0x2c ? 0 : LAB_UNKNOWN; /* TAG_HIT: not in memory mode */
}

#define PCI_LAYOUT .box_ctl = 0xf4, .status = 0xf8, .ctl = 0xd8, .ctr = 0xa0

static const struct lab_unit ubox = {
	.name = "ubox", .counters = 2, .width = 48, .event_mask = PMON_EVENT,
	.no_box_ctl = true, .status = 0x708, .ctl = 0x705, .ctr = 0x709,
	.fixed_ctl = 0x703, .fixed_ctr = 0x704, .fixed_rate = pmon_uncore_clock,
}, pcu = {
	.name = "pcu", .counters = 4, .width = 48, .event_mask = PMON_EVENT, .rate = pmon_pcu_rate,
	.box_ctl = 0x710, .ctl = 0x711, .filter = { 0x715 }, .status = 0x716, .ctr = 0x717,
}, cha = {
	.name = "cha", .counters = 4, .width = 48, .event_mask = PMON_EVENT | PMON_TID_ENABLE,
	.rate = cha_rate, .filter_mask = cha_filter_mask,
	.constraints = (const struct lab_constraint[]){ { 0x11, 0x1 }, { 0x36, 0x1 }, {} },
	.ctl = 1, .filter = { 5, 6 }, .status = 7, .ctr = 8,
}, iio = {
	.name = "iio", .counters = 4, .width = 48, .rate = iio_rate,
	.event_mask = PMON_EVENT | GENMASK_ULL(46, 32),
	.constraints = (const struct lab_constraint[]){
		{ 0x83, 0x3 }, { 0x88, 0xc }, { 0x95, 0xc }, { 0xc0, 0xc }, { 0xc5, 0xc },
		{ 0xd4, 0xc }, { 0xd5, 0xc }, {} },
	.box_ctl = 0xa40, .ctr = 0xa41, .status = 0xa47, .ctl = 0xa48,
}, irp = {
	.name = "irp", .counters = 2, .width = 48, .event_mask = PMON_EVENT, .rate = pmon_irp_rate,
	.box_ctl = 0xa58, .ctr = 0xa59, .ctl = 0xa5b, .status = 0xa5f,
}, imc = {
	.name = "imc", .counters = 4, .width = 48, .event_mask = PMON_EVENT,
	.rate = pmon_ddr4_imc_rate,
	PCI_LAYOUT, .fixed_ctl = 0xf0, .fixed_ctr = 0xd0, .fixed_rate = pmon_dram_clock,
}, m2m = {
	.name = "m2m", .counters = 4, .width = 48, .event_mask = PMON_EVENT, .rate = m2m_rate,
	.ctr = 0x200, .ctl = 0x228, .ctl_step = 8, .box_ctl = 0x258, .status = 0x260,
}, upi = {
	.name = "upi", .counters = 4, .width = 48, .rate = pmon_upi_rate,
	.event_mask = PMON_EVENT | GENMASK_ULL(55, 32),
	.ctr = 0x318, .ctl = 0x350, .ctl_step = 8, .box_ctl = 0x378, .status = 0x37c,
}, m2pcie = {
	.name = "m2pcie", .counters = 4, .width = 48, .event_mask = PMON_EVENT,
	.rate = pmon_clock_is_event_1, PCI_LAYOUT,
}, m3upi = {
	.name = "m3upi", .counters = 3, .width = 48, .event_mask = PMON_EVENT,
	.rate = pmon_clock_is_event_1, PCI_LAYOUT,
};

static const u8 root_buses[LAB_SOCKETS][6] __initconst = {
	{ 0x00, 0x17, 0x3a, 0x5d, 0x70, 0x78 },
	{ 0x80, 0x85, 0xae, 0xd7, 0xf0, 0xf8 },
};

struct place {
	u8 dev, fn;
	u16 id;
};

static void __init add_boxes(const struct lab_unit *unit, int socket, int bus,
			     const struct place *p)
{
	for (int i = 0; p[i].id; i++) {
		u64 function = lab_pci_function(socket, bus, p[i].dev, p[i].fn, INTEL, p[i].id);

		pmon_box(unit, socket, i, function);
		if (unit == &upi)
			pmon_upi_link(function, socket, i);
	}
}

static void __init build_iio(int socket)
{
	const struct lab_socket_load *s = &lab_socket_load[socket];

	for (int i = 0; i < lab_machine->stacks; i++) {
		u64 base = LAB_PKG_MSR(socket, 0x20 * i),
		    ports = LAB_PKG_MSR(socket, 0xb00 + 0x10 * i);

		pmon_box(&iio, socket, i, base);
		pmon_box(&irp, socket, i, base);
		lab_free_running(base + 0xa45, 36, lab_machine->iio_clock);
		for (int port = 0; port < lab_machine->ports; port++) {
			lab_free_running(ports + port, 36, s->iio_in[i][port] / 4);
			lab_free_running(ports + 4 + port, 36, s->iio_out[i][port] / 4);
			/* Utilization: clocks in which the port moved its 16 bytes. */
			lab_free_running(ports + 8 + 2 * port, 36, s->iio_in[i][port] / 16);
			lab_free_running(ports + 9 + 2 * port, 36, s->iio_out[i][port] / 16);
		}
	}
}

static void __init build_socket(int socket)
{
	const u8 *bus = root_buses[socket];
	u64 bus_numbers = BIT_ULL(63), ubox_buses;

	memcpy(&bus_numbers, bus, 6);
	lab_const(LAB_PKG_MSR(socket, 0x300), 8, bus_numbers);
	pmon_node_id(lab_pci_function(socket, bus[0], 8, 0, INTEL, 0x2014), socket, 0xc0, 0xd4);
	ubox_buses = lab_pci_function(socket, bus[0], 8, 2, INTEL, 0x2016);
	lab_const(ubox_buses + 0xcc, 8, bus_numbers & ~BIT_ULL(63));

	pmon_global_control(socket, 0x700, 63, 61);
	lab_reg(LAB_PKG_MSR(socket, 0x701), 8, 0); /* global status */
	pmon_box(&ubox, socket, 0, LAB_PKG_MSR(socket, 0));
	pmon_box(&pcu, socket, 0, LAB_PKG_MSR(socket, 0));

	lab_const(lab_pci_function(socket, bus[1], 30, 3, INTEL, 0x2083) + 0x9c, 4,
		  GENMASK(CHAS - 1, 0));
	lab_const(LAB_PKG_MSR(socket, 0x702), 8, CHAS);
	for (int i = 0; i < CHAS; i++)
		pmon_box(&cha, socket, i, LAB_PKG_MSR(socket, 0xe00 + 0x10 * i));
	pmon_cha_truth(socket, CHAS);
	build_iio(socket);

	add_boxes(&m2m, socket, bus[2], (struct place[]){ { 8, 0, 0x2066 }, { 9, 0, 0x2066 }, {} });
	add_boxes(&imc, socket, bus[2],
		  (struct place[]){ { 10, 2, 0x2042 },
				    { 10, 6, 0x2046 },
				    { 11, 2, 0x204a },
				    { 12, 2, 0x2042 },
				    { 12, 6, 0x2046 },
				    { 13, 2, 0x204a },
				    {} });
	add_boxes(&upi, socket, bus[3],
		  (struct place[]){ { 14, 0, 0x2058 }, { 15, 0, 0x2058 }, { 16, 0, 0x2058 }, {} });
	add_boxes(&m3upi, socket, bus[3],
		  (struct place[]){ { 18, 1, 0x204d }, { 18, 2, 0x204e }, { 18, 5, 0x204d }, {} });
	add_boxes(&m2pcie, socket, bus[3],
		  (struct place[]){ { 21, 1, 0x2088 },
				    { 22, 1, 0x2088 },
				    { 23, 1, 0x2088 },
				    { 21, 5, 0x2088 },
				    {} });
}

static void __init build(void)
{
	intel_core_build(&core);
	for_each_socket(socket)
		build_socket(socket);
}

const struct lab_machine lab_clx __refconst = {
	.name = "clx",
	.brand = "Intel(R) Xeon(R) Platinum 8280 CPU @ %d.%02dGHz",
	.build = build,
	.cpuid = intel_cpuid,
	.pipeline_width = 4,
	.channels = 0x3f,
	.pmm = true,
	.links = 3,
	.stacks = 6,
	.ports = 4,
	.dram_clock = 1333 * MEGA,
	.link_clock = 1300 * MEGA,
	.pcu_clock = GIGA,
	.iio_clock = GIGA,
};
