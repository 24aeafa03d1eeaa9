// The terminal.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace w2v {

bool is_terminal(std::FILE* stream);
unsigned terminal_columns(std::FILE* stream);

/// `text` with control characters written as \xNN, so that a word cannot drive the terminal.
std::string printable(std::string_view text);

}  // namespace w2v
