#include "model/formats/model2vec.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "model/formats/format.hpp"
#include "model/formats/numbers.hpp"
#include "model/formats/safetensors.hpp"

namespace w2v {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr std::string_view export_mark = R"("exported_by": "w2v")";

void check_tokenizer(const ModelData& model) {
  const char* const obstacle =
      model.record.settings.tokenize == Tokenize::ja ? "finds Japanese words with MeCab"
      : !model.phrases.empty()                       ? "joins words into phrases"
      : model.subwords ? "makes vectors for unseen words from their n-grams"
      : std::ranges::any_of(model.words, [](auto word) { return word.find(' ') != word.npos; })
          ? "has words with spaces in them"
          : nullptr;
  if (obstacle == nullptr) return;
  throw Error(
      fmt::format("this model {}, which Model2Vec's tokenizer cannot do, so its vectors of texts "
                  "would differ; use w2v encode",
                  obstacle));
}

json replacement(const char* pattern, const char* content) {
  return {{"type", "Replace"}, {"pattern", {{"Regex", pattern}}}, {"content", content}};
}

/// The rules of src/text/tokenizer.cpp and `joins_word`, in the terms of Hugging Face's tokenizers.
json tokenizer_of(const Selection& rows, const std::string& unknown) {
  const Options& settings = rows.model().record.settings;
  json normalizers =
      json::array({json{{"type", settings.unicode == Unicode::nfkc ? "NFKC" : "NFC"}}});
  std::string separator = R"([\p{Z}\x{0}-\x{1f}\x{85}\x{feff}])";
  if (settings.tokenize == Tokenize::words) {
    const auto unless_between = [](std::string_view marks, std::string_view letters) {
      return fmt::format(R"((?!(?<=[{1}])(?<=[\p{{L}}\p{{M}}])[{0}](?=[{1}])(?=\p{{L}})))", marks,
                         letters);
    };
    normalizers.push_back(replacement(R"((?![\x{200b}-\x{200d}\x{feff}])\p{Cf})", ""));
    normalizers.push_back(replacement(R"((?<=[\p{L}\p{M}\p{N}])Σ(?![\p{L}\p{M}\p{N}]))", "ς"));
    normalizers.push_back(replacement("İ", "i"));
    normalizers.push_back({{"type", "Lowercase"}});
    separator = R"((?!(?<=[\x{591}-\x{5f2}])׳))" + unless_between("״\"”", R"(\x{591}-\x{5f2})") +
                unless_between("·‧‘", R"(A-\x{24f})") +
                unless_between("'’՚՛՜՞", R"(\x{370}-\x{5f2})") +
                R"((?!\x{fffd})[\p{Z}\p{P}\p{S}\p{Cc}\x{200b}\x{feff}]\p{M}*)";
  }
  json vocabulary{{unknown, rows.size()}};
  for (std::size_t row = 0; row < rows.size(); ++row) vocabulary[std::string(rows.word(row))] = row;
  return {
      {"version", "1.0"},
      {"added_tokens", json::array()},
      {"normalizer", {{"type", "Sequence"}, {"normalizers", normalizers}}},
      {"pre_tokenizer",
       {{"type", "Split"},
        {"pattern", {{"Regex", separator}}},
        {"behavior", "Removed"},
        {"invert", false}}},
      {"model", {{"type", "WordLevel"}, {"vocab", std::move(vocabulary)}, {"unk_token", unknown}}}};
}

/// The unknown token's row is the last, and is zeros.
void write_embeddings(Selection& rows, Sink& sink) {
  const std::vector<float>& weights = rows.model().word_weights();
  std::vector<float> weighted(rows.dim());
  const MatrixWriter matrix(rows.options().dtype, rows.size() + 1, [&](std::size_t row) {
    std::ranges::fill(weighted, 0);
    if (row < rows.size()) {
      std::ranges::transform(rows.vector(row), weighted.begin(),
                             [weight = weights[rows.rows()[row]]](float x) { return weight * x; });
    }
    return std::span<const float>(weighted);
  });
  sink.write(safetensors_header(
      {{"embeddings", std::string(matrix.type().safetensors_name), {rows.size() + 1, rows.dim()}}},
      {}));
  matrix.write(sink);
}

}  // namespace

std::vector<fs::path> model2vec_files(const fs::path& folder) {
  return {folder / "model.safetensors", folder / "tokenizer.json", folder / "modules.json",
          folder / "config.json"};
}

void check_model2vec_folder(const OutputGuard& guard, const fs::path& folder) {
  std::error_code ignored;
  if (!fs::exists(folder, ignored))
    return guard.check_writable(folder.has_filename() ? folder : folder.parent_path());
  if (!fs::is_directory(folder, ignored))
    throw UsageError(folder.string() +
                     " is a file, and model2vec is a folder; choose another name");
  const std::vector<fs::path> files = model2vec_files(folder);
  const bool is_ours = fs::is_regular_file(files.back(), ignored) &&
                       MappedFile(files.back()).bytes().find(export_mark) != std::string_view::npos;
  for (const fs::path& file : files) {
    guard.check_writable(file);
    if (!is_ours && fs::exists(file, ignored))
      guard.refuse(file.string() + " exists and is not from w2v's export, so it is not replaced");
  }
}

void write_model2vec(Selection& rows, const fs::path& folder, Observer& observer) {
  check_tokenizer(rows.model());
  if (rows.options().normalize) {
    throw UsageError("Model2Vec scales each text's vector to length 1 already, and " W2V_FLAG(
        "normalize") " would scale the words' and so change their weights; leave it out");
  }
  std::string unknown = "[UNK]";
  while (rows.model().index().find(unknown)) unknown += '_';
  std::error_code failure;  // writing a file says why
  fs::create_directory(folder, failure);
  std::deque<Sink> files;
  for (const fs::path& file : model2vec_files(folder)) files.emplace_back(file);
  write_embeddings(rows, files[0]);
  files[1].write(tokenizer_of(rows, unknown).dump());
  const auto module = [](int index, const char* path, const std::string& type) {
    return json{{"idx", index},
                {"name", std::to_string(index)},
                {"path", path},
                {"type", "sentence_transformers.models." + type}};
  };
  files[2].write(
      json{module(0, ".", "StaticEmbedding"), module(1, "1_Normalize", "Normalize")}.dump(2));
  files[3].write(json{
      {"exported_by", "w2v"},
      {"model_type", "model2vec"},
      {"hidden_dim", rows.dim()},
      {"normalize", true},
      {"max_length",
       nullptr}}.dump(2));
  for (Sink& file : files) file.finish();
  for (Sink& file : files) file.commit();
  if (rows.options().dtype == SaveOptions::Dtype::int8) {
    observer.notify(
        Level::warning,
        "Model2Vec loads int8, but sentence-transformers does not; for that, give " W2V_FLAG(
            "dtype float16"));
  }
}

const VectorFormat model2vec_format{.name = "model2vec", .has_dtypes = true};

}  // namespace w2v
