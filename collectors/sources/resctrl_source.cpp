#include "collectors/sources/resctrl_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "collectors/base/text.h"
#include "collectors/host/resctrl.h"

namespace pmu {
namespace {

/// Members are read a moment before their group, so what is left for the group can dip by what they
/// move in that moment: this much in 10 ms at the most.
constexpr std::uint64_t kLargestDip = std::uint64_t{1} << 30;

Result<std::uint64_t> read_number(Host& host, const std::string& path) {
  const auto content = host.read_file(path);
  if (!content) return content.error();
  const std::string_view text = trim(*content);
  if (const auto number = parse_unsigned(text)) return *number;
  const std::string message = printable(fmt::format("{} reads '{}'", path, text.substr(0, 32)));
  if (text != "Unavailable" && text != "Unassigned") return Error{Reason::kReadFailed, message};
  return Error{Reason::kBusy, message,
               "the hardware has no counter on this group now; with fewer groups, each keeps one"};
}

bool is_removed(const Result<std::uint64_t>& read) {
  return !read && read.error().reason == Reason::kNotPresent;
}

/// A monitoring group can be so for good on a cache that it never uses, which is no failure.
bool is_silent(const Result<std::uint64_t>& read) {
  return !read && read.error().reason == Reason::kBusy;
}

class ResctrlSource final : public Source {
 public:
  ResctrlSource(Host& host, const SourceSpec& spec, const ResctrlSpec& kind)
      : host_(host), address_(kind.folder), counter_(spec.counters.at(0)), opened_at_(host.now()) {}

  Result<void> read(Reading& reading) override {
    // While a file has no number its counter may be reset, so the next number is only a baseline.
    const auto before = std::exchange(highest_, std::nullopt);
    const auto members = resctrl_members(host_, address_);
    std::vector<std::string> silent;
    const auto theirs = sum_of(members, silent);
    if (!theirs) return theirs.error();
    const auto whole = read_number(host_, file_in(address_));
    absence_.reset();
    if (is_removed(whole))
      absence_ = {Reason::kNotPresent, printable(address_ + " has been removed")};
    if (is_silent(whole)) absence_ = whole.error();
    if (!whole && !absence_) return whole.error();
    for (const std::string& member : silent) {
      if (read_number(host_, file_in(member))) return has_a_counter_again(member);
    }

    const std::uint64_t own = absence_ ? 0 : *whole - std::min(*theirs, *whole);
    if (!absence_ && !counter_.level) {
      const std::uint64_t last = before.value_or(own);
      if (own + (members.empty() ? 0 : kLargestDip) < last) {
        return Error{Reason::kReadFailed, printable(file_in(address_) + " went backwards")};
      }
      // The kernel hides a group's own "Unavailable" behind its members' numbers.
      if (!members.empty() && last < kLargestDip && own >= last + kLargestDip) {
        return has_a_counter_again(address_);
      }
      highest_ = std::max(own, last);
      count_ += *highest_ - last;
    }
    reading.enabled = reading.running = host_.now() - opened_at_;
    reading.values.assign(
        1, {.count = count_, .level = static_cast<double>(own), .present = !absence_});
    return {};
  }

  std::optional<Error> shortfall() const override { return absence_; }

 private:
  std::string file_in(const std::string& folder) const { return folder + "/" + counter_.path; }

  Error has_a_counter_again(const std::string& folder) const {
    return {Reason::kBusy, printable(file_in(folder) + " may only now have got a counter")};
  }

  /// The kernel leaves the members that are `silent` out of their group's figure too.
  Result<std::uint64_t> sum_of(const std::vector<std::string>& members,
                               std::vector<std::string>& silent) const {
    std::uint64_t sum = 0;
    for (const std::string& member : members) {
      const auto number = read_number(host_, file_in(member));
      if (is_silent(number)) silent.push_back(member);
      if (!number && !is_removed(number) && !is_silent(number)) return number.error();
      sum += number.value_or(0);
    }
    return sum;
  }

  Host& host_;
  std::string address_;
  CounterSpec counter_;
  Duration opened_at_;
  std::optional<std::uint64_t> highest_;
  std::uint64_t count_ = 0;
  std::optional<Error> absence_;
};

}  // namespace

Result<std::unique_ptr<Source>> open_source(Host& host, const SourceSpec& spec,
                                            const ResctrlSpec& kind) {
  return std::make_unique<ResctrlSource>(host, spec, kind);
}

}  // namespace pmu
