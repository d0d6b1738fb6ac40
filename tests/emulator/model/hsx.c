// SPDX-License-Identifier: GPL-2.0
/* Haswell-EP, family 6 model 63: two home agents of two channels each, two QPI links. */
#include "intel.h"

#define HOME_AGENTS 2

static const struct intel_core core = {
	.version = 3,
	.counters = 4,
	.counters_without_smt = 8,
	.fixed_counters = 3,
	.tj_max = 91,
	.offcore_events = { 0xb7, 0xbb },
	.uops_issued = 0x010e,
	.recovery_cycles = 0x030d,
	.dram_energy_shift = 16,
	.c3_counters = true,
};

#define FILTER_STATE  GENMASK_ULL(23, 17)
#define FILTER_NODE   GENMASK_ULL(47, 32)
#define FILTER_OPCODE GENMASK_ULL(63, 52)
#define DEMAND_READ   (0x182ULL << 52)

static bool is_tor(u8 event)
{
	return event == 0x35 || event == 0x36;
}

static u64 cbox_rate(const struct lab_box *box, u64 event, u64 filter)
{
	u64 each = (u8)event == 0x36 ? box_load(box)->miss_latency : 1;

	if (is_tor(event) && event >> 8 == 0x0a) /* MISS_ALL */
		return pmon_llc_misses(box, lab_cores) * each;
	if (is_tor(event) && event >> 8 == 0x03 && filter == DEMAND_READ) /* MISS_OPCODE */
		return pmon_demand_read_misses(box, lab_cores) * each;
	if ((u8)event == 0x34 && !(filter & FILTER_STATE)) /* LLC_LOOKUP of no state */
		return 0;
	return pmon_clock_is_event_0(box, event, filter);
}

static u64 cbox_filter_mask(u64 event)
{
	bool by_node = event & 0x4000 && (is_tor(event) || (u8)event == 0x34 || (u8)event == 0x37);

	return (event & PMON_TID_ENABLE ? 0x3f : 0) | ((u8)event == 0x34 ? FILTER_STATE : 0) |
	       (is_tor(event) && event & 0x0100 ? FILTER_OPCODE : 0) | (by_node ? FILTER_NODE : 0);
}

static u64 ha_rate(const struct lab_box *box, u64 event, u64 filter)
{
	if ((event & ~0x0f00ULL) == 0x01)
		return pmon_home_requests(box, HOME_AGENTS, event >> 8);
	if (event == 0x0117) /* IMC_READS.NORMAL */
		return pmon_sum(box_load(box)->dram_reads, 4 * box->index, 4);
	if (event == 0x0f1a) /* IMC_WRITES.ALL */
		return pmon_sum(box_load(box)->dram_writes, 4 * box->index, 4);
	return pmon_clock_is_event_0(box, event, filter);
}

static u64 non_data_flits(int from, int link)
{
	return 2 * lab_socket_load[from].link_tx[link] + 3 * lab_socket_load[!from].link_tx[link];
}

/* Group 0 sorts flits into idle, data (eight bytes each) and non-data. */
static u64 group0_flits(int from, int link, unsigned int umask)
{
	u64 data = 8 * lab_socket_load[from].link_tx[link], other = non_data_flits(from, link);

	return (umask & 1 ? lab_machine->link_clock - data - other : 0) + (umask & 2 ? data : 0) +
	       (umask & 4 ? other : 0);
}

/* Groups 1 and 2 count the same data by class: responses (DRS) and bypass (NCB). */
static u64 qpi_rate(const struct lab_box *box, u64 event, u64 filter)
{
	u64 sent = group0_flits(box->socket, box->index, 2),
	    received = group0_flits(!box->socket, box->index, 2);

	if ((event & ~0x0700ULL) == 0x00) /* TxL_FLITS_G0 */
		return group0_flits(box->socket, box->index, event >> 8);
	if ((event & ~0x0700ULL) == 0x01) /* RxL_FLITS_G0 */
		return group0_flits(!box->socket, box->index, event >> 8);
	switch (event) {
	case PMON_EXTENDED_SELECT | 0x0800: return sent - sent / 16; /* TxL_FLITS_G1.DRS_DATA */
	case PMON_EXTENDED_SELECT | 0x0401: return sent / 16;	     /* TxL_FLITS_G2.NCB_DATA */
	case PMON_EXTENDED_SELECT | 0x0802:
		return received - received / 16;		  /* RxL_FLITS_G1.DRS_DATA */
	case PMON_EXTENDED_SELECT | 0x0403: return received / 16; /* RxL_FLITS_G2.NCB_DATA */
	case 0x14:
	case 0x0c:
	case 0x0f: return lab_machine->link_clock; /* CLOCKTICKS, L0 cycles */
	case 0x12:
	case 0x0d:
	case 0x10: return 0; /* L1 and L0p cycles */
	}
	return LAB_UNKNOWN;
}

#define PCI_LAYOUT .box_ctl = 0xf4, .status = 0xf8, .ctl = 0xd8, .ctr = 0xa0

