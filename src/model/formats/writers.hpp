// Writers of other tools' formats. The words must have been escaped to suit.
#pragma once

#include <string>

#include "model/selection.hpp"
#include "model/sink.hpp"

namespace w2v {

/// Any format but .w2v and fastText's.
void write_vectors(Selection& rows, Format format, Sink& sink);

/// A word a line.
std::string word_list_text(const Selection& rows);

/// "word count" lines. The model must have counts.
void write_counts(const Selection& rows, Sink& sink);

}  // namespace w2v
