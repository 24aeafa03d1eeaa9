// From the files of a corpus to the texts in them.
#pragma once

#include "corpus/reading.hpp"

namespace w2v {

/// Gets unchecked UTF-8, and must read it to its end. Before it has used any, it may throw
/// Unreadable. It returns the number of chunks that it made.
using DocumentVisitor = std::function<std::uint64_t(const Document&, Lookahead& text)>;

/// Visits each document of the corpus's `file`th file, in order. One that is Unreadable is skipped
/// with a warning if it is in a folder or an archive.
void visit_documents(Reading& reading, std::size_t file, const std::stop_token& stop,
                     const DocumentVisitor& visit);

}  // namespace w2v
