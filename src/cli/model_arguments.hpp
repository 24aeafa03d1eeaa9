// Arguments that the commands on models share.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "cli/command.hpp"
#include "w2v/model.hpp"

namespace w2v::cli {

/// The model that a command reads.
struct ModelInput {
  std::filesystem::path path;
  std::optional<Format> format;

  Argument path_argument();    ///< The positional MODEL.
  Argument format_argument();  ///< --input-format.

  /// For a query, which should not wait for every vector of a .w2v to be checked.
  Model load_quickly(Console& console) const { return Model::load(path, {format, false}, console); }
  Model load_verified(Console& console) const { return Model::load(path, {format, true}, console); }
};

/// A flag that takes the name of a format. The names are added to `help`.
Argument format_flag(std::string name, const std::string& help, std::optional<Format>& target);

/// The required -o.
Argument output_flag(std::string help, std::filesystem::path& target);

}  // namespace w2v::cli
