#pragma once

#include <memory>

#include "collectors/base/result.h"
#include "daemon/top/screen.h"

struct screen;

namespace pmu {

/// Takes the user's locale for characters, and tells whether it is UTF-8. Call it before any thread
/// is started.
bool adopt_users_locale();

/// The columns of the terminal at that descriptor, or those in $COLUMNS. Otherwise 0.
int terminal_width(int descriptor);

/// The time of day, as 03:12:07.
std::string local_clock();

/// The whole terminal, for as long as this lives. Destruction gives it back as it was.
class Terminal {
 public:
  static Result<std::unique_ptr<Terminal>> open();
  explicit Terminal(::screen* curses);
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  /// It takes the terminal's size anew each time.
  void show(Screen& screen, const std::string& clock) const;
  /// Applies the keys that have been typed. Gives false for the key that quits, or if the terminal
  /// is gone.
  static bool take_keys(Screen& screen);
  /// Gives the terminal back, and stops the process until it is continued.
  static void suspend();

 private:
  ::screen* curses_;
  bool has_colours_ = false;
};

}  // namespace pmu
