// SPDX-License-Identifier: GPL-2.0
/*
 * The accelerators of the spr machine; ACCELERATORS.md describes them.
 *
 * The full idxd and QAT drivers need interrupts, command interfaces and
 * firmware. Only their monitoring code is wanted, so it is compiled in from the
 * kernel tree as it is, and this file stands in for the rest of each driver.
 */
#define CONFIG_INTEL_IDXD_PERFMON 1
#include "../../../drivers/dma/idxd/perfmon.c"
#undef dev_fmt
#include "../../../drivers/crypto/intel/qat/qat_common/adf_telemetry.c"
#undef dev_fmt
#include "../../../drivers/crypto/intel/qat/qat_common/adf_tl_debugfs.c"
#include "../../../drivers/crypto/intel/qat/qat_common/adf_gen4_tl.c"
#include "../../../drivers/crypto/intel/qat/qat_common/adf_gen4_hw_data.h"
#undef dev_fmt
#define dev_fmt(fmt) fmt

#include <linux/hrtimer.h>
#include "lab.h"

/* Each stack has a DSA and an IAA on its root bus, and a QAT on the next bus. */
#define STACKS_PER_SOCKET 2
#define STACKS		  (LAB_SOCKETS * STACKS_PER_SOCKET)

static const u8 stack_buses[STACKS] = { 0x6a, 0x74, 0xe7, 0xf1 };

static int socket_of_stack(int stack)
{
	return stack / STACKS_PER_SOCKET;
}

static int node_of_stack(int stack)
{
	return stack * lab_nodes_per_socket / STACKS_PER_SOCKET;
}

static int stack_of(const struct pci_dev *pdev)
{
	int stack = STACKS - 1;

	while (stack_buses[stack] > pdev->bus->number)
		stack--;
	return stack;
}

/* PCI functions. A stack's QAT is in slot 0 of its bus, DSA in slot 1 and IAA in slot 2. */

#define SLOTS	 3
#define BAR_SIZE 0x10000

static int bus_of(int stack, int slot)
{
	return stack_buses[stack] + (slot == 0);
}

static u32 bar_address(int stack, int slot)
{
	return LAB_MMIO_BASE + LAB_MMIO_SIZE - (STACKS * SLOTS - stack * SLOTS - slot) * BAR_SIZE;
}

/* Enough of a BAR to be sized. The registers stay where they are. */
static int write_bar(struct lab_reg *reg, u64 value)
{
	reg->value =
		(value & -BAR_SIZE) | PCI_BASE_ADDRESS_MEM_TYPE_64 | PCI_BASE_ADDRESS_MEM_PREFETCH;
	return 0;
}

static void __init add_function(int stack, int slot, u16 id)
{
	u64 function = lab_pci_function(socket_of_stack(stack), bus_of(stack, slot), slot, 0,
					PCI_VENDOR_ID_INTEL, id);
	struct lab_reg *bar = lab_reg(function + PCI_BASE_ADDRESS_0, 8, 0);

	bar->write = write_bar;
	write_bar(bar, bar_address(stack, slot));
}

/* A bus gets its socket's first node, but under SNC the second stack is on the second. */
static int __init assign_nodes(void)
{
	if (lab_machine != &lab_spr)
		return 0;
	for (int stack = 0; stack < STACKS; stack++) {
		for (int slot = 0; slot < SLOTS; slot++) {
			struct pci_dev *pdev = pci_get_domain_bus_and_slot(0, bus_of(stack, slot),
									   PCI_DEVFN(slot, 0));

			set_dev_node(&pdev->dev, node_of_stack(stack));
			pci_dev_put(pdev);
		}
	}
	return 0;
}

device_initcall(assign_nodes);

/* DSA and IAA: the silicon */

#define IDX_DEVICES  (2 * STACKS)
#define IDX_COUNTERS 8
#define IDX_QUEUES   8 /* the first half shared, the rest dedicated */
#define IDX_GROUPS   4
#define IDX_PERFMON  0x2000 /* where the counters are in the BAR */

struct idx_kind {
	const char *prefix; /* the driver's name for it */
	enum idxd_type type;
	u16 pci_id;
	int slot, engines;
	int output_unit; /* bytes in one count of written data; read data has 32 */
	const char *input, *output, *shared, *dedicated, *node; /* in the truth file */
};

