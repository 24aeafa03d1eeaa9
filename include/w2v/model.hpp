// Word vectors: loading, saving, querying and scoring.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "w2v/observer.hpp"

namespace w2v {

struct ModelData;

/// Rows of floats that something else owns. Row r starts at `data + r * stride`.
struct MatrixView {
  const float* data = nullptr;
  std::size_t rows = 0;
  std::size_t dim = 0;
  std::size_t stride = 0;

  std::span<const float> row(std::size_t r) const { return {data + r * stride, dim}; }
};

/// Each is defined by a `VectorFormat` in src/model/formats.
// clang-format off
#define W2V_VECTOR_FORMATS(X) \
  X(w2v) X(word2vec_bin) X(word2vec_text) X(glove) X(npy) X(safetensors) X(projector) X(csv) \
  X(pgvector) X(fasttext) X(model2vec)
// clang-format on

#define W2V_ENUMERATOR(name) name,
enum class Format { W2V_VECTOR_FORMATS(W2V_ENUMERATOR) };
#undef W2V_ENUMERATOR

/// As --format spells it, such as "word2vec-bin".
std::string_view format_name(Format format);
std::optional<Format> format_named(std::string_view name);
/// "w2v, word2vec-bin, ... or fasttext".
std::string format_names();

struct LoadOptions {
  std::optional<Format> format;  ///< Detected from the content if not given.
  /// Checks a .w2v file's vectors against their checksum, which reads all of them.
  bool verify = true;
  /// Of the words in a file from another tool: any name that iconv knows. By default UTF-8.
  std::string encoding;
};

struct SaveOptions {
  enum class Vectors { input, output, sum };
  enum class Dtype { float32, float16, int8 };
  std::optional<Format> format;  ///< Detected from the extension if not given.
  std::size_t top = 0;           ///< Only the commonest words. 0: all.
  bool normalize = false;
  Vectors vectors = Vectors::input;
  std::filesystem::path counts;  ///< Also writes "word count" lines here, unless it is empty.
  /// Replaces a file of another kind, a model that has been updated, or the model's own file.
  bool overwrite = false;
  /// Of the numbers in npy, safetensors and model2vec. In int8, the largest of them all is 127.
  Dtype dtype = Dtype::float32;
};

struct Neighbour {
  std::string word;
  float cosine = 0;
};

/// A sum of words' unit vectors.
struct Query {
  std::vector<std::string> plus;
  std::vector<std::string> minus;
  std::vector<std::vector<float>> plus_vectors;  ///< More terms, which are scaled likewise.
  std::vector<std::vector<float>> minus_vectors;
};

/// The score on one file of analogies or of rated word pairs.
struct Evaluation {
  enum class Kind { analogies, word_pairs };
  struct Section {
    std::string name;
    std::size_t questions = 0;
    std::size_t answered = 0;
    std::size_t correct = 0;
  };

  std::filesystem::path file;
  Kind kind = Kind::analogies;
  std::size_t row_limit = 0;
  std::size_t questions = 0;  ///< Analogies or pairs in the file.
  std::size_t answered = 0;   ///< Those whose words are all within the row limit.
  double accuracy = 0;        ///< Analogies: correct over answered. NaN where undefined.
  std::vector<Section> sections;
  double pearson = 0;  ///< Word pairs. NaN where undefined.
  double spearman = 0;
  std::vector<std::size_t> columns;  ///< Of the words and any rating, counting from 1.
  std::size_t file_columns = 0;
  /// Rows with an empty cell in one of `columns`. They are not questions.
  std::size_t skipped = 0;
};

/// Immutable, cheap to copy, and safe to query from several threads.
class Model {
 public:
  static Model load(const std::filesystem::path& path, const LoadOptions& options = {},
                    Observer& observer = no_observer());
  /// Copies the vectors, which must be finite, one for each word. No two words may be equal.
  static Model from_vectors(std::vector<std::string> words, MatrixView vectors);
  /// A copy with no trace of these words, whether or not this one has them. Unless there are none,
  /// it has no carried counts, and only the phrases and n-grams that its own words use.
  Model without(std::span<const std::string> words) const;
  /// A copy in which every row of every table is multiplied by this square matrix, on its right.
  Model rotated(MatrixView rotation) const;
  /// Atomic: no file is replaced until all of them are on the disk. It replaces only files of the
  /// kind that it writes, unless `options.overwrite` is set.
  void save(const std::filesystem::path& path, const SaveOptions& options = {},
            Observer& observer = no_observer()) const;

