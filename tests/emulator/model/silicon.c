// SPDX-License-Identifier: GPL-2.0
/* Start-up, the clock, counters, the register table, and the MSR hooks. */
#include <linux/bitmap.h>
#include <linux/hash.h>
#include <linux/smp.h>
#include <asm/apic.h>
#include <asm/cmdline.h>
#include <asm/io.h>
#include <asm/x86_init.h>
#include "lab.h"

const struct lab_machine *lab_machine;
unsigned int lab_seed, lab_cores, lab_threads, lab_nodes_per_socket, lab_platform_socket;
bool lab_umc_fix, lab_hsmp;
u64 lab_tsc_hz;
u32 (*lab_pmc_msr)(u32 index);
struct lab_activity lab_activity;
struct lab_log_entry lab_log[LAB_LOG_SIZE];
struct lab_box *lab_boxes;

/* The machine is built before the allocators are up. */
#define POOL_TAKE(pool, used)                     \
	({                                        \
		BUG_ON(used == ARRAY_SIZE(pool)); \
		&pool[used++];                    \
	})

static struct lab_reg regs[16384];
static struct lab_counter counters[6144];
static struct lab_box boxes[640];
static unsigned int regs_used, counters_used, boxes_used;

#define HASH_BITS_USED 13
static struct lab_reg *buckets[1 << HASH_BITS_USED];

/* Not a queued lock: virtual CPUs get descheduled, and a queue would stall. */
static int locked;
static u64 now;

unsigned long lab_lock(void)
{
	unsigned long flags;

	raw_local_irq_save(flags);
	while (xchg(&locked, 1))
		cpu_relax();
	now = max(now, mul_u64_u64_div_u64(rdtsc(), NSEC_PER_SEC, lab_tsc_hz));
	return flags;
}

void lab_unlock(unsigned long flags)
{
	smp_store_release(&locked, 0);
	raw_local_irq_restore(flags);
}

/* Counters */

static u64 counter_mask(const struct lab_counter *c)
{
	return GENMASK_ULL(c->width - 1, 0);
}

struct lab_counter *lab_counter(int width, u64 rate)
{
	struct lab_counter *c = POOL_TAKE(counters, counters_used);

	c->width = width;
	c->rate = rate;
	return c;
}

u64 lab_counter_read(struct lab_counter *c)
{
	u64 seconds = (now - c->stamp) / NSEC_PER_SEC, ns = (now - c->stamp) % NSEC_PER_SEC;
	u64 billionths = c->rate % NSEC_PER_SEC * ns + c->fraction;
	u64 counts = c->rate * seconds + c->rate / NSEC_PER_SEC * ns + billionths / NSEC_PER_SEC;

	if (counts > counter_mask(c) - c->value) {
		c->overflowed = true;
		if (c->saturates)
			counts = counter_mask(c) - c->value;
	}
	c->value = (c->value + counts) & counter_mask(c);
	c->fraction = billionths % NSEC_PER_SEC;
	c->stamp = now;
	return c->value;
}

void lab_counter_write(struct lab_counter *c, u64 value)
{
	lab_counter_read(c);
	c->value = value & counter_mask(c);
	c->skipped = 0;
}

void lab_counter_set_rate(struct lab_counter *c, u64 rate)
{
	lab_counter_read(c);
	c->rate = rate;
}

static void skip_to(struct lab_counter *c, u64 counts_left)
{
	u64 before = lab_counter_read(c);

	if (c->saturates && c->overflowed)
		return; /* It is at its end already. */
	c->value = -counts_left & counter_mask(c);
	c->skipped += c->value - before;
}

/*
 * Running counters wrap after @milliseconds and stopped ones soon after they
 * are started. The 64-bit counters never wrap in practice, so they stay.
 */
void lab_near_wrap(unsigned int milliseconds)
{
	for (struct lab_counter *c = counters; c < counters + counters_used; c++) {
		if (c->width == 64)
			continue;
		if (c->rate)
			skip_to(c, max(c->rate * milliseconds / 1000, 1ULL));
		else if (c->programmable)
			skip_to(c, 50000);
	}
}

