// The adaptors that keep an item or an iterator between steps.

namespace ws::iter {

template <class I>
struct Fuse : Iterator<Fuse<I>, ItemOf<I>> {
  using Next = Option<ItemOf<I>>;
  static constexpr Access ACCESS = I::ACCESS;
  static constexpr bool COUNTED = I::COUNTED, PURE = I::PURE;
  I inner;
  bool ended;

  WS_FN bool is_live() { return I::FUSED || !ended; }
  WS_FN Next note(Next item) { return ended = !item.is_some, item; }

  WS_FN usize len() { return is_live() ? inner.len() : 0; }
  template <class End> WS_FN auto at(End end, usize i) { return inner.at(end, i); }
  template <class End> WS_FN Next step(End end) { return is_live() ? note(inner.step(end)) : Next{}; }
  template <class End> WS_FN Next jump(End end, usize n) { return is_live() ? note(inner.jump(end, n)) : Next{}; }
  template <class End, class S> WS_FN bool search(End end, S stops) { return !(ended = !is_live() || !inner.search(end, stops)); }
  template <class End, class V>
  WS_FN void drain(End end, V visit) {
    if (is_live()) inner.drain(end, visit);
  }
};
template <class I> WS_FN Fuse<I> fuse(I inner) { return {{}, inner, false}; }

template <class I>
struct Peekable : Iterator<Peekable<I>, ItemOf<I>> {
  using Item = ItemOf<I>;
  using Next = Option<Item>;
  static constexpr Access ACCESS = SEQUENTIAL;
  static constexpr bool COUNTED = I::COUNTED, PURE = false, FUSED = I::FUSED;
  I inner;
  bool has_peeked;
  Next peeked;

  WS_FN bool has_seen_end() { return has_peeked && !peeked.is_some; }
  WS_FN bool take_peeked() {
    bool was_there = has_peeked;
    return has_peeked = false, was_there;
  }

  WS_FN Option<Ref<Item>> peek_mut() {
    if (!has_peeked) has_peeked = true, peeked = inner.step(Front{});
    return {peeked.is_some, ref(peeked.value)};
  }
  // Where it can, it leaves the item in place, so that a loop of `next`s still has a counter.
  WS_FN Option<Ref<Item>> peek() {
    if constexpr (I::PURE && is_linear<I, Front>) {
      if (!has_peeked) peeked = inner.len() != 0 ? some(inner.at(Front{}, 0)) : Next{};
      return {peeked.is_some, ref(peeked.value)};
    } else {
      return peek_mut();
    }
  }
  template <class P>
  WS_FN Next next_if(P wants) {
    Next item = step(Front{});
    if (item.is_some && wants(ref(item.value))) return item;
    return has_peeked = true, peeked = item, Next{};
  }
  template <class T, class E>
  WS_FN Next next_if_eq(T expected, E equals) { return next_if([&](auto item) { return equals(item, expected); }); }

  WS_FN usize len() { return has_seen_end() ? 0 : plus(inner.len(), has_peeked); }
  WS_FN Next step(Front end) { return take_peeked() ? peeked : inner.step(end); }
  WS_FN Next step(Back end) {
    if (has_seen_end()) return {};
    Next item = inner.step(end);
    if (item.is_some || !has_peeked) return item;
    item = peeked;
    return peeked = Next{}, item;
  }

  template <class End>
  WS_FN Next jump(End end, usize n) {
    if constexpr (is_back<End>) return Peekable::Iterator::jump(end, n);
    else if (!take_peeked()) return inner.jump(end, n);
    else return n == 0 || !peeked.is_some ? peeked : inner.jump(end, n - 1);
  }

  template <class End, class S>
  WS_FN bool search(End end, S stops) {
    if (has_seen_end()) return take_peeked(), false;
    if constexpr (is_back<End>) return inner.search(end, stops) || (take_peeked() && stops(peeked.value));
    else return (take_peeked() && stops(peeked.value)) || inner.search(end, stops);
  }

  template <class End, class V>
  WS_FN void drain(End end, V visit) {
    if (has_seen_end()) return;
    if (!is_back<End> && has_peeked) visit(peeked.value);
    inner.drain(end, visit);
    if (is_back<End> && has_peeked) visit(peeked.value);
  }
};
template <class I> WS_FN Peekable<I> peekable(I inner) { return {{}, inner, false, {}}; }

template <class I>
struct Cycle : Generator<Cycle<I>, ItemOf<I>, false> {
  I original, inner;

  WS_FN auto step(Front end) {
    this->poll.tick();
    auto item = inner.step(end);
    return item.is_some ? item : (inner = original).step(end);
  }

