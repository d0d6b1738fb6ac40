/* SPDX-License-Identifier: GPL-2.0 */
/* The model's entry points. Most of the kernel includes this, so an edit rebuilds it all. */
#ifndef _ASM_X86_LAB_HOOKS_H
#define _ASM_X86_LAB_HOOKS_H

#include <linux/types.h>

/* The int hooks return 0 (done), -EIO (#GP) or LAB_PASS (not modelled). */
#define LAB_PASS 1

struct pt_regs;
struct vm_area_struct;

int lab_rdmsr(u32 msr, u64 *val);
int lab_wrmsr(u32 msr, u64 val);
int lab_rdpmc(u32 counter, u64 *val);
void lab_cpuid(u32 *eax, u32 *ebx, u32 *ecx, u32 *edx);
int lab_pci_read(unsigned int bus, unsigned int devfn, int reg, int len, u32 *val);
int lab_pci_write(unsigned int bus, unsigned int devfn, int reg, int len, u32 val);
void *lab_ioremap(u64 phys);
bool lab_is_mmio(unsigned long address);
bool lab_kernel_fault(struct pt_regs *regs, unsigned long address);
bool lab_mmap(struct vm_area_struct *vma);

#endif
