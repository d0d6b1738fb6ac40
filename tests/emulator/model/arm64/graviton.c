// SPDX-License-Identifier: GPL-2.0
/*
 * AWS Graviton 4: a CMN-700 mesh in each socket, here of 4 by 4 crosspoints. Registers, node types
 * and event numbers are those of drivers/perf/arm-cmn.c.
 */
#include "lab.h"

#define SIDE	   4
#define XPS	   (SIDE * SIDE)
#define DEVICES	   2 /* On port 0 of each crosspoint. */
#define REGION	   0x10000
#define CHILDREN   0x100 /* Where a node's list of children starts. */
#define PMU_OFFSET 0x2000

#define EVENT_SEL      (PMU_OFFSET + 0x000)
#define DTM_PMU_CONFIG (PMU_OFFSET + 0x210)
#define DTM_PMEVCNT    (PMU_OFFSET + 0x220)
#define DTC_PMCCNTR    (PMU_OFFSET + 0x040)
#define DTC_PMCR       (PMU_OFFSET + 0x100)
#define SN_HOME_SEL    GENMASK_ULL(40, 39)

enum type { NONE, CFG = 2, DTC = 3, XP = 6, RNI = 0xa, HNS = 0x200 };

struct crosspoint {
	u64 config, event_sel[DEVICES];
	/* Only the low 16 bits are here. The global counter has had the carries up to `carried`. */
	struct lab_counter counter[4];
	u64 carried[4];
};

static struct mesh {
	struct crosspoint xp[XPS];
	u32 global[8];
	struct lab_counter cycles;
	bool running;
} meshes[LAB_SOCKETS];

/* The middle rows have two home nodes at each crosspoint, and the last a device bridge. */
static enum type device_at(int xp, int device)
{
	if (xp / SIDE == 1 || xp / SIDE == 2)
		return HNS;
	if (device > 0)
		return NONE;
	return xp == 0 ? DTC : xp / SIDE == 3 ? RNI : NONE;
}

/* Region 0 is the root's. Each crosspoint's is followed by those of its devices. */
static u32 region_of(int xp, int device)
{
	return (1 + xp * (1 + DEVICES) + 1 + device) * REGION;
}

static u64 draw(const char *what, int socket, int xp, int device, u64 low, u64 high)
{
	return lab_pick(what, socket, xp * DEVICES + device, low * MILLION, high * MILLION);
}

#define served(...)   draw("served", __VA_ARGS__, 100, 300)
#define retried(...)  draw("retried", __VA_ARGS__, 10, 40)
#define passed(...)   draw("passed", __VA_ARGS__, 20, 60)
#define io_read(...)  draw("io read", __VA_ARGS__, 10, 90)
#define io_write(...) draw("io write", __VA_ARGS__, 10, 90)
#define clock_hz(s)   draw("mesh clock", s, 0, 0, 1600, 2200)

static u64 event_rate(int socket, int xp, int device, u8 event, u64 event_sel)
{
	/*
	 * AWS's measure_aggregated_pmu_stats.py takes retries off the requests, and a flit for 32
	 * bytes. By DCPerf's collect_neoversev3_perf_counters.sh, selector 1 is the requests to a
	 * memory controller, 2 those to another home node, and 0 both.
	 */
	int bound_for = FIELD_GET(SN_HOME_SEL, event_sel);

	switch (device_at(xp, device) << 8 | event) {
	case HNS << 8 | 0x0c: /* hns_mc_retries_local */ return retried(socket, xp, device);
	case HNS << 8 | 0x0d: /* hns_mc_reqs_local */
		return (bound_for == 2 ? 0 :
					 served(socket, xp, device) + retried(socket, xp, device)) +
		       (bound_for == 1 ? 0 : passed(socket, xp, device));
	case RNI << 8 | 0x04: /* rnid_rxdat_flits */ return io_read(socket, xp, device);
	case RNI << 8 | 0x05: /* rnid_txdat_flits */ return io_write(socket, xp, device);
	}
	return event ? lab_pick("mesh event", socket * XPS + xp, event, MILLION, 50 * MILLION) : 0;
}

/* Carries each local counter into its global one, and gives it the rate that it has now. */
static void settle(int socket, int position)
{
	struct mesh *mesh = &meshes[socket];
	struct crosspoint *xp = &mesh->xp[position];

	for (int i = 0; i < 4; i++) {
		u64 value = lab_counter_read(&xp->counter[i]), rate = 0;
		/* From 0x10 an input is a device's event: 16 for each port, and 4 for each device. */
		u8 input = (xp->config >> (32 + 8 * i)) - 0x10;
		bool is_paired = xp->config & BIT(4 + i);

		if (is_paired)
			mesh->global[xp->config >> (16 + 4 * i) & 7] +=
				(value >> 16) - xp->carried[i];
		xp->carried[i] = value >> 16;
		if (is_paired && mesh->running && input < 4 * DEVICES) {
			u64 event_sel = xp->event_sel[input / 4];

			rate = event_rate(socket, position, input / 4, event_sel >> (input % 4 * 8),
					  event_sel);
		}
		lab_counter_set(&xp->counter[i], value, rate);
	}
}

