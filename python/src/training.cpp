#include <fmt/format.h>

#include "listener.hpp"
#include "w2v/train.hpp"

namespace w2v::python {
namespace {

/// Copies of Python's tokens, so that the library can count them without the GIL.
class TokenBatch {
 public:
  bool full() const { return bytes_.size() + sizeof(std::size_t) * line_ends_.size() >= 1 << 20; }

  void add_line(nb::handle line) {
    ++lines_;
    if (PyList_CheckExact(line.ptr())) {
      for (const nb::handle token : nb::borrow<nb::list>(line)) add_token(token);
    } else if (is_text(line) || !nb::isinstance<nb::iterable>(line)) {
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
    token_ends_.clear();
    line_ends_.clear();
  }

 private:
  static bool is_text(nb::handle item) {
    return PyUnicode_Check(item.ptr()) || PyBytes_Check(item.ptr());
  }

  void add_token(nb::handle token) {
    PyObject* object = token.ptr();
    if (PyBytes_Check(object)) {
      bytes_.append(PyBytes_AS_STRING(object), PyBytes_GET_SIZE(object));
    } else if (!PyUnicode_Check(object)) {
      refuse("has a token of type", token, "tokens that are strings, such as str(token)");
    } else if (PyUnicode_IS_COMPACT_ASCII(object)) {
      bytes_.append(static_cast<const char*>(PyUnicode_DATA(object)), PyUnicode_GET_LENGTH(object));
    } else {
      // PyUnicode_AsUTF8 would leave a second copy inside each of the caller's strings.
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

  std::string bytes_;
  std::vector<std::size_t> token_ends_;
  std::vector<std::size_t> line_ends_;
  std::uint64_t lines_ = 0;
};

Corpus read_lines(nb::handle lines, const Options& options, Observer& observer) {
  CorpusBuilder builder(options, observer);
  TokenBatch batch;
  for (const nb::handle line : lines) {
    batch.add_line(line);
    if (batch.full()) without_gil([&] { batch.move_to(builder); });
  }
  return without_gil([&] {
    batch.move_to(builder);
    return std::move(builder).finish();
  });
}

Model train_on_lines(nb::handle lines, const Options& options, nb::handle target) {
  // A generator cannot be read again, so what can fail without it fails first.
  without_gil([&] { check_training(options); });
  Listener listener(target);
  return listener.run([&] {
    const Corpus corpus = read_lines(lines, options, listener);
    return without_gil([&] { return train(corpus, options, listener); });
  });
}

Model train_on_paths(const std::vector<std::filesystem::path>& paths, const Options& options,
                     nb::handle target) {
  Listener listener(target);
  return listener.run([&] { return without_gil([&] { return train(paths, options, listener); }); });
}

}  // namespace

void bind_training(nb::module_& core) {
  nb::class_<Options>(core, "Options")
      .def(nb::init<>())
      .def_static("preset", preset)
      .def("get", get_option)
      .def("set", [](Options& options, std::string_view name, const nb::bytes& text) {
        set_option(options, name, {text.c_str(), text.size()});
      });
  core.def("option_list", [] {
    nb::list list;
    for (const OptionInfo& option : option_list()) {
      list.append(nb::make_tuple(option.name, option.value, option.help));
    }
    return list;
  });
  core.def("train_on_lines", train_on_lines);
  core.def("train_on_paths", train_on_paths);
}

}  // namespace w2v::python