  std::size_t size() const;
  std::size_t dim() const;
  std::string_view word(std::size_t row) const;
  std::optional<std::size_t> find(std::string_view word) const;
  std::size_t row(std::string_view word) const;  ///< Throws UnknownWord.
  std::optional<Format> format() const;          ///< Of the file that it was loaded from, if any.

  /// Views last as long as any copy of this model.
  MatrixView vectors() const;
  MatrixView output_vectors() const;                           ///< No rows if the file had none.
  std::span<const std::uint64_t> counts() const;               ///< Empty if the file had none.
  std::span<const float> vector(std::string_view word) const;  ///< Throws UnknownWord.
  /// The same, but with subwords it also gives one for a word that the model lacks. So do queries.
  std::vector<float> vector_for(std::string_view word) const;
  bool has_subwords() const;
  /// How many words have a count for later updates, but no row. See `Options::carry_counts`.
  std::size_t carried_words() const;
  /// The mean of the words' vectors, each of length 1 if `normalize`. Phrases are joined first, and
  /// words with no vector are left out. With none left, it is zeros.
  std::vector<float> mean_vector(std::vector<std::string> words, bool normalize = true) const;
  /// A line of words as training saw it: "new", "york" may become "new_york".
  std::vector<std::string> join_phrases(std::vector<std::string> words) const;
  /// The settings and history of training. Empty for vectors from other tools.
  const std::map<std::string, std::string>& metadata() const;

  /// The same model, but its searches compare a query with each word's output vector. That finds
  /// what goes together with it, rather than what is like it. Throws if there are none.
  Model against_output() const;
  /// The same model, but its searches find only the `count` commonest words. 0 stands for all.
  Model among_commonest(std::size_t count) const;

  /// The `k` words with the largest cosine, best first. The query's own words are left out.
  std::vector<Neighbour> most_similar(std::string_view word, std::size_t k = 10) const;
  /// The same for a sum of unit vectors.
  std::vector<Neighbour> most_similar(const std::vector<std::string>& plus,
                                      const std::vector<std::string>& minus,
                                      std::size_t k = 10) const;
  /// The same for many sums, in one pass over the vectors. That is far faster than one at a time.
  std::vector<std::vector<Neighbour>> most_similar_each(std::span<const Query> queries,
                                                        std::size_t k = 10) const;
  /// `a` is to `b` as `c` is to what?
  std::vector<Neighbour> analogy(std::string_view a, std::string_view b, std::string_view c,
                                 std::size_t k = 10) const;
  /// Scores by gensim's rules, over the `row_limit` commonest words. `columns` are numbers from 1
  /// or names in the header: of two words and a rating, or of four words. By default it finds them.
  Evaluation evaluate(const std::filesystem::path& file, std::size_t row_limit = usual_row_limit,
                      const std::vector<std::string>& columns = {}) const;
  static constexpr std::size_t usual_row_limit = 300'000;

  // For the library's own use.
  explicit Model(std::shared_ptr<const ModelData> data) : data_(std::move(data)) {}
  const ModelData& data() const { return *data_; }
  MatrixView searched_vectors() const;
  /// The word's row, for a row of `searched_vectors`.
  std::size_t searched_row(std::size_t place) const;

 private:
  struct Candidates;

  std::shared_ptr<const ModelData> data_;
  bool against_output_ = false;
  std::shared_ptr<const Candidates> candidates_;  // null for all words
};

/// It is 0 if either is all zeros. They must be of one length.
float similarity(std::span<const float> a, std::span<const float> b);

/// What `convert` wrote.
struct Conversion {
  Format format = Format::w2v;
  std::size_t rows = 0;
  std::size_t dim = 0;
  std::vector<std::filesystem::path> files;
};

/// Loads a model and saves it again. It never replaces a file that it reads, and checks the paths
/// before it loads.
Conversion convert(const std::filesystem::path& from, const std::filesystem::path& to,
                   const LoadOptions& load = {}, const SaveOptions& save = {},
                   Observer& observer = no_observer());

}  // namespace w2v
