/* SPDX-License-Identifier: GPL-2.0 */
/* The model's entry points. Most of the kernel includes this, so an edit rebuilds it all. */
#ifndef __ASM_LAB_HOOKS_H
#define __ASM_LAB_HOOKS_H

#include <linux/types.h>

/* A modelled register's address is its physical one under this tag, which no mapping has. */
#define LAB_MMIO_TAG	     0x1ab0UL
#define lab_is_mmio(address) ((unsigned long)(address) >> 48 == LAB_MMIO_TAG)

void *lab_ioremap(u64 phys);
u64 lab_mmio_read(unsigned long address);
void lab_mmio_write(unsigned long address, u64 value, int bytes);

void lab_core_settle(void);
u64 lab_core_read(int counter);
void lab_core_write(int counter, u64 value);
void lab_core_select(int counter, u64 type);
u64 lab_core_pmcr(u64 pmcr);
u64 lab_core_pmceid(int half);

#endif