static const struct idx_kind idx_kinds[2] = {
	{ "dsa", IDXD_TYPE_DSA, PCI_DEVICE_ID_INTEL_DSA_SPR0, 1, 4, 32, "dsa_input_bytes",
	  "dsa_output_bytes", "dsa_shared_requests", "dsa_dedicated_requests", "dsa_numa_node" },
	{ "iax", IDXD_TYPE_IAX, PCI_DEVICE_ID_INTEL_IAX_SPR0, 2, 8, 512, "iaa_input_bytes",
	  "iaa_output_bytes", "iaa_shared_requests", "iaa_dedicated_requests", "iaa_numa_node" },
};

/* Indexed by the driver's device number: dsa0, iax1, dsa2 and so on. */
static struct idx_device {
	const struct idx_kind *kind;
	struct lab_box *box;
	u64 input, output, shared, dedicated; /* counts per second */
	struct lab_reg *freeze, *filters[IDX_COUNTERS][FLT_MAX];

	struct idxd_driver_data driver_data;
	struct idxd_device idxd;
} idx_devices[IDX_DEVICES];

/* The part of @total that falls to those of @n queues or engines that @selected has. */
static u64 selected_share(const struct lab_box *box, const char *what, u64 total, u32 selected,
			  int n)
{
	u64 sum = 0;

	for (int i = 0; i < n; i++)
		if (selected & BIT(i))
			sum += lab_share(what, box->index, total, i, n);
	return sum;
}

static u64 idx_event_rate(const struct lab_box *box, int category, u32 event,
			  union filter_cfg filter)
{
	const struct idx_device *d = &idx_devices[box->index];
	const int half = IDX_QUEUES / 2;
	u64 shared = selected_share(box, "shared queue", d->shared, filter.wq, half);
	u64 dedicated =
		selected_share(box, "dedicated queue", d->dedicated, filter.wq >> half, half);

	switch (category << 28 | event) {
	case DSA_PERF_EVENT_WQ << 28 | 0x01: return shared - shared / 8; /* limited portal */
	case DSA_PERF_EVENT_WQ << 28 | 0x04: return shared / 8;		 /* unlimited portal */
	case DSA_PERF_EVENT_WQ << 28 | 0x10: return dedicated;
	case DSA_PERF_EVENT_COMPL << 28 | 0x10: return shared + dedicated; /* successes */
	case DSA_PERF_EVENT_COMPL << 28 | 0x08: return 0;		   /* failures */
	case DSA_PERF_EVENT_ENGINE << 28 | 0x01:
		return selected_share(box, "engine", d->input, filter.eng, d->kind->engines);
	case DSA_PERF_EVENT_ENGINE << 28 | 0x02:
		return selected_share(box, "engine", d->output, filter.eng, d->kind->engines);
	}
	return lab_arbitrary_rate(box->unit->name, box->socket, box->index, category, event);
}

/* The event field is a mask, and the events that it selects add up. */
static u64 idx_rate(const struct lab_box *box, u64 control, u64 filter)
{
	union idxd_cntrcfg config = { .val = control };
	u64 rate = 0;

	if (config.event_category >= DSA_PERF_EVENT_MAX)
		return 0;
	for (int bit = 0; bit < 28; bit++)
		if (config.events & BIT(bit))
			rate += idx_event_rate(box, config.event_category, BIT(bit),
					       (union filter_cfg){ .val = filter });
	return rate;
}

static u64 idx_filter_mask(u64 event)
{
	return ~0ULL;
}

#define IDX_UNIT(unit_name)                                             \
	{                                                               \
		.name = unit_name,                                      \
		.counters = IDX_COUNTERS,                               \
		.width = 48,                                            \
		.rate = idx_rate,                                       \
		.event_mask = GENMASK_ULL(59, 32) | GENMASK_ULL(11, 8), \
		.filter_mask = idx_filter_mask,                         \
	}

static const struct lab_unit idx_units[2] = { IDX_UNIT("dsa"), IDX_UNIT("iax") };

static void idx_update(struct lab_box *box)
{
	const struct idx_device *d = &idx_devices[box->index];

	for (int i = 0; i < IDX_COUNTERS; i++) {
		union filter_cfg filter = {
			.wq = d->filters[i][FLT_WQ]->value,
			.eng = d->filters[i][FLT_ENG]->value,
		};
		bool counting = box->ctl[i] & CNTRCFG_ENABLE && !(d->freeze->value & BIT(i));

		lab_counter_set_rate(box->ctr[i],
				     counting ? lab_box_rate(box, box->ctl[i], filter.val) : 0);
	}
}

