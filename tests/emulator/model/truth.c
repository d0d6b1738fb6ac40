// SPDX-License-Identifier: GPL-2.0
/* The files in /sys/kernel/debug/lab; README.md gives their formats. */
#include <linux/debugfs.h>
#include <linux/seq_file.h>
#include <linux/uaccess.h>
#include "lab.h"

static struct fact {
	const char *name;
	s16 socket, index, sub;
	u64 value, divisor;
} facts[4096];

static int facts_used;

void lab_truth_ratio(const char *name, int socket, int index, int sub, u64 value, u64 divisor)
{
	BUG_ON(facts_used == ARRAY_SIZE(facts));
	facts[facts_used++] = (struct fact){ name, socket, index, sub, value, divisor };
}

static int truth_show(struct seq_file *out, void *unused)
{
	for (const struct fact *f = facts; f < facts + facts_used; f++) {
		seq_printf(out, "%s %d ", f->name, f->socket);
		if (f->index < 0)
			seq_putc(out, '-');
		else
			seq_printf(out, "%d", f->index);
		if (f->sub >= 0)
			seq_printf(out, ".%d", f->sub);
		seq_printf(out, " %llu", f->value / f->divisor);
		if (f->value % f->divisor)
			seq_printf(out, ".%09llu",
				   mul_u64_u64_div_u64(f->value % f->divisor, GIGA, f->divisor));
		seq_putc(out, '\n');
	}
	return 0;
}

static int running_show(struct seq_file *out, void *unused)
{
	for (const struct lab_box *box = lab_boxes; box; box = box->next)
		for (int i = 0; i < LAB_BOX_COUNTERS; i++)
			if (box->ctr[i] && box->ctr[i]->rate)
				seq_printf(out, "%s %d %d %d %#llx %#llx %llu\n", box->unit->name,
					   box->socket, box->index, i, box->ctl[i], box->filter,
					   box->ctr[i]->rate);
	return 0;
}

static const char *const space_names[LAB_SPACES] = { "cpu_msr", "package_msr", "pci", "mmio" };

static int accesses_show(struct seq_file *out, void *unused)
{
	for (int i = 0; i < LAB_SPACES; i++)
		seq_printf(out, "%s_reads %llu\n%s_writes %llu\n", space_names[i],
			   lab_activity.reads[i], space_names[i], lab_activity.writes[i]);
	seq_printf(out, "refused %llu\n", lab_activity.refused);
	return 0;
}

static void show_write(struct seq_file *out, const struct lab_log_entry *e)
{
	enum lab_space space = lab_space_of(e->addr);
	u32 low = e->addr;

	seq_printf(out, "%llu %d %s ", e->time, e->cpu, space_names[space]);
	if (space == LAB_SPACE_PCI)
		seq_printf(out, "%02x:%02x.%x+%#x", low >> 20, low >> 15 & 31, low >> 12 & 7,
			   low & 0xfff);
	else
		seq_printf(out, "%#x", low);
	seq_printf(out, " %#llx ", e->value);
	if (e->refused)
		seq_puts(out, "refused");
	else if (e->reg && e->reg->unit)
		seq_printf(out, "%s.%d.%s", e->reg->unit, e->reg->box, e->reg->role);
	else
		seq_putc(out, '-');
	if (!e->refused && e->reg && e->reg->unit && e->reg->index >= 0)
		seq_printf(out, "%d", e->reg->index);
	seq_putc(out, '\n');
}

static int writes_show(struct seq_file *out, void *unused)
{
	u64 end = lab_activity.logged;

	for (u64 i = end - min_t(u64, end, LAB_LOG_SIZE); i < end && !seq_has_overflowed(out); i++)
		show_write(out, &lab_log[i % LAB_LOG_SIZE]);
	return 0;
}

static u64 last_answer;

static int rate_show(struct seq_file *out, void *unused)
{
	seq_printf(out, "%llu\n", last_answer);
	return 0;
}

static int ask_rate(const char *text)
{
	char unit[24], control[24], filter[24] = "0";
	u64 control_value, filter_value;
	int socket, index;

	if (sscanf(text, "%23s %d %d %23s %23s", unit, &socket, &index, control, filter) < 4 ||
	    kstrtou64(control, 0, &control_value) || kstrtou64(filter, 0, &filter_value))
		return -EINVAL;
	for (const struct lab_box *box = lab_boxes; box; box = box->next) {
		if (box->socket == socket && box->index == index &&
		    !strcmp(box->unit->name, unit)) {
			last_answer = lab_box_rate(box, control_value, filter_value);
			return 0;
		}
	}
	return -ENODEV;
}

static int run_command(const char *text)
{
	unsigned long flags = lab_lock();
	unsigned int milliseconds, percent;
	int err = 0;

	if (sysfs_streq(text, "clear"))
		lab_activity = (struct lab_activity){};
	else if (sscanf(text, "wrap %u", &milliseconds) == 1)
		lab_near_wrap(milliseconds);
	else if (sscanf(text, "load %u", &percent) == 1 && percent)
		lab_set_load(percent);
	else
		err = -EINVAL;
	lab_unlock(flags);
	return err;
}

static const struct lab_file {
	const char *name;
	int (*show)(struct seq_file *out, void *unused);
	int (*store)(const char *text);
} files[] = {
	{ "truth", truth_show },	 { "running", running_show },
	{ "accesses", accesses_show },	 { "writes", writes_show },
	{ "rate", rate_show, ask_rate }, { "control", NULL, run_command },
};

static int file_open(struct inode *inode, struct file *file)
{
	const struct lab_file *f = inode->i_private;

	if ((file->f_mode & FMODE_READ && !f->show) || (file->f_mode & FMODE_WRITE && !f->store))
		return -EACCES;
	return single_open_size(file, f->show, NULL, 128 * 1024);
}

static ssize_t file_write(struct file *file, const char __user *data, size_t size, loff_t *pos)
{
	const struct lab_file *f = file_inode(file)->i_private;
	char text[128] = "";

	if (size >= sizeof(text))
		return -EINVAL;
	if (copy_from_user(text, data, size))
		return -EFAULT;
	return f->store(text) ?: size;
}

/* Under lockdown, debugfs opens only files that are read-only and read. */
static int __init create_files(void)
{
	static const struct file_operations ops = {
		.open = file_open,
		.read = seq_read,
		.write = file_write,
		.release = single_release,
	};
	struct dentry *dir = debugfs_create_dir("lab", NULL);

	for (const struct lab_file *f = files; f < files + ARRAY_SIZE(files); f++)
		debugfs_create_file(f->name, (f->show ? 0444 : 0) | (f->store ? 0200 : 0), dir,
				    (void *)f, &ops);
	return 0;
}

late_initcall(create_files);
