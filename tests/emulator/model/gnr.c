// SPDX-License-Identifier: GPL-2.0
/*
 * Granite Rapids, family 6 model 173. Its uncore is in a discovery table, and its energy in TPMI.
 *
 * Event names are those of GNR/events/ in intel/perfmon. "PCM" is src/types.h in intel/pcm, whose
 * BHS_ names are this platform's. "The driver" is arch/x86/events/intel/uncore_snbep.c. Software
 * takes every box's address from the table, so one that is marked as invented misleads nobody.
 */
#include "intel.h"

#define CHAS	 126
#define CHANNELS 12
/*
 * A Xeon 6 has several power controllers. Five are listed for Clearwater Forest, which has this
 * uncore, in pull request 81 of openvelinux/kernel. Three are taken to be the compute dies'.
 */
#define PCUS	     5
#define COMPUTE_DIES 3

/* arch/x86/events/intel/core.c gives this core the PMU of Sapphire Rapids. */
static const struct intel_core core = {
	.version = 5,
	.counters = 8,
	.counters_without_smt = 8,
	.fixed_counters = 4,
	.topdown_metrics = 8,
	.tj_max = 100,
	.offcore_events = { 0x2a, 0x2b }, /* OCR */
	.uops_issued = 0x01ae,		  /* UOPS_ISSUED.ANY */
	.recovery_cycles = 0x01ad,	  /* INT_MISC.RECOVERY_CYCLES */
	.dram_energy_shift = 14,
	.c1_counter = true,
	.platform_energy = true,
};

/* UNC_CHA_CLOCKTICKS; UNC_CHA_REQUESTS and the TOR's events have their older codes. */
static u64 cha_rate(const struct lab_box *box, u64 event, u64 filter)
{
	return event == 0x01 ? pmon_uncore_clock(box) : pmon_cha_rate(box, CHAS, event);
}

/*
 * Intel's metric cpu_cstate_c0 adds the cores of all the controllers, and divides by the clock of
 * one. That every controller shows the whole socket's limits is an assumption.
 */
static u64 pcu_rate(const struct lab_box *box, u64 event, u64 filter)
{
	if (event == 0x01) /* UNC_P_CLOCKTICKS */
		return lab_machine->pcu_clock;
	if (event < 0x35 || event > 0x37) /* UNC_P_POWER_STATE_OCCUPANCY_CORES_C0, C3 and C6 */
		return pmon_limited_clocks(box, event); /* UNC_P_FREQ_MAX_* */
	if (box->index >= COMPUTE_DIES)
		return 0;
	return lab_share("die", box->socket, pmon_cores_in_state(box, event - 0x34), box->index,
			 COMPUTE_DIES);
}

/* A channel has two schedulers. Their shares are unequal, so that doubling one of them is wrong. */
static const u8 read_shares[] = { 38, 62 }, write_shares[] = { 41, 59 };
/* Each scheduler has two pseudo-channels. */
static const u8 halves[] = { 48, 52 };

/* The umask's low six bits are kinds of read and write, and its top two are pseudo-channels. */
static u64 cas_count(u64 reads, u64 writes, int scheduler, u8 umask)
{
	static const u8 read_kinds[] = { 61, 34, 3, 2 }, write_kinds[] = { 58, 42 };
	u64 lines =
		pmon_parts(pmon_parts(reads, BIT(scheduler), read_shares, 2), umask, read_kinds, 4);

	lines += pmon_parts(pmon_parts(writes, BIT(scheduler), write_shares, 2), umask >> 4,
			    write_kinds, 2);
	return pmon_parts(lines, umask >> 6, halves, 2);
}

/* The umask's top four bits are the two pseudo-channels of each scheduler. */
static u64 queue_inserts(u64 lines, const u8 *shares, u8 umask)
{
	return pmon_parts(pmon_parts(lines, BIT(0), shares, 2), umask >> 4, halves, 2) +
	       pmon_parts(pmon_parts(lines, BIT(1), shares, 2), umask >> 6, halves, 2);
}

/* The list gives no rate for HCLK. It is half of DCLK here, as on Sapphire Rapids. */
static u64 hclk(const struct lab_box *box)
{
	return lab_machine->dram_clock / 4;
}