static u64 idx_read_control(struct lab_reg *reg)
{
	struct lab_box *box = reg->owner;

	return box->ctl[reg->index];
}

static int idx_write_control(struct lab_reg *reg, u64 value)
{
	struct lab_box *box = reg->owner;

	box->ctl[reg->index] = value;
	idx_update(box);
	return 0;
}

static int idx_write_setting(struct lab_reg *reg, u64 value)
{
	reg->value = value;
	idx_update(reg->owner);
	return 0;
}

static int idx_write_reset(struct lab_reg *reg, u64 value)
{
	struct lab_box *box = reg->owner;
	struct idx_device *d = &idx_devices[box->index];

	for (int i = 0; i < IDX_COUNTERS; i++) {
		if (value & CNTR_RESET)
			lab_counter_write(box->ctr[i], 0);
		if (!(value & CONFIG_RESET))
			continue;
		box->ctl[i] = d->freeze->value = 0;
		for (int f = 0; f < FLT_MAX; f++)
			d->filters[i][f]->value = 0xffff;
	}
	idx_update(box);
	return 0;
}

static void __init idx_add_registers(struct idx_device *d, u64 base)
{
	static const char *const filter_roles[FLT_MAX] = {
		"filter_wq", "filter_tc", "filter_pgsz", "filter_sz", "filter_eng",
	};
	const union idxd_perfcap capabilities = {
		.num_perf_counter = IDX_COUNTERS,
		.counter_width = d->box->unit->width,
		.num_event_category = DSA_PERF_EVENT_MAX,
		.global_event_category = BIT(DSA_PERF_EVENT_MAX) - 1,
		.filter = BIT(FLT_MAX) - 1,
		.writeable_counter = 1,
		.counter_freeze = 1,
		.overflow_interrupt = 1,
	};
	u64 perfmon = base + IDX_PERFMON;

	lab_const(base + IDXD_VER_OFFSET, 4, DEVICE_VERSION_1);
	lab_const(base + IDXD_TABLE_OFFSET + 8, 8, IDX_PERFMON / IDXD_TABLE_MULT);
	lab_const(perfmon + IDXD_PERFCAP_OFFSET, 8, capabilities.bits);
	lab_box_reg(d->box, perfmon + IDXD_PERFRST_OFFSET, 4, "reset", -1, idx_write_reset);
	lab_box_reg(d->box, perfmon + IDXD_OVFSTATUS_OFFSET, 4, "status", -1, NULL);
	d->freeze = lab_box_reg(d->box, perfmon + IDXD_PERFFRZ_OFFSET, 4, "freeze", -1,
				idx_write_setting);
	for (int i = 0; i < IDX_COUNTERS; i++) {
		lab_box_reg(d->box, perfmon + IDXD_CNTRCFG_OFFSET + 8 * i, 8, "ctl", i,
			    idx_write_control)
			->read = idx_read_control;
		lab_box_counter_reg(d->box, perfmon + IDXD_CNTRDATA_OFFSET + 8 * i, i);
		for (int f = 0; f < FLT_MAX; f++) {
			d->filters[i][f] =
				lab_box_reg(d->box, perfmon + IDXD_FLTCFG_OFFSET + 32 * i + 4 * f,
					    4, filter_roles[f], i, idx_write_setting);
			d->filters[i][f]->value = 0xffff;
		}
	}
}

static void __init idx_build(int number)
{
	const struct idx_kind *kind = &idx_kinds[number % 2];
	struct idx_device *d = &idx_devices[number];
	int stack = number / 2, socket = socket_of_stack(stack);

	d->kind = kind;
	d->box = lab_box(&idx_units[number % 2], socket, number);
	d->input = lab_pick("accelerator input", number, 0, 2 * GIGA, 14 * GIGA) / 32;
	d->output = d->input * 32 * lab_pick("accelerator output", number, 0, 30, 85) / 100 /
		    kind->output_unit;
	d->shared = lab_pick("shared requests", number, 0, 200 * KILO, 900 * KILO);
	d->dedicated = lab_pick("dedicated requests", number, 0, 20 * KILO, 150 * KILO);
	add_function(stack, kind->slot, kind->pci_id);
	idx_add_registers(d, LAB_MMIO(bar_address(stack, kind->slot)));

	lab_truth(kind->input, socket, number, d->input * 32);
	lab_truth(kind->output, socket, number, d->output * kind->output_unit);
	lab_truth(kind->shared, socket, number, d->shared);
	lab_truth(kind->dedicated, socket, number, d->dedicated);
	lab_truth(kind->node, socket, number, node_of_stack(stack));
}

