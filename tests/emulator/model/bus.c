// SPDX-License-Identifier: GPL-2.0
/*
 * PCI configuration space and memory-mapped registers.
 *
 * Emulated MMIO is never mapped, in the kernel or in a /dev/mem mapping. Every
 * access faults, and the fault handler carries out the instruction.
 */
#include <linux/mm.h>
#include <linux/pci.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>
#include <asm/insn.h>
#include <asm/insn-eval.h>
#include <asm/pci_x86.h>
#include "lab.h"

/* Where QEMU's q35 board puts memory-mapped configuration space. */
#define ECAM_BASE 0xb0000000UL
#define ECAM_SIZE 0x10000000UL

static DECLARE_BITMAP(functions, 256 * 256);
static DECLARE_BITMAP(buses, 256);
static struct pci_sysdata bus_data[256];

u64 lab_pci_function(int socket, int bus, int dev, int fn, u16 vendor, u16 device)
{
	u64 base = LAB_PCI(bus, dev, fn);

	__set_bit(bus << 8 | PCI_DEVFN(dev, fn), functions);
	__set_bit(bus, buses);
	bus_data[bus].node = socket * lab_nodes_per_socket;

	lab_const(base + PCI_VENDOR_ID, 4, device << 16 | vendor);
	lab_const(base + PCI_CLASS_REVISION, 4, PCI_CLASS_SYSTEM_OTHER << 16);
	lab_const(base + PCI_CACHE_LINE_SIZE, 4, PCI_HEADER_TYPE_MFD << 16);
	return base;
}

static int write_bar(struct lab_reg *reg, u64 value)
{
	reg->value = value & -reg->index;
	return 0;
}

void lab_pci_bar(u64 function, u32 phys, u32 size)
{
	struct lab_reg *bar = lab_reg(function + PCI_BASE_ADDRESS_0, 4, phys);

	bar->index = size;
	bar->write = write_bar;
}

static bool is_modelled(unsigned int bus, unsigned int devfn)
{
	return test_bit(bus << 8 | devfn, functions);
}

int lab_pci_read(unsigned int bus, unsigned int devfn, int reg, int len, u32 *val)
{
	if (!is_modelled(bus, devfn))
		return LAB_PASS;
	*val = lab_bus_read(LAB_PCI(bus, PCI_SLOT(devfn), PCI_FUNC(devfn)) + reg, len);
	return 0;
}

int lab_pci_write(unsigned int bus, unsigned int devfn, int reg, int len, u32 val)
{
	if (!is_modelled(bus, devfn))
		return LAB_PASS;
	lab_bus_write(LAB_PCI(bus, PCI_SLOT(devfn), PCI_FUNC(devfn)) + reg, len, val);
	return 0;
}

/* Only PCI Express functions get the extended configuration space. */
static int __init add_express_capabilities(void)
{
	unsigned int id;

	for_each_set_bit(id, functions, 256 * 256) {
		u64 base = LAB_PCI(id >> 8, PCI_SLOT(id), PCI_FUNC(id));

		if (lab_find(base + PCI_COMMAND) || lab_find(base + 0x40))
			continue;
		lab_const(base + PCI_COMMAND, 4, PCI_STATUS_CAP_LIST << 16 | PCI_COMMAND_MEMORY);
		lab_const(base + PCI_CAPABILITY_LIST, 4, 0x40);
		lab_const(base + 0x40, 4, (PCI_EXP_TYPE_RC_END << 4 | 1) << 16 | PCI_CAP_ID_EXP);
	}
	return 0;
}

subsys_initcall(add_express_capabilities);

/* A BAR that has no parent would be moved, away from the registers behind it. */
static void __init claim_bars(struct pci_dev *dev)
{
	for (int i = 0; i < PCI_STD_NUM_BARS; i++)
		if (dev->resource[i].flags & IORESOURCE_MEM && dev->resource[i].start)
			WARN_ON(insert_resource(&iomem_resource, &dev->resource[i]));
}

/* Firmware knows nothing of the modelled buses, so they are added here. */
static int __init scan_buses(void)
{
	unsigned int number = 1;

	for_each_set_bit_from(number, buses, 256) {
		struct pci_bus *bus;
		LIST_HEAD(resources);

		pci_add_resource(&resources, &ioport_resource);
		pci_add_resource(&resources, &iomem_resource);
		bus = pci_create_root_bus(NULL, number, &pci_root_ops, &bus_data[number],
					  &resources);
		if (WARN_ON(!bus))
			continue;
		for (int devfn = 0; devfn < 256; devfn++)
			if (is_modelled(number, devfn))
				claim_bars(pci_scan_single_device(bus, devfn));
		pci_bus_add_devices(bus);
	}
	return 0;
}

