// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
// When a CPU leaves a cgroup, this adds what the CPU's counters have counted since it last did to
// that cgroup's account. It reads no structure of the kernel's, so it needs no BTF.

#include <linux/bpf.h>
// The helpers' header needs the types above.
#include <bpf/bpf_helpers.h>

#include "layout.h"

enum { ROOT_CGROUP = 1, MOVE_SLOTS = 64, SHARE_BITS = 20, LARGEST_ERRNO = 4095 };

// The loader sets this, and the sizes of the maps that depend on it.
const volatile __u32 columns = 1;

struct cpu_state {
  __u64 booked_at;  // It is 0 on a CPU that is not watched.
  __u64 bank;
  __u64 counts[MOST_COLUMNS];
  __u64 empty_account[1 + MOST_COLUMNS];
};

struct move {
  __u64 task;
  __u64 at;
};

struct {
  __uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
  __uint(key_size, sizeof(__u32));
  __uint(value_size, sizeof(__u32));
} counters SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, struct cpu_state);
} cpu_states SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, struct program_status);
} status SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, MOVE_SLOTS);
  __type(key, __u32);
  __type(value, struct move);
} moves SEC(".maps");

// There are two banks. The CPUs write to one while the loader empties the other.
struct accounts_map {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(key_size, sizeof(struct account_key));
  __uint(value_size, sizeof(__u64));
} accounts_0 SEC(".maps"), accounts_1 SEC(".maps");

struct lineages_map {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(key_size, sizeof(__u64));
  __uint(value_size, sizeof(struct lineage));
} lineages_0 SEC(".maps"), lineages_1 SEC(".maps");

static __always_inline void* only_entry(void* map) {
  const __u32 first = 0;
  return bpf_map_lookup_elem(map, &first);
}

static __always_inline struct move* move_slot(__u64 task) {
  const __u32 slot = (task * 0x9e3779b97f4a7c15ULL >> 32) % MOVE_SLOTS;
  return bpf_map_lookup_elem(&moves, &slot);
}

// A cgroup can be gone before anyone looks, so its ancestors are noted while it runs.
static __always_inline int note_lineage(void* lineages, __u64 cgroup, struct program_status* all) {
  if (bpf_map_lookup_elem(lineages, &cgroup)) return 1;
  struct lineage lineage = {};
  for (int level = 0; level < MOST_LEVELS; ++level) {
    lineage.ids[level] = bpf_get_current_ancestor_cgroup_id(level + 1);
    if (lineage.ids[level] == cgroup) break;
  }
  if (bpf_map_update_elem(lineages, &cgroup, &lineage, BPF_NOEXIST) == 0) {
    __sync_fetch_and_add(&all->lineages, 1);
  }
  return bpf_map_lookup_elem(lineages, &cgroup) != NULL;
}

static __always_inline __u64* account_in(void* accounts, void* lineages, struct account_key* key,
                                         struct cpu_state* state, struct program_status* all) {
  __u64* account = bpf_map_lookup_elem(accounts, key);
  if (account) return account;
  if (note_lineage(lineages, key->cgroup, all) &&
      bpf_map_update_elem(accounts, key, state->empty_account, BPF_NOEXIST) == 0) {
    __sync_fetch_and_add(&all->accounts, 1);
    return bpf_map_lookup_elem(accounts, key);
  }
  __sync_fetch_and_add(&all->refused, 1);
  return NULL;
}

// A task that was moved while it ran has spent only the end of the interval in its new cgroup. This
// gives that share, in units of 2^-SHARE_BITS, or 0 if the interval is all the cgroup's.
static __always_inline __u64 share_since_move(const struct cpu_state* state,
                                              const struct program_status* all, __u64 now) {
  if (all->moved_at <= state->booked_at) return 0;
  const __u64 task = bpf_get_current_task();
  const struct move* move = move_slot(task);
  if (!move || move->task != task) return 0;
  const __u64 at = move->at;
  if (at <= state->booked_at || at > now) return 0;
  return (((now - at) << SHARE_BITS) / (now - state->booked_at)) | 1;
}

static __always_inline __u64 part_of(__u64 amount, __u64 share) {
  return share ? amount * share >> SHARE_BITS : amount;
}

// Ends the interval on this CPU. The root, which has the idle task, gets no account.
static __always_inline void book(struct cpu_state* state, __u64 cgroup) {
  struct program_status* all = only_entry(&status);
  if (!all) return;
  struct account_key key = {cgroup, bpf_get_smp_processor_id()};
  const __u64 now = bpf_ktime_get_ns();
  __u64* account = NULL;
  __u64 share = 0;
  if (cgroup != ROOT_CGROUP && state->booked_at != 0) {
    account = state->bank ? account_in(&accounts_1, &lineages_1, &key, state, all)
                          : account_in(&accounts_0, &lineages_0, &key, state, all);
    share = share_since_move(state, all, now);
  }
  if (account) account[0] += part_of(now - state->booked_at, share);
  state->booked_at = now;

#pragma clang loop unroll(disable)
  for (__u32 column = 0; column < MOST_COLUMNS; ++column) {
    if (column >= columns) break;
    const __u64 count = bpf_perf_event_read(&counters, key.cpu * columns + column);
    if (count >= (__u64)-LARGEST_ERRNO) continue;
    if (account) account[1 + column] += part_of(count - state->counts[column], share);
    state->counts[column] = count;
  }
}

// The current task is still the one that leaves the CPU.
SEC("perf_event")
int on_switch(void* context) {
  struct cpu_state* state = only_entry(&cpu_states);
  if (state) book(state, bpf_get_current_cgroup_id());
  return 0;  // No sample is written.
}

// The loader runs this on each CPU, for the task that never leaves it. A switch has interrupts off,
// so once this has run, the CPU is done with its old bank.
SEC("raw_tp")
int flush(struct bpf_raw_tracepoint_args* context) {
  struct cpu_state* state = only_entry(&cpu_states);
  if (!state) return 0;
  book(state, bpf_get_current_cgroup_id());
  state->bank = context->args[0];
  return 0;
}

SEC("raw_tp/cgroup_attach_task")
int on_move(struct bpf_raw_tracepoint_args* context) {
  const __u64 task = context->args[2];
  struct cpu_state* state = only_entry(&cpu_states);
  struct program_status* all = only_entry(&status);
  struct move* move = move_slot(task);
  if (!state || !all || !move) return 0;
  if (task != bpf_get_current_task()) {
    *move = (struct move){task, all->moved_at = bpf_ktime_get_ns()};
  } else if (state->booked_at != 0) {
    book(state, ROOT_CGROUP);  // What came before is not the new cgroup's.
  }
  return 0;
}

static __always_inline int note_change(void) {
  struct program_status* all = only_entry(&status);
  if (all) __sync_fetch_and_add(&all->cgroup_changes, 1);
  return 0;
}

SEC("raw_tp/cgroup_mkdir")
int on_mkdir(void* context) { return note_change(); }

SEC("raw_tp/cgroup_rmdir")
int on_rmdir(void* context) { return note_change(); }

// The kernel lets only a program with such a licence read perf events.
char LICENSE[] SEC("license") = "Dual BSD/GPL";
