// SPDX-License-Identifier: GPL-2.0
/*
 * CPUID and RDPMC.
 *
 * The kernel calls a hook for these, but user space executes the instructions
 * themselves, and QEMU's answer is that there is no PMU. QEMU does emulate
 * AMD's virtualization extension, whatever the vendor string. So each CPU makes
 * the running system its own SVM guest, with nothing intercepted except these
 * two instructions.
 */
#include <linux/cpuhotplug.h>
#include <linux/gfp.h>
#include <linux/mm.h>
#include <asm/debugreg.h>
#include <asm/desc.h>
#include <asm/svm.h>
#include <asm/trapnr.h>
#include "lab.h"

static char brand[48];

/* Runs without per-CPU data when called for user space. */
void lab_cpuid_on(int cpu, struct cpuid_regs *r)
{
	u32 leaf = r->eax, subleaf = r->ecx;

	native_cpuid(&r->eax, &r->ebx, &r->ecx, &r->edx);
	if (!lab_machine)
		return;
	if (leaf == 0x80000001)
		r->ecx &= ~BIT(2); /* SVM is taken */
	if (leaf == 0x80000007)
		r->edx |= BIT(8); /* invariant TSC */
	if (leaf >= 0x80000002 && leaf <= 0x80000004) {
		if (!brand[0])
			snprintf(brand, sizeof(brand), lab_machine->brand, (int)(lab_tsc_hz / GIGA),
				 (int)(lab_tsc_hz % GIGA / (10 * MEGA)));
		memcpy(r, brand + 16 * (leaf - 0x80000002), 16);
	}
	lab_machine->cpuid(cpu, leaf, subleaf, r);
}

void lab_cpuid(u32 *eax, u32 *ebx, u32 *ecx, u32 *edx)
{
	struct cpuid_regs r = { .eax = *eax, .ecx = *ecx };

	lab_cpuid_on(lab_machine ? raw_smp_processor_id() : 0, &r);
	*eax = r.eax;
	*ebx = r.ebx;
	*ecx = r.ecx;
	*edx = r.edx;
}

struct monitor {
	struct vmcb vmcb __aligned(PAGE_SIZE);
	u8 host_state[PAGE_SIZE] __aligned(PAGE_SIZE);
	u8 stack[2 * PAGE_SIZE];
};

/* The monitor's stack while it handles an exit; see enter_guest(). */
struct exit_frame {
	u64 rbx, rcx, rdx, rsi, rdi, r8, r9, r10, r11;
	u64 vmcb_phys;
	struct vmcb *vmcb;
	u64 cpu;
};

static void handle_exit(struct exit_frame *frame)
{
	struct vmcb *vmcb = frame->vmcb;
	u64 count;

	vmcb->control.event_inj = 0;
	if (vmcb->control.exit_code == SVM_EXIT_CPUID) {
		struct cpuid_regs r = { .eax = vmcb->save.rax, .ecx = frame->rcx };

		if (vmcb->save.cpl)
			lab_cpuid_on(frame->cpu, &r);
		else
			native_cpuid(&r.eax, &r.ebx, &r.ecx, &r.edx);
		vmcb->save.rax = r.eax;
		frame->rbx = r.ebx;
		frame->rcx = r.ecx;
		frame->rdx = r.edx;
	} else if (vmcb->control.exit_code == SVM_EXIT_RDPMC &&
		   !lab_rdpmc_on(frame->cpu, frame->rcx, &count)) {
		vmcb->save.rax = lower_32_bits(count);
		frame->rdx = upper_32_bits(count);
	} else {
		vmcb->control.event_inj = X86_TRAP_GP | SVM_EVTINJ_TYPE_EXEPT | SVM_EVTINJ_VALID |
					  SVM_EVTINJ_VALID_ERR;
		vmcb->control.event_inj_err = 0;
		return;
	}
	vmcb->save.rip += 2;
}

/* Returns as the guest. The monitor stays behind in the loop. */
static noinline void enter_guest(struct vmcb *vmcb, struct exit_frame *frame)
{
	asm volatile("	mov %%rsp, %[rsp]\n"
		     "	lea 2f(%%rip), %%rax\n"
		     "	mov %%rax, %[rip]\n"
		     "	mov %[cr3], %%cr3\n"
		     "	mov %[stack], %%rsp\n"
		     "1:	mov (%%rsp), %%rax\n"
		     "	vmrun\n"
		     "	.irp r, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rbx\n"
		     "	push %%\\r\n"
		     "	.endr\n"
		     "	mov %%rsp, %%rdi\n"
		     "	call %P[handler]\n"
		     "	.irp r, rbx, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n"
		     "	pop %%\\r\n"
		     "	.endr\n"
		     "	jmp 1b\n"
		     "2:\n"
		     : [rsp] "=m"(vmcb->save.rsp), [rip] "=m"(vmcb->save.rip)
		     : [cr3] "r"(__pa_symbol(init_top_pgt)), [stack] "r"(&frame->vmcb_phys),
		       [handler] "i"(handle_exit)
		     : "rax", "memory");
}

STACK_FRAME_NON_STANDARD(enter_guest);

static int start_monitor(unsigned int cpu)
{
	static struct monitor *monitors[LAB_MAX_CPUS];
	struct vmcb_save_area *state;
	struct exit_frame *frame;
	struct desc_ptr gdt, idt;
	struct monitor *m;
	unsigned long flags;

	if (!monitors[cpu])
		monitors[cpu] = alloc_pages_exact(sizeof(*m), GFP_KERNEL);
	m = monitors[cpu];
	if (!m)
		return -ENOMEM;
	memset(m, 0, sizeof(*m));
	frame = (struct exit_frame *)(m->stack + sizeof(m->stack)) - 1;
	*frame = (struct exit_frame){ .vmcb_phys = __pa(&m->vmcb), .vmcb = &m->vmcb, .cpu = cpu };

	m->vmcb.control.asid = 1;
	__set_bit(INTERCEPT_VMRUN, (unsigned long *)m->vmcb.control.intercepts);
	__set_bit(INTERCEPT_CPUID, (unsigned long *)m->vmcb.control.intercepts);
	__set_bit(INTERCEPT_RDPMC, (unsigned long *)m->vmcb.control.intercepts);

	local_irq_save(flags);
	msr_set_bit(MSR_EFER, _EFER_SVME);
	wrmsrl(MSR_VM_HSAVE_PA, __pa(m->host_state));
	native_store_gdt(&gdt);
	store_idt(&idt);
	state = &m->vmcb.save;
	state->cs = (struct vmcb_seg){ .selector = __KERNEL_CS, .attrib = 0xa9b, .limit = ~0 };
	state->ss = (struct vmcb_seg){ .selector = __KERNEL_DS, .attrib = 0xc93, .limit = ~0 };
	state->gdtr = (struct vmcb_seg){ .base = gdt.address, .limit = gdt.size };
	state->idtr = (struct vmcb_seg){ .base = idt.address, .limit = idt.size };
	state->efer = __rdmsr(MSR_EFER);
	state->cr0 = read_cr0();
	state->cr3 = __read_cr3();
	state->cr4 = __read_cr4();
	state->dr6 = DR6_RESERVED;
	state->dr7 = BIT(10); /* This bit is always set. */
	state->rflags = native_save_fl();
	enter_guest(&m->vmcb, frame);
	local_irq_restore(flags);
	return 0;
}

/* A CPU that comes back online has been reset, and starts a new monitor. */
static int __init start_monitors(void)
{
	if (lab_machine)
		WARN_ON(cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "lab:online", start_monitor, NULL) <
			0);
	return 0;
}

late_initcall(start_monitors);
