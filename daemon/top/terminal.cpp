#include "daemon/top/terminal.h"

#include <fmt/chrono.h>
#include <langinfo.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <csignal>
#include <cstdlib>

#include "collectors/base/text.h"

// Its macros would take names such as erase and scroll.
#define NCURSES_NOMACROS
#include <curses.h>

namespace pmu {
namespace {

std::string_view environment(const char* name) {
  const char* value = ::secure_getenv(name);
  return value == nullptr ? "" : value;
}

/// A blank for each other character, which keeps the columns in line.
std::string in_ascii(std::string_view text) {
  std::string ascii;
  for (const unsigned char byte : text) {
    if (byte < 0x80 || byte >= 0xc0) ascii += byte < 0x80 ? static_cast<char>(byte) : ' ';
  }
  return ascii;
}

int attributes_of(Tone tone, bool has_colours) {
  const int colour = has_colours ? COLOR_PAIR(static_cast<int>(tone)) : 0;
  if (tone == Tone::kChosen) return A_REVERSE;
  if (tone == Tone::kFaint) return A_DIM;
  return tone == Tone::kHeading || tone == Tone::kBad ? colour | static_cast<int>(A_BOLD) : colour;
}

}  // namespace

bool adopt_users_locale() {
  // NOLINTBEGIN(concurrency-mt-unsafe): there is no other thread yet.
  (void)std::setlocale(LC_CTYPE, "");
  return std::string_view{::nl_langinfo(CODESET)} == "UTF-8";
  // NOLINTEND(concurrency-mt-unsafe)
}

int terminal_width(int descriptor) {
  winsize size{};
  if (::ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) return size.ws_col;
  return std::clamp(parse_int(environment("COLUMNS")).value_or(0), 0, 10'000);
}

std::string local_clock() { return fmt::format("{:%T}", fmt::localtime(std::time(nullptr))); }

Result<std::unique_ptr<Terminal>> Terminal::open() {
  SCREEN* curses = ::newterm(nullptr, stdout, stdin);
  if (curses == nullptr) {
    return Error{Reason::kNotSupported,
                 "this machine does not know the terminal '" + printable(environment("TERM")) + "'",
                 "set TERM=xterm, or use --once"};
  }
  return std::make_unique<Terminal>(curses);
}

Terminal::Terminal(::screen* curses)
    : curses_(curses), has_colours_(::has_colors() && environment("NO_COLOR").empty()) {
  ::cbreak();
  ::noecho();
  ::curs_set(0);
  ::keypad(stdscr, true);
  ::nodelay(stdscr, true);
  ::set_escdelay(50);
  if (!has_colours_) return;
  ::start_color();
  ::use_default_colors();
  for (const auto& [tone, colour] : {std::pair<Tone, short>{Tone::kHeading, COLOR_CYAN},
                                     {Tone::kGood, COLOR_GREEN},
                                     {Tone::kWarning, COLOR_YELLOW},
                                     {Tone::kBad, COLOR_RED}}) {
    ::init_pair(static_cast<short>(tone), colour, -1);
  }
}

Terminal::~Terminal() {
  ::endwin();
  ::delscreen(curses_);
}

void Terminal::show(Screen& screen, const std::string& clock) const {
  if (winsize size{}; ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 &&
                      ::is_term_resized(size.ws_row, size.ws_col)) {
    ::resizeterm(size.ws_row, size.ws_col);
  }
  ::erase();
  const bool has_unicode = MB_CUR_MAX > 1;
  int row = 0;
  for (const Line& line : screen.draw(COLS, LINES, clock)) {
    ::move(row++, 0);
    for (const Span& span : line) {
      ::attrset(attributes_of(span.tone, has_colours_));
      ::addstr((has_unicode ? span.text : in_ascii(span.text)).c_str());
    }
  }
  ::refresh();
}

bool Terminal::take_keys(Screen& screen) {
  constexpr int kFar = 1'000'000;
  for (int key = ::getch(); key != ERR; key = ::getch()) {
    if (key == 'q' || key == 'Q') return false;
    if (key >= '1' && key <= '9') screen.choose_view(key - '1');
    if (key == '\t' || key == KEY_RIGHT) screen.next_view(1);
    if (key == KEY_BTAB || key == KEY_LEFT) screen.next_view(-1);
    if (key == 's') screen.sort_by_next_column();
    if (key == KEY_DOWN || key == 'j') screen.scroll(1);
    if (key == KEY_UP || key == 'k') screen.scroll(-1);
    if (key == KEY_NPAGE || key == KEY_PPAGE)
      screen.scroll(key == KEY_NPAGE ? LINES / 2 : -LINES / 2);
    if (key == KEY_HOME || key == KEY_END) screen.scroll(key == KEY_END ? kFar : -kFar);
    if (key == '\f') ::clear();
  }
  pollfd input{.fd = STDIN_FILENO};
  return ::poll(&input, 1, 0) <= 0;
}

void Terminal::suspend() {
  ::endwin();
  std::raise(SIGSTOP);
}

}  // namespace pmu
