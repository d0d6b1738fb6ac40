# cmake -DFROM=OBJECT -DTO=SOURCE -P embed.cmake writes a source that holds the BPF program's bytes.
file(READ ${FROM} digits HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${digits}")
file(WRITE ${TO} "#include <string_view>
namespace pmu {
std::string_view accounts_program() {
  alignas(8) static constexpr char kBytes[] = \"${bytes}\";
  return {kBytes, sizeof(kBytes) - 1};
}
}
")
