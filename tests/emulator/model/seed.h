/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LAB_SEED_H
#define LAB_SEED_H

#include <linux/types.h>

extern unsigned int lab_seed;

u64 lab_mix(u64 hash, u64 value);
/* A number in [low, high] that depends on the seed and on all the arguments. */
u64 lab_pick(const char *what, u64 a, u64 b, u64 low, u64 high);
/* Part @i of @total, when it is cut into @n uneven parts that add up exactly. */
u64 lab_share(const char *what, int socket, u64 total, int i, int n);

#endif