static u64 node_info(enum type type, int xp, int device, int logical_id)
{
	return type | (xp % SIDE << 5 | xp / SIDE << 3 | device) << 16 | (u64)logical_id << 32;
}

static u64 read_root(u32 offset)
{
	switch (offset) {
	case 0x00: return CFG;
	case 0x08: /* Part 0x43c, */ return 0x3c | 4ULL << 32;
	case 0x10: /* revision r2p0. */ return 2 << 4;
	case 0x80: return XPS | CHILDREN << 16;
	case CHILDREN ... CHILDREN + 8 * XPS - 1: return region_of((offset - CHILDREN) / 8, -1);
	}
	return 0;
}

static u64 read_crosspoint(int socket, int xp, u32 offset)
{
	int devices = !!device_at(xp, 0) + !!device_at(xp, 1);
	u64 counts = 0;

	switch (offset) {
	case 0x00: return node_info(XP, xp, 0, xp);
	case 0x08: /* Something is on port 0. */ return devices;
	case 0x80: return devices | CHILDREN << 16;
	case CHILDREN ... CHILDREN + 8 * DEVICES - 1: return region_of(xp, (offset - CHILDREN) / 8);
	case DTM_PMEVCNT:
		/* The carries are taken at this moment, so that they agree with what is read. */
		settle(socket, xp);
		for (int i = 0; i < 4; i++)
			counts |= (meshes[socket].xp[xp].counter[i].value & 0xffff) << 16 * i;
	}
	return counts;
}

/* The eight global counters lie in pairs, 16 bytes apart. */
static u32 *global_at(struct mesh *mesh, u32 offset)
{
	offset -= PMU_OFFSET;
	return offset < 0x40 && !(offset & 8) ? &mesh->global[offset / 16 * 2 + offset / 4 % 2] :
						NULL;
}

static u64 graviton_read(int socket, u32 offset)
{
	struct mesh *mesh = &meshes[socket];
	int region = offset / REGION - 1, xp = region / (1 + DEVICES);
	int device = region % (1 + DEVICES) - 1;

	offset %= REGION;
	if (region < 0)
		return read_root(offset);
	if (device < 0)
		return read_crosspoint(socket, xp, offset);
	if (offset == 0)
		return node_info(device_at(xp, device), xp, device, xp * DEVICES + device);
	if (device_at(xp, device) != DTC)
		return 0;
	if (offset == DTC_PMCCNTR)
		return lab_counter_read(&mesh->cycles) & GENMASK_ULL(39, 0);
	return global_at(mesh, offset) ? *global_at(mesh, offset) : 0;
}

static void write_controller(int socket, u32 offset, u64 value)
{
	struct mesh *mesh = &meshes[socket];

	if (global_at(mesh, offset))
		*global_at(mesh, offset) = value;
	if (offset == DTC_PMCCNTR)
		lab_counter_set(&mesh->cycles, value, mesh->cycles.rate);
	if (offset != DTC_PMCR)
		return;
	mesh->running = value & 1;
	lab_counter_set(&mesh->cycles, lab_counter_read(&mesh->cycles),
			mesh->running ? clock_hz(socket) : 0);
	for (int xp = 0; xp < XPS; xp++)
		settle(socket, xp);
}

static void graviton_write(int socket, u32 offset, u64 value, int bytes)
{
	int region = offset / REGION - 1, position = region / (1 + DEVICES);
	int device = region % (1 + DEVICES) - 1;
	struct crosspoint *xp = &meshes[socket].xp[position];

	offset %= REGION;
	if (device >= 0 && device_at(position, device) == DTC)
		return write_controller(socket, offset, value);
	settle(socket, position);
	if (device < 0 && offset == DTM_PMU_CONFIG)
		memcpy(&xp->config, &value, bytes);
	else if (device >= 0 && offset - EVENT_SEL <= 8 - bytes)
		memcpy((u8 *)&xp->event_sel[device] + offset - EVENT_SEL, &value, bytes);
	settle(socket, position);
}

static void graviton_show_truth(struct seq_file *file, int socket)
{
	u64 lines = 0, read_flits = 0, write_flits = 0;

	for (int xp = 0; xp < XPS; xp++) {
		for (int device = 0; device < DEVICES; device++) {
			if (device_at(xp, device) == HNS)
				lines += served(socket, xp, device);
			if (device_at(xp, device) != RNI)
				continue;
			read_flits += io_read(socket, xp, device);
			write_flits += io_write(socket, xp, device);
		}
	}
	lab_show(file, "dram_bytes", socket, 64 * lines);
	lab_show(file, "pcie_read_bytes", socket, 32 * read_flits);
	lab_show(file, "pcie_write_bytes", socket, 32 * write_flits);
	lab_show(file, "uncore_clock_hz", socket, clock_hz(socket));
}

const struct lab_machine lab_graviton = { "graviton", graviton_read, graviton_write,
					  graviton_show_truth };
