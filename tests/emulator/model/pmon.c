// SPDX-License-Identifier: GPL-2.0
/* Intel's uncore counter box, and the events that several generations share. */
#include "intel.h"

#define CTL_RESET  BIT_ULL(17)
#define CTL_ENABLE BIT_ULL(22)

struct box_bits {
	u32 freeze, reset_controls, reset_counters;
};

static const struct box_bits classic_bits = { BIT(8), BIT(0), BIT(1) };
static const struct box_bits discoverable_bits = { BIT(0), BIT(8), BIT(9) };

static bool counts_on(const struct lab_unit *unit, u8 event, int counter)
{
	for (const struct lab_constraint *c = unit->constraints; c && c->counters; c++)
		if (c->event == event)
			return c->counters & BIT(counter);
	return true;
}

static void update(struct lab_box *box)
{
	const struct lab_unit *unit = box->unit;
	int fixed = unit->counters;

	for (int i = 0; i < unit->counters; i++) {
		u64 ctl = box->ctl[i];
		bool enabled = unit->discoverable ? (u8)ctl : ctl & CTL_ENABLE;

		enabled = enabled && !box->frozen && counts_on(unit, ctl, i);
		lab_counter_set_rate(box->ctr[i],
				     enabled ? lab_box_rate(box, ctl, box->filter) : 0);
	}
	if (box->ctr[fixed])
		lab_counter_set_rate(box->ctr[fixed], box->ctl[fixed] & CTL_ENABLE && !box->frozen ?
							      unit->fixed_rate(box) :
							      0);
}

static u64 read_control(struct lab_reg *reg)
{
	struct lab_box *box = reg->owner;

	return box->ctl[reg->index];
}

static int write_control(struct lab_reg *reg, u64 value)
{
	struct lab_box *box = reg->owner;
	/* A fixed counter is reset through bit 19. */
	u64 reset = reg->index == box->unit->counters ? BIT_ULL(19) : CTL_RESET;

	if (value & reset)
		lab_counter_write(box->ctr[reg->index], 0);
	box->ctl[reg->index] = value & ~reset;
	if (box->unit->no_box_ctl)
		box->frozen = false;
	update(box);
	return 0;
}

static int write_box_control(struct lab_reg *reg, u64 value)
{
	struct lab_box *box = reg->owner;
	const struct box_bits *bits = box->unit->discoverable ? &discoverable_bits : &classic_bits;

	for (int i = 0; i < box->unit->counters; i++) {
		if (value & bits->reset_controls)
			box->ctl[i] = 0;
		if (value & bits->reset_counters)
			lab_counter_write(box->ctr[i], 0);
	}
	reg->value = value & ~(u64)(bits->reset_controls | bits->reset_counters);
	box->frozen = value & bits->freeze;
	update(box);
	return 0;
}

/* The two filter registers are the halves of perf's config1. */
static int write_filter(struct lab_reg *reg, u64 value)
{
	struct lab_box *box = reg->owner;
	int shift = 32 * reg->index;

	reg->value = (u32)value;
	box->filter = (box->filter & ~(0xffffffffULL << shift)) | reg->value << shift;
	update(box);
	return 0;
}

static u64 read_status(struct lab_reg *reg)
{
	struct lab_box *box = reg->owner;
	u64 status = 0;

	for (int i = 0; box->ctr[i]; i++) {
		lab_counter_read(box->ctr[i]);
		status |= (u64)box->ctr[i]->overflowed << i;
	}
	return status;
}

static int write_status(struct lab_reg *reg, u64 value)
{
	struct lab_box *box = reg->owner;

	read_status(reg);
	for (int i = 0; box->ctr[i]; i++)
		if (value & BIT(i))
			box->ctr[i]->overflowed = false;
	return 0;
}

struct lab_box *__init pmon_box(const struct lab_unit *unit, int socket, int index, u64 base)
{
	struct lab_box *box = lab_box(unit, socket, index);
	bool msr = lab_is_msr(base);
	int ctl_size = msr ? 8 : unit->ctl_step ?: 4;
	int fixed = unit->counters;

