#include <fmt/format.h>

#include <charconv>

#include "listener.hpp"
#include "train/run.hpp"
#include "w2v/train.hpp"

namespace w2v::python {
namespace {

/// Many lines at once, as an Arrow column has them.
struct CodedLines {
  std::vector<std::string> words;
  Vector<std::int32_t> codes;  // places in `words`, or -1 for none
  Vector<std::int64_t> lengths;

  void add_to(CorpusBuilder& builder, const std::string& padding) const {
    std::span rest = span_of(codes);
    std::vector<std::string_view> tokens;
    for (const std::int64_t length : span_of(lengths)) {
      if (std::cmp_greater(length, rest.size())) throw UsageError("a column of lists is damaged");
      tokens.clear();
      for (const std::int32_t code : rest.first(length)) {
        if (code >= 0 && words.at(code) != padding) tokens.push_back(words[code]);
      }
      builder.add_line(tokens);
      rest = rest.subspan(length);
    }
  }
};

/// Copies of Python's tokens, so that the library can count them without the GIL.
class TokenBatch {
 public:
  explicit TokenBatch(std::optional<std::int64_t> padding) : padding_(padding) {}

  bool full() const { return bytes_.size() + sizeof(std::size_t) * line_ends_.size() >= 1 << 20; }

  void add_line(nb::handle line) {
    ++lines_;
    if (PyList_CheckExact(line.ptr())) {
      for (const nb::handle token : nb::borrow<nb::list>(line)) add_token(token);
    } else if (Vector<std::int64_t> ids; holds_ids(line) && nb::try_cast(line, ids)) {
      for (const std::int64_t id : span_of(ids)) add_id(id);
    } else if (is_text(line) || PyDict_Check(line.ptr()) || !nb::isinstance<nb::iterable>(line)) {
      refuse("is of type", line, "a list of tokens, such as sentence.split()");
    } else {
      for (const nb::handle token : line) add_token(token);
    }
    line_ends_.push_back(token_ends_.size());
  }

  void move_to(CorpusBuilder& builder) {
    std::vector<std::string_view> tokens;
    std::size_t token = 0;
    std::size_t start = 0;
    for (const std::size_t line_end : line_ends_) {
      for (tokens.clear(); token < line_end; start = token_ends_[token++]) {
        tokens.emplace_back(bytes_.data() + start, token_ends_[token] - start);
      }
      builder.add_line(tokens);
    }
    bytes_.clear();
    is_ascii_ = true;
    token_ends_.clear();
    line_ends_.clear();
  }

 private:
  static bool is_text(nb::handle item) {
    return PyUnicode_Check(item.ptr()) || PyBytes_Check(item.ptr());
  }

  /// Whether it is a NumPy array of integers that all fit 63 bits.
  static bool holds_ids(nb::handle line) {
    const nb::object type = nb::getattr(line, "dtype", nb::none());
    if (!nb::hasattr(type, "kind")) return false;
    const auto kind = nb::cast<std::string>(type.attr("kind"));
    return kind == "i" || (kind == "u" && nb::cast<int>(type.attr("itemsize")) < 8);
  }

  void add_id(std::int64_t id) {
    if (id == padding_) return;
    std::array<char, 24> digits{};
    bytes_.append(digits.data(), std::to_chars(digits.begin(), digits.end(), id).ptr);
    token_ends_.push_back(bytes_.size());
  }

  /// Reading a string in place leaves a second copy inside it, unless it is ASCII. So the first
  /// one that is not ends this shortcut for the rest of its batch.
  bool add_if_ascii(PyObject* text) {
    if (!is_ascii_) return false;
    Py_ssize_t size = 0;
    const char* bytes = PyUnicode_AsUTF8AndSize(text, &size);
    if (bytes == nullptr) PyErr_Clear();
    is_ascii_ = bytes != nullptr && size == PyUnicode_GetLength(text);
    if (is_ascii_) bytes_.append(bytes, size);
    return is_ascii_;
  }

  void add_token(nb::handle token) {
    PyObject* object = token.ptr();
    if (!is_text(token) && !PyBool_Check(object) && PyIndex_Check(object) != 0) {
      const nb::int_ number(token);
      std::int64_t id = 0;
      return nb::try_cast(number, id) ? add_id(id) : add_token(nb::str(nb::handle(number)));
    }
    if (PyBytes_Check(object)) {
      bytes_.append(PyBytes_AsString(object), PyBytes_Size(object));
    } else if (!PyUnicode_Check(object)) {
      refuse("has a token of type", token,
             "tokens that are strings or integers, such as str(token)");
    } else if (!add_if_ascii(object)) {
      const auto utf8 = nb::steal(PyUnicode_AsEncodedString(object, "utf-8", "surrogateescape"));
      if (!utf8.is_valid()) throw nb::python_error();
      return add_token(utf8);
    }
    token_ends_.push_back(bytes_.size());
  }

