// Closures that are stored, or that outlive the routine which makes them.

namespace ws { struct InPlace {}; }
WS_FN void* operator new(decltype(sizeof(0)), ws::InPlace, void* at) { return at; }

namespace ws {

// A lambda that can be assigned and left unset, as the fields of an iterator must be.
template <class F>
struct Stored {
  union { Unit unset; F closure; };

  WS_FN Stored() : unset() {}
  WS_FN Stored(const F& closure) : closure(closure) {}
  Stored(const Stored&) = default;
  WS_FN Stored& operator=(const Stored& other) { return *new (InPlace{}, this) Stored(other); }
  template <class... A> WS_FN auto operator()(A... arguments) { return closure(arguments...); }
};

template <class T>
struct Copy {
  T value;
  WS_FN T& operator*() { return value; }
};
template <class T> constexpr bool is_copy = false;
template <class T> constexpr bool is_copy<Copy<T>> = true;

// A `&str` is a reference to Rust, though here it is a number.
template <bool ANSWER> struct Answer { static constexpr bool VALUE = ANSWER; };
template <class T> WS_FN Answer<false> is_text(const T&) { return {}; }
WS_FN Answer<true> is_text(const Str&) { return {}; }

// How a closure that may be returned reaches a path: through a copy of it, or a pointer to it. With
// INNERMOST the copy is of the last in a chain of references, which is all that Rust has borrowed.
template <bool COPY, bool INNERMOST, class T>
WS_FN auto hold(const T& place) {
  if constexpr (!COPY) return ref(place);
  else if constexpr (INNERMOST && depth<T> > 1) return Copy<decltype(borrow(place))>{borrow(place)};
  else return Copy<T>{place};
}

}  // namespace ws
