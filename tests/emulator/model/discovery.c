// SPDX-License-Identifier: GPL-2.0
/*
 * The table in which an uncore describes itself, from Sapphire Rapids on: a global entry, and then
 * one for each box. The layout is that of the kernel's arch/x86/events/intel/uncore_discovery.h.
 */
#include <linux/pci.h>
#include "intel.h"

enum access { BY_MSR, BY_MMIO, BY_PCI };

#define TABLE_SIZE  0x8000
#define ENTRY_WORDS 4

static u64 next_entry __initdata;

static void __init add_entry(u64 layout, enum access access, u64 address, u64 identity)
{
	lab_const(next_entry, 8, layout | (u64)access << 62);
	lab_const(next_entry + 8, 8, address);
	lab_const(next_entry + 16, 8, identity);
	next_entry += 8 * ENTRY_WORDS;
}

static enum access __init access_to(u64 addr)
{
	if (lab_is_msr(addr))
		return BY_MSR;
	return lab_space_of(addr) == LAB_SPACE_PCI ? BY_PCI : BY_MMIO;
}

void __init discovery_box(enum box_type type, const struct lab_unit *u, int socket, int index,
			  u64 base)
{
	u64 status = u->status ? u->status - u->box_ctl : 0;

	pmon_box(u, socket, index, base);
	add_entry(u->counters | (u->ctl - u->box_ctl) << 8 | u->width << 16 |
			  (u64)(u->ctr - u->box_ctl) << 24 | status << 32,
		  access_to(base), (u32)base + u->box_ctl, type | index << 16);
}

void __init discovery_start(int socket, int bus, u32 phys, int max_boxes, u32 global_control)
{
	u64 function = lab_pci_function(socket, bus, 3, 1, INTEL, INTEL_OOBMSM);

	lab_pci_bar(function, phys, TABLE_SIZE);
	/* This vendor-specific capability says that the table is behind BAR 0. */
	lab_const(function + 0x100, 4, 1 << 16 | PCI_EXT_CAP_ID_DVSEC);
	lab_const(function + 0x104, 4, 16 << 20 | 1 << 16 | INTEL);
	lab_const(function + 0x108, 4, 1);

	next_entry = LAB_MMIO(phys);
	add_entry(ENTRY_WORDS << 8 | max_boxes << 16, BY_MSR, global_control, 2 | max_boxes << 8);
	pmon_global_control(socket, global_control, 0, -1);
	for (int i = 2; i < 5; i++)
		lab_reg(LAB_PKG_MSR(socket, global_control + i), 8, 0); /* global status */
}