  [[noreturn]] void refuse(const char* fault, nb::handle item, const char* wanted) const {
    throw nb::type_error(fmt::format("sentence {} of the corpus {} {}; give {}", lines_, fault,
                                     nb::inst_name(item).c_str(), wanted)
                             .c_str());
  }

  std::optional<std::int64_t> padding_;
  std::string bytes_;
  std::vector<std::size_t> token_ends_;
  std::vector<std::size_t> line_ends_;
  std::uint64_t lines_ = 0;
  bool is_ascii_ = true;
};

}  // namespace

Corpus read_lines(nb::handle lines, std::optional<std::int64_t> padding, const Options& options,
                  Observer& observer) {
  CorpusBuilder builder(options, observer);
  TokenBatch batch(padding);
  for (const nb::handle line : lines) {
    if (!PyList_CheckExact(line.ptr()) && nb::isinstance<CodedLines>(line)) {
      const auto& coded = nb::cast<const CodedLines&>(line);
      without_gil([&] { coded.add_to(builder, padding ? std::to_string(*padding) : ""); });
      continue;
    }
    batch.add_line(line);
    if (batch.full()) without_gil([&] { batch.move_to(builder); });
  }
  return without_gil([&] {
    batch.move_to(builder);
    return std::move(builder).finish();
  });
}

namespace {

/// With the format, field and columns that a run would take from `init`.
Options with_recorded_source(const Options& options) {
  if (options.staging && options.staging->init)
    return with_source_of(options.staging->init->data().record.settings, options);
  return with_source_of(ExistingFile(options.init).settings, options);
}

Staging& own_staging(Options& options) {
  const auto staging =
      options.staging ? std::make_shared<Staging>(*options.staging) : std::make_shared<Staging>();
  options.staging = staging;
  return *staging;
}

void stage_source(Options& options, const Options& file) {
  Staging& staging = own_staging(options);
  for (const char* name : {"corpus-format", "field", "session", "item", "time", "header"})
    staging.source[name] = get_option(file, name);
}

void stage_init(Options& options, const Model& model) {
  own_staging(options).init = model;
  options.init = "the model in memory";
}

Model train_on_lines(nb::handle lines, std::optional<std::int64_t> padding, const Options& options,
                     nb::handle target) {
  // A generator cannot be read again, so what can fail without it fails first.
  without_gil([&] { check_training(options); });
  Listener listener(target);
  return listener.run([&] {
    const Corpus corpus = read_lines(lines, padding, options, listener);
    return without_gil([&] { return train(corpus, options, listener); });
  });
}

Model train_on_paths(const std::vector<std::filesystem::path>& paths, const Options& options,
                     nb::handle target) {
  return listened(target, [&](Observer& observer) { return train(paths, options, observer); });
}

nb::dict count_words(const std::vector<std::filesystem::path>& paths, nb::handle lines,
                     std::optional<std::int64_t> padding, const Options& options,
                     nb::handle target) {
  Listener listener(target);
  const Corpus corpus = listener.run([&] {
    if (paths.empty()) return read_lines(lines, padding, options, listener);
    return without_gil([&] { return Corpus::read(paths, options, listener); });
  });
  nb::dict counts;
  for (std::size_t row = 0; row < corpus.vocabulary_size(); ++row)
    counts[to_str(corpus.word(row))] = corpus.count(row);
  return counts;
}

}  // namespace

void bind_training(nb::module_& core) {
  nb::class_<Options>(core, "Options")
      .def(nb::init<>())
      .def_static("preset", preset)
      .def("get", get_option)
      .def("copy", [](const Options& options) { return options; })
      .def("with_recorded_source", with_recorded_source)
      .def("source_format",
           [](const Options& options) {
             return get_option({.corpus_format = format_of(options)}, "corpus-format");
           })
      .def("check", [](const Options& options) { Origin(options, no_observer()); })
      .def("stage_source", stage_source)
      .def("stage_init", stage_init)
      .def("watch",
           [](Options& options, const nb::bytes& word) {
             options.watch.emplace_back(word.c_str(), word.size());
           })
      .def("set", [](Options& options, std::string_view name, const nb::bytes& text) {
        set_option(options, name, {text.c_str(), text.size()});
      });
  core.def("option_list", [] {
    nb::list list;
    for (const OptionInfo& option : option_list()) {
      list.append(nb::make_tuple(option.name, option.value, to_parts(help_of(option.name))));
    }
    return list;
  });
  const nb::class_<CodedLines> coded_lines(core, "CodedLines");
  core.def("coded_lines", [](std::vector<std::string> words, const Vector<std::int32_t>& codes,
                             const Vector<std::int64_t>& lengths) {
    return CodedLines{std::move(words), codes, lengths};
  });
  core.def("count_words", count_words, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
           nb::arg());
  core.def("train_on_lines", train_on_lines, nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  core.def("train_on_paths", train_on_paths);
}

}  // namespace w2v::python
