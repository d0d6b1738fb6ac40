// SPDX-License-Identifier: GPL-2.0
/* AMD EPYC Milan, family 25 model 1. Only the fabric's four counters see its memory traffic. */
#include "amd.h"

#define CODE	   0x07
#define FIRST_LINK 0x1f /* event 0x7c7 */
#define LINK_BEAT  32	/* bytes */

/* Some of the reads that a channel is asked for are cancelled, and move no data. */
static u64 cancelled_reads(int socket, int channel)
{
	return lab_socket_load[socket].dram_reads[channel] *
	       lab_pick("cancelled", socket, channel, 30, 60) / 1000;
}

/*
 * Umask 0x38 is dram_channel_data_controller in amdzen3/data-fabric.json. The others are from
 * perfutils/collect_amd_perf_counters.sh in facebookresearch/DCPerf, whose report takes the
 * cancellations off the read requests. As 0x38 is 0x30 and 0x08 together, it includes them here.
 */
static u64 channel_rate(int socket, int channel, u32 umask)
{
	const struct lab_socket_load *s = &lab_socket_load[socket];
	u64 requests = s->dram_reads[channel] + cancelled_reads(socket, channel);

	switch (umask) {
	case 0x02: return cancelled_reads(socket, channel);
	case 0x08: return s->dram_writes[channel];
	case 0x30: return requests;
	case 0x38: return requests + s->dram_writes[channel];
	}
	return LAB_UNKNOWN;
}

static u64 fabric_rate(const struct lab_box *box, u64 control, u64 filter)
{
	struct amd_fabric_event event = amd_fabric_event(control);
	u32 link = event.instance - FIRST_LINK;

	if (event.code != CODE || control >> 59)
		return LAB_UNKNOWN;
	if (event.instance < amd_channels())
		return channel_rate(box->socket, event.instance, event.umask);
	/* remote_outbound_data_controller; amdzen3/recommended.json has its scale. */
	if (link < lab_machine->links && event.umask == 0x02)
		return lab_socket_load[box->socket].link_tx[link] * LAB_LINE / LINK_BEAT;
	return LAB_UNKNOWN;
}

/* The count and the formats are those of arch/x86/events/amd/uncore.c without PerfMonV2. */
static const struct lab_unit fabric = {
	.name = "amd_df",
	.counters = 4,
	.width = 48,
	.event_mask = GENMASK_ULL(60, 59) | GENMASK_ULL(35, 32) | 0xffff,
	.rate = fabric_rate,
};

static const struct amd_part part = {
	.generation = 3,
	.fabric = &fabric,
	.root_id = 0x1480, /* arch/x86/kernel/amd_nb.c */
	.fabric_id = 0x1650,
	.ccd_sensors = 0x154, /* drivers/hwmon/k10temp.c */
};

static void __init build(void)
{
	amd_build(&part);
	for_each_socket(socket)
		for (int channel = 0; channel < amd_channels(); channel++)
			lab_truth("dram_cancelled_read_bytes", socket, channel,
				  cancelled_reads(socket, channel) * LAB_LINE);
}

const struct lab_machine lab_zen3 __refconst = {
	.name = "zen3",
	.brand = "AMD EPYC 7763 64-Core Processor",
	.build = build,
	.cpuid = amd_cpuid,
	.pipeline_width = 6,
	.slots_follow_activity = true,
	.channels = 0xff,
	.links = 4,
	.dram_clock = 1600 * MEGA,
};
