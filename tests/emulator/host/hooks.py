# SPDX-License-Identifier: GPL-2.0
"""Where the guest kernel calls the model. The C in this file becomes part of that kernel."""

from emulator.host.edits import Edit, above, append, before, on_entry, on_exit, redefine, redirect

INCLUDE = "#include <asm/lab_hooks.h>"

MSR_WRAPPERS = """
static inline u64 lab_read_msr(u32 msr)
{
    u64 value;

    return lab_rdmsr(msr, &value) == LAB_PASS ? __rdmsr(msr) : value;
}

static inline void lab_write_msr(u32 msr, u32 low, u32 high)
{
    if (lab_wrmsr(msr, (u64)high << 32 | low) == LAB_PASS)
        __wrmsr(msr, low, high);
}
"""

REGISTERS = {
    "arch/x86/Kbuild": [append("obj-y += lab/")],
    "arch/x86/include/asm/msr.h": [
        above("native_read_msr", INCLUDE + MSR_WRAPPERS),
        redirect("native_read_msr", "__rdmsr", "lab_read_msr"),
        redirect("native_write_msr", "__wrmsr", "lab_write_msr"),
        on_entry("native_read_msr_safe",
                 "u64 lab; if ((*err = lab_rdmsr(msr, &lab)) != LAB_PASS) return lab;"),
        on_entry("native_write_msr_safe",
                 "int lab = lab_wrmsr(msr, (u64)high << 32 | low);"
                 " if (lab != LAB_PASS) return lab;"),
        on_entry("native_read_pmc",
                 "u64 lab; if (lab_rdpmc(counter, &lab) != LAB_PASS) return lab;"),
    ],
    "arch/x86/mm/fault.c": [
        before("handle_page_fault", "kmmio_fault",
               "if (lab_is_mmio(address) && lab_kernel_fault(regs, address)) return;"),
    ],
    "arch/x86/mm/ioremap.c": [
        on_entry("__ioremap_caller",
                 "void *lab = lab_ioremap(phys_addr); if (lab) return (void __iomem *)lab;"),
        on_entry("iounmap", "if (lab_is_mmio((unsigned long)addr)) return;"),
    ],
    "arch/x86/pci/common.c": [
        on_entry("raw_pci_read",
                 "if (!domain && lab_pci_read(bus, devfn, reg, len, val) != LAB_PASS) return 0;"),
        on_entry("raw_pci_write",
                 "if (!domain && lab_pci_write(bus, devfn, reg, len, val) != LAB_PASS) return 0;"),
    ],
    "drivers/char/mem.c": [before("mmap_mem", "mmap_mem_ops", "if (lab_mmap(vma)) return 0;")],
}

CPUID = [redefine("__cpuid", INCLUDE + "\n#define __cpuid lab_cpuid")]

# The comment on lab_amd_catch_up() says why the driver needs it.
AMD_UNCORE = [
    above("amd_uncore_read", '#include "../../lab/amd.h"'),
    on_entry("amd_uncore_read", "lab_amd_catch_up(event);"),
]

# Until commit 2492e5aba2be, a memory controller's counters were read as the others are.
AMD_UMC = [
    on_entry("amd_uncore_umc_read",
             "if (!lab_umc_fix) return amd_uncore_read(event); else lab_amd_catch_up(event);"),
]

IF_MODELLED = "if (lab_is_mmio(addr)) return "
ARM_REGISTERS = {
    "arch/arm64/Kbuild": [append("obj-y += lab/")],
    "arch/arm64/include/asm/io.h": [
        above("__raw_writeb", INCLUDE),
        on_entry("__raw_readl", IF_MODELLED + "lab_mmio_read((unsigned long)addr);"),
        on_entry("__raw_readq", IF_MODELLED + "lab_mmio_read((unsigned long)addr);"),
        on_entry("__raw_writel", IF_MODELLED + "lab_mmio_write((unsigned long)addr, val, 4);"),
        on_entry("__raw_writeq", IF_MODELLED + "lab_mmio_write((unsigned long)addr, val, 8);"),
    ],
    "arch/arm64/mm/ioremap.c": [
        on_entry("__ioremap_prot",
                 "void *lab = lab_ioremap(phys_addr); if (lab) return (void __iomem *)lab;"),
    ],
    "arch/arm64/include/asm/arm_pmuv3.h": [
        above("read_pmevcntrn", INCLUDE),
        on_entry("read_pmevcntrn", "return lab_core_read(n);"),
        on_entry("write_pmevcntrn", "return lab_core_write(n, val);"),
        on_entry("write_pmevtypern", "return lab_core_select(n, val);"),
        on_entry("read_pmceid0", "return lab_core_pmceid(0);"),
        on_entry("read_pmceid1", "return lab_core_pmceid(1);"),
        on_entry("read_pmcr", "return lab_core_pmcr(read_sysreg(pmcr_el0));"),
        # A Neoverse V2 has the register that gives its eight slots, and QEMU's N1 does not.
        on_entry("read_pmuver", "return ID_AA64DFR0_EL1_PMUVer_V3P4;"),
        on_entry("read_pmmir", "return 8;"),
        *(on_exit(function, "lab_core_settle();")
          for function in ("write_pmcr", "write_pmcntenset", "write_pmcntenclr")),
    ],
}

# For each architecture and kernel, the edits to each file.
HOOKS: dict[str, dict[str, dict[str, list[Edit]]]] = {
    "x86": {
        "6.12": REGISTERS | {"arch/x86/include/asm/cpuid.h": CPUID,
                             "arch/x86/events/amd/uncore.c": AMD_UNCORE + AMD_UMC},
        "6.1": REGISTERS | {"arch/x86/include/asm/processor.h": CPUID,
                            "arch/x86/events/amd/uncore.c": AMD_UNCORE},
    },
    "arm64": {"6.12": ARM_REGISTERS},
}