subsys_initcall_sync(scan_buses);

/* Physical address space */

static bool in_window(u64 phys)
{
	return phys - LAB_MMIO_BASE < LAB_MMIO_SIZE;
}

static bool in_ecam(u64 phys)
{
	return phys - ECAM_BASE < ECAM_SIZE;
}

static u64 phys_read(u64 phys, int size)
{
	u32 offset = phys - ECAM_BASE, value = ~0;

	if (!in_ecam(phys))
		return lab_bus_read(LAB_MMIO(phys), size);
	if (size == 8)
		return phys_read(phys, 4) | phys_read(phys + 4, 4) << 32;
	raw_pci_read(0, offset >> 20, offset >> 12 & 0xff, offset & 0xfff, size, &value);
	return value;
}

static void phys_write(u64 phys, int size, u64 value)
{
	u32 offset = phys - ECAM_BASE;

	value &= GENMASK_ULL(8 * size - 1, 0);
	if (!in_ecam(phys)) {
		lab_bus_write(LAB_MMIO(phys), size, value);
	} else if (size == 8) {
		phys_write(phys, 4, value);
		phys_write(phys + 4, 4, value >> 32);
	} else {
		raw_pci_write(0, offset >> 20, offset >> 12 & 0xff, offset & 0xfff, size, value);
	}
}

static void set_register(unsigned long *reg, u64 value, int size)
{
	memcpy(reg, &value, size == 4 ? 8 : size);
	if (size == 4)
		*reg = (u32)value;
}

/* One step of MOVS, which memcpy_fromio() and memcpy_toio() use. */
static void emulate_movs(struct pt_regs *regs, struct insn *insn, u64 phys, int size)
{
	u64 value = 0;

	if (lab_is_mmio(regs->si)) {
		value = phys_read(phys, size);
		memcpy((void *)regs->di, &value, size);
	} else {
		memcpy(&value, (void *)regs->si, size);
		phys_write(phys, size, value);
	}
	regs->si += size;
	regs->di += size;
	if (!insn_has_rep_prefix(insn) || !--regs->cx)
		regs->ip += insn->length;
}

/* Numbered as in the opcodes; TEST takes the place of an unsupported one. */
enum alu_op { ADD, OR, TEST, AND = 4, SUB, XOR, CMP };

/* Works at the top of a 64-bit register, so that the flags suit any size. */
static u64 alu(struct pt_regs *regs, enum alu_op op, u64 a, u64 b, int size)
{
	const unsigned long status = X86_EFLAGS_CF | X86_EFLAGS_ZF | X86_EFLAGS_SF | X86_EFLAGS_OF;
	int shift = 64 - 8 * size;
	unsigned long flags;

	a <<= shift;
	b <<= shift;
#define RUN(instruction) asm(instruction " %2, %0; pushf; pop %1" : "+r"(a), "=r"(flags) : "r"(b))
	switch (op) {
	case ADD: RUN("add"); break;
	case OR: RUN("or"); break;
	case XOR: RUN("xor"); break;
	case AND:
	case TEST: RUN("and"); break;
	default: RUN("sub");
	}
	regs->flags = (regs->flags & ~status) | (flags & status);
	return a >> shift;
}

/* Compilers may fold even a volatile load into the arithmetic that follows it. */
static bool emulate_arithmetic(struct pt_regs *regs, struct insn *insn, u64 phys)
{
	u8 opcode = insn->opcode.bytes[0], extension = X86_MODRM_REG(insn->modrm.value);
	int size = opcode & 1 ? insn->opnd_bytes : 1;
	unsigned long *reg = insn_get_modrm_reg_ptr(insn, regs);
	bool immediate = insn->immediate.nbytes, into_register = opcode < 0x40 && opcode & 2;
	u64 result;
	int op;

	if (opcode == 0x63) { /* MOVSXD */
		*reg = (s32)phys_read(phys, 4);
		return true;
	}
	if (opcode < 0x40 && (opcode & 7) < 4 && opcode >> 4 != 1)
		op = opcode >> 3;
	else if (opcode >= 0x80 && opcode <= 0x83 && extension >> 1 != 1)
		op = extension;
	else if ((opcode & ~1) == 0x84 || ((opcode & ~1) == 0xf6 && !extension))
		op = TEST;
	else
		return false;

	if (into_register)
		result = alu(regs, op, *reg, phys_read(phys, size), size);
	else
		result = alu(regs, op, phys_read(phys, size),
			     immediate ? insn->immediate.value : *reg, size);
	if (op == CMP || op == TEST)
		return true;
	if (into_register)
		set_register(reg, result, size);
	else
		phys_write(phys, size, result);
	return true;
}