static const struct lab_unit ubox = {
	.name = "ubox", .counters = 2, .width = 44, .event_mask = PMON_EVENT,
	.rate = pmon_clock_is_event_0,
	.no_box_ctl = true, .ctl = 0x705, .filter = { 0x707 }, .status = 0x708, .ctr = 0x709,
	.fixed_ctl = 0x703, .fixed_ctr = 0x704, .fixed_rate = pmon_uncore_clock,
}, pcu = {
	.name = "pcu", .counters = 4, .width = 48, .event_mask = PMON_EVENT, .rate = pmon_pcu_rate,
	.box_ctl = 0x710, .ctl = 0x711, .filter = { 0x715 }, .status = 0x716, .ctr = 0x717,
}, sbox = {
	.name = "sbox", .counters = 4, .width = 44, .event_mask = PMON_EVENT | PMON_TID_ENABLE,
	.rate = pmon_clock_is_event_0, .ctl = 1, .status = 5, .ctr = 6,
}, cbox = {
	.name = "cbox", .counters = 4, .width = 48, .event_mask = PMON_EVENT | PMON_TID_ENABLE,
	.rate = cbox_rate, .filter_mask = cbox_filter_mask,
	.constraints = (const struct lab_constraint[]){ { 0x11, 0x1 }, { 0x36, 0x1 }, {} },
	.ctl = 1, .filter = { 5, 6 }, .status = 7, .ctr = 8,
}, ha = {
	.name = "ha", .counters = 4, .width = 48, .event_mask = PMON_EVENT,
	.rate = ha_rate, PCI_LAYOUT,
}, imc = {
	.name = "imc", .counters = 4, .width = 48, .event_mask = PMON_EVENT,
	.rate = pmon_ddr4_imc_rate,
	PCI_LAYOUT, .fixed_ctl = 0xf0, .fixed_ctr = 0xd0, .fixed_rate = pmon_dram_clock,
}, irp = {
	.name = "irp", .counters = 4, .width = 48, .event_mask = PMON_EVENT,
	.rate = pmon_clock_is_event_0, PCI_LAYOUT,
}, qpi = {
	.name = "qpi", .counters = 4, .width = 48, .event_mask = PMON_EVENT | PMON_EXTENDED_SELECT,
	.rate = qpi_rate, PCI_LAYOUT,
}, r2pcie = {
	.name = "r2pcie", .counters = 4, .width = 48, .event_mask = PMON_EVENT,
	.rate = pmon_clock_is_event_1, PCI_LAYOUT,
}, r3qpi = {
	.name = "r3qpi", .counters = 3, .width = 44, .event_mask = PMON_EVENT,
	.rate = pmon_clock_is_event_1, PCI_LAYOUT,
};

static u64 __init function(int socket, int dev, int fn, u16 id)
{
	return lab_pci_function(socket, socket ? 0xff : 0x7f, dev, fn, INTEL, id);
}

static void __init build_link(int socket, int link)
{
	u64 match = function(socket, 8 + link, 6, 0x2f86 + 0x10 * link);

	lab_const(function(socket, 8 + link, 0, 0x2f80 + 0x10 * link) + 0xd4, 4, 7); /* 9.6 GT/s */
	lab_reg(match + 0x228, 8, 0);
	lab_reg(match + 0x238, 8, 0);
	pmon_box(&qpi, socket, link, function(socket, 8 + link, 2, 0x2f32 + link));
	pmon_box(&r3qpi, socket, link, function(socket, 11, 1 + link, 0x2f36 + link));
	lab_truth("link_tx_non_data_flits", socket, link, non_data_flits(socket, link));
	lab_truth("link_rx_non_data_flits", socket, link, non_data_flits(!socket, link));
}

static void __init build_socket(int socket)
{
	int first_bus = socket ? 0x80 : 0x00;

	/* The I/O hub, which tells where the socket's uncore bus is. */
	lab_const(lab_pci_function(socket, first_bus, 5, 0, INTEL, 0x2f28) + 0x108, 4,
		  BIT(16) | (first_bus + 0x7f) << 8 | first_bus);
	pmon_box(&irp, socket, 0, lab_pci_function(socket, first_bus, 5, 6, INTEL, 0x2f39));
	pmon_node_id(function(socket, 16, 5, 0x2f1e), socket, 0x40, 0x54);
	lab_const(function(socket, 30, 3, 0x2fc0) + 0x94, 4, 3 << 6); /* a die with four SBoxes */

	pmon_global_control(socket, 0x700, 31, 29);
	lab_reg(LAB_PKG_MSR(socket, 0x701), 8, 0); /* global status */
	lab_const(LAB_PKG_MSR(socket, 0x702), 8, lab_cores);
	pmon_box(&ubox, socket, 0, LAB_PKG_MSR(socket, 0));
	pmon_box(&pcu, socket, 0, LAB_PKG_MSR(socket, 0));
	for (int i = 0; i < 4; i++)
		pmon_box(&sbox, socket, i, LAB_PKG_MSR(socket, 0x720 + 10 * i));
	for (int i = 0; i < lab_cores; i++)
		pmon_box(&cbox, socket, i, LAB_PKG_MSR(socket, 0xe00 + 0x10 * i));
	pmon_cha_truth(socket, lab_cores);

	for (int i = 0; i < HOME_AGENTS; i++) {
		pmon_box(&ha, socket, i, function(socket, 18, 1 + 4 * i, 0x2f30 + 8 * i));
		for (int channel = 0; channel < 2; channel++)
			pmon_box(
				&imc, socket, 4 * i + channel,
				function(socket, 20 + 3 * i, channel, 0x2fb0 + 0x20 * i + channel));
	}
	pmon_box(&r2pcie, socket, 0, function(socket, 16, 1, 0x2f34));
	for (int link = 0; link < lab_machine->links; link++)
		build_link(socket, link);
}

static void __init build(void)
{
	intel_core_build(&core);
	for_each_socket(socket)
		build_socket(socket);
}

const struct lab_machine lab_hsx __refconst = {
	.name = "hsx",
	.brand = "Intel(R) Xeon(R) CPU E5-2690 v3 @ %d.%02dGHz",
	.build = build,
	.cpuid = intel_cpuid,
	.pipeline_width = 4,
	.channels = 0x33,
	.links = 2,
	.dram_clock = 1067 * MEGA,
	.link_clock = 2400 * MEGA,
	.pcu_clock = 800 * MEGA,
};
