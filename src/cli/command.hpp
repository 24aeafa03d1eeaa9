// The commands, as plain data, and the arguments that they share. Only program.cpp knows the flag
// parser.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/console.hpp"
#include "w2v/model.hpp"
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

/// The flag of one of `option_list()`, and its opposite if it has one.
std::vector<Argument> option_arguments(Options& options, const OptionInfo& info);

void add_named_options(std::vector<Argument>& arguments, Options& options,
                       std::initializer_list<std::string_view> names);

/// Adds --preset, then a flag for each option that `wanted` accepts.
void add_option_arguments(Command& command, Options& options,
                          const std::function<bool(const OptionInfo&)>& wanted);

/// Sets an argument by adding its path to `paths`, or on Windows all that its wildcards match.
std::function<void(const std::string&)> adding_to(std::vector<std::filesystem::path>& paths);

/// The positional CORPUS...
Argument corpus_argument(std::vector<std::filesystem::path>& paths);

/// The model that a command reads.
struct ModelInput {
  std::filesystem::path path;
  LoadOptions options;
  bool against_output = false;

  Argument path_argument();      ///< The positional MODEL.
  Argument format_argument();    ///< --input-format.
  Argument encoding_argument();  ///< --encoding.
  Argument against_argument();   ///< --against.

  /// For a query, which should not wait for every vector of a .w2v to be checked.
  Model load_quickly(Console& console) const { return load(false, console); }
  Model load_verified(Console& console) const { return load(true, console); }

 private:
  Model load(bool verify, Console& console) const;
};

/// A flag that takes the name of a format. The names are added to `help`.
Argument format_flag(std::string name, const std::string& help, std::optional<Format>& target);

/// --overwrite. `kind` is what the command writes, such as "a plot".
Argument overwrite_flag(const std::string& kind, bool& target);

/// The required -o.
Argument output_flag(std::string help, std::filesystem::path& target);

using TrainFunction =
    std::function<Model(const std::vector<std::filesystem::path>&, const Options&, Observer&)>;

// Training.
Command train_command();
/// `launcher` is what goes before the program's name in the command that resumes a run.
Command train_command(const TrainFunction& train, const std::string& launcher);
Command bench_command();
Command doctor_command();

// Reading.
Command vocab_command();

// Models.
Command similar_command();
Command analogy_command();
Command next_command();
Command encode_command();
Command eval_command();
Command export_command();
Command plot_command();
Command info_command();

inline std::vector<Command> all_commands() {
  return {
      // Training.
      train_command(),
      bench_command(),
      doctor_command(),

      // Reading.
      vocab_command(),

      // Models.
      similar_command(),
      analogy_command(),
      next_command(),
      encode_command(),
      eval_command(),
      export_command(),
      plot_command(),
      info_command(),
  };
}

struct Program {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<Command> commands;
};

/// Prints any error, and returns the exit code.
int run(Program program, int argc, char** argv);

}  // namespace w2v::cli
