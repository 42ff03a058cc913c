// The `Option`s that have the host's layout, where that is not the one in values.h.

#define WS_NICHES

namespace ws {

// `None` is the bits NONE at OFFSET in the payload, which no T has there.
template <class T, class Bits, usize OFFSET, Bits NONE>
struct InNiche {
  // It stands for the `bool` of other `Option`s. Writing the payload is what makes a `Some`.
  struct Flag {
    static constexpr usize LAST = OFFSET / sizeof(Bits);
    Bits words[LAST + 1];
    WS_FN constexpr operator bool() const { return words[LAST] != NONE; }
    WS_FN constexpr void operator=(bool is_some) {
      if (!is_some) words[LAST] = NONE;
    }
  };

  union {
    Flag is_some;
    T value;
  };

  WS_FN constexpr InNiche() : is_some(absent()) {}
  WS_FN constexpr InNiche(bool is_some, const T& value) : InNiche(is_some ? InNiche(&value) : InNiche()) {}

 private:
  WS_FN explicit constexpr InNiche(const T* value) : value(*value) {}
  static WS_FN constexpr Flag absent() {
    Flag flag{};
    flag = false;
    return flag;
  }
};

// C++ would give a byte to a payload that has no size in Rust.
template <class T, usize ALIGN>
struct alignas(ALIGN) WithoutPayload {
  bool is_some;
  static inline T value;

  WithoutPayload() = default;
  WS_FN constexpr WithoutPayload(bool is_some, T) : is_some(is_some) {}
};

}  // namespace ws