	if (!unit->no_box_ctl)
		lab_box_reg(box, base + unit->box_ctl, 4, "box_ctl", -1, write_box_control);
	if (unit->status)
		lab_box_reg(box, base + unit->status, 4, "status", -1, write_status)->read =
			read_status;
	for (int i = 0; i < unit->counters; i++) {
		lab_box_reg(box, base + unit->ctl + i * (msr ? 1 : ctl_size), ctl_size, "ctl", i,
			    write_control)
			->read = read_control;
		lab_box_counter_reg(box, base + unit->ctr + i * (msr ? 1 : 8), i);
	}
	for (int i = 0; i < 2 && unit->filter[i]; i++)
		lab_box_reg(box, base + unit->filter[i], 4, "filter", i, write_filter);
	if (unit->fixed_rate) {
		box->ctr[fixed] = lab_counter(48, 0);
		box->ctr[fixed]->programmable = true;
		lab_box_reg(box, base + unit->fixed_ctl, 4, "ctl", fixed, write_control)->read =
			read_control;
		lab_box_counter_reg(box, base + unit->fixed_ctr, fixed);
	}
	return box;
}

static u64 freeze_all, unfreeze_all;

static int write_global_control(struct lab_reg *reg, u64 value)
{
	reg->value = unfreeze_all ? value & ~(freeze_all | unfreeze_all) : value;
	if (unfreeze_all && !(value & (freeze_all | unfreeze_all)))
		return 0;
	for (struct lab_box *box = lab_boxes; box; box = box->next) {
		/* Core PMUs are boxes too, but have no layout in their unit. */
		if (box->socket == reg->box && box->unit->ctr) {
			box->frozen = value & freeze_all;
			update(box);
		}
	}
	return 0;
}

void __init pmon_global_control(int socket, u32 msr, int freeze_bit, int unfreeze_bit)
{
	struct lab_reg *reg = lab_reg(LAB_PKG_MSR(socket, msr), 8, 0);

	freeze_all = BIT_ULL(freeze_bit);
	unfreeze_all = unfreeze_bit < 0 ? 0 : BIT_ULL(unfreeze_bit);
	reg->unit = "uncore";
	reg->role = "global_ctl";
	reg->box = socket;
	reg->index = -1;
	reg->write = write_global_control;
}

void __init pmon_node_id(u64 function, int socket, int node_id_offset, int map_offset)
{
	lab_const(function + node_id_offset, 4, socket);
	lab_const(function + map_offset, 4, 076543210);
}

void __init pmon_upi_link(u64 function, int socket, int link)
{
	const struct lab_socket_load *s = &lab_socket_load[socket],
				     *peer = &lab_socket_load[!socket];

	lab_const(function + 0x94, 4, !socket << 16 | link << 8);
	lab_const(function + 0x120, 4, BIT(4));
	lab_truth("link_tx_non_data_flits", socket, link,
		  s->link_tx[link] * 2 + peer->link_tx[link] * 3);
	lab_truth("link_rx_non_data_flits", socket, link,
		  peer->link_tx[link] * 2 + s->link_tx[link] * 3);
}

/* Events. Codes are umask << 8 | event, with any extended umask above bit 32. */

u64 pmon_uncore_clock(const struct lab_box *box)
{
	return box_load(box)->uncore_clock;
}

u64 pmon_dram_clock(const struct lab_box *box)
{
	return lab_machine->dram_clock;
}

u64 pmon_half_dram_clock(const struct lab_box *box)
{
	return lab_machine->dram_clock / 2;
}

u64 pmon_clock_is_event_0(const struct lab_box *box, u64 event, u64 filter)
{
	return event == 0x00 ? pmon_uncore_clock(box) : LAB_UNKNOWN;
}

u64 pmon_clock_is_event_1(const struct lab_box *box, u64 event, u64 filter)
{
	return event == 0x01 ? pmon_uncore_clock(box) : LAB_UNKNOWN;
}

u64 pmon_irp_rate(const struct lab_box *box, u64 event, u64 filter)
{
	return event == 0x01 ? lab_machine->iio_clock : LAB_UNKNOWN;
}

u64 pmon_sum(const u64 *per_channel, int first, int count)
{
	u64 sum = 0;

	while (count--)
		sum += per_channel[first++];
	return sum;
}

u64 pmon_parts(u64 total, unsigned int umask, const u8 *percent, int count)
{
	u64 rate = 0, before = 0;

	for (int i = 0; i < count; before += percent[i++])
		if (umask & BIT(i))
			rate += total * (before + percent[i]) / 100 - total * before / 100;
	return rate;
}

