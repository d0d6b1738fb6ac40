#pragma once

#include <memory>
#include <utility>

namespace pmu {

/// An immutable value with several owners. Unlike a plain pointer, it compares by the value.
template <typename T>
class Shared : public std::shared_ptr<const T> {
 public:
  template <typename U>
  Shared(std::shared_ptr<U> value) : std::shared_ptr<const T>(std::move(value)) {}

  bool operator==(const Shared& other) const {
    return this->get() == other.get() || **this == *other;
  }
};

}  // namespace pmu
