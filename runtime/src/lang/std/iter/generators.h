// The iterators that compute their items, and so may never end: std's, and the users' own.

namespace ws::iter {

template <class Self, class T, bool IS_ENDLESS>
struct Generator : Iterator<Self, T> {
  static constexpr Access ACCESS = SEQUENTIAL;
  static constexpr bool COUNTED = IS_ENDLESS, PURE = false;
  // As in `CountingFrom`.
  PanicPoll poll{};

  WS_FN usize len() { return MAX<usize>; }
};

template <class F, bool IS_ENDLESS>
struct FromFn : Generator<FromFn<F, IS_ENDLESS>, decltype(Returned<F>::value), IS_ENDLESS> {
  static constexpr bool FUSED = IS_ENDLESS;
  Stored<F> f;

  WS_FN auto step(Front) { return this->poll.tick(), f(); }
};
template <class F> WS_FN FromFn<F, false> from_fn(F f) { return {{}, f}; }

template <class F>
WS_FN auto repeat_with(F f) {
  auto next = [f]() mutable { return some(f()); };
  return FromFn<decltype(next), true>{{}, next};
}

template <class T, class F>
WS_FN auto successors(Option<T> next, F f) {
  return from_fn([next, f]() mutable {
    Option<T> item = next;
    if (item.is_some) next = f(ref(item.value));
    return item;
  });
}

template <class T, class C>
struct Repeat : Generator<Repeat<T, C>, T, true> {
  T element;
  C clone;
  Site site;

  template <class End> WS_FN Option<T> step(End) { return this->poll.tick(), some<T>(clone(ref(element))); }
  template <class End> WS_FN usize advance(End, usize) { return 0; }
  template <class End, class V>
  WS_FN void drain(End end, V visit) {
    if constexpr (is_exhausting<V> && !is_back<End>) fail(site, "iterator is infinite");
    else Repeat::Iterator::drain(end, visit);
  }
};
template <class T, class C> WS_FN Repeat<T, C> repeat(Bare<T> element, C clone, Site site) { return {{}, element, clone, site}; }

// A program has a version of a helper for each kernel that calls it.
template <int> struct Version {};

// A user's iterator, or a reference to one. The linker writes an overload such as `_next` for each of its
// methods, which the user's type finds in its own namespace.
template <class V, bool IS_FUSED, class S>
struct Own : Generator<Own<V, IS_FUSED, S>, decltype(_next(V{}, borrow(lvalue<S>()), 0, Site{}).value), false> {
  static constexpr bool FUSED = IS_FUSED;
  S state;
  Site site;

  WS_FN usize len() { return _len(V{}, borrow(state), 0, site); }

  template <class End>
  WS_FN auto step(End) {
    this->poll.tick();
    if constexpr (is_back<End>) return _next_back(V{}, borrow(state), 0, site);
    else return _next(V{}, borrow(state), 0, site);
  }

  template <class End>
  WS_FN auto jump(End end, usize n) {
    if constexpr (is_back<End>) {
      if constexpr (requires { _nth_back(V{}, borrow(state), n, site); }) return this->poll.tick(), _nth_back(V{}, borrow(state), n, site);
      else return Own::Iterator::jump(end, n);
    } else {
      if constexpr (requires { _nth(V{}, borrow(state), n, site); }) return this->poll.tick(), _nth(V{}, borrow(state), n, site);
      else return Own::Iterator::jump(end, n);
    }
  }
};
template <int N, bool IS_FUSED, class S> WS_FN Own<Version<N>, IS_FUSED, S> own(S state, Site site) { return {{}, state, site}; }

}  // namespace ws::iter

