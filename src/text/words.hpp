// Words as Unicode text. All of these accept bytes that are not UTF-8.
#pragma once

#include <string>
#include <string_view>

namespace w2v {

bool is_utf8(std::string_view text);

/// Each byte that is not UTF-8 becomes U+FFFD.
std::u32string code_points(std::string_view text);

// These four leave a word that is not UTF-8 as it is.
std::string composed(std::string_view word);    ///< NFC.
std::string decomposed(std::string_view word);  ///< NFD.
std::string compatible(std::string_view word);  ///< NFKC.
/// Equal for words that differ only in letter case or in composition.
std::string case_folded(std::string_view word);

}  // namespace w2v
