/* SPDX-License-Identifier: GPL-2.0 */
/* The model is written for Linux 6.12. This supplies what Linux 6.1 names otherwise. */
#ifndef LAB_COMPAT_H
#define LAB_COMPAT_H

#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
#define vm_flags_set(vma, flags)   ((vma)->vm_flags |= (flags))
#define PCI_HEADER_TYPE_MFD	   0x80
#define insn_mmio_type		   mmio_type
#define INSN_MMIO_DECODE_FAILED	   MMIO_DECODE_FAILED
#define INSN_MMIO_MOVS		   MMIO_MOVS
#define INSN_MMIO_READ		   MMIO_READ
#define INSN_MMIO_READ_ZERO_EXTEND MMIO_READ_ZERO_EXTEND
#define INSN_MMIO_WRITE		   MMIO_WRITE
#define INSN_MMIO_WRITE_IMM	   MMIO_WRITE_IMM
#endif

#endif
