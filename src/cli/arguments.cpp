#include <fmt/format.h>
#include <algorithm>

#include "base/units.hpp"
#include "cli/command.hpp"
#include "model/formats/format.hpp"
#include "os/file.hpp"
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

std::vector<Argument> option_arguments(Options& options, const OptionInfo& info) {
  std::vector<Argument> arguments{{
      .names = fmt::format("{}--{}", info.name == "output" ? "-o," : "", info.name),
      .value = std::string(info.value),
      .help = std::string(info.help),
      .set = [&options, &info](const std::string& text) { set_option(options, info.name, text); },
      .default_text = info.value.empty() ? "" : get_option(options, info.name),
      .repeats = info.name == "eval" || info.name == "watch",
  }};
  if (info.name == "header") {
    arguments.push_back({"--no-header", "", "The first row of a table is data",
                         [&options](const std::string& text) {
                           set_option(options, "header", text == "true" ? "false" : "true");
                         }});
  }
  return arguments;
}

void add_named_options(std::vector<Argument>& arguments, Options& options,
                       std::initializer_list<std::string_view> names) {
  for (const OptionInfo& info : option_list()) {
    if (std::ranges::count(names, info.name) > 0)
      std::ranges::move(option_arguments(options, info), std::back_inserter(arguments));
  }
}

void add_option_arguments(Command& command, Options& options,
                          const std::function<bool(const OptionInfo&)>& wanted) {
  // Declared first, so it is set first and explicit flags beat it.
  command.arguments.push_back(
      {"--preset", "NAME",
       "word2vec: the classic rate, noise, sample and epochs; tensorflow: "
       "its tutorial's 50,000 rows with UNK, and window 1; items: each line is a session",
       [&options](const std::string& name) { options = preset(name); }});

  for (const OptionInfo& info : option_list()) {
    if (wanted(info))
      std::ranges::move(option_arguments(options, info), std::back_inserter(command.arguments));
  }
}

std::function<void(const std::string&)> adding_to(std::vector<std::filesystem::path>& paths) {
  return [&paths](const std::string& path) {
    std::ranges::copy(expand_wildcards(path), std::back_inserter(paths));
  };
}

Argument corpus_argument(std::vector<std::filesystem::path>& paths) {
  return {.names = "CORPUS",
          .help = "Files, which may be compressed or in archives; folders; or - for stdin",
          .set = adding_to(paths),
          .required = true,
          .repeats = true};
}

Argument ModelInput::path_argument() {
  return {.names = "MODEL",
          .help = "A .w2v, or vectors in any format that export writes",
          .set = [this](const std::string& text) { path = text; },
          .required = true};
}

Argument ModelInput::format_argument() {
  return format_flag("--input-format", "MODEL's format, where its content leaves doubt",
                     options.format);
}

Argument ModelInput::encoding_argument() {
  return {"--encoding", "NAME", "That of MODEL's words, if another tool wrote it; by default UTF-8",
          [this](const std::string& name) { options.encoding = name; }};
}

Argument ModelInput::against_argument() {
  const auto set = [this](const std::string& name) {
    if (name != "input" && name != "output") {
      throw UsageError(fmt::format("--against must be input or output, not '{}'", name));
    }
    against_output = name == "output";
  };
  return {
      "--against", "WHICH",
      "Search the input vectors, for what is alike, or the output vectors, for what goes together",
      set, "input"};
}

Model ModelInput::load(bool verify, Console& console) const {
  const Model model = Model::load(path, {options.format, verify, options.encoding}, console);
  return against_output ? model.against_output() : model;
}

Argument format_flag(std::string name, const std::string& help, std::optional<Format>& target) {
  auto set = [&target, name](const std::string& text) {
    target = format_for(name.substr(2), text);
  };
  return {std::move(name), "F", help + ": " + format_names(), set};
}

Argument output_flag(std::string help, std::filesystem::path& target) {
  return {.names = "-o,--output",
          .value = "PATH",
          .help = std::move(help),
          .set = [&target](const std::string& text) { target = text; },
          .required = true};
}

Argument overwrite_flag(const std::string& kind, bool& target) {
  return {"--overwrite", "", "Replace a file even if it is not " + kind,
          [&target](const std::string& text) { target = text == "true"; }};
}

}  // namespace w2v::cli
