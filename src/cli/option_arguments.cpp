#include <fmt/format.h>

#include "base/units.hpp"
#include "cli/command.hpp"
#include "w2v/error.hpp"

namespace w2v::cli {

Argument count_argument(std::string names, std::string help, std::size_t& target,
                        std::size_t least) {
  auto set = [&target, least, flag = names.substr(names.find(',') + 1)](const std::string& text) {
    const auto count = parse_count(text);
    if (!count || *count < least) {
      throw UsageError(
          fmt::format("{} must be a whole number, {} or more, not '{}'", flag, least, text));
    }
    target = *count;
  };
  return {std::move(names), "N", std::move(help), set, std::to_string(target)};
}

Argument option_argument(Options& options, const OptionInfo& info) {
  return {
      .names = fmt::format("{}--{}", info.name == "output" ? "-o," : "", info.name),
      .value = std::string(info.value),
      .help = std::string(info.help),
      .set = [&options, &info](const std::string& text) { set_option(options, info.name, text); },
      .default_text = info.value.empty() ? "" : get_option(options, info.name),
      .repeats = info.name == "eval" || info.name == "watch",
  };
}

void add_option_arguments(Command& command, Options& options,
                          const std::function<bool(const OptionInfo&)>& wanted) {
  // Declared first, so it is set first and explicit flags beat it.
  command.arguments.push_back({"--preset", "NAME",
                               "tensorflow: 50,000 rows with UNK, min-count 1, dim 128, window 1",
                               [&options](const std::string& name) { options = preset(name); }});

  for (const OptionInfo& info : option_list()) {
    if (wanted(info)) command.arguments.push_back(option_argument(options, info));
  }
}

Argument corpus_argument(std::vector<std::filesystem::path>& paths) {
  return {.names = "CORPUS",
          .help = "Files, which may be compressed or in archives; folders; or - for stdin",
          .set = [&paths](const std::string& path) { paths.emplace_back(path); },
          .required = true,
          .repeats = true};
}

}  // namespace w2v::cli
