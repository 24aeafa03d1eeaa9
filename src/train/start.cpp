#include "train/start.hpp"

#include <fmt/format.h>

#include "base/units.hpp"
#include "corpus/corpus_data.hpp"
#include "io/source.hpp"
#include "w2v/error.hpp"

namespace w2v {
namespace {

/// Whether `model` is what an update of `parent` gave, as far as it records that.
bool came_from(const Model& model, std::uint64_t parent) {
  const std::string known = recorded(model, parent_key);
  return known.empty() || known == std::to_string(parent);
}

/// An update in place would undo whatever has become of the model since its checkpoint.
void check_parent_unchanged(const Model& checkpoint, const Options& options) {
  std::error_code ignored;
  if (!std::filesystem::equivalent(options.init, options.output, ignored)) return;
  const Model now = Model::load(options.init);
  const auto agree_on = [&](const char* key) {
    return recorded(now, key) == recorded(checkpoint, key);
  };
  const bool is_own_result = agree_on(parent_key) && agree_on("corpus-fingerprint");
  if (is_own_result || came_from(checkpoint, fingerprint(now))) return;
  throw Error(
      fmt::format("cannot resume: {} has changed since {} was begun from it; start afresh "
                  "with --force",
                  options.init.string(), checkpoint_path(options).string()));
}

Start resume_from(const Parent& parent, const Corpus& corpus, const Options& options) {
  const Model& checkpoint = parent.model();
  const auto step = parse_count(recorded(checkpoint, "blocks-done"));
  if (first_difference(checkpoint, job_identity(corpus, options)) || !step ||
      *step > corpus.data().encoded->blocks() * options.epochs) {
    throw Error(fmt::format(
        "cannot resume: the corpus ({} tokens) is not the text that {} was made from ({}, {} "
        "tokens); use that, or start afresh with --force",
        corpus.tokens(), checkpoint_path(options).string(), recorded(checkpoint, "corpus"),
        recorded(checkpoint, "corpus-tokens")));
  }
  check_parent_unchanged(checkpoint, options);
  Start start{WarmStart(corpus, &parent, options),
              job_metadata(corpus, options, recorded(checkpoint, "history")), *step};
  if (const std::string known = recorded(checkpoint, parent_key); !known.empty()) {
    start.metadata[parent_key] = known;
  }
  return start;
}

}  // namespace

std::optional<Model> finished_output(const Corpus& corpus, const Preflight& run,
                                     Observer& observer) {
  const std::filesystem::path& output = run.options.output;
  if (!run.options.resume || run.resumes()) return std::nullopt;
  if (output.extension() != ".w2v" || !std::filesystem::exists(output)) return std::nullopt;
  try {
    Model model = Model::load(output);
    Metadata job = job_identity(corpus, run.options);
    job.erase(
        "blocks-total");  // it follows from the parent's words, and this may be the parent now
    if (first_difference(model, job) ||
        recorded(model, "blocks-done") != recorded(model, "blocks-total")) {
      return std::nullopt;
    }
    if (!run.parent) return model;
    const std::uint64_t parent = fingerprint(run.parent->model());
    if (came_from(model, parent) || parent == fingerprint(model)) return model;
  } catch (const DamagedFile& damage) {
    observer.message(Level::warning, fmt::format("{}; training it again", damage.cause()));
  } catch (const Error& error) {
    observer.message(Level::warning, fmt::format("{}; training it again", error.what()));
  }
  return std::nullopt;
}

Start find_start(const Corpus& corpus, const Preflight& run, Observer& observer) {
  const Options& options = run.options;
  if (run.resumes()) return resume_from(*run.parent, corpus, options);
  if (!run.parent) return {WarmStart(corpus, nullptr, options), job_metadata(corpus, options, "")};

  const Model& old = run.parent->model();
  Start start{WarmStart(corpus, run.parent.get(), options),
              job_metadata(corpus, options, history_after(old))};
  start.salt = fingerprint(old);
  start.metadata[parent_key] = std::to_string(start.salt);
  const Roster& roster = start.warm_start.roster();
  const std::size_t dropped = old.size() - roster.parent_rows().size();
  observer.message(
      2 * dropped > old.size() ? Level::warning : Level::info,
      fmt::format("Starting from the {} words of {}, {}and adding {}", format_count(old.size()),
                  options.init.string(),
                  dropped > 0 ? fmt::format("dropping {} ", format_count(dropped)) : "",
                  format_count(roster.new_words())));
  if (!corpus.data().keeps_known_words && corpus.distinct_words() > corpus.vocabulary_size()) {
    observer.message(Level::warning,
                     "the corpus was read without init, so it may have dropped words that the "
                     "model knows; read it with the options that train it");
  }
  return start;
}

}  // namespace w2v
