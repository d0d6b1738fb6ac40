// SPDX-License-Identifier: GPL-2.0
/*
 * NVIDIA Grace, as two Grace Hopper modules: five CoreSight PMUs in each socket. Registers are those
 * of drivers/perf/arm_cspmu/arm_cspmu.c, and product and event numbers those of nvidia_cspmu.c.
 * Documentation/admin-guide/perf/nvidia-pmu.rst says which PMU sees which traffic.
 */
#include "lab.h"

#define PAGE	      0x1000
#define COUNTERS      8
#define CYCLE_COUNTER 31
#define NVIDIA	      0x36b

#define PMEVTYPER  0x400
#define PMEVFILTR  0xa00
#define PMCNTENSET 0xc00
#define PMCNTENCLR 0xc20
#define PMCFGR	   0xe00
#define PMCR	   0xe04
#define PMIIDR	   0xe08

/* In the order of their pages. */
enum unit { SCF, PCIE, C2C0, C2C1, CNVLINK, UNITS };

static const struct {
	const char *name;
	u32 product;
	int ports; /* A filter has a bit for each. */
} units[UNITS] = {
	[SCF] = { "scf", 0x2cf, 0 },	     [PCIE] = { "pcie", 0x103, 10 },
	[C2C0] = { "c2c0", 0x105, 2 },	     [C2C1] = { "c2c1", 0x104, 2 },
	[CNVLINK] = { "cnvlink", 0x106, 4 },
};

static struct pmu {
	struct lab_counter counter[CYCLE_COUNTER + 1];
	u32 type[COUNTERS], filter[COUNTERS], enabled;
	bool running;
} pmus[LAB_SOCKETS][UNITS];

static u64 clock_hz(int socket)
{
	return lab_pick("fabric clock", socket, 0, 1500, 2000) * MILLION;
}

/* The cores' traffic, in cache lines a second. */
static u64 lines(const char *what, int socket, u64 low, u64 high)
{
	return lab_pick(what, socket, 0, low * MILLION, high * MILLION);
}

#define local_reads(socket)   lines("reads", socket, 1500, 4000)
#define local_writes(socket)  lines("writes", socket, 400, 1400)
#define remote_reads(socket)  lines("remote reads", socket, 100, 300)
#define remote_writes(socket) lines("remote writes", socket, 20, 90)
#define latency_ps(socket)    lab_pick("latency", socket, 0, 110000, 190000)

static u64 scf_rate(int socket, u32 event)
{
	/* LIKWID's groups/nvidia_grace/MEM.txt and BSC's Mess take read data for 32 bytes. */
	switch (event) {
	case 0x1a1: /* remote_socket_wr_total_bytes */ return 64 * remote_writes(socket);
	case 0x1a2: /* remote_socket_rd_data */ return 2 * remote_reads(socket);
	case 0x1a5: /* cmem_rd_data */ return 2 * local_reads(socket);
	case 0x1a6: /* cmem_rd_access */ return local_reads(socket);
	case 0x1a7: /* cmem_rd_outstanding: each waiting read, in each cycle. */
		return local_reads(socket) * latency_ps(socket) / MILLION * clock_hz(socket) /
		       MILLION;
	case 0x1db: /* cmem_wr_total_bytes */ return 64 * local_writes(socket);
	}
	return lab_pick("scf event", socket, event, MILLION, 50 * MILLION);
}

/* Events 0 to 3 are bytes read from local and remote memory, then bytes written to them. */
static u64 port_rate(int socket, enum unit unit, u32 event, u32 ports)
{
	u64 rate = 0;

	for (int port = 0; port < units[unit].ports; port++)
		if (ports & BIT(port))
			rate += lab_pick(units[unit].name, socket * 16 + port, event, 20 * MILLION,
					 (event & 1 ? 200 : 2000) * MILLION);
	return rate;
}

static void set_rates(int socket, enum unit unit)
{
	struct pmu *pmu = &pmus[socket][unit];

	for (int i = 0; i <= CYCLE_COUNTER; i++) {
		u64 rate = 0;

		if (i == CYCLE_COUNTER)
			rate = clock_hz(socket);
		else if (i < COUNTERS)
			rate = unit == SCF ? scf_rate(socket, pmu->type[i]) :
					     port_rate(socket, unit, pmu->type[i], pmu->filter[i]);
		lab_counter_set(&pmu->counter[i], lab_counter_read(&pmu->counter[i]),
				pmu->running && pmu->enabled & BIT(i) ? rate : 0);
	}
}

static u64 grace_read(int socket, u32 offset)
{
	enum unit unit = offset / PAGE;

	offset %= PAGE;
	if (offset <= CYCLE_COUNTER * 8)
		return lab_counter_read(&pmus[socket][unit].counter[offset / 8]);
	if (offset == PMCFGR) /* A cycle counter, 64 bits, and the number of counters less one. */
		return BIT(14) | 63 << 8 | COUNTERS;
	return offset == PMIIDR ? units[unit].product << 20 | NVIDIA : 0;
}

static void grace_write(int socket, u32 offset, u64 value, int bytes)
{
	enum unit unit = offset / PAGE;
	struct pmu *pmu = &pmus[socket][unit];

	offset %= PAGE;
	if (offset <= CYCLE_COUNTER * 8)
		lab_counter_set(&pmu->counter[offset / 8], value, 0);
	else if (offset - PMEVTYPER < COUNTERS * 4)
		pmu->type[(offset - PMEVTYPER) / 4] = value;
	else if (offset - PMEVFILTR < COUNTERS * 4)
		pmu->filter[(offset - PMEVFILTR) / 4] = value;
	else if (offset == PMCNTENSET)
		pmu->enabled |= value;
	else if (offset == PMCNTENCLR)
		pmu->enabled &= ~value;
	else if (offset == PMCR)
		pmu->running = value & 1;
	set_rates(socket, unit);
}

static u64 all_ports(int socket, enum unit unit, u32 local_event)
{
	return port_rate(socket, unit, local_event, ~0) +
	       port_rate(socket, unit, local_event + 1, ~0);
}

static void grace_show_truth(struct seq_file *file, int socket)
{
	lab_show(file, "dram_read_bytes", socket, 64 * local_reads(socket));
	lab_show(file, "dram_write_bytes", socket, 64 * local_writes(socket));
	lab_show(file, "remote_read_bytes", socket, 64 * remote_reads(socket));
	lab_show(file, "remote_write_bytes", socket, 64 * remote_writes(socket));
	lab_show(file, "uncore_clock_hz", socket, clock_hz(socket));
	lab_show(file, "dram_latency_picoseconds", socket, latency_ps(socket));
	for (enum unit unit = PCIE; unit < UNITS; unit++) {
		seq_printf(file, "%s_read_bytes %d - %llu\n", units[unit].name, socket,
			   all_ports(socket, unit, 0));
		seq_printf(file, "%s_write_bytes %d - %llu\n", units[unit].name, socket,
			   all_ports(socket, unit, 2));
	}
}

const struct lab_machine lab_grace = { "grace", grace_read, grace_write, grace_show_truth };
