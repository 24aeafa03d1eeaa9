// What comes next in a session, and vectors for whole texts.
#include "base/settings.hpp"
#include "listener.hpp"
#include "model/model_data.hpp"
#include "w2v/encode.hpp"
#include "w2v/next.hpp"

namespace w2v::python {
namespace {

using Paths = std::vector<std::filesystem::path>;
using Sessions = std::vector<std::vector<std::string>>;

nb::list suggest(const Recommender& recommender, const Sessions& sessions, std::size_t k,
                 bool only_new) {
  nb::list answers;
  for (const auto& [items, known, unknown] :
       without_gil([&] { return recommender.next(sessions, k, only_new); })) {
    nb::list list;
    for (const auto& [word, score] : items) list.append(nb::make_tuple(to_str(word), score));
    answers.append(nb::make_tuple(list, known));
  }
  return answers;
}

Corpus sessions_from(const Model& model, const Paths& paths, nb::handle lines,
                     const Options& options, nb::handle target) {
  if (!paths.empty())
    return listened(
        target, [&](Observer& observer) { return read_sessions(model, paths, options, observer); });
  Listener listener(target);
  return listener.run([&] { return read_lines(lines, {}, {.min_count = 1}, listener); });
}

nb::tuple score_next_item(const Model& model, const Corpus& sessions,
                          const std::optional<Corpus>& training, std::size_t k, bool by_cosine,
                          const Options& options, nb::handle target) {
  const NextItemScore score = listened(target, [&](Observer& observer) {
    return evaluate_next_item(model, {sessions, training, k, by_cosine}, options, observer);
  });
  return nb::make_tuple(score.k, score.questions, score.answered, score.hits, score.recall,
                        score.mrr, score.overall_recall, score.commonest_recall,
                        score.counting_recall, score.by_cosine);
}

/// The matrix, and how many of its rows are zeros.
nb::tuple to_array(EncodedTexts texts, std::size_t dim) {
  auto* const vectors = new std::vector<float>(std::move(texts.vectors));
  const nb::capsule owner(
      vectors, [](void* held) noexcept { delete static_cast<std::vector<float>*>(held); });
  return nb::make_tuple(
      nb::ndarray<nb::numpy, float>(vectors->data(), {texts.counts.texts, dim}, owner),
      texts.counts.unknown_texts);
}

}  // namespace

void bind_answers(nb::module_& core) {
  const nb::class_<Corpus> corpus(core, "Corpus");
  core.def("read_sessions", sessions_from);
  core.def("evaluate_next_item", score_next_item, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
           nb::arg(), nb::arg(), nb::arg());
  core.def("with_source_of", [](const Model& model, const Options& options) {
    return with_source_of(model.data().record.settings, options);
  });
  nb::class_<Recommender>(core, "Recommender")
      .def(nb::init<const Model&>())
      .def("next", suggest)
      .def("save", [](const Recommender& recommender, const std::filesystem::path& path,
                      std::size_t k, const Options& options, nb::handle target) {
        listened(target, [&](Observer& observer) {
          return recommender.save(path, k, options, observer), true;
        });
      });

  core.def("encode", [](const Model& model, const std::vector<std::string>& texts, bool normalize,
                        const Options& options) {
    const std::vector<std::string_view> views(texts.begin(), texts.end());
    return to_array(without_gil([&] {
                      return encode(model, views, {normalize, options});
                    }),
                    model.dim());
  });
  core.def("encode_tokens",
           [](const Model& model, const Sessions& texts, bool normalize, const Options& options) {
             return to_array(without_gil([&] {
                               return encode_tokens(model, texts, {normalize, options});
                             }),
                             model.dim());
           });
  core.def("encode_files", [](const Model& model, const Paths& paths, bool normalize,
                              const Options& options, nb::handle target) {
    return to_array(listened(target,
                             [&](Observer& observer) {
                               return encode_files(model, paths, {normalize, options}, observer);
                             }),
                    model.dim());
  });
}

}  // namespace w2v::python
