// The methods of char, and the ASCII methods of that, u8 and [u8].

namespace ws::ascii {

WS_FN bool within(u32 c, u32 first, u32 last) { return c - first <= last - first; }

WS_FN bool is_digit(u32 c) { return within(c, '0', '9'); }
WS_FN bool is_uppercase(u32 c) { return within(c, 'A', 'Z'); }
WS_FN bool is_lowercase(u32 c) { return within(c, 'a', 'z'); }
WS_FN bool is_alphabetic(u32 c) { return is_lowercase(c | 0x20); }
WS_FN bool is_alphanumeric(u32 c) { return is_alphabetic(c) || is_digit(c); }
WS_FN bool is_hexdigit(u32 c) { return is_digit(c) || within(c | 0x20, 'a', 'f'); }
WS_FN bool is_graphic(u32 c) { return within(c, '!', '~'); }
WS_FN bool is_punctuation(u32 c) { return is_graphic(c) && !is_alphanumeric(c); }
WS_FN bool is_control(u32 c) { return c < ' ' || c == 0x7f; }
WS_FN bool is_whitespace(u32 c) { return c == ' ' || (within(c, '\t', '\r') && c != '\v'); }

template <class T> WS_FN T to_uppercase(T c) { return is_lowercase(c) ? T(c ^ 0x20) : c; }
template <class T> WS_FN T to_lowercase(T c) { return is_uppercase(c) ? T(c ^ 0x20) : c; }

template <bool UPPER, class T>
WS_FN Unit make_case(Ref<T> c) {
  *c = UPPER ? to_uppercase(*c) : to_lowercase(*c);
  return {};
}
template <bool UPPER>
WS_FN Unit make_case(Slice<u8> text) {
  for (usize i = 0; i < text.len; i++) make_case<UPPER>(ref(text.data[i]));
  return {};
}

WS_FN bool is_ascii(Slice<u8> text) {
  for (usize i = 0; i < text.len; i++)
    if (text.data[i] >= 0x80) return false;
  return true;
}
WS_FN bool eq_ignore_case(Slice<u8> a, Slice<u8> b) {
  if (a.len != b.len) return false;
  for (usize i = 0; i < a.len; i++)
    if (to_lowercase(a.data[i]) != to_lowercase(b.data[i])) return false;
  return true;
}

WS_FN Slice<u8> trim_start(Slice<u8> text) {
  while (text.len > 0 && is_whitespace(text.data[0])) text = {text.data + 1, text.len - 1};
  return text;
}
WS_FN Slice<u8> trim_end(Slice<u8> text) {
  while (text.len > 0 && is_whitespace(text.data[text.len - 1])) text.len--;
  return text;
}

WS_FN Option<char32_t> from_u32(u32 c) { return {c <= 0x10ffff && !within(c, 0xd800, 0xdfff), c}; }

WS_FN Option<u32> to_digit(u32 c, u32 radix, Site site) {
  if (!within(radix, 2, 36)) fail(site, "to_digit: invalid radix -- radix must be in the range 2 to 36 inclusive");
  u32 digit = is_digit(c) ? c - '0' : (c | 0x20) - 'a' + 10;
  return {is_alphanumeric(c) && digit < radix, digit};
}

WS_FN Option<char32_t> from_digit(u32 digit, u32 radix, Site site) {
  if (radix > 36) fail(site, "from_digit: radix is too high (maximum 36)");
  return {digit < radix, digit < 10 ? '0' + digit : 'a' + digit - 10};
}

}  // namespace ws::ascii

