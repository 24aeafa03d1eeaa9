#include "text/entities.hpp"

#include <charconv>
#include <map>

#include "text/unicode.hpp"

namespace w2v {
namespace {

const std::map<std::string_view, char32_t>& named_characters() {
  /// The names of characters that follow each other.
  struct Run {
    char32_t first;
    std::string_view names;
  };
  static constexpr Run runs[] = {
      {'"', "quot"},
      {'&', "amp apos"},
      {'<', "lt equals gt"},
      {0xa0,
       "nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg "
       "plusmn sup2 sup3 acute micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest "
       "Agrave Aacute Acirc Atilde Auml Aring AElig Ccedil Egrave Eacute Ecirc Euml Igrave Iacute "
       "Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times Oslash Ugrave Uacute Ucirc "
       "Uuml Yacute THORN szlig "
       "agrave aacute acirc atilde auml aring aelig ccedil egrave eacute ecirc euml igrave iacute "
       "icirc iuml eth ntilde ograve oacute ocirc otilde ouml divide oslash ugrave uacute ucirc "
       "uuml yacute thorn yuml"},
      {0x152, "OElig oelig"},
      {0x160, "Scaron scaron"},
      {0x391,
       "Alpha Beta Gamma Delta Epsilon Zeta Eta Theta Iota Kappa Lambda Mu Nu Xi Omicron Pi Rho"},
      {0x3a3, "Sigma Tau Upsilon Phi Chi Psi Omega"},
      {0x3b1,
       "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
       "sigmaf sigma tau upsilon phi chi psi omega"},
      {0x200c, "zwnj zwj lrm rlm"},
      {0x2013, "ndash mdash"},
      {0x2018, "lsquo rsquo sbquo"},
      {0x201c, "ldquo rdquo bdquo"},
      {0x2026, "hellip"},
      {0x20ac, "euro"},
      {0x2212, "minus"}};
  static const auto characters = [] {
    std::map<std::string_view, char32_t> all;
    for (auto [code, names] : runs) {
      while (!names.empty()) {
        const std::string_view name = names.substr(0, names.find(' '));
        names.remove_prefix(std::min(name.size() + 1, names.size()));
        all[name] = code++;
      }
    }
    return all;
  }();
  return characters;
}

}  // namespace

bool take_entity(std::string_view& markup, std::string& text) {
  const std::size_t end = markup.substr(0, 10).find(';');
  if (!markup.starts_with('&') || end == std::string_view::npos || end < 3) return false;
  const std::string_view name = markup.substr(1, end - 1);
  std::uint32_t code = ' ';
  if (name[0] == '#') {
    const bool hex = name[1] == 'x' || name[1] == 'X';
    const char* const last = name.data() + name.size();
    const auto parsed = std::from_chars(name.data() + (hex ? 2 : 1), last, code, hex ? 16 : 10);
    if (parsed.ec != std::errc() || parsed.ptr != last) return false;
    if (code < ' ' || code > 0x10ffff || code >> 11 == 0x1b) code = ' ';
  } else if (const auto found = named_characters().find(name); found != named_characters().end()) {
    code = found->second;
  } else if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz", 1) != std::string_view::npos) {
    return false;
  }
  append_character(text, code);
  markup.remove_prefix(end + 1);
  return true;
}

}  // namespace w2v
