// SPDX-License-Identifier: GPL-2.0
/*
 * The imaginary workload: a steady state drawn from the seed. It has nothing
 * to do with what the guest really executes.
 */
#include "lab.h"

struct lab_cpu_load lab_cpu_load[LAB_MAX_CPUS];
struct lab_socket_load lab_socket_load[LAB_SOCKETS];

u64 lab_arbitrary_rate(const char *unit, int socket, int box, u64 event, u64 filter)
{
	return lab_pick(unit, socket << 16 | box, lab_mix(lab_mix(0, event), filter), 100 * KILO,
			20 * MEGA);
}

u64 lab_topdown_slots(const struct lab_cpu_load *load, int metric)
{
	return load->slots * load->topdown[metric] / 255;
}

u64 lab_flops(const struct lab_cpu_load *load, int precision)
{
	u64 operations = load->fp[precision][FP_SCALAR];

	/* 128 bits hold two doubles, four singles or eight halves. */
	for (int width = FP_128; width < FP_WIDTHS; width++)
		operations += load->fp[precision][width] << (width + precision);
	return operations;
}

void __init lab_flops_truth(int cpu, int precisions)
{
	static const char *const names[] = { "double_flops", "single_flops", "half_flops" };

	for (int i = 0; i < precisions; i++)
		lab_truth(names[i], lab_socket_of(cpu), cpu, lab_flops(&lab_cpu_load[cpu], i));
}

void __init lab_level2_truth(int cpu)
{
	static const char *const names[] = {
		"topdown_heavy_operations",
		"topdown_branch_mispredicts",
		"topdown_fetch_latency",
		"topdown_memory_bound",
	};

	for (int i = 0; i < ARRAY_SIZE(names); i++)
		lab_truth_ratio(names[i], lab_socket_of(cpu), cpu, -1,
				lab_cpu_load[cpu].topdown[TD_HEAVY_OPS + i], 255);
}

u64 lab_smi_rate(void)
{
	return lab_pick("smi", 0, 0, 20, 60);
}

void __init lab_limits_truth(int socket)
{
	const struct lab_socket_load *s = &lab_socket_load[socket];

	lab_truth_ratio("heat_limited_share", socket, -1, -1, s->heat_limited, 1000);
	lab_truth_ratio("power_limited_share", socket, -1, -1, s->power_limited, 1000);
	lab_truth_ratio("prochot_share", socket, -1, -1, s->prochot, 1000);
}

u64 lab_ring_rate(const struct lab_cpu_load *load, u64 control, u64 rate)
{
	u64 user = rate * load->user_permille / 1000;

	return (control & BIT(16) ? user : 0) + (control & BIT(17) ? rate - user : 0);
}

struct lab_counter *lab_energy(u64 addr, const char *name, int socket, int index, u64 milliwatts,
			       int shift)
{
	u64 rate = (milliwatts << shift) / 1000;

	lab_truth_ratio(name, socket, index, -1, rate, BIT_ULL(shift));
	return lab_free_running(addr, 32, rate)->counter;
}

/* Between @low and @high thousandths of @whole. */
static u64 __init portion(u64 whole, const char *what, int id, int low, int high)
{
	return whole * lab_pick(what, id, 0, low, high) / 1000;
}

static void __init draw_thread(int cpu, u64 slots)
{
	struct lab_cpu_load *t = &lab_cpu_load[cpu];
	u8 *td = t->topdown;

	t->slots = slots;
	td[TD_RETIRING] = lab_pick("retiring", cpu, 0, 70, 125);
	td[TD_BAD_SPEC] = lab_pick("bad speculation", cpu, 0, 10, 28);
	td[TD_FRONTEND] = lab_pick("frontend", cpu, 0, 30, 55);
	td[TD_BACKEND] = 255 - td[TD_RETIRING] - td[TD_BAD_SPEC] - td[TD_FRONTEND];
	for (int i = 0; i < 4; i++)
		td[TD_HEAVY_OPS + i] =
			portion(td[i], "level 2", cpu * 4 + i, i ? 550 : 100, i ? 850 : 300);

	t->instructions = portion(lab_topdown_slots(t, TD_RETIRING), "fusion", cpu, 850, 980);
	t->branches = portion(t->instructions, "branches", cpu, 120, 220);
	t->branch_misses = portion(t->branches, "branch misses", cpu, 8, 40);
	t->llc_references = portion(t->instructions, "llc references", cpu, 15, 35);
	t->llc_misses = portion(t->llc_references, "llc misses", cpu, 200, 500);
	t->l3_misses = t->llc_misses * 3 / 5;
	t->l3_hits = (t->llc_references - t->llc_misses) * 3 / 5;
	t->l2_misses = t->l3_hits + t->l3_misses;
	t->l2_hits = portion(t->l2_misses, "l2 hits", cpu, 1000, 2500);
	t->l1_hits = portion(t->instructions, "l1 hits", cpu, 220, 300);
	for (int i = 0; i < FP_PRECISIONS * FP_WIDTHS; i++)
		t->fp[i / FP_WIDTHS][i % FP_WIDTHS] =
			portion(t->instructions, "floating point", cpu * 16 + i, 5, 30);
	t->user_permille = lab_pick("user", cpu, 0, 650, 900);
}

