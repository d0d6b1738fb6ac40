#include "collectors/plan/encoder.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "collectors/base/text.h"
#include "collectors/plan/driver_rules.h"

namespace pmu {
namespace {

Error unsupported(std::string message) { return {Reason::kNotSupported, std::move(message)}; }

bool has_term(const std::vector<Term>& terms, std::string_view name) {
  return std::ranges::find(terms, name, &Term::name) != terms.end();
}

/// Event files use one name for a field that the PMUs call by several.
Term as_the_pmu_names_it(Term term, const PmuFormat& format) {
  const auto has = [&](const char* name) { return format.terms.contains(name); };
  if (format.terms.contains(term.name)) return term;
  if (term.name == "cmask" && has("thresh")) return {"thresh", term.value};
  if (term.name == "thresh" && has("cmask")) return {"cmask", term.value};
  // Some power controllers have only the top two bits of the umask.
  if (term.name == "umask" && has("occ_sel") && term.value % 0x40 == 0) {
    return {"occ_sel", term.value / 0x40};
  }
  return term;
}

/// The alias's terms, amended by the event's.
Result<std::vector<Term>> terms_of(const Event& event, const Pmu& pmu) {
  std::vector<Term> terms;
  if (!event.alias.empty()) {
    const auto alias = pmu.format->aliases.find(event.alias);
    if (alias == pmu.format->aliases.end()) {
      return Error{Reason::kNotPresent,
                   fmt::format("{} has no event '{}'", pmu.family, printable(event.alias))};
    }
    terms = alias->second.terms;
    for (const std::string& open : alias->second.open_terms) {
      if (has_term(event.terms, open)) continue;
      return Error{Reason::kInvalid,
                   fmt::format("the kernel leaves the term '{}' to you", printable(open)),
                   fmt::format("write {}/{},{}=N/", pmu.family, printable(event.alias),
                               printable(join(alias->second.open_terms, "=N,")))};
    }
  }
  for (const auto& written : event.terms) {
    Term term = as_the_pmu_names_it(written, *pmu.format);
    std::erase_if(terms, [&](const Term& earlier) { return earlier.name == term.name; });
    terms.push_back(std::move(term));
  }
  // A thread filter does nothing until it is switched on, and event files forget that.
  const auto thread = std::ranges::find(terms, "filter_tid", &Term::name);
  if (thread != terms.end() && thread->value != 0 && !has_term(terms, "tid_en") &&
      pmu.format->terms.contains("tid_en")) {
    terms.push_back({"tid_en", 1});
  }
  return terms;
}

Error no_such_term(const Term& term, const Pmu& pmu) {
  std::vector<std::string> names;
  for (const auto& [name, field] : pmu.format->terms) names.push_back(name);
  // Among names this short, any is near any other.
  const std::string hint = term.name.size() > 3 ? suggestion(term.name, names) : "";
  return unsupported(fmt::format("{} has no term '{}'{}", pmu.family, term.name, hint));
}

/// A named field replaces its bits of a whole word, and adds to another field that it overlaps.
Result<Encoding> pack_terms(const std::vector<Term>& terms, const Pmu& pmu) {
  Encoding encoding;
  decltype(encoding.config) named{};
  decltype(encoding.config) covered{};
  for (const auto& term : terms) {
    const auto listed = pmu.format->terms.find(term.name);
    if (listed == pmu.format->terms.end()) {
      const auto word = parse_bit_field(term.name + ":0-63");
      if (!word) return no_such_term(term, pmu);
      // Linux 6.1's metrics have a filter as `config`, after the event and the umask.
      if ((term.value & covered.at(word->word)) != 0) {
        return unsupported(fmt::format("{}={:#x} overlaps the terms before it{}", term.name,
                                       term.value, word->word == 0 ? "; is config1 meant?" : ""));
      }
      encoding.config.at(word->word) = term.value;
      continue;
    }
    const BitField& field = listed->second;
    if (term.name == "occ_edge" && !std::has_single_bit(field.mask)) {
      return unsupported("the kernel gives the wrong bits for the term 'occ_edge'");
    }
    const auto bits = deposit_bits(term.value, field.mask);
    if (!bits) {
      return unsupported(fmt::format("{}={:#x} does not fit the {} bits that {} has for it",
                                     term.name, term.value, std::popcount(field.mask), pmu.family));
    }
    named.at(field.word) |= *bits;
    covered.at(field.word) |= field.mask;
  }
  for (std::size_t i = 0; i < named.size(); ++i) {
    encoding.config[i] = (encoding.config[i] & ~covered[i]) | named[i];
  }
  return encoding;
}

/// Event files give the value of the second filter register as if it were all of config1. It is the
/// upper half, which is certain when the driver would drop the value as written and keep it there.
void move_second_filter_up(const Pmu& pmu, Encoding& encoding) {
  if (encoding.config[1] >> 32 != 0 || dropped_bits(encoding, pmu)[1] == 0) return;
  Encoding moved = encoding;
  moved.config[1] <<= 32;
  if (dropped_bits(moved, pmu)[1] == 0) encoding = moved;
}

/// libpfm4 prints the whole control register. The kernel sets its bits for enabling, interrupts and
/// the two modes by itself, whatever a raw code says.
void clear_control_bits(Encoding& encoding) {
  constexpr std::uint64_t kEnable = 1U << 22;
  constexpr std::uint64_t kControlBits = 0x530000;
  if ((encoding.config[0] & kEnable) != 0) encoding.config[0] &= ~kControlBits;
}

Result<Encoding> encode_terms(const Event& event, const Pmu& pmu) {
  const auto terms = terms_of(event, pmu);
  if (!terms) return terms.error();
  auto encoding = pack_terms(*terms, pmu);
  if (!encoding) return encoding;
  if (has_term(*terms, "config1")) move_second_filter_up(pmu, *encoding);
  if (has_term(*terms, "config") && pmu.family == "cpu") clear_control_bits(*encoding);
  if (event.generic_cache && !terms->empty())
    return invalid("a generic cache event takes no terms");
  encoding->generic_cache = event.generic_cache.value_or(-1);

  const auto dropped = dropped_bits(*encoding, pmu);
  for (std::size_t word = 0; word < dropped.size(); ++word) {
    if (dropped[word] == 0) continue;
    return unsupported(fmt::format("for this event, {} would silently drop bits {:#x} of config{}",
                                   pmu.family, dropped[word],
                                   word == 0 ? "" : std::to_string(word)));
  }

  encoding->exclude_user = !event.count_user;
  encoding->exclude_kernel = !event.count_kernel;
  if (!(event.count_user && event.count_kernel) && pmu.family != "cpu" &&
      pmu.family != "software") {
    return unsupported(fmt::format("{} cannot tell user mode from kernel mode", pmu.family));
  }
  return encoding;
}

}  // namespace

Result<Encoding> encode(const Event& event, const Pmu& pmu) {
  auto encoding = encode_terms(event, pmu);
  if (encoding || encoding.error().reason == Reason::kNotPresent) return encoding;
  return in_context(printable(event.name), encoding.error());
}

}  // namespace pmu
