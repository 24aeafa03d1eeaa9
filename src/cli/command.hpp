// A command as plain data. Only program.cpp knows the flag parser.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/console.hpp"
#include "w2v/options.hpp"

namespace w2v::cli {

/// A flag ("-o,--output") or a positional argument ("CORPUS").
struct Argument {
  std::string names;
  std::string value;  ///< What a flag takes, such as "N". Empty for a switch.
  std::string help;
  /// Gets each value, or "true" for a switch. Arguments are set in the order of their declaration,
  /// wherever they stand on the command line. Throws UsageError.
  std::function<void(const std::string&)> set;
  std::string default_text;
  bool required = false;
  bool repeats = false;
};

/// Every command also takes --json, --quiet and --verbose, which reach it through the Console.
struct Command {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<Argument> arguments;
  std::function<void(Console&)> run;
};

/// A flag that takes a count of at least `least`. What `target` holds now is shown as its default.
Argument count_argument(std::string names, std::string help, std::size_t& target,
                        std::size_t least = 1);

/// `info` is one of `option_list()`.
Argument option_argument(Options& options, const OptionInfo& info);

/// Adds --preset, then a flag for each option that `wanted` accepts.
void add_option_arguments(Command& command, Options& options,
                          const std::function<bool(const OptionInfo&)>& wanted);

/// The positional CORPUS...
Argument corpus_argument(std::vector<std::filesystem::path>& paths);

}  // namespace w2v::cli
