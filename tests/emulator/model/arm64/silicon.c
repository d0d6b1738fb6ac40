// SPDX-License-Identifier: GPL-2.0
/* Chooses the machine, hands it the accesses to its registers, and shows its truth. */
#include <linux/debugfs.h>
#include <linux/math64.h>
#include <linux/moduleparam.h>
#include <linux/spinlock.h>
#include <linux/timekeeping.h>
#include <linux/topology.h>

#include "lab.h"

#undef MODULE_PARAM_PREFIX
#define MODULE_PARAM_PREFIX "lab."

static char machine_name[16];
module_param_string(machine, machine_name, sizeof(machine_name), 0);
module_param_named(seed, lab_seed, uint, 0);

unsigned int lab_seed;
static DEFINE_RAW_SPINLOCK(lock);

static const struct lab_machine *machine(void)
{
	return strcmp(machine_name, lab_grace.name) ? &lab_graviton : &lab_grace;
}

u64 lab_counter_read(const struct lab_counter *counter)
{
	u64 elapsed = ktime_get_mono_fast_ns() - counter->since;

	return counter->value + mul_u64_u64_div_u64(elapsed, counter->rate, NSEC_PER_SEC);
}

void lab_counter_set(struct lab_counter *counter, u64 value, u64 rate)
{
	*counter = (struct lab_counter){ value, ktime_get_mono_fast_ns(), rate };
}

void *lab_ioremap(u64 phys)
{
	if (phys - LAB_WINDOWS >= LAB_SOCKETS * LAB_WINDOW_SIZE)
		return NULL;
	return (void *)(LAB_MMIO_TAG << 48 | (phys - LAB_WINDOWS));
}

u64 lab_mmio_read(unsigned long address)
{
	guard(raw_spinlock_irqsave)(&lock);
	return machine()->read((u32)address / LAB_WINDOW_SIZE, address % LAB_WINDOW_SIZE);
}

void lab_mmio_write(unsigned long address, u64 value, int bytes)
{
	guard(raw_spinlock_irqsave)(&lock);
	machine()->write((u32)address / LAB_WINDOW_SIZE, address % LAB_WINDOW_SIZE, value, bytes);
}

void lab_show(struct seq_file *file, const char *quantity, int socket, u64 value)
{
	seq_printf(file, "%s %d - %llu\n", quantity, socket, value);
}

static int truth_show(struct seq_file *file, void *unused)
{
	int cpu;

	for_each_possible_cpu(cpu) lab_show_core_truth(file, cpu * LAB_SOCKETS / nr_cpu_ids, cpu);
	for (int socket = 0; socket < LAB_SOCKETS; socket++)
		machine()->show_truth(file, socket);
	return 0;
}

DEFINE_SHOW_ATTRIBUTE(truth);

static int __init add_files(void)
{
	debugfs_create_file("truth", 0444, debugfs_create_dir("lab", NULL), NULL, &truth_fops);
	return 0;
}

late_initcall(add_files);
