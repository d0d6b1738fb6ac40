pkg_check_modules(LIBCAP REQUIRED IMPORTED_TARGET libcap)
pkg_check_modules(LIBBPF REQUIRED IMPORTED_TARGET libbpf>=1.0)
pmu_library(opener PUBLIC pmu_opener_client Threads::Threads
            PRIVATE PkgConfig::LIBCAP PkgConfig::LIBBPF)

# The BPF program is compiled by clang, whatever compiles the rest, and goes into the binary.
find_program(BPF_CLANG clang REQUIRED)
set(bpf ${CMAKE_CURRENT_SOURCE_DIR}/bpf)
add_custom_command(
  OUTPUT accounts_program.cpp
  COMMAND ${BPF_CLANG} -target bpfel -O2 -g -Wall -Werror -ffile-prefix-map=${PROJECT_SOURCE_DIR}=.
          -fdebug-compilation-dir=. -idirafter ${CMAKE_SYSROOT}/usr/include/${CMAKE_LIBRARY_ARCHITECTURE}
          ${LIBBPF_CFLAGS} -c ${bpf}/accounts.bpf.c -o accounts.bpf.o
  COMMAND ${CMAKE_COMMAND} -DFROM=accounts.bpf.o -DTO=accounts_program.cpp -P ${bpf}/embed.cmake
  DEPENDS ${bpf}/accounts.bpf.c ${bpf}/layout.h ${bpf}/embed.cmake
  VERBATIM)
target_sources(pmu_opener PRIVATE accounts_program.cpp)
set_source_files_properties(accounts_program.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