/* Carries out the instruction at regs->ip, whose memory operand is at @phys. */
static bool emulate(struct pt_regs *regs, const u8 *code, int length, u64 phys)
{
	enum insn_mmio_type type;
	unsigned long *reg;
	struct insn insn;
	int size;

	if (insn_decode(&insn, code, length, INSN_MODE_64) || insn.vex_prefix.nbytes)
		return false;
	type = insn_decode_mmio(&insn, &size);
	if (type == INSN_MMIO_DECODE_FAILED) {
		if (!emulate_arithmetic(regs, &insn, phys))
			return false;
		regs->ip += insn.length;
		return true;
	}
	if (type == INSN_MMIO_MOVS) {
		if (!user_mode(regs))
			emulate_movs(regs, &insn, phys, size);
		return !user_mode(regs);
	}

	reg = insn_get_modrm_reg_ptr(&insn, regs);
	if (type == INSN_MMIO_WRITE_IMM)
		phys_write(phys, size, insn.immediate.value);
	else if (type == INSN_MMIO_WRITE)
		phys_write(phys, size, *reg);
	else if (type == INSN_MMIO_READ)
		set_register(reg, phys_read(phys, size), size);
	else if (type == INSN_MMIO_READ_ZERO_EXTEND)
		set_register(reg, phys_read(phys, size), insn.opnd_bytes);
	else
		set_register(reg, sign_extend64(phys_read(phys, size), 8 * size - 1),
			     insn.opnd_bytes);
	regs->ip += insn.length;
	return true;
}

/* The kernel's view: one unmapped range that stands for the whole window. */

static unsigned long window;

static int __init reserve_window(void)
{
	window = (unsigned long)get_vm_area(LAB_MMIO_SIZE, VM_IOREMAP)->addr;
	return 0;
}

early_initcall(reserve_window);

void *lab_ioremap(u64 phys)
{
	return window && in_window(phys) ? (void *)(window + phys - LAB_MMIO_BASE) : NULL;
}

bool lab_is_mmio(unsigned long address)
{
	return window && address - window < LAB_MMIO_SIZE;
}

bool lab_kernel_fault(struct pt_regs *regs, unsigned long address)
{
	return !user_mode(regs) &&
	       emulate(regs, (u8 *)regs->ip, MAX_INSN_SIZE, address - window + LAB_MMIO_BASE);
}

/* User space's view, through /dev/mem */

static vm_fault_t user_fault(struct vm_fault *vmf)
{
	u64 phys = PFN_PHYS(vmf->pgoff) + offset_in_page(vmf->real_address);
	struct pt_regs *regs = task_pt_regs(current);
	u8 code[MAX_INSN_SIZE];
	int length;

	if (!(vmf->flags & FAULT_FLAG_USER))
		return VM_FAULT_SIGBUS;
	pagefault_disable();
	length = insn_fetch_from_user_inatomic(regs, code);
	pagefault_enable();
	/* With no code to read, the retry faults the code in. */
	if (length <= 0 || emulate(regs, code, length, phys))
		return VM_FAULT_NOPAGE;
	pr_err("lab: %s accessed register %#llx with an instruction that is not emulated: %*ph\n",
	       current->comm, phys, length, code);
	return VM_FAULT_SIGBUS;
}

bool lab_mmap(struct vm_area_struct *vma)
{
	static const struct vm_operations_struct ops = { .fault = user_fault };
	u64 phys = PFN_PHYS(vma->vm_pgoff);

	if (!in_window(phys) && !in_ecam(phys))
		return false;
	vm_flags_set(vma, VM_IO | VM_PFNMAP | VM_DONTEXPAND | VM_DONTDUMP);
	vma->vm_ops = &ops;
	return true;
}
