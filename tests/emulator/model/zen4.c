// SPDX-License-Identifier: GPL-2.0
/* AMD EPYC Genoa, family 25 model 17. A beat of its fabric is 64 bytes. */
#include "amd.h"

#define CODE	     0x1f
#define FIRST_LINK   0x2d /* event 0xb5f */
#define LISTED_LINKS 8
#define FIRST_ROOT   0x20 /* event 0x81f */

/*
 * These are the {local,remote}_processor_{read,write}_data_beats_cs events of
 * amdzen4/data-fabric.json. Umask bit 0 chooses writes, bit 10 this socket's requests and bit 11
 * the other's. Zen 5's list has the same codes, and both bits together as well.
 */
u64 amd_channel_beats(const struct lab_box *box, struct amd_fabric_event event)
{
	const struct lab_socket_load *s = &lab_socket_load[box->socket];
	u64 lines, remote;

	if (event.code != CODE || event.instance >= amd_channels() ||
	    (event.umask & 0x3fe) != 0x3fe)
		return LAB_UNKNOWN;
	if (event.umask & 1) {
		lines = s->dram_writes[event.instance];
		remote = lines * s->remote_writes / (s->local_writes + s->remote_writes);
	} else {
		lines = s->dram_reads[event.instance];
		remote = lines * s->remote_reads / (s->local_reads + s->remote_reads);
	}
	return (event.umask & 0x400 ? lines - remote : 0) + (event.umask & 0x800 ? remote : 0);
}

/*
 * These are the {local,remote}_socket_upstream_{read,write}_beats_iom events of the same file, with
 * the same bits in the umask. A fifth of a device's traffic goes to the other socket's memory.
 */
u64 amd_upstream_beats(const struct lab_box *box, struct amd_fabric_event event)
{
	const struct lab_socket_load *s = &lab_socket_load[box->socket];
	u32 root = event.instance - FIRST_ROOT;
	u64 lines;

	if (event.code != CODE || root >= lab_machine->stacks || (event.umask & 0x3fe) != 0x3fe)
		return LAB_UNKNOWN;
	lines = (event.umask & 1 ? s->iio_in : s->iio_out)[root][0] / LAB_LINE;
	return (event.umask & 0x400 ? lines - lines / 5 : 0) +
	       (event.umask & 0x800 ? lines / 5 : 0);
}

static u64 fabric_rate(const struct lab_box *box, u64 control, u64 filter)
{
	struct amd_fabric_event event = amd_fabric_event(control);
	u32 link = event.instance - FIRST_LINK;

	/* local_socket_outbound_data_beats_link in amdzen4/data-fabric.json */
	if (event.code == CODE && link < LISTED_LINKS && event.umask == 0xf3e)
		return link < lab_machine->links ? lab_socket_load[box->socket].link_tx[link] : 0;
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
	.generation = 4,
	.fabric = &fabric,
	.root_id = 0x14a4, /* arch/x86/kernel/amd_nb.c */
	.fabric_id = 0x14ad,
};

static void __init build(void)
{
	amd_build(&part);
}

const struct lab_machine lab_zen4 __refconst = {
	.name = "zen4",
	.brand = "AMD EPYC 9654 96-Core Processor",
	.build = build,
	.cpuid = amd_cpuid,
	.pipeline_width = 6,
	.slots_follow_activity = true,
	.channels = 0xfff,
	.links = 4,
	.stacks = 4,
	.ports = 1,
	.dram_clock = 2400 * MEGA,
};
