// SPDX-License-Identifier: GPL-2.0
/*
 * The mailbox of an EPYC's Host System Management Port. Its addresses and statuses are those of
 * drivers/platform/x86/amd/hsmp.c, and its messages those of uapi/asm/amd_hsmp.h. The bits of a
 * limit's causes are from freqlimitsrcnames in AMD's E-SMI library.
 */
#include <linux/ktime.h>
#include "amd.h"

#define INDEX	   0xc4
#define DATA	   0xc8
#define RESPONSE   0x3b10980
#define ARGUMENT   0x3b109e0
#define STATUS_OK  0x01
#define NO_MESSAGE 0xfe

static struct mailbox {
	int socket, generation;
	u32 response, argument;
} mailboxes[LAB_SOCKETS];

/* A state holds for its share of each period, which no sampler's interval divides. */
static bool holds_now(u32 thousandths)
{
	return ktime_get_mono_fast_ns() % 1618033989 < 1618034ULL * thousandths;
}

static bool answer(struct mailbox *box, u32 message)
{
	const struct lab_socket_load *s = &lab_socket_load[box->socket];
	u32 causes = holds_now(s->heat_limited) | holds_now(s->prochot) << 1 |
		     holds_now(s->power_limited) << 3;

	switch (message) {
	case 0x01: box->argument++; return true;
	case 0x03: box->argument = box->generation > 3 ? 5 : 4; return true; /* the protocol */
	case 0x0b: box->argument = holds_now(s->prochot); return true;
	case 0x14:
		box->argument = 16 * lab_machine->dram_clock * amd_channels() / GIGA << 20;
		return true;
	case 0x19: /* With no other cause, the limit is the part's maximum. */
		box->argument = 3700 << 16 | (causes ?: BIT(4));
		return box->generation > 3;
	}
	return false;
}

static u32 selected(const struct lab_reg *data)
{
	return lab_find(data->addr - DATA + INDEX)->value;
}

static u64 read_data(struct lab_reg *reg)
{
	const struct mailbox *box = &mailboxes[reg->index];

	return selected(reg) == RESPONSE ? box->response : box->argument;
}

static int write_data(struct lab_reg *reg, u64 value)
{
	struct mailbox *box = &mailboxes[reg->index];

	if (selected(reg) == RESPONSE)
		box->response = value;
	else if (selected(reg) == ARGUMENT)
		box->argument = value;
	else if (selected(reg) == (box->generation > 4 ? 0x3b10934 : 0x3b10534))
		box->response = lab_hsmp && answer(box, value) ? STATUS_OK : NO_MESSAGE;
	return 0;
}

void __init amd_hsmp_build(const struct amd_part *part, int socket, u64 root)
{
	struct lab_reg *data = lab_reg(root + DATA, 4, 0);

	lab_reg(root + INDEX, 4, 0);
	mailboxes[socket] = (struct mailbox){ socket, part->generation };
	data->index = socket;
	data->read = read_data;
	data->write = write_data;
	if (lab_hsmp)
		lab_limits_truth(socket);
}