  WS_FN usize advance(Front end, usize n) {
    n = inner.advance(end, n);
    for (usize before = 0; n != 0 && n != before;) before = n, n = (inner = original).advance(end, n);
    return n;
  }

  template <class S>
  WS_FN bool search(Front end, S stops) {
    if (inner.search(end, stops)) return true;
    bool has_items = false;
    do {
      this->poll.tick();
      if ((inner = original).search(end, [&](auto item) { return has_items = true, stops(item); })) return true;
    } while (has_items);
    return false;
  }
};
template <class I> WS_FN Cycle<I> cycle(I inner) { return {{}, inner, inner}; }

// How many items each value of type T has, where std knows that.
template <class T> constexpr usize FIXED_LEN = MAX<usize>;
template <class T, usize N> constexpr usize FIXED_LEN<Array<T, N>> = N;
template <class T, usize N> constexpr usize FIXED_LEN<Ref<Array<T, N>>> = N;

// `Start` makes an iterator of each of I's items.
template <class I, class Start, class Inner = Returned<Start, ItemOf<I>>>
struct Flatten : Iterator<Flatten<I, Start>, ItemOf<Inner>> {
  using Next = Option<ItemOf<Inner>>;
  static constexpr usize EACH = FIXED_LEN<ItemOf<I>>;
  static constexpr Access ACCESS = SEQUENTIAL;
  static constexpr bool COUNTED = I::COUNTED && EACH != MAX<usize>, PURE = false, FUSED = I::FUSED;
  static constexpr int LINEAR = COUNTED && EACH != 0 && is_linear<I, Front> ? FROM_FRONT : 0;
  Fuse<I> outer;
  Start start;
  // `at` leaves the first two as they are, and keeps the iterator that it has reached in the third.
  Option<Inner> front, back, reached;

  WS_FN auto& near(Front) { return front; }
  WS_FN auto& near(Back) { return back; }
  template <class End> WS_FN auto& far(End) { return near(typename End::Other{}); }

  WS_FN usize len() {
    usize whole = mul_overflows(outer.len(), EACH) ? MAX<usize> : outer.len() * EACH;
    return plus(whole, (front.is_some ? front.value.len() : 0) + (back.is_some ? back.value.len() : 0));
  }

  WS_FN auto at(Front end, usize i) {
    usize before = front.is_some ? front.value.len() : 0, whole = (i - before) / EACH;
    if (i < before) return front.value.at(end, i);
    if (whole >= outer.len()) return back.value.at(end, (i - before) % EACH);
    if ((i - before) % EACH == 0) reached = some(start(outer.at(end, whole)));
    return reached.value.at(end, (i - before) % EACH);
  }

  template <class End>
  static WS_FN Next step_in(Option<Inner>& side, End end) {
    Next item = side.is_some ? side.value.step(end) : Next{};
    return side.is_some = item.is_some, item;
  }
  template <class End>
  WS_FN Next step(End end) {
    for (PanicPoll poll;;) {
      Next item = step_in(near(end), end);
      if (item.is_some) return item;
      auto whole = outer.step(end);
      if (!whole.is_some) return step_in(far(end), end);
      near(end) = some(start(whole.value));
      // Without a loop here, one around it can be unrolled.
      if constexpr (EACH != 0 && EACH != MAX<usize>) return near(end).value.step(end);
      if constexpr (WS_THREADS_MEET) poll.tick();
    }
  }

  // Gives each inner iterator to `stops`, until that accepts one.
  template <class End, class S>
  WS_FN bool search_inner(End end, S stops) {
    auto& own = near(end);
    auto& other = far(end);
    if (own.is_some && stops(own.value)) return true;
    own.is_some = outer.search(end, [&](auto whole) { return stops(own.value = start(whole)); });
    return own.is_some || (other.is_some = other.is_some && stops(other.value));
  }
  template <class End, class S>
  WS_FN bool search(End end, S stops) { return search_inner(end, [&](Inner& inner) { return inner.search(end, stops); }); }
  template <class End>
  WS_FN usize advance(End end, usize n) {
    search_inner(end, [&](Inner& inner) { return (n = inner.advance(end, n)) == 0; });
    return n;
  }

  template <class End, class V>
  WS_FN void drain(End end, V visit) {
    if (near(end).is_some) near(end).value.drain(end, visit);
    outer.drain(end, [&](auto whole) { start(whole).drain(end, visit); });
    if (far(end).is_some) far(end).value.drain(end, visit);
  }
};
template <class I, class Start> WS_FN Flatten<I, Start> flatten(I outer, Start start) { return {{}, fuse(outer), start, {}, {}, {}}; }

}  // namespace ws::iter