/* DSA and IAA: what the rest of the idxd driver would do */

const struct bus_type dsa_bus_type = { .name = "dsa" };

static const struct idx_device *idx_of(const struct device *dev)
{
	return dev_get_drvdata(dev);
}

#define IDX_ATTRIBUTE(name, format, value)                                                  \
	static ssize_t idx_##name##_show(struct device *dev, struct device_attribute *attr, \
					 char *text)                                        \
	{                                                                                   \
		return sysfs_emit(text, format "\n", value);                                \
	}                                                                                   \
	static struct device_attribute idx_##name = __ATTR(name, 0444, idx_##name##_show, NULL)

IDX_ATTRIBUTE(numa_node, "%d", dev_to_node(dev->parent));
IDX_ATTRIBUTE(state, "%s", "enabled");
IDX_ATTRIBUTE(version, "%#x", DEVICE_VERSION_1);
IDX_ATTRIBUTE(max_engines, "%d", idx_of(dev)->kind->engines);
IDX_ATTRIBUTE(max_groups, "%d", IDX_GROUPS);
IDX_ATTRIBUTE(max_work_queues, "%d", IDX_QUEUES);
IDX_ATTRIBUTE(mode, "%s", dev->id < IDX_QUEUES / 2 ? "shared" : "dedicated");

static struct attribute *idx_device_attrs[] = {
	&idx_numa_node.attr,
	&idx_state.attr,
	&idx_version.attr,
	&idx_max_engines.attr,
	&idx_max_groups.attr,
	&idx_max_work_queues.attr,
	NULL,
};
ATTRIBUTE_GROUPS(idx_device);

static struct attribute *idx_queue_attrs[] = { &idx_state.attr, &idx_mode.attr, NULL };
ATTRIBUTE_GROUPS(idx_queue);

/* Queues, engines and groups are on the dsa bus too, as wq0.1 and the like. */
static int idx_add_children(struct idx_device *d, const char *name, int count,
			    const struct attribute_group **groups)
{
	struct device *children = kcalloc(count, sizeof(*children), GFP_KERNEL);
	int err = children ? 0 : -ENOMEM;

	for (int i = 0; i < count && !err; i++) {
		children[i].parent = idxd_confdev((&d->idxd));
		children[i].bus = &dsa_bus_type;
		children[i].groups = groups;
		children[i].id = i;
		err = dev_set_name(&children[i], "%s%d.%d", name, d->idxd.id, i) ?:
			      device_register(&children[i]);
	}
	return err;
}

static int idx_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	int number = 2 * stack_of(pdev) + id->driver_data;
	struct idx_device *d = &idx_devices[number];
	struct idxd_device *idxd = &d->idxd;
	struct device *dev = idxd_confdev(idxd);

	d->driver_data.type = d->kind->type;
	idxd->data = &d->driver_data;
	idxd->id = number;
	idxd->pdev = pdev;
	idxd->reg_base = ioremap(bar_address(number / 2, d->kind->slot), BAR_SIZE);
	idxd->perfmon_offset = IDX_PERFMON;

	dev->parent = &pdev->dev;
	dev->bus = &dsa_bus_type;
	dev->groups = idx_device_groups;
	dev_set_drvdata(dev, d);
	return dev_set_name(dev, "%s%d", d->kind->prefix, number)	       ?:
		       device_register(dev)				       ?:
		       idx_add_children(d, "wq", IDX_QUEUES, idx_queue_groups) ?:
		       idx_add_children(d, "engine", d->kind->engines, NULL)   ?:
		       idx_add_children(d, "group", IDX_GROUPS, NULL)	       ?:
		       perfmon_pmu_init(idxd);
}

static int __init lab_idxd_init(void)
{
	static const struct pci_device_id ids[] = {
		{ PCI_VDEVICE(INTEL, PCI_DEVICE_ID_INTEL_DSA_SPR0), 0 },
		{ PCI_VDEVICE(INTEL, PCI_DEVICE_ID_INTEL_IAX_SPR0), 1 },
		{}
	};
	static struct pci_driver driver = {
		.name = "idxd",
		.id_table = ids,
		.probe = idx_probe,
		.driver.suppress_bind_attrs = true,
	};

	if (lab_machine != &lab_spr)
		return 0;
	return bus_register(&dsa_bus_type) ?: pci_register_driver(&driver);
}

