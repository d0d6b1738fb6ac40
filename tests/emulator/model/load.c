// SPDX-License-Identifier: GPL-2.0
/* A load that changes: DRAM traffic, as the memory controllers count it. */
#include "lab.h"

static struct follower {
	struct lab_counter *counter;
	u64 rate;
} followers[4 * LAB_MAX_CHANNELS];

static int followers_used;

void __init lab_follow_load(struct lab_reg *reg)
{
	BUG_ON(followers_used == ARRAY_SIZE(followers));
	followers[followers_used++] = (struct follower){ reg->counter, reg->counter->rate };
}

void lab_set_load(unsigned int percent)
{
	static struct lab_socket_load steady[LAB_SOCKETS];

	if (!steady[0].package_mw)
		memcpy(steady, lab_socket_load, sizeof(steady));
	for_each_socket(socket) {
		struct lab_socket_load *s = &lab_socket_load[socket];

		for (int i = 0; i < LAB_MAX_CHANNELS; i++) {
			s->dram_reads[i] = steady[socket].dram_reads[i] * percent / 100;
			s->dram_writes[i] = steady[socket].dram_writes[i] * percent / 100;
		}
	}
	for (const struct follower *f = followers; f < followers + followers_used; f++)
		lab_counter_set_rate(f->counter, f->rate * percent / 100);
	for (struct lab_box *box = lab_boxes; box; box = box->next) {
		if (strcmp(box->unit->name, "imc") && strcmp(box->unit->name, "amd_umc") &&
		    strcmp(box->unit->name, "amd_df"))
			continue;
		for (int i = 0; i < box->unit->counters; i++)
			if (box->ctr[i]->rate)
				lab_counter_set_rate(box->ctr[i],
						     lab_box_rate(box, box->ctl[i], box->filter));
	}
}
