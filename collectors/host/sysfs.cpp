#include "collectors/host/sysfs.h"

#include "collectors/base/cpu_list.h"
#include "collectors/base/text.h"

namespace pmu::sysfs {

std::string_view without_padding(std::string_view bytes) {
  // Some kernels end a list of CPUs with a NUL, and some leave stray bytes after it.
  return trim(bytes.substr(0, bytes.find('\0')));
}

std::optional<std::string> text(Host& host, const std::string& path) {
  const auto content = host.read_file(path);
  if (!content) return std::nullopt;
  return std::string{without_padding(*content)};
}

std::optional<int> number(Host& host, const std::string& path) {
  return parse_int(text(host, path).value_or(""));
}

std::optional<std::vector<int>> list(Host& host, const std::string& path) {
  const auto content = text(host, path);
  return content ? parse_number_list(*content) : std::nullopt;
}

std::vector<std::string> names(Host& host, const std::string& folder) {
  return host.list_folder(folder).value_or({});
}

std::optional<std::string> link_name(Host& host, const std::string& path) {
  const auto target = host.read_link(path);
  if (!target) return std::nullopt;
  return target->substr(target->rfind('/') + 1);
}

std::optional<int> number_after(std::string_view name, std::string_view prefix) {
  return name.starts_with(prefix) ? parse_int(name.substr(prefix.size())) : std::nullopt;
}

}  // namespace pmu::sysfs
