// From a record's text to its tokens. Training and encoding both go through it, so they agree.
#pragma once

#include <optional>

#include "base/settings.hpp"
#include "corpus/sources/markup.hpp"
#include "text/japanese.hpp"
#include "text/tokenizer.hpp"

namespace w2v {

/// Each thread has its own.
class TextSplitter {
 public:
  /// `dictionary` must outlive it.
  TextSplitter(const CorpusSettings& settings, const std::optional<JapaneseDictionary>& dictionary)
      : strips_html_(settings.tokenize != Tokenize::whitespace &&
                     settings.corpus_format != CorpusFormat::text),
        tokenizer_(settings.tokenize) {
    if (dictionary) segmenter_.emplace(*dictionary, settings.lemma);
  }

  /// Calls `take` with the tokens of `text`, a batch at a time, and adds to `stats`.
  void split(std::string_view text, TextStats& stats, const std::function<void(Tokens)>& take) {
    if (strips_html_ && strip_html(text, stripped_) > 0) text = stripped_;
    if (segmenter_) text = segmenter_->segment(text, stats);
    stats += tokenizer_.tokenize(text, take);
  }

 private:
  bool strips_html_;
  std::string stripped_;
  std::optional<Segmenter> segmenter_;
  Tokenizer tokenizer_;
};

}  // namespace w2v
