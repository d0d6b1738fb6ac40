#include "collectors/opener/separation.h"

#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <thread>
#include <utility>

#include "collectors/base/file.h"
#include "collectors/base/text.h"
#include "collectors/host/linux_host.h"
#include "collectors/opener/bpf/bpf_accounts.h"
#include "collectors/opener/capabilities.h"
#include "collectors/opener/engine/linux_registers.h"
#include "collectors/opener/guarded_opener.h"
#include "collectors/opener/opener_server.h"
#include "collectors/opener_client/opener_client.h"

namespace pmu {
namespace {

constexpr const char* kJournalFolder = "/run/pmu-exporter";
constexpr Duration kLongestGoodbye = std::chrono::seconds{5};

/// Debian's level 3 refuses CAP_PERFMON, and kernels before 5.8 do not know it.
bool perf_needs_sys_admin() {
  const auto text = read_bytes("/proc/sys/kernel/perf_event_paranoid", 64);
  const int paranoid = parse_int(text.value_or("")).value_or(2);
  return paranoid >= 3 || (paranoid > 0 && !has_capability(CAP_PERFMON));
}

bool may_load_bpf() { return has_capability(CAP_BPF) || has_capability(CAP_SYS_ADMIN); }

std::vector<int> capabilities_for(const PrivilegeNeeds& needs, bool for_perf) {
  std::vector<int> kept{CAP_PERFMON, CAP_DAC_READ_SEARCH};
  if (for_perf || needs.direct) kept.insert(kept.end(), {CAP_SYS_ADMIN, CAP_DAC_OVERRIDE});
  if (needs.direct) kept.push_back(CAP_SYS_RAWIO);
  if (needs.bpf) kept.push_back(has_capability(CAP_BPF) ? CAP_BPF : CAP_SYS_ADMIN);
  return kept;
}

/// Leaves the opener with nothing that it does not need.
Result<void> confine_opener(const OpenerChannels& channels, const std::vector<int>& capabilities) {
  // It must outlive its parent, to give the counters back, so it ends only when the channel does.
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGUSR1, SIGUSR2, SIGALRM}) {
    std::signal(signal, SIG_IGN);
  }
  ::prctl(PR_SET_NAME, "pmu-opener");
  ::prctl(PR_SET_DUMPABLE, 0);
  const int registers = channels.registers.descriptor();
  const int descriptors = channels.descriptors.descriptor();
  const int last = std::max(registers, descriptors);
  for (int inherited = STDERR_FILENO + 1; inherited < last; ++inherited) {
    if (inherited != registers && inherited != descriptors) ::close(inherited);
  }
  ::closefrom(last + 1);

  return keep_only_capabilities(capabilities);
}

[[noreturn]] void run_opener(OpenerChannels& channels, const PrivilegeNeeds& needs,
                             const std::vector<int>& capabilities) {
  if (!confine_opener(channels, capabilities)) std::_Exit(EXIT_FAILURE);
  // Where the privilege comes from the binary's file, whoever ran it chooses no path.
  const std::string sysfs = ::getauxval(AT_SECURE) != 0 ? "/sys" : needs.sysfs;
  LocalOpener local;
  // Always the real /proc: on another processor the same addresses are other registers.
  LinuxHost host{local, {.sysfs = sysfs}};
  host.raise_descriptor_limit();
  GuardedOpener guarded{local, sysfs};
  const AccountsOpener accounts = needs.bpf ? open_bpf_accounts : AccountsOpener{};
  const std::jthread descriptors{
      [&] { serve_descriptors(channels.descriptors, guarded, accounts); }};
  {
    direct::LinuxRegisters registers{{.sys = sysfs}};
    direct::Engine engine{host, registers, kJournalFolder};
    serve_registers(channels.registers, needs.direct ? &engine : nullptr, host);
  }
  // The engine has given the counters back, and a call that is stuck is not worth waiting for.
  std::_Exit(EXIT_SUCCESS);
}

}  // namespace

Separation::Separation()
    : direct_(std::in_place,
              Error{Reason::kPermissionDenied,
                    "pmu-exporter started without direct access, and a reload cannot add it",
                    "restart pmu-exporter"}) {}

Result<std::unique_ptr<Separation>> Separation::start(const PrivilegeNeeds& needs) {
  std::unique_ptr<Separation> separation{new Separation};
  const bool for_perf = needs.serves && has_capability(CAP_SYS_ADMIN) && perf_needs_sys_admin();
  const bool for_bpf = needs.serves && needs.bpf && may_load_bpf();
  separation->opens_for_us_ = needs.serves && (for_perf || needs.direct);
  if (for_perf || for_bpf || needs.direct) {
    auto started = separation->start_opener(needs, capabilities_for(needs, for_perf));
    if (!started) return started.error();
  }
  if (for_bpf) {
    separation->accounts_ = std::bind_front(&OpenerClient::open_accounts, separation->client_);
  } else if (needs.serves && may_load_bpf()) {
    separation->accounts_ = [](const AccountsShape& /*shape*/) {
      return Error{Reason::kPermissionDenied,
                   "pmu-exporter started without BPF, and a reload cannot add it",
                   "restart pmu-exporter"};
    };
  } else {
    separation->accounts_ = open_bpf_accounts;
  }
  if (needs.serves) {
    auto dropped = keep_only_capabilities({CAP_PERFMON, CAP_NET_BIND_SERVICE, CAP_DAC_READ_SEARCH});
    if (!dropped) return dropped.error();
  }
  return separation;
}

Result<void> Separation::start_opener(const PrivilegeNeeds& needs,
                                      const std::vector<int>& capabilities) {
  auto ends = OpenerChannels::make_pair();
  if (!ends) return ends.error();
  const pid_t child = ::fork();
  if (child < 0) return system_error(errno, "start the opener");
  if (child == 0) run_opener(ends->second, needs, capabilities);
  opener_ = child;
  client_ = std::make_shared<OpenerClient>(std::move(ends->first), needs.sysfs,
                                           LocalOpener{}.privileges());
  if (needs.direct) direct_.emplace(client_);
  return {};
}

void Separation::end_opener() {
  if (opener_ == 0) return;
  client_->channels().registers.finish();
  // An opener that is stuck is left to finish alone: killed, it would give nothing back.
  const bool gone = client_->channels().registers.hung_up(kLongestGoodbye);
  ::waitpid(std::exchange(opener_, 0), nullptr, gone ? 0 : WNOHANG);
}

DescriptorOpener* Separation::descriptors() { return opens_for_us_ ? client_.get() : nullptr; }

bool Separation::opener_died() const { return client_ && client_->channels().registers.hung_up(); }

}  // namespace pmu