static u64 imc_rate(const struct lab_box *box, u64 event, u64 filter)
{
	u64 reads = box_load(box)->dram_reads[box->index];
	u64 writes = box_load(box)->dram_writes[box->index];

	switch (event & ~0xff00ULL) {
	case 0x05: return cas_count(reads, writes, 0, event >> 8); /* UNC_M_CAS_COUNT_SCH0 */
	case 0x06: return cas_count(reads, writes, 1, event >> 8); /* UNC_M_CAS_COUNT_SCH1 */
	}
	switch (event & ~0xf000ULL) {
	case 0x10: return queue_inserts(reads, read_shares, event >> 8);   /* UNC_M_RPQ_INSERTS */
	case 0x22: return queue_inserts(writes, write_shares, event >> 8); /* UNC_M_WPQ_INSERTS */
	}
	switch (event) {
	/* UNC_M_CLOCKTICKS is a quarter of the data rate, and so half of the DRAM's clock. */
	case 0x0101: return lab_machine->dram_clock / 2;
	case 0x0001: return hclk(box); /* UNC_M_HCLOCKTICKS */
	}
	return LAB_UNKNOWN;
}

static u64 b2cmi_rate(const struct lab_box *box, u64 event, u64 filter)
{
	const struct lab_socket_load *s = box_load(box);

	switch (event) {
	case 0x01: return s->uncore_clock;		     /* UNC_B2CMI_CLOCKTICKS */
	case 0x100000424: return s->dram_reads[box->index];  /* UNC_B2CMI_IMC_READS.ALL */
	case 0x100001025: return s->dram_writes[box->index]; /* UNC_B2CMI_IMC_WRITES.ALL */
	}
	return LAB_UNKNOWN;
}

/* The formats and constraints are the driver's, which has the same for Sapphire Rapids. */
static const struct lab_unit cha = {
	.name = "cha", .counters = 4, DISCOVERY_MSR_LAYOUT, .filter = { 0xe },
	.event_mask = PMON_EVENT | DISCOVERY_CHA_TID_ENABLE | GENMASK_ULL(63, 32),
	.rate = cha_rate, .filter_mask = pmon_discoverable_cha_filter,
	.constraints = (const struct lab_constraint[]){ { 0x11, 0x1 }, { 0x36, 0x1 }, {} },
}, iio = {
	/* UNC_IIO_CLOCKTICKS and UNC_IIO_DATA_REQ_OF_CPU have their older codes. */
	.name = "iio", .counters = 4, DISCOVERY_MSR_LAYOUT,
	.event_mask = PMON_EVENT | GENMASK_ULL(50, 32), .rate = pmon_wide_iio_rate,
	.constraints = (const struct lab_constraint[]){
		{ 0x02, 0x3 }, { 0x03, 0x3 }, { 0x83, 0x3 }, { 0x88, 0xc }, { 0xc0, 0xc },
		{ 0xc5, 0xc }, { 0xd5, 0xc }, {} },
}, irp = {
	.name = "irp", .counters = 4, DISCOVERY_MSR_LAYOUT, .event_mask = PMON_WIDE_EVENT,
	.rate = pmon_irp_rate,
}, pcu = {
	.name = "pcu", .counters = 4, DISCOVERY_MSR_LAYOUT, .event_mask = PMON_EVENT,
	.rate = pcu_rate,
}, ubox = {
	/* PCM: BHS_UBOX_MSR_PMON_* and BHS_UCLK_FIXED_* */
	.name = "ubox", .counters = 2, DISCOVERY_MSR_LAYOUT, .event_mask = PMON_EVENT,
	.fixed_ctl = 0xe, .fixed_ctr = 0xd, .fixed_rate = pmon_uncore_clock,
}, imc = {
	/* PCM: SERVER_MC_CH_PMON_*; the driver: gnr_uncore_imc */
	.name = "imc", .counters = 4, .width = 48, .event_mask = PMON_EVENT, .rate = imc_rate,
	.discoverable = true, .ctr = 0x08, .ctl = 0x40,
	.fixed_ctr = 0x38, .fixed_ctl = 0x54, .fixed_rate = hclk,
}, b2cmi = {
	/* PCM: SERVER_M2M_PCI_PMON_* */
	.name = "b2cmi", .counters = 4, .width = 48, .event_mask = PMON_WIDE_EVENT,
	.rate = b2cmi_rate, .discoverable = true,
	.box_ctl = 0x438, .ctr = 0x440, .ctl = 0x468, .ctl_step = 8,
}, upi = {
	/* PCM: SPR_UPI_PCI_PMON_*. UNC_UPI_TxL_FLITS and RxL_FLITS have their older codes. */
	.name = "upi", .counters = 4, .width = 48, .event_mask = PMON_WIDE_EVENT,
	.rate = pmon_upi_rate, .discoverable = true,
	.box_ctl = 0x318, .ctr = 0x320, .ctl = 0x350, .ctl_step = 8,
}, b2upi = {
	/* PCM: BHS_M3UPI_PCI_PMON_* */
	.name = "b2upi", .counters = 4, .width = 48, .event_mask = PMON_WIDE_EVENT,
	.rate = pmon_clock_is_event_1, .discoverable = true,
	.box_ctl = 0x408, .ctr = 0x410, .ctl = 0x430, .ctl_step = 8,
};