/* Registers */

#define MSR_BLOCK      0x4000
#define AMD_MSRS       0xc0000000
#define AMD_MODEL_MSRS 0xc0010000
static DECLARE_BITMAP(modelled_msrs, 3 * MSR_BLOCK);

static int msr_slot(u32 msr)
{
	if (msr < MSR_BLOCK)
		return msr;
	if (msr - AMD_MSRS < MSR_BLOCK)
		return msr - AMD_MSRS + MSR_BLOCK;
	if (msr - AMD_MODEL_MSRS < MSR_BLOCK)
		return msr - AMD_MODEL_MSRS + 2 * MSR_BLOCK;
	return -1;
}

static bool msr_is_modelled(u32 msr)
{
	int slot = msr_slot(msr);

	return slot >= 0 && test_bit(slot, modelled_msrs);
}

void lab_msr_range(u32 first, u32 last)
{
	bitmap_set(modelled_msrs, msr_slot(first), last - first + 1);
}

struct lab_reg *lab_find(u64 addr)
{
	struct lab_reg *reg = buckets[hash_64(addr, HASH_BITS_USED)];

	while (reg && reg->addr != addr)
		reg = reg->next;
	return reg;
}

struct lab_reg *lab_reg(u64 addr, int size, u64 value)
{
	struct lab_reg **bucket = &buckets[hash_64(addr, HASH_BITS_USED)];
	struct lab_reg *reg = POOL_TAKE(regs, regs_used);

	WARN(lab_find(addr), "lab: two registers at %#llx\n", addr);
	*reg = (struct lab_reg){ .addr = addr, .size = size, .value = value, .next = *bucket };
	*bucket = reg;
	if (lab_is_msr(addr))
		lab_msr_range(addr, addr);
	return reg;
}

struct lab_reg *lab_const(u64 addr, int size, u64 value)
{
	struct lab_reg *reg = lab_reg(addr, size, value);

	reg->readonly = true;
	return reg;
}

struct lab_reg *lab_counter_reg(u64 addr, struct lab_counter *c)
{
	struct lab_reg *reg = lab_reg(addr, 8, 0);

	reg->counter = c;
	return reg;
}

/* Like the real ones, free-running counters have been counting for a while. */
struct lab_reg *lab_free_running(u64 addr, int width, u64 rate)
{
	struct lab_reg *reg = lab_counter_reg(addr, lab_counter(width, rate));

	reg->readonly = true;
	reg->counter->value =
		min(rate * 1000, lab_pick("start", addr, 0, 1, counter_mask(reg->counter) / 4));
	return reg;
}

void lab_alias(u64 addr, u64 original)
{
	lab_counter_reg(addr, lab_find(original)->counter)->readonly = true;
}

static u64 reg_read(struct lab_reg *reg)
{
	if (reg->read)
		return reg->read(reg);
	return reg->counter ? lab_counter_read(reg->counter) : reg->value;
}

static int reg_write(struct lab_reg *reg, u64 value)
{
	if (reg->readonly)
		return -EIO;
	if (reg->write)
		return reg->write(reg, value);
	if (reg->counter)
		lab_counter_write(reg->counter, value);
	else
		reg->value = value;
	return 0;
}

static void log_write(u64 addr, const struct lab_reg *reg, u64 value, bool refused)
{
	lab_activity.writes[lab_space_of(addr)]++;
	lab_log[lab_activity.logged++ % LAB_LOG_SIZE] = (struct lab_log_entry){
		.time = now,
		.addr = addr,
		.value = value,
		.reg = reg,
		.cpu = raw_smp_processor_id(),
		.refused = refused,
	};
}

/* PCI and MMIO space: byte addressed, and the gaps read as zero. */

static struct lab_reg *find_covering(u64 addr)
{
	struct lab_reg *reg = lab_find(addr & ~3ULL) ?: lab_find((addr & ~3ULL) - 4);

	return reg && addr < reg->addr + reg->size ? reg : NULL;
}

