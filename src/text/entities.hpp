// HTML's character references, such as &eacute; and &#233;.
#pragma once

#include <string>
#include <string_view>

namespace w2v {

/// If `markup` starts with one, removes it and appends its character to `text`. A name that is not
/// a letter's or common punctuation's gives a space.
bool take_entity(std::string_view& markup, std::string& text);

}  // namespace w2v