static void __init build_iio(int socket)
{
	const struct lab_socket_load *s = &lab_socket_load[socket];
	u64 msrs = LAB_PKG_MSR(socket, 0);

	for (int i = 0; i < lab_machine->stacks; i++) {
		/* PCM: BHS_M2IOSF_IIO_UNIT_CTL and BHS_IRP_UNIT_CTL */
		discovery_box(BOX_IIO, &iio, socket, i, msrs + 0x2900 + 0x10 * i);
		discovery_box(BOX_IRP, &irp, socket, i, msrs + 0x2a00 + 0x10 * i);
		/* The driver: gnr_iio_freerunning, and the scale of its events */
		lab_free_running(msrs + 0x290e + 0x10 * i, 48, lab_machine->iio_clock);
		for (int port = 0; port < lab_machine->ports; port++) {
			u64 base = msrs + 0x80 * i + 0x10 * port;

			lab_free_running(base + 0x360e, 48, s->iio_in[i][port] / 32);
			lab_free_running(base + 0x2e0e, 48, s->iio_out[i][port] / 32);
		}
	}
}

/* Nothing looks for these functions by their device ID, so it is invented. */
static u64 __init function(int socket, int device, int fn)
{
	return lab_pci_function(socket, socket ? 0xfe : 0x7e, device, fn, INTEL, 0xfffe);
}

static void __init build_socket(int socket)
{
	u32 region = LAB_MMIO_BASE + socket * 0x800000;
	u64 msrs = LAB_PKG_MSR(socket, 0);
	int bus = socket ? 0xe7 : 0x6a;

	/* The addresses of the global control and of the power controllers are invented. */
	discovery_start(socket, bus, region, 256, 0x3fe0);
	for (int i = 0; i < PCUS; i++)
		discovery_box(BOX_PCU, &pcu, socket, i, msrs + 0x3f00 + 0x10 * i);
	discovery_box(BOX_UBOX, &ubox, socket, 0, msrs + 0x3ff0);

	/* The driver's spr_cha_hw_config() expects each filter at 0x200e + 0x10 * i. */
	for (int i = 0; i < CHAS; i++)
		discovery_box(BOX_CHA, &cha, socket, i, msrs + 0x2000 + 0x10 * i);
	pmon_cha_truth(socket, CHAS);

	/* PCM: BHS_QPI_PORT*_REGISTER_* and BHS_M3UPI_PORT*_REGISTER_* */
	for (int i = 0; i < lab_machine->links; i++) {
		u64 link = function(socket, 16 + i, 1);

		discovery_box(BOX_UPI, &upi, socket, i, link);
		pmon_upi_link(link, socket, i);
		discovery_box(BOX_B2UPI, &b2upi, socket, i, function(socket, 24 + i, 0));
	}
	/* PCM: BHS_MC_CH_PMON_BASE_ADDR, SERVER_MC_CH_PMON_STEP and BHS_M2M_*_REGISTER_* */
	for (int i = 0; i < CHANNELS; i++) {
		discovery_box(BOX_IMC, &imc, socket, i, LAB_MMIO(region + 0x24e800 + 0x4000 * i));
		discovery_box(BOX_B2CMI, &b2cmi, socket, i, function(socket, 5 + i / 7, 1 + i % 7));
	}
	build_iio(socket);
	tpmi_build(&core, socket, bus, region + 0x10000);
}

static void __init build(void)
{
	intel_core_build(&core);
	for_each_socket(socket)
		build_socket(socket);
}

const struct lab_machine lab_gnr __refconst = {
	.name = "gnr",
	.brand = "Intel(R) Xeon(R) 6980P",
	.build = build,
	.cpuid = intel_cpuid,
	.pipeline_width = 6,
	.slots_follow_activity = true,
	.channels = GENMASK(CHANNELS - 1, 0),
	.links = 6,
	.stacks = 16,
	.ports = 8,
	.dram_clock = 3200 * MEGA,
	.link_clock = 3000 * MEGA,
	.pcu_clock = GIGA,
	.iio_clock = GIGA,
};