late_initcall(lab_idxd_init);

/* QAT: the firmware, which writes one sample a second into the driver's memory */

#define QAT_RING_PAIRS 64

static const struct icp_qat_fw_init_admin_slice_cnt qat_slices = {
	.cpr_cnt = 1,
	.xlt_cnt = 1,
	.dcpr_cnt = 3,
	.pke_cnt = 6,
	.ucs_cnt = 2,
	.cph_cnt = 4,
	.ath_cnt = 4,
};

static struct qat_device {
	struct adf_gen4_tl_layout sample;
	struct hrtimer timer;

	struct adf_hw_device_data hw_data;
	struct adf_accel_dev accel;
} qat_devices[STACKS];

static enum hrtimer_restart qat_write_sample(struct hrtimer *timer)
{
	struct qat_device *q = container_of(timer, struct qat_device, timer);

	q->sample.reg_tl_msg_cnt +=
		hrtimer_forward_now(timer, ms_to_ktime(ADF_TL_DATA_WR_INTERVAL_MS));
	memcpy(q->accel.telemetry->regs_data, &q->sample, sizeof(q->sample));
	return HRTIMER_RESTART;
}

int adf_send_admin_tl_start(struct adf_accel_dev *accel, dma_addr_t address, size_t size,
			    u8 *ring_pairs, struct icp_qat_fw_init_admin_slice_cnt *slices)
{
	struct qat_device *q = container_of(accel, struct qat_device, accel);
	const struct adf_gen4_tl_device_data_regs *whole = &q->sample.tl_device_data_regs;

	for (int i = 0; i < ADF_GEN4_TL_MAX_RP_NUM; i++) {
		struct adf_gen4_tl_ring_pair_data_regs *pair =
			&q->sample.tl_ring_pairs_data_regs[i];
		int stack = q - qat_devices, n = ring_pairs[i];

		if (n == ADF_TL_RP_REGS_DISABLED)
			continue;
		pair->reg_tl_bw_in =
			lab_share("ring pair", stack, whole->reg_tl_bw_in, n, QAT_RING_PAIRS);
		pair->reg_tl_bw_out =
			lab_share("ring pair", stack, whole->reg_tl_bw_out, n, QAT_RING_PAIRS);
	}
	*slices = qat_slices;
	q->sample.reg_tl_msg_cnt = 0;
	hrtimer_start(&q->timer, ms_to_ktime(ADF_TL_DATA_WR_INTERVAL_MS), HRTIMER_MODE_REL);
	return 0;
}

int adf_send_admin_tl_stop(struct adf_accel_dev *accel)
{
	hrtimer_cancel(&container_of(accel, struct qat_device, accel)->timer);
	return 0;
}

bool adf_misc_wq_queue_delayed_work(struct delayed_work *work, unsigned long delay)
{
	return schedule_delayed_work(work, delay);
}

/* Whole megabytes, so that the driver's megabits are exact. */
static u32 __init qat_bandwidth(const char *name, int stack, int low, int high)
{
	u64 bytes = lab_pick(name, stack, 0, low, high) * MEGA;

	lab_truth(name, socket_of_stack(stack), stack, bytes);
	return bytes / ADF_GEN4_TL_BW_HW_UNITS_TO_BYTES;
}

static u64 __init qat_latency(const char *name, int stack, int low, int high)
{
	u64 cycles = lab_pick(name, stack, 0, low, high);

	lab_truth(name, socket_of_stack(stack), stack, cycles * ADF_GEN4_CPP_NS_PER_CYCLE);
	return cycles;
}

static void __init qat_load_slices(const char *name, int stack,
				   struct adf_gen4_tl_slice_data_regs *slices, int count)
{
	for (int i = 0; i < count; i++) {
		slices[i].reg_tm_slice_util = lab_pick(name, stack, i, 5, 95);
		slices[i].reg_tm_slice_exec_cnt = slices[i].reg_tm_slice_util * 1000;
		lab_truth_ratio(name, socket_of_stack(stack), stack, i, slices[i].reg_tm_slice_util,
				1);
	}
}

