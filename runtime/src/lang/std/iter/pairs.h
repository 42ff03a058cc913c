// The adaptors that join two iterators.

namespace ws::iter {

template <class A, class B> using Pair = Tuple<ItemOf<A>, ItemOf<B>>;

// Over two INDEXED iterators: one counter serves both, and neither is read past the other's end.
template <class A, class B>
struct IndexedZip : Iterator<IndexedZip<A, B>, Pair<A, B>> {
  static constexpr Access ACCESS = INDEXED;
  static constexpr bool COUNTED = true, PURE = A::PURE && B::PURE;
  static constexpr int LINEAR = PURE ? FULLY_LINEAR : FROM_FRONT;
  A a;
  B b;
  usize front, back;

  WS_FN usize len() { return back - front; }
  WS_FN Pair<A, B> get(usize i) {
    auto first = a.at(Front{}, i);
    return {first, b.at(Front{}, i)};
  }
  template <class End> WS_FN Pair<A, B> at(End end, usize i) { return get(front + this->offset(end, i)); }

  template <class I>
  WS_FN void trim(I& side) {
    if constexpr (!I::PURE)
      for (usize surplus = minus(side.len(), back); surplus != 0; surplus--) side.step(Back{});
  }

  template <class End>
  WS_FN Option<Pair<A, B>> step(End) {
    if (front >= back) return {};
    if constexpr (is_back<End>)
      if (back == a.len() || back == b.len()) trim(a), trim(b);
    return some(get(is_back<End> ? --back : front++));
  }

  template <class End>
  WS_FN usize advance(End end, usize n) {
    if constexpr (!PURE) return IndexedZip::Iterator::advance(end, n);
    usize dropped = least(n, len());
    if constexpr (is_back<End>) back -= dropped;
    else front += dropped;
    return n - dropped;
  }
};

template <class A, class B>
struct Zip : Iterator<Zip<A, B>, Pair<A, B>> {
  static constexpr Access ACCESS = least(A::ACCESS, B::ACCESS);
  static constexpr bool COUNTED = A::COUNTED && B::COUNTED, PURE = A::PURE && B::PURE, FUSED = A::FUSED && B::FUSED;
  static constexpr int LINEAR = PURE && is_linear<A, Front> && is_linear<B, Front> ? A::LINEAR & B::LINEAR : 0;
  A a;
  B b;

  WS_FN usize len() { return least(a.len(), b.len()); }
  WS_FN usize most() { return least(a.most(), b.most()); }
  template <class End>
  WS_FN Pair<A, B> at(End end, usize i) {
    auto first = a.at(Front{}, this->offset(end, i));
    return {first, b.at(Front{}, this->offset(end, i))};
  }

  template <class End>
  WS_FN Option<Pair<A, B>> step(End end) {
    if constexpr (is_back<End>) {
      usize shorter = len();
      for (usize surplus = a.len() - shorter; surplus != 0; surplus--) a.step(end);
      for (usize surplus = b.len() - shorter; surplus != 0; surplus--) b.step(end);
    }
    auto first = a.step(end);
    if constexpr (B::PURE && !is_back<End>) {
      // Without a branch around it, the position in a borrowed array is a constant once unrolled.
      B rest = b;
      auto second = rest.step(end);
      if (first.is_some) b = rest;
      return {first.is_some && second.is_some, {first.value, second.value}};
    }
    if (!first.is_some && !is_back<End>) return {};
    auto second = b.step(end);
    // From the back, a user's wrong `len` can end either one first.
    return {first.is_some && second.is_some, {first.value, second.value}};
  }

  template <class End, class V>
  WS_FN void drain(End end, V visit) {
    if constexpr (is_linear<Zip, End> || (!is_back<End> && ACCESS != SEQUENTIAL)) {
      this->drain_by_index(end, visit);
    } else if constexpr (!is_back<End> && COUNTED) {
      for (usize count = len(); count != 0; count--) visit(step(end).value);
    } else if constexpr (!is_back<End>) {
      Loop<Zip, false> loop{*this};
      for (usize i = 0; loop.has(i); i++) visit(loop.get(i));
    } else {
      Zip::Iterator::drain(end, visit);
    }
  }
};

template <class A, class B>
WS_FN auto zip(A a, B b) {
  if constexpr (A::ACCESS == INDEXED && B::ACCESS == INDEXED) return IndexedZip<A, B>{{}, a, b, 0, least(a.len(), b.len())};
  else return Zip<A, B>{{}, a, b};
}

// The side that ran out while it was nearest is never asked again.
template <class A, class B>
struct Chain : Iterator<Chain<A, B>, ItemOf<A>> {
  using Next = Option<ItemOf<A>>;
  static constexpr Access ACCESS = SEQUENTIAL;
  static constexpr bool COUNTED = A::COUNTED && B::COUNTED, PURE = A::PURE && B::PURE, FUSED = A::FUSED && B::FUSED;
  template <class I> struct Side { I items; bool live; };
  Side<A> a;
  Side<B> b;

  WS_FN auto& near(Front) { return a; }
  WS_FN auto& near(Back) { return b; }
  template <class End> WS_FN auto& far(End) { return near(typename End::Other{}); }

  WS_FN usize len() { return plus(a.live ? a.items.len() : 0, b.live ? b.items.len() : 0); }

  template <class End>
  WS_FN Next step_near(End end) {
    Next item = near(end).live ? near(end).items.step(end) : Next{};
    near(end).live = item.is_some;
    return item;
  }
  template <class End>
  WS_FN Next step(End end) {
    Next item = step_near(end);
    return item.is_some || !far(end).live ? item : far(end).items.step(end);
  }

  template <class End>
  WS_FN Next jump(End end, usize n) {
    if (near(end).live) n = near(end).items.advance(end, n);
    near(end).live &= n == 0;
    Next item = step_near(end);
    return item.is_some || !far(end).live ? item : far(end).items.jump(end, n);
  }

  template <class End>
  WS_FN usize advance(End end, usize n) {
    if (near(end).live && (n = near(end).items.advance(end, n)) == 0) return 0;
    near(end).live = false;
    return far(end).live ? far(end).items.advance(end, n) : n;
  }

  template <class End, class S>
  WS_FN bool search(End end, S stops) {
    near(end).live = near(end).live && near(end).items.search(end, stops);
    return near(end).live || (far(end).live && far(end).items.search(end, stops));
  }

  template <class End, class V>
  WS_FN void drain(End end, V visit) {
    if (near(end).live) near(end).items.drain(end, visit);
    if (far(end).live) far(end).items.drain(end, visit);
  }
};
template <class A, class B> WS_FN Chain<A, B> chain(A a, B b) { return {{}, {a, true}, {b, true}}; }

}  // namespace ws::iter

