// SPDX-License-Identifier: GPL-2.0
/* Numbers that follow from the seed, for the models of both architectures. */
#include "seed.h"

u64 lab_mix(u64 hash, u64 value)
{
	hash = (hash ^ value) + 0x9e3779b97f4a7c15;
	hash = (hash ^ hash >> 30) * 0xbf58476d1ce4e5b9;
	hash = (hash ^ hash >> 27) * 0x94d049bb133111eb;
	return hash ^ hash >> 31;
}

u64 lab_pick(const char *what, u64 a, u64 b, u64 low, u64 high)
{
	u64 hash = lab_mix(0, lab_seed);

	while (*what)
		hash = lab_mix(hash, *what++);
	return low + lab_mix(lab_mix(hash, a), b) % (high - low + 1);
}

u64 lab_share(const char *what, int socket, u64 total, int i, int n)
{
	u64 before = 0, through = 0, all = 0;

	for (int k = 0; k < n; k++) {
		if (k == i)
			before = all;
		all += lab_pick(what, socket, k, 500, 1500);
		if (k == i)
			through = all;
	}
	return total * through / all - total * before / all;
}
