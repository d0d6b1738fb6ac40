// SPDX-License-Identifier: GPL-2.0
/*
 * AMD EPYC Turin, family 26 model 2. A beat of its fabric is 64 bytes. The fabric's events are from
 * amdzen5/data-fabric.json in mainline Linux, as Linux 6.12 has no such file.
 */
#include "amd.h"

#define CODE	     0x1f
#define FIRST_LINK   0x35 /* event 0xd5f */
#define LISTED_LINKS 6

static u64 fabric_rate(const struct lab_box *box, u64 control, u64 filter)
{
	struct amd_fabric_event event = amd_fabric_event(control);
	u32 link = event.instance - FIRST_LINK;
	bool inbound = event.umask & 1;
	int sender = inbound ? !box->socket : box->socket;

	/* local_socket_{outbound,inbound}_data_beats_link have umasks 0xf3e and 0xf3f. */
	if (event.code == CODE && link < LISTED_LINKS && (event.umask & ~1) == 0xf3e)
		return link < lab_machine->links ? lab_socket_load[sender].link_tx[link] : 0;
	if (event.instance >= amd_channels())
		return amd_upstream_beats(box, event);
	return amd_channel_beats(box, event);
}

/* The formats are PerfMonV2's in arch/x86/events/amd/uncore.c. */
static const struct lab_unit fabric = {
	.name = "amd_df",
	.counters = 16,
	.width = 48,
	.event_mask = 0x3f0f00ffff,
	.rate = fabric_rate,
};

static const struct amd_part part = {
	.generation = 5,
	.fabric = &fabric,
	.root_id = 0x153a, /* arch/x86/kernel/amd_nb.c */
	.fabric_id = 0x12c0,
};

static void __init build(void)
{
	amd_build(&part);
}

const struct lab_machine lab_zen5 __refconst = {
	.name = "zen5",
	.brand = "AMD EPYC 9755 128-Core Processor",
	.build = build,
	.cpuid = amd_cpuid,
	.pipeline_width = 8, /* total_dispatch_slots in amdzen5/pipeline.json */
	.slots_follow_activity = true,
	.channels = 0xfff,
	.links = 4,
	.stacks = 8,
	.ports = 1,
	.dram_clock = 3000 * MEGA,
};