/* REQUESTS: the umask bits are local reads, remote reads, local writes, remote writes. */
u64 pmon_home_requests(const struct lab_box *box, int boxes, unsigned int umask)
{
	const struct lab_socket_load *s = box_load(box);
	const u64 totals[] = { s->local_reads, s->remote_reads, s->local_writes, s->remote_writes };
	u64 rate = 0;

	for (int i = 0; i < ARRAY_SIZE(totals); i++)
		if (umask & BIT(i))
			rate += lab_share("home", box->socket, totals[i], box->index, boxes);
	return rate;
}

u64 pmon_llc_misses(const struct lab_box *box, int boxes)
{
	return lab_share("slice", box->socket, box_load(box)->llc_misses, box->index, boxes);
}

u64 pmon_demand_read_misses(const struct lab_box *box, int boxes)
{
	return pmon_llc_misses(box, boxes) * 3 / 5;
}

void __init pmon_cha_truth(int socket, int boxes)
{
	for (int i = 0; i < boxes; i++) {
		const struct lab_box box = { .socket = socket, .index = i };

		lab_truth("slice_llc_misses", socket, i, pmon_llc_misses(&box, boxes));
	}
	lab_truth("llc_miss_latency_uncore_clocks", socket, -1,
		  lab_socket_load[socket].miss_latency);
}

/* The events of a CHA whose filters are in the control register. */
u64 pmon_cha_rate(const struct lab_box *box, int boxes, u64 event)
{
	u64 latency = box_load(box)->miss_latency;

	if ((event & ~0x0f00ULL) == 0x50)
		return pmon_home_requests(box, boxes, event >> 8);
	switch (event) {
	case 0xc001fe00000135: return pmon_llc_misses(box, boxes); /* TOR_INSERTS.IA_MISS */
	case 0xc001fe00000136: return pmon_llc_misses(box, boxes) * latency;
	case 0xc817fe00000135: return pmon_demand_read_misses(box, boxes); /* .IA_MISS_DRD */
	case 0xc817fe00000136: return pmon_demand_read_misses(box, boxes) * latency;
	case 0x0159: return pmon_home_requests(box, boxes, 0x3); /* IMC_READS_COUNT.NORMAL */
	case 0x015b: return pmon_home_requests(box, boxes, 0xc); /* IMC_WRITES_COUNT.FULL */
	}
	return LAB_UNKNOWN;
}

u64 pmon_discoverable_cha_filter(u64 event)
{
	return event & DISCOVERY_CHA_TID_ENABLE ? 0x3ff : 0;
}

/* POWER_STATE_OCCUPANCY adds the number of cores in C0 (1), C3 (2) or C6 (3) each clock. */
u64 pmon_cores_in_state(const struct lab_box *box, int state)
{
	u64 ticks = 0;

	for (int core = 0; core < lab_cores; core++) {
		const struct lab_cpu_load *t =
			&lab_cpu_load[box->socket * lab_cpus_per_socket() + core * lab_threads];

		ticks += state == 1 ? t->core_ref_cycles + t->c1 : state == 2 ? t->c3 : t->c6;
	}
	return mul_u64_u64_div_u64(ticks, lab_machine->pcu_clock, lab_tsc_hz);
}

/* The events are in uncore-power.json of Intel's perfmon lists, from Haswell on. */
u64 pmon_limited_clocks(const struct lab_box *box, u64 event)
{
	const struct lab_socket_load *s = &lab_socket_load[box->socket];
	u64 thousandth = lab_machine->pcu_clock / 1000;

	switch (event) {
	case 0x04: return thousandth * s->heat_limited;	 /* UNC_P_FREQ_MAX_LIMIT_THERMAL_CYCLES */
	case 0x05: return thousandth * s->power_limited; /* UNC_P_FREQ_MAX_POWER_CYCLES */
	case 0x0a: return thousandth * s->prochot;	 /* UNC_P_PROCHOT_EXTERNAL_CYCLES */
	}
	return LAB_UNKNOWN;
}

u64 pmon_pcu_rate(const struct lab_box *box, u64 event, u64 filter)
{
	if (event == 0x4080 || event == 0x8080 || event == 0xc080)
		return pmon_cores_in_state(box, event >> 14);
	return event == 0x00 ? lab_machine->pcu_clock : pmon_limited_clocks(box, event);
}

