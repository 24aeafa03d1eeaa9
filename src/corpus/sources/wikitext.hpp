// From MediaWiki's markup to the words that a reader of the page sees in its running text.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace w2v {

/// Appends the text of `page`, and a line end. Links into `hidden_namespaces`, which are the wiki's
/// own names for files and categories, give no text. It takes linear time on any input.
void strip_wikitext(std::string_view page, std::span<const std::string> hidden_namespaces,
                    std::string& text);

}  // namespace w2v
