// SPDX-License-Identifier: GPL-2.0
/*
 * AMD's pairs of a control and a counter, of which all its PMUs are made. The bits are those of the
 * kernel's arch/x86/include/asm/perf_event.h.
 */
#include <linux/perf_event.h>
#include <asm/msr-index.h>
#include "amd.h"

#define ENABLE	   BIT_ULL(22)
#define UMC_ENABLE BIT_ULL(31)
#define GUEST_ONLY BIT_ULL(40)
#define HOST_ONLY  BIT_ULL(41)

/* The event is in bits 0 to 7, and bits 8 and 9 choose reads or writes. */
static u64 umc_rate(const struct lab_box *box, u64 event, u64 filter)
{
	const struct lab_socket_load *s = &lab_socket_load[box->socket];
	int channel = box->index % amd_channels();

	/* umc_mem_clk and umc_cas_cmd in amdzen4/ and amdzen5/memory-controller.json */
	switch (event) {
	case 0x000: return lab_machine->dram_clock;
	case 0x00a: return s->dram_reads[channel] + s->dram_writes[channel];
	case 0x10a: return s->dram_reads[channel];
	case 0x20a: return s->dram_writes[channel];
	}
	return LAB_UNKNOWN;
}

static const struct lab_unit umc = {
	.name = "amd_umc",
	.counters = AMD_UMC_COUNTERS,
	.width = 48,
	.event_mask = 0x3ff,
	.rate = umc_rate,
};

static struct core_pmu {
	struct lab_box *box;
	struct lab_reg *global; /* There is none before PerfMonV2. */
} cores[LAB_MAX_CPUS];

static u64 core_part(const struct core_pmu *core, int i, u64 rate)
{
	u64 ctl = core->box->ctl[i];

	if (core->global && !(core->global->value & BIT(i)))
		return 0;
	if ((ctl & (GUEST_ONLY | HOST_ONLY)) == GUEST_ONLY)
		return 0;
	/*
	 * Event 3 can add more in a cycle than a counter takes. It is right only on an even counter
	 * with the Merge event on the next (amd_is_pair_event_code() in arch/x86/events/amd/core.c).
	 */
	if ((ctl & AMD64_EVENTSEL_EVENT) == 0x03 &&
	    (i % 2 || (core->box->ctl[i + 1] & AMD64_EVENTSEL_EVENT) != AMD64_EVENTSEL_EVENT))
		rate /= 2;
	return lab_ring_rate(&lab_cpu_load[core->box->index], ctl, rate);
}

static void update(struct lab_box *box)
{
	u64 enable = box->unit == &umc ? UMC_ENABLE : ENABLE;

	for (int i = 0; i < box->unit->counters; i++) {
		u64 rate = box->ctl[i] & enable ? lab_box_rate(box, box->ctl[i], 0) : 0;

		if (cores[box->index].box == box)
			rate = core_part(&cores[box->index], i, rate);
		lab_counter_set_rate(box->ctr[i], rate);
	}
}

static u64 read_control(struct lab_reg *reg)
{
	struct lab_box *box = reg->owner;

	return box->ctl[reg->index];
}

static int write_control(struct lab_reg *reg, u64 value)
{
	struct lab_box *box = reg->owner;

	if (reg->index < 0)
		reg->value = value;
	else
		box->ctl[reg->index] = value;
	update(box);
	return 0;
}

static void __init add_pair(struct lab_box *box, int i, u64 control, u64 counter)
{
	lab_box_reg(box, control, 8, "ctl", i, write_control)->read = read_control;
	lab_box_counter_reg(box, counter, i);
}

void __init amd_box_registers(struct lab_box *box, u64 base)
{
	for (int i = 0; i < box->unit->counters; i++)
		add_pair(box, i, base + 2 * i, base + 2 * i + 1);
}

void __init amd_core_registers(struct lab_box *box, bool global_control)
{
	int cpu = box->index;

	cores[cpu].box = box;
	amd_box_registers(box, LAB_CPU_MSR(cpu, MSR_F15H_PERF_CTL));
	/* The first four pairs are at their oldest addresses too. */
	for (int i = 0; i < 4; i++)
		add_pair(box, i, LAB_CPU_MSR(cpu, MSR_K7_EVNTSEL0 + i),
			 LAB_CPU_MSR(cpu, MSR_K7_PERFCTR0 + i));
	if (global_control)
		cores[cpu].global =
			lab_box_reg(box, LAB_CPU_MSR(cpu, MSR_AMD64_PERF_CNTR_GLOBAL_CTL), 8,
				    "global_ctl", -1, write_control);
}

/*
 * A memory controller's counter stays at its maximum until it is written, and shows that in bit 48
 * (amd_uncore_umc_read() in arch/x86/events/amd/uncore.c).
 */
static u64 read_saturating(struct lab_reg *reg)
{
	u64 value = lab_counter_read(reg->counter);

	return value | (u64)reg->counter->overflowed << 48;
}

static int write_saturating(struct lab_reg *reg, u64 value)
{
	lab_counter_write(reg->counter, value);
	reg->counter->overflowed = false;
	return 0;
}

void __init amd_umc_box(int socket, int channel)
{
	/* The kernel numbers the controllers across sockets. */
	struct lab_box *box = lab_box(&umc, socket, socket * amd_channels() + channel);
	u64 base = LAB_PKG_MSR(socket, AMD_UMC_MSRS + 2 * umc.counters * channel);

	amd_box_registers(box, base);
	for (int i = 0; i < umc.counters; i++) {
		struct lab_reg *reg = lab_find(base + 2 * i + 1);

		reg->counter->saturates = true;
		reg->read = read_saturating;
		reg->write = write_saturating;
	}
}

/*
 * The driver starts every event at zero, so only a counter that is already running can be brought
 * near its end. The driver would take that leap for a step backwards. This moves its last reading
 * along, as if it had been reading all the while. A memory controller's event gains the counts too,
 * because its count is how a program can tell that the counter is about to stick.
 */
void lab_amd_catch_up(struct perf_event *event)
{
	unsigned long flags = lab_lock();
	struct lab_reg *reg = lab_find_msr(raw_smp_processor_id(), event->hw.event_base);

	if (reg && reg->counter) {
		local64_add(reg->counter->skipped, &event->hw.prev_count);
		if (reg->counter->saturates)
			local64_add(reg->counter->skipped, &event->count);
		reg->counter->skipped = 0;
	}
	lab_unlock(flags);
}