/*
 * TxL_FLITS and RxL_FLITS: the umask picks some of a flit's three slots, and
 * the kinds of content to count in them. A cache line fills nine slots.
 */
static u64 upi_slots(u64 sent, u64 received, unsigned int umask)
{
	static const u8 slots[] = { 38, 33, 29 };
	u64 data = 9 * sent, credits = received, headers = 2 * sent + 2 * received;
	u64 null = lab_machine->link_clock * 5 / 2 - data - credits - headers;

	return pmon_parts((umask & 0x08 ? data : 0) + (umask & 0x10 ? credits : 0) +
				  (umask & 0x20 ? null : 0) + (umask & 0x80 ? headers : 0),
			  umask, slots, 3);
}

u64 pmon_upi_rate(const struct lab_box *box, u64 event, u64 filter)
{
	u64 sent = box_load(box)->link_tx[box->index];
	u64 received = lab_socket_load[!box->socket].link_tx[box->index];

	switch (event & ~0xbf00ULL) {
	case 0x02: return upi_slots(sent, received, event >> 8);
	case 0x03: return upi_slots(received, sent, event >> 8);
	}
	switch (event) {
	case 0x01:
	case 0x24:
	case 0x26: return lab_machine->link_clock; /* CLOCKTICKS, L0 cycles */
	case 0x21:
	case 0x25:
	case 0x27: return 0; /* L1 and L0p cycles */
	}
	return LAB_UNKNOWN;
}

/* DATA_REQ_OF_CPU counts four bytes at a time. */
u64 pmon_iio_data(const struct lab_box *box, u64 event, u32 ports, u32 classes)
{
	const u32 posted = BIT(0), completions = BIT(2);
	u64 bytes = 0;

	if (event == 0x01)
		return lab_machine->iio_clock;
	if ((event & ~0x0500ULL) != 0x83)
		return LAB_UNKNOWN;
	for (int port = 0; port < lab_machine->ports; port++) {
		if (!(ports & BIT(port)))
			continue;
		if (event & 0x0100 && classes & posted) /* MEM_WRITE */
			bytes += box_load(box)->iio_in[box->index][port];
		if (event & 0x0400 && classes & completions) /* MEM_READ */
			bytes += box_load(box)->iio_out[box->index][port];
	}
	return bytes / 4;
}

/* From Ice Lake on, the ports have twelve bits of the control, and the classes follow them. */
u64 pmon_wide_iio_rate(const struct lab_box *box, u64 event, u64 filter)
{
	return pmon_iio_data(box, event & GENMASK_ULL(35, 0), event >> 36 & 0xfff, event >> 48);
}

u64 pmon_pmm_rate(const struct lab_box *box, u64 event)
{
	u64 reads = box_load(box)->pmm_reads[box->index],
	    writes = box_load(box)->pmm_writes[box->index];

	switch (event) {
	case 0x00e3:
	case 0x02ea: return reads; /* PMM_RPQ_INSERTS, PMM_CMD1.RD */
	case 0x00e7:
	case 0x04ea: return writes; /* PMM_WPQ_INSERTS, PMM_CMD1.WR */
	case 0x01ea: return reads + writes;
	}
	return LAB_UNKNOWN;
}

/* The memory channel of Haswell and Cascade Lake */
u64 pmon_ddr4_imc_rate(const struct lab_box *box, u64 event, u64 filter)
{
	static const u8 read_kinds[] = { 96, 4 }, write_kinds[] = { 93, 7 };
	u64 reads = box_load(box)->dram_reads[box->index],
	    writes = box_load(box)->dram_writes[box->index];

	if ((event & ~0x0f00ULL) == 0x04) /* CAS_COUNT */
		return pmon_parts(reads, event >> 8, read_kinds, 2) +
		       pmon_parts(writes, event >> 10, write_kinds, 2);
	switch (event) {
	case 0x00: return lab_machine->dram_clock;
	case 0x10: return reads;  /* RPQ_INSERTS */
	case 0x20: return writes; /* WPQ_INSERTS */
	}
	return lab_machine->pmm ? pmon_pmm_rate(box, event) : LAB_UNKNOWN;
}