u64 lab_bus_read(u64 addr, int size)
{
	unsigned long flags = lab_lock();
	u64 value = 0;

	lab_activity.reads[lab_space_of(addr)]++;
	for (int done = 0, n; done < size; done += n) {
		struct lab_reg *reg = find_covering(addr + done);
		int skip = reg ? addr + done - reg->addr : (addr + done) % 4;

		n = min(size - done, (reg ? reg->size : 4) - skip);
		if (reg)
			value |= (reg_read(reg) >> 8 * skip & GENMASK_ULL(8 * n - 1, 0))
				 << 8 * done;
	}
	lab_unlock(flags);
	return value;
}

void lab_bus_write(u64 addr, int size, u64 value)
{
	unsigned long flags = lab_lock();
	bool refused = true;

	for (int done = 0, n; done < size; done += n) {
		struct lab_reg *reg = find_covering(addr + done);
		int skip = reg ? addr + done - reg->addr : (addr + done) % 4;
		u64 mask, kept;

		n = min(size - done, (reg ? reg->size : 4) - skip);
		if (!reg)
			continue;
		mask = GENMASK_ULL(8 * n - 1, 0) << 8 * skip;
		kept = n == reg->size ? 0 : reg_read(reg) & ~mask;
		if (!reg_write(reg, kept | (value >> 8 * done << 8 * skip & mask)))
			refused = false;
	}
	lab_activity.refused += refused;
	log_write(addr, find_covering(addr), value, refused);
	lab_unlock(flags);
}

/* MSR space */

struct lab_reg *lab_find_msr(int cpu, u32 msr)
{
	return lab_find(LAB_CPU_MSR(cpu, msr)) ?: lab_find(LAB_PKG_MSR(lab_socket_of(cpu), msr));
}

static int read_msr_on(int cpu, u32 msr, u64 *value)
{
	unsigned long flags = lab_lock();
	struct lab_reg *reg = lab_find_msr(cpu, msr);

	*value = reg ? reg_read(reg) : 0;
	if (reg)
		lab_activity.reads[lab_space_of(reg->addr)]++;
	else
		lab_activity.refused++;
	lab_unlock(flags);
	return reg ? 0 : -EIO;
}

int lab_rdmsr(u32 msr, u64 *value)
{
	return msr_is_modelled(msr) ? read_msr_on(raw_smp_processor_id(), msr, value) : LAB_PASS;
}

int lab_wrmsr(u32 msr, u64 value)
{
	struct lab_reg *reg;
	unsigned long flags;
	int cpu, err;

	if (!msr_is_modelled(msr))
		return LAB_PASS;
	flags = lab_lock();
	cpu = raw_smp_processor_id();
	reg = lab_find_msr(cpu, msr);
	err = reg ? reg_write(reg, value) : -EIO;
	lab_activity.refused += !!err;
	log_write(reg ? reg->addr : LAB_CPU_MSR(cpu, msr), reg, value, err);
	lab_unlock(flags);
	return err;
}

int lab_rdpmc_on(int cpu, u32 index, u64 *value)
{
	return read_msr_on(cpu, lab_pmc_msr(index), value);
}

int lab_rdpmc(u32 index, u64 *value)
{
	return lab_machine ? lab_rdpmc_on(raw_smp_processor_id(), index, value) : LAB_PASS;
}

/* Boxes */

struct lab_box *lab_box(const struct lab_unit *unit, int socket, int index)
{
	struct lab_box *box = POOL_TAKE(boxes, boxes_used);

	*box = (struct lab_box){ .unit = unit, .socket = socket, .index = index };
	for (int i = 0; i < unit->counters; i++) {
		box->ctr[i] = lab_counter(unit->width, 0);
		box->ctr[i]->programmable = true;
	}
	if (lab_boxes)
		box[-1].next = box;
	else
		lab_boxes = box;
	return box;
}

