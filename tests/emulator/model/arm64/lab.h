/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the Arm servers' model share. */
#ifndef LAB_H
#define LAB_H

#include <linux/bitfield.h>
#include <linux/kernel.h>
#include <linux/seq_file.h>

#include <asm/lab_hooks.h>

#include "seed.h"

#define LAB_SOCKETS 2
#define MILLION	    1000000ULL

/* host/arm.py puts each socket's devices in a window of this size, from this address. */
#define LAB_WINDOWS	0x6000000000ULL
#define LAB_WINDOW_SIZE 0x40000000ULL

/* A count that grows with the guest's monotonic clock. */
struct lab_counter {
	u64 value, since, rate;
};

u64 lab_counter_read(const struct lab_counter *counter);
void lab_counter_set(struct lab_counter *counter, u64 value, u64 rate);

/* The machine's lock is held in read and write. Offsets are from the socket's window. */
struct lab_machine {
	const char *name;
	u64 (*read)(int socket, u32 offset);
	void (*write)(int socket, u32 offset, u64 value, int bytes);
	void (*show_truth)(struct seq_file *file, int socket);
};

extern const struct lab_machine lab_grace, lab_graviton;

void lab_show(struct seq_file *file, const char *quantity, int socket, u64 value);
void lab_show_core_truth(struct seq_file *file, int socket, int cpu);

#endif