static void __init draw_core(int first)
{
	u64 hz = lab_tsc_hz + lab_pick("turbo", first, 0, 1, 8) * 100 * MEGA;
	u32 busy[2], busy_sum = 0, active = 0; /* thousandths of the time */
	u64 idle, slots;

	for (int i = 0; i < lab_threads; i++) {
		busy[i] = lab_pick("busy", first + i, 0, 400, 850);
		busy_sum += busy[i];
		active = max(active, busy[i]);
	}
	if (lab_threads > 1)
		active += lab_pick("overlap", first, 0, 10, 60);
	idle = lab_tsc_hz / 1000 * (1000 - active);
	slots = hz / 1000 * active * lab_machine->pipeline_width;

	for (int i = 0; i < lab_threads; i++) {
		struct lab_cpu_load *t = &lab_cpu_load[first + i];

		t->cycles = hz / 1000 * busy[i];
		t->ref_cycles = lab_tsc_hz / 1000 * busy[i];
		t->core_hz = hz;
		t->core_cycles = hz / 1000 * active;
		t->core_ref_cycles = lab_tsc_hz / 1000 * active;
		t->c6 = portion(idle, "c6", first, 500, 750);
		t->c3 = portion(idle, "c3", first, 30, 100);
		t->c1 = idle - t->c6 - t->c3;
		t->celsius = lab_pick("temperature", first, 0, 45, 78);
		t->volts_8192 = lab_pick("voltage", first, 0, 6100, 8600);
		draw_thread(first + i, lab_machine->slots_follow_activity ?
					       slots * busy[i] / busy_sum :
					       slots / lab_threads);
	}
}

static void __init draw_socket(int socket)
{
	const struct lab_machine *m = lab_machine;
	struct lab_socket_load *s = &lab_socket_load[socket];
	u64 reads, writes, pmm_reads = 0, pmm_writes = 0, asleep = lab_tsc_hz;
	int channels = hweight32(m->channels);

	for (int i = 0; i < lab_cpus_per_socket(); i++) {
		const struct lab_cpu_load *t = &lab_cpu_load[socket * lab_cpus_per_socket() + i];

		s->llc_misses += t->llc_misses;
		s->celsius = max(s->celsius, t->celsius + 2);
		asleep = min(asleep, t->c6);
	}
	s->c2 = portion(asleep, "package c2", socket, 150, 300);
	s->c3 = portion(asleep, "package c3", socket, 30, 100);
	s->c6 = portion(asleep, "package c6", socket, 350, 550);
	s->uncore_clock = (lab_pick("uncore", 0, 0, 18, 21) + 3 * socket) * 100 * MEGA;
	s->miss_latency = lab_pick("latency", socket, 0, 160, 260);
	s->package_mw = lab_pick("package", 0, 0, 110 * KILO, 150 * KILO) +
			socket * lab_pick("package", 1, 0, 25 * KILO, 60 * KILO);
	s->cores_mw = portion(s->package_mw, "cores", socket, 550, 700);
	s->heat_limited = lab_pick("heat limit", socket, 0, 10, 60);
	s->power_limited = lab_pick("power limit", socket, 0, 100, 300);
	s->prochot = lab_pick("prochot", socket, 0, 65, 95);

	/* Prefetchers and DMA add to the misses of the cores; a big guest saturates. */
	reads = portion(min(s->llc_misses, 100 * MEGA), "prefetch", socket, 2500, 4500);
	writes = portion(reads, "write-back", socket, 250, 550);
	for (int stack = 0; stack < m->stacks; stack++) {
		for (int port = 0; port < m->ports; port++) {
			u64 in =
				lab_pick("iio in", socket, stack << 8 | port, 100 * KILO, 2 * MEGA);
			u64 out = lab_pick("iio out", socket, stack << 8 | port, 100 * KILO,
					   2 * MEGA);

			s->iio_in[stack][port] = in * LAB_LINE;
			s->iio_out[stack][port] = out * LAB_LINE;
			writes += in;
			reads += out;
		}
	}
	s->remote_reads = portion(reads, "remote reads", socket, 120, 300);
	s->remote_writes = portion(writes, "remote writes", socket, 80, 200);
	s->local_reads = reads - s->remote_reads;
	s->local_writes = writes - s->remote_writes;
	s->dram_mw = lab_pick("dram", socket, 0, 9 * KILO, 15 * KILO) + (reads + writes) / 30000;

	if (m->pmm) {
		pmm_reads = portion(reads, "pmm reads", socket, 100, 220);
		pmm_writes = portion(writes, "pmm writes", socket, 50, 120);
	}
	for (int box = 0, i = 0; box < LAB_MAX_CHANNELS; box++) {
		if (!(m->channels & BIT(box)))
			continue;
		s->dram_reads[box] =
			lab_share("dram reads", socket, reads - pmm_reads, i, channels);
		s->dram_writes[box] =
			lab_share("dram writes", socket, writes - pmm_writes, i, channels);
		s->pmm_reads[box] = lab_share("pmm reads", socket, pmm_reads, i, channels);
		s->pmm_writes[box] = lab_share("pmm writes", socket, pmm_writes, i, channels);
		i++;
	}
}