u64 lab_box_rate(const struct lab_box *box, u64 control, u64 filter)
{
	const struct lab_unit *unit = box->unit;
	u64 event = control & unit->event_mask, rate = LAB_UNKNOWN;

	filter &= unit->filter_mask ? unit->filter_mask(event) : 0;
	if (unit->rate)
		rate = unit->rate(box, event, filter);
	if (rate == LAB_UNKNOWN)
		rate = lab_arbitrary_rate(unit->name, box->socket, box->index, event, filter);
	return rate;
}

struct lab_reg *lab_box_reg(struct lab_box *box, u64 addr, int size, const char *role, int index,
			    int (*write)(struct lab_reg *, u64))
{
	struct lab_reg *reg = lab_reg(addr, size, 0);

	reg->owner = box;
	reg->unit = box->unit->name;
	reg->box = box->index;
	reg->role = role;
	reg->index = index;
	reg->write = write;
	return reg;
}

struct lab_reg *lab_box_counter_reg(struct lab_box *box, u64 addr, int index)
{
	struct lab_reg *reg = lab_box_reg(box, addr, 8, "ctr", index, NULL);

	reg->counter = box->ctr[index];
	return reg;
}

/* Start-up */

#define PM_TIMER_PORT 0x608
#define PM_TIMER_HZ   3579545

static u32 __init sample_clocks(u64 *tsc)
{
	u64 best = U64_MAX;
	u32 pm_timer = 0;

	for (int i = 0; i < 16; i++) {
		u64 before = rdtsc();
		u32 ticks = inl(PM_TIMER_PORT);
		u64 spent = rdtsc() - before;

		if (spent < best) {
			best = spent;
			*tsc = before;
			pm_timer = ticks;
		}
	}
	return pm_timer;
}

/*
 * The guest's TSC is the host's. A real part's TSC runs at a multiple of
 * 100 MHz and tools rely on that, so the guest takes the nearest multiple as
 * its definition of time.
 */
static u64 __init nominal_tsc_hz(void)
{
	u64 start_tsc, tsc;
	u32 start = sample_clocks(&start_tsc), ticks;

	do
		ticks = (sample_clocks(&tsc) - start) & 0xffffff;
	while (ticks < PM_TIMER_HZ / 50);
	return DIV_ROUND_CLOSEST((tsc - start_tsc) * PM_TIMER_HZ / ticks, 100 * MEGA) * 100 * MEGA;
}

static unsigned long tsc_khz_of_lab(void)
{
	return lab_tsc_hz / KILO;
}

static unsigned int __init option(const char *name, unsigned int value)
{
	char text[16];

	if (cmdline_find_option(boot_command_line, name, text, sizeof(text)) > 0)
		WARN_ON(kstrtouint(text, 0, &value));
	return value;
}

static int __init lab_setup(char *name)
{
	static const struct lab_machine *const machines[] __initconst = {
		&lab_icx, &lab_clx, &lab_hsx, &lab_spr, &lab_gnr, &lab_zen3, &lab_zen4, &lab_zen5,
	};

	lab_seed = option("lab.seed", 0);
	lab_cores = option("lab.cores", 2);
	lab_threads = option("lab.threads", 2);
	lab_nodes_per_socket = option("lab.nodes_per_socket", 1);
	lab_platform_socket = option("lab.platform_socket", 0);
	lab_umc_fix = option("lab.umc_fix", 1);
	lab_hsmp = option("lab.hsmp", 0);
	BUG_ON(lab_cpus() > LAB_MAX_CPUS);

	lab_tsc_hz = nominal_tsc_hz();
	x86_platform.calibrate_tsc = tsc_khz_of_lab;
	x86_platform.calibrate_cpu = tsc_khz_of_lab;
	setup_force_cpu_cap(X86_FEATURE_TSC_KNOWN_FREQ);
	lapic_timer_period = NSEC_PER_SEC / HZ; /* QEMU's APIC timer counts nanoseconds */

	for (int i = 0; i < ARRAY_SIZE(machines); i++)
		if (!strcmp(name, machines[i]->name))
			lab_machine = machines[i];
	BUG_ON(!lab_machine);
	lab_workload_init();
	lab_machine->build();
	return 0;
}

early_param("lab.machine", lab_setup);
