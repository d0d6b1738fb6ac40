// SPDX-License-Identifier: GPL-2.0
/*
 * TPMI, the memory-mapped interface through which Linux reads the energy of a Xeon 6. The layouts
 * are those that the kernel's drivers read: vsec.c and tpmi.c in drivers/platform/x86/intel, and
 * intel_rapl_tpmi.c and intel_rapl_common.c in drivers/powercap.
 */
#include <linux/pci.h>
#include <asm/msr-index.h>
#include "intel.h"

#define DEVICE	 3
#define FUNCTION 2
#define BAR_SIZE 0x1000

/* The BAR starts with a directory, and each feature has a kilobyte after it (tpmi.c). */
enum feature { RAPL = 0x00, CONTROL = 0x80, INFO = 0x81 };

#define FEATURES     3
#define FEATURE_UNIT 1024

static u64 __init add_feature(u64 bar, int slot, enum feature id, int bytes)
{
	lab_const(bar + 8 * slot, 8, id | 1 << 8 | bytes / 4 << 16 | (u64)(slot + 1) << 32);
	return bar + (slot + 1) * FEATURE_UNIT;
}

/*
 * The driver asks a mailbox whether each feature is enabled (tpmi_read_feature_status()). Writing
 * the command takes the mailbox, RUN gets the answer, and COMPLETE gives the mailbox back.
 */
#define MAILBOX_RUN	 BIT(0)
#define MAILBOX_OWNED	 BIT(4)
#define MAILBOX_COMPLETE BIT(6)
#define MAILBOX_SUCCESS	 (0x40 << 8)
#define FEATURE_ENABLED	 BIT_ULL(32)

static int write_command(struct lab_reg *command, u64 value)
{
	command->value = value;
	lab_find(command->addr - 8)->value = MAILBOX_OWNED;
	return 0;
}

static int write_mailbox_status(struct lab_reg *status, u64 value)
{
	if (value & MAILBOX_COMPLETE) {
		status->value = 0;
	} else if (value & MAILBOX_RUN) {
		lab_find(status->addr + 8)->value |= FEATURE_ENABLED;
		status->value |= MAILBOX_SUCCESS;
	}
	return 0;
}

/* A RAPL domain is an array of 64-bit registers, and its header says which exist. */
enum domain { SYSTEM = 1, PACKAGE = 2, MEMORY = 4 };

enum domain_register { HEADER, UNIT, PL1, PL2, ENERGY = 7, PERF_STATUS, POWER_INFO, DOMAIN_INFO };

#define DOMAINS	      3
#define DOMAIN_SIZE   128
#define LIMIT_ENABLED BIT_ULL(62)

/* The domain shows the counter that @msr does, in units of 2^-@shift J. */
static void __init add_domain(u64 base, enum domain type, u64 msr, int shift, u64 watts)
{
	const u64 present = GENMASK(PL2, HEADER) | GENMASK(DOMAIN_INFO, ENERGY);
	const u64 limit = watts * 8; /* eighths of a watt */
	bool counts = lab_find(msr)->counter;

	lab_const(base + 8 * HEADER, 8, 1 | type << 8 | 1 << 16 | present << 32);
	lab_const(base + 8 * UNIT, 8, 3 | shift << 6 | 10 << 12); /* power, energy, time */
	lab_reg(base + 8 * PL1, 8, LIMIT_ENABLED | 10 << 18 | limit);
	lab_reg(base + 8 * PL2, 8, LIMIT_ENABLED | limit * 6 / 5);
	if (counts)
		lab_alias(base + 8 * ENERGY, msr);
	lab_const(base + 8 * POWER_INFO, 8, limit | limit / 2 << 18 | 2 * limit << 36);
	/* The driver takes the system's domain only from the socket that says it is the root. */
	lab_const(base + 8 * DOMAIN_INFO, 8, counts);
}

void __init tpmi_build(const struct intel_core *core, int socket, int bus, u32 phys)
{
	u64 function = lab_pci_function(socket, bus, DEVICE, FUNCTION, INTEL, INTEL_OOBMSM);
	u64 bar = LAB_MMIO(phys);
	u64 rapl = add_feature(bar, 0, RAPL, DOMAINS * DOMAIN_SIZE);
	u64 mailbox = add_feature(bar, 1, CONTROL, 16);
	u64 info = add_feature(bar, 2, INFO, 16);

	lab_pci_bar(function, phys, BAR_SIZE);
	/* Capability 66 says that a directory of two-word entries starts BAR 0 (vsec.c). */
	lab_const(function + 0x100, 4, 1 << 16 | PCI_EXT_CAP_ID_VNDR);
	lab_const(function + 0x104, 4, 16 << 20 | 1 << 16 | 66);
	lab_const(function + 0x108, 4, 2 << 24 | FEATURES << 16);

	lab_reg(mailbox, 8, 0)->write = write_mailbox_status;
	lab_reg(mailbox + 8, 8, 0)->write = write_command;
	lab_const(info, 8, 2); /* version 0.2 */
	lab_const(info + 8, 8, PCI_DEVFN(DEVICE, FUNCTION) | bus << 8 | socket << 16);

	add_domain(rapl, SYSTEM, LAB_PKG_MSR(socket, MSR_PLATFORM_ENERGY_STATUS),
		   INTEL_PLATFORM_ENERGY_SHIFT, 1200);
	add_domain(rapl + DOMAIN_SIZE, PACKAGE, LAB_PKG_MSR(socket, MSR_PKG_ENERGY_STATUS),
		   INTEL_ENERGY_SHIFT, 270);
	add_domain(rapl + 2 * DOMAIN_SIZE, MEMORY, LAB_PKG_MSR(socket, MSR_DRAM_ENERGY_STATUS),
		   core->dram_energy_shift, 60);
}