static void __init publish_cpu(int cpu)
{
	static const char *const topdown[] __initconst = {
		"topdown_retiring",
		"topdown_bad_speculation",
		"topdown_frontend_bound",
		"topdown_backend_bound",
	};
	const struct lab_cpu_load *t = &lab_cpu_load[cpu];
	int socket = lab_socket_of(cpu);

	lab_truth("instructions", socket, cpu, t->instructions);
	lab_truth("cycles", socket, cpu, t->cycles);
	lab_truth("ref_cycles", socket, cpu, t->ref_cycles);
	lab_truth("core_frequency_hz", socket, cpu, t->core_hz);
	lab_truth("branches", socket, cpu, t->branches);
	lab_truth("branch_misses", socket, cpu, t->branch_misses);
	lab_truth("llc_references", socket, cpu, t->llc_references);
	lab_truth("llc_misses", socket, cpu, t->llc_misses);
	lab_truth("slots", socket, cpu, t->slots);
	for (int i = 0; i < ARRAY_SIZE(topdown); i++)
		lab_truth_ratio(topdown[i], socket, cpu, -1, t->topdown[i], 255);
	lab_truth_ratio("user_share", socket, cpu, -1, t->user_permille, 1000);
}

static void __init publish_socket(int socket)
{
	const struct lab_socket_load *s = &lab_socket_load[socket],
				     *peer = &lab_socket_load[!socket];
	const struct lab_machine *m = lab_machine;

	lab_truth("tsc_hz", socket, -1, lab_tsc_hz);
	lab_truth("smis", socket, -1, lab_smi_rate());
	lab_truth("dram_clock_hz", socket, -1, m->dram_clock);
	for (int box = 0; box < LAB_MAX_CHANNELS; box++) {
		if (!(m->channels & BIT(box)))
			continue;
		lab_truth("dram_read_bytes", socket, box, s->dram_reads[box] * LAB_LINE);
		lab_truth("dram_write_bytes", socket, box, s->dram_writes[box] * LAB_LINE);
		if (!m->pmm)
			continue;
		lab_truth("pmm_read_bytes", socket, box, s->pmm_reads[box] * LAB_LINE);
		lab_truth("pmm_write_bytes", socket, box, s->pmm_writes[box] * LAB_LINE);
	}
	lab_truth("home_local_read_bytes", socket, -1, s->local_reads * LAB_LINE);
	lab_truth("home_remote_read_bytes", socket, -1, s->remote_reads * LAB_LINE);
	lab_truth("home_local_write_bytes", socket, -1, s->local_writes * LAB_LINE);
	lab_truth("home_remote_write_bytes", socket, -1, s->remote_writes * LAB_LINE);
	for (int link = 0; link < m->links; link++) {
		lab_truth("link_tx_data_bytes", socket, link, s->link_tx[link] * LAB_LINE);
		lab_truth("link_rx_data_bytes", socket, link, peer->link_tx[link] * LAB_LINE);
	}
	for (int stack = 0; stack < m->stacks; stack++) {
		for (int port = 0; port < m->ports; port++) {
			lab_truth_ratio("iio_in_bytes", socket, stack, port, s->iio_in[stack][port],
					1);
			lab_truth_ratio("iio_out_bytes", socket, stack, port,
					s->iio_out[stack][port], 1);
		}
	}
}

void __init lab_workload_init(void)
{
	for (int cpu = 0; cpu < lab_cpus(); cpu += lab_threads)
		draw_core(cpu);
	for_each_socket(socket)
		draw_socket(socket);

	/* A socket sends the lines that its peer reads, and those it writes to its peer. */
	for_each_socket(socket) {
		struct lab_socket_load *s = &lab_socket_load[socket];
		u64 lines = s->remote_reads + lab_socket_load[!socket].remote_writes;

		for (int link = 0; link < lab_machine->links; link++)
			s->link_tx[link] =
				lab_share("link", socket, lines, link, lab_machine->links);
	}

	for (int cpu = 0; cpu < lab_cpus(); cpu++)
		publish_cpu(cpu);
	for_each_socket(socket)
		publish_socket(socket);
}
