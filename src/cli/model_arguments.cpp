#include "cli/model_arguments.hpp"

#include <fmt/format.h>

#include "w2v/error.hpp"

namespace w2v::cli {

Argument ModelInput::path_argument() {
  return {.names = "MODEL",
          .help = "A .w2v, or vectors in any format that export writes",
          .set = [this](const std::string& text) { path = text; },
          .required = true};
}

Argument ModelInput::format_argument() {
  return format_flag("--input-format", "MODEL's format, where its content leaves doubt", format);
}

Argument format_flag(std::string name, const std::string& help, std::optional<Format>& target) {
  auto set = [&target, name](const std::string& text) {
    target = format_named(text);
    if (!target)
      throw UsageError(fmt::format("{} must be {}, not '{}'", name, format_names(), text));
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

}  // namespace w2v::cli
