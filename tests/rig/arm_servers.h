#pragma once

#include <string_view>

#include "tests/rig/fake_machine.h"

namespace pmu::test {

bool is_arm_server(std::string_view platform);

/// Gives a machine that has only CPUs the processor, PMUs and sensors of that platform. Names,
/// terms and aliases are those of the drivers in Linux's drivers/perf, and Vera's of its
/// documentation.
void add_arm_server(std::string_view platform, FakeMachine& machine);

}  // namespace pmu::test