static void __init qat_build(int stack)
{
	struct adf_gen4_tl_device_data_regs *r = &qat_devices[stack].sample.tl_device_data_regs;

	add_function(stack, 0, ADF_4XXX_PCI_DEVICE_ID);
	lab_truth("qat_numa_node", socket_of_stack(stack), stack, node_of_stack(stack));

	r->reg_tl_bw_in = qat_bandwidth("qat_bw_in_bytes", stack, 2500, 6000);
	r->reg_tl_bw_out = qat_bandwidth("qat_bw_out_bytes", stack, 500, 2400);
	r->reg_tl_pci_trans_cnt = lab_pick("qat partial", stack, 0, 50 * KILO, 400 * KILO);
	r->reg_tl_rd_cmpl_cnt = r->reg_tl_bw_out / 8;
	r->reg_tl_rd_lat_acc =
		qat_latency("qat_read_latency_ns", stack, 250, 500) * r->reg_tl_rd_cmpl_cnt;
	r->reg_tl_rd_lat_max = qat_latency("qat_max_read_latency_ns", stack, 900, 2500);
	r->reg_tl_ae_put_cnt = lab_pick("qat requests", stack, 0, 50 * KILO, 200 * KILO);
	r->reg_tl_gp_lat_acc =
		qat_latency("qat_request_latency_ns", stack, 5000, 15000) * r->reg_tl_ae_put_cnt;
	r->reg_tl_gp_lat_max = qat_latency("qat_max_request_latency_ns", stack, 30000, 80000);

	qat_load_slices("qat_util_cpr", stack, r->cpr_slices, qat_slices.cpr_cnt);
	qat_load_slices("qat_util_xlt", stack, r->xlt_slices, qat_slices.xlt_cnt);
	qat_load_slices("qat_util_dcpr", stack, r->dcpr_slices, qat_slices.dcpr_cnt);
	qat_load_slices("qat_util_pke", stack, r->pke_slices, qat_slices.pke_cnt);
	qat_load_slices("qat_util_ucs", stack, r->ucs_slices, qat_slices.ucs_cnt);
	qat_load_slices("qat_util_cph", stack, r->cph_slices, qat_slices.cph_cnt);
	qat_load_slices("qat_util_ath", stack, r->ath_slices, qat_slices.ath_cnt);
}

/* QAT: what the rest of the driver would do */

static int qat_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct qat_device *q = &qat_devices[stack_of(pdev)];
	char name[ADF_DEVICE_NAME_LENGTH];
	int err;

	hrtimer_init(&q->timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	q->timer.function = qat_write_sample;
	q->hw_data.fw_capabilities = TL_CAPABILITY_BIT;
	q->hw_data.num_rps = QAT_RING_PAIRS;
	q->hw_data.num_banks_per_vf = ADF_GEN4_NUM_BANKS_PER_VF;
	q->hw_data.ring_to_svc_map = ADF_GEN4_DEFAULT_RING_TO_SRV_MAP;
	adf_gen4_init_tl_data(&q->hw_data.tl_data);
	q->accel.hw_device = &q->hw_data;
	q->accel.accel_pci_dev.pci_dev = pdev;

	err = adf_tl_init(&q->accel) ?: adf_tl_start(&q->accel);
	if (err)
		return err;
	snprintf(name, sizeof(name), ADF_DEVICE_NAME_PREFIX ADF_4XXX_DEVICE_NAME "_%s",
		 pci_name(pdev));
	q->accel.debugfs_dir = debugfs_create_dir(name, NULL);
	adf_tl_dbgfs_add(&q->accel);
	return 0;
}

static int __init lab_qat_init(void)
{
	static const struct pci_device_id ids[] = { { PCI_VDEVICE(INTEL, ADF_4XXX_PCI_DEVICE_ID) },
						    {} };
	static struct pci_driver driver = {
		.name = ADF_4XXX_DEVICE_NAME,
		.id_table = ids,
		.probe = qat_probe,
		.driver.suppress_bind_attrs = true,
	};

	return lab_machine == &lab_spr ? pci_register_driver(&driver) : 0;
}

late_initcall(lab_qat_init);

/* This runs after the machine is built, and before other CPUs start or buses are scanned. */
static int __init add_accelerators(void)
{
	if (lab_machine != &lab_spr)
		return 0;
	for (int number = 0; number < IDX_DEVICES; number++)
		idx_build(number);
	for (int stack = 0; stack < STACKS; stack++)
		qat_build(stack);
	return 0;
}

early_initcall(add_accelerators);
