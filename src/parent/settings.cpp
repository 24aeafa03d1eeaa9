#include "parent/settings.hpp"

#include <fmt/format.h>

#include "base/option_table.hpp"
#include "w2v/error.hpp"

namespace w2v {

std::string recorded(const Model& model, const std::string& key) {
  const auto found = model.metadata().find(key);
  if (found != model.metadata().end()) return found->second;
  return job_settings({}, {})[key];
}

Options inherited(Options options, const Parent* parent, Observer& observer) {
  if (parent == nullptr || options.init.empty()) return options;
  const Model& model = parent->model();
  const std::string name = parent->is_checkpoint() ? checkpoint_path(options) : options.init;
  if (!parent->is_checkpoint() && is_given(options, "dim") && options.dim != model.dim()) {
    throw UsageError(fmt::format("--dim is {}, but {} has dim {}; leave --dim out", options.dim,
                                 name, model.dim()));
  }

  std::string flags;
  for (const auto& [key, usual] : job_settings({}, {})) {
    if (is_given(options, key)) continue;
    if (key.starts_with("phrase-") && recorded(model, "phrases") == "0") continue;
    const std::string value = key == "dim" ? std::to_string(model.dim()) : recorded(model, key);
    try {
      set_option(options, key, value);
    } catch (const UsageError& error) {
      throw Error(fmt::format("cannot take the settings of {}: {}", name, error.what()));
    }
    if (value != usual) flags += fmt::format(" --{}{}", key, value == "true" ? "" : " " + value);
  }
  const Subwords& subwords = model.data().subwords;
  if (!parent->is_checkpoint() && subwords && options.subwords.longest > 0 &&
      NgramRule::of(options) != subwords.rule) {
    throw UsageError(
        fmt::format("{} has --subwords {}-{} --buckets {}, which cannot change; leave them out, or "
                    "give --subwords off",
                    name, subwords.rule.shortest, subwords.rule.longest, subwords.rule.buckets));
  }
  if (!flags.empty()) observer.message(Level::info, fmt::format("Using{}, as in {}", flags, name));
  validate(options);
  return options;
}

}  // namespace w2v
