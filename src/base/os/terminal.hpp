// The terminal and its signals. For the program; the library leaves both alone.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace w2v {

bool is_terminal(std::FILE* stream);
unsigned terminal_columns(std::FILE* stream);

/// `text` with control characters written as \xNN, so that a word cannot drive the terminal.
std::string printable(std::string_view text);

/// From now on SIGINT and SIGTERM are only noted. A second SIGINT ends the process at once.
void catch_stop_signals();
/// From now on SIGUSR1 acts as SIGTERM does.
void stop_on_user_signal();
/// Sends this process SIGTERM.
void raise_stop_signal();
/// The number of the signal that was noted, or 0.
int stop_signal();

}  // namespace w2v
