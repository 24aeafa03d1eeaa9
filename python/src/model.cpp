#include <fmt/format.h>

#include "listener.hpp"
#include "model/formats/format.hpp"
#include "model/formats/numbers.hpp"
#include "w2v/neighbours.hpp"
#include "w2v/plot.hpp"

namespace w2v::python {
namespace {

using Path = std::filesystem::path;
using Vectors = std::vector<std::vector<float>>;
using Words = std::vector<std::string>;
template <class T>
using View = nb::ndarray<nb::numpy, const T>;

View<float> view_of(const Model& owner, const MatrixView& table) {
  return {table.data,
          {table.rows, table.dim},
          nb::find(owner),
          {static_cast<std::int64_t>(table.stride), 1}};
}

using Matrix = nb::ndarray<const float, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

MatrixView matrix_view(const Matrix& matrix) {
  return {matrix.data(), matrix.shape(0), matrix.shape(1), matrix.shape(1)};
}

nb::tuple search(const Model& model, const Matrix& queries, std::size_t k,
                 const Vector<std::int64_t>& among, const Vector<std::int64_t>& left_out,
                 const Options& options, nb::handle target) {
  NeighbourTable found = listened(target, [&](Observer& observer) {
    return find_neighbours(model, {matrix_view(queries), k, span_of(among), span_of(left_out)},
                           options, observer);
  });
  return nb::make_tuple(
      nb::ndarray<nb::numpy, std::int64_t>(found.rows.data(), {queries.shape(0), found.k}).cast(),
      nb::ndarray<nb::numpy, float>(found.cosines.data(), {queries.shape(0), found.k}).cast());
}

std::optional<Format> parse_format(const std::optional<std::string>& name) {
  return name ? std::optional(format_for("format", *name)) : std::nullopt;
}

Model load(const Path& path, const std::optional<std::string>& format, bool verify,
           const std::string& encoding, nb::handle target) {
  return listened(target, [&](Observer& observer) {
    return Model::load(path, {parse_format(format), verify, encoding}, observer);
  });
}

void save(const Model& model, const Path& path, const std::optional<std::string>& format,
          std::size_t top, bool normalize, std::string_view vectors, bool overwrite,
          std::string_view dtype, nb::handle target) {
  const SaveOptions options{parse_format(format),   top, normalize,
                            vectors_named(vectors), {},  overwrite,
                            dtype_named(dtype)};
  listened(target, [&](Observer& observer) { return model.save(path, options, observer), true; });
}

}  // namespace

nb::list to_list(const std::vector<Neighbour>& neighbours) {
  nb::list list;
  for (const auto& [word, cosine] : neighbours) list.append(nb::make_tuple(to_str(word), cosine));
  return list;
}

nb::dict to_dict(const Evaluation& evaluation) {
  nb::dict fields;
  fields["file"] = evaluation.file;
  fields["questions"] = evaluation.questions;
  fields["answered"] = evaluation.answered;
  fields["columns"] = evaluation.columns;
  fields["skipped"] = evaluation.skipped;
  if (evaluation.kind == Evaluation::Kind::word_pairs) {
    fields["pearson"] = evaluation.pearson;
    fields["spearman"] = evaluation.spearman;
    return fields;
  }
  nb::list sections;
  for (const auto& [name, questions, answered, correct] : evaluation.sections) {
    sections.append(nb::make_tuple(to_str(name), questions, answered, correct));
  }
  fields["accuracy"] = evaluation.accuracy;
  fields["sections"] = sections;
  return fields;
}

void bind_model(nb::module_& core) {
  core.def("load", load, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg());
  core.def("similarity", [](const Vector<float>& a, const Vector<float>& b) {
    return similarity(span_of(a), span_of(b));
  });
  nb::class_<Model>(core, "Model")
      .def("save", save, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
           nb::arg(), nb::arg())
      .def("has",
           [](const Model& model, std::string_view word) { return model.find(word).has_value(); })
      .def("against_output", &Model::against_output)
      .def("vector_for", &Model::vector_for)
      .def("has_subwords", &Model::has_subwords)
      .def("join_phrases", &Model::join_phrases)
      .def_static("from_vectors",
                  [](Words words, const Matrix& vectors) {
                    return Model::from_vectors(std::move(words), matrix_view(vectors));
                  })
      .def("without", [](const Model& model, const Words& words) { return model.without(words); })
      .def("rotated", [](const Model& model,
                         const Matrix& rotation) { return model.rotated(matrix_view(rotation)); })
      .def("neighbours", search)
      .def("index", &Model::row)
      .def("words",
           [](const Model& model) {
             nb::list words;
             for (std::size_t row = 0; row < model.size(); ++row) {
               words.append(to_str(model.word(row)));
             }
             return words;
           })
      .def("vectors", [](const Model& model) { return view_of(model, model.vectors()); })
      .def("output_vectors",
           [](const Model& model) -> std::optional<View<float>> {
             if (model.output_vectors().rows == 0) return std::nullopt;
             return view_of(model, model.output_vectors());
           })
      .def("counts",
           [](const Model& model) -> std::optional<View<std::uint64_t>> {
             if (model.counts().empty()) return std::nullopt;
             return View<std::uint64_t>(model.counts().data(), {model.size()}, nb::find(model));
           })
      .def("metadata",
           [](const Model& model) {
             nb::dict metadata;
             for (const auto& [key, value] : model.metadata()) {
               metadata[to_str(key)] = to_str(value);
             }
             return metadata;
           })
      .def("mean_vector", &Model::mean_vector)
      .def(
          "most_similar",
          [](const Model& model, const Words& plus, const Words& minus, const Vectors& plus_vectors,
             const Vectors& minus_vectors, std::size_t k) {
            const Query query{plus, minus, plus_vectors, minus_vectors};
            return to_list(without_gil([&] { return model.most_similar_each({&query, 1}, k)[0]; }));
          })
      .def("analogy",
           [](const Model& model, std::string_view a, std::string_view b, std::string_view c,
              std::size_t k) {
             return to_list(without_gil([&] { return model.analogy(a, b, c, k); }));
           })
      .def("evaluate",
           [](const Model& model, const Path& file, const Words& columns, std::size_t row_limit) {
             return to_dict(without_gil([&] { return model.evaluate(file, row_limit, columns); }));
           })
      .def("plot", [](const Model& model, const Path& path, std::size_t top, const Words& words,
                      std::size_t neighbours, std::uint64_t seed, bool overwrite) {
        return without_gil([&] {
          return plot(model, path, {top, words, neighbours, seed, overwrite});
        });
      });
}

}  // namespace w2v::python
