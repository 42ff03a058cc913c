// The adaptors that choose items by position. Over a PURE iterator they settle the positions at
// once, which leaves a plain counted loop.

namespace ws::iter {

// A PURE iterator after `skip`, with what std knows about that adaptor.
template <class I>
struct Skipped : I {
  static constexpr bool COUNTED = I::ACCESS == INDEXED;
};
template <class I> constexpr bool is_settleable = I::PURE && I::LINEAR == FULLY_LINEAR;

// A search of the next `left` items at most.
template <class I, class End, class S>
WS_FN bool search_some(I& items, End end, usize& left, S stops) {
  bool stopped = false;
  if (left != 0) items.search(end, [&](auto item) { return left--, (stopped = stops(item)) || left == 0; });
  return stopped;
}

template <class I>
struct Skip : Iterator<Skip<I>, ItemOf<I>> {
  using Next = Option<ItemOf<I>>;
  static constexpr Access ACCESS = I::ACCESS;
  static constexpr bool COUNTED = ACCESS == INDEXED, PURE = false, FUSED = I::FUSED;
  I inner;
  usize pending;

  WS_FN usize len() { return minus(inner.len(), pending); }
  WS_FN usize take_pending() {
    usize n = pending;
    pending = 0;
    return n;
  }

  WS_FN auto at(Front end, usize i) {
    if (i == 0)
      for (usize skipped = 0; skipped < pending; skipped++) inner.at(end, skipped);
    return inner.at(end, pending + i);
  }

  WS_FN Next step(Front end) { return pending != 0 ? inner.jump(end, take_pending()) : inner.step(end); }
  WS_FN Next step(Back end) { return len() != 0 ? inner.step(end) : Next{}; }

  WS_FN Next jump(Front end, usize n) {
    if (n > ~pending && !inner.jump(end, take_pending() - 1).is_some) return {};
    return inner.jump(end, take_pending() + n);
  }
  WS_FN Next jump(Back end, usize n) {
    if (n < len()) return inner.jump(end, n);
    if (len() != 0) inner.jump(end, len() - 1);
    return {};
  }

  WS_FN usize advance(Front end, usize n) {
    usize asked = plus(pending, n), missing = inner.advance(end, asked), dropped = asked - missing;
    n -= minus(dropped, pending);
    pending = minus(pending, dropped);
    return missing == 0 && n != 0 ? inner.advance(end, n) : n;
  }
  WS_FN usize advance(Back end, usize n) {
    usize dropped = least(n, len());
    inner.advance(end, dropped);
    return n - dropped;
  }

  WS_FN bool reach_start() { return pending == 0 || inner.jump(Front{}, take_pending() - 1).is_some; }

  template <class S> WS_FN bool search(Front end, S stops) { return reach_start() && inner.search(end, stops); }
  template <class S>
  WS_FN bool search(Back end, S stops) {
    usize left = len();
    return search_some(inner, end, left, stops);
  }
  template <class End, class V>
  WS_FN void drain(End end, V visit) {
    if constexpr (is_back<End>) Skip::Iterator::drain(end, visit);
    else if (reach_start()) inner.drain(end, visit);
  }
};

template <class I>
WS_FN auto skip(I inner, usize n) {
  if constexpr (I::PURE) {
    inner.advance(Front{}, n);
    return Skipped<I>{inner};
  } else {
    return Skip<I>{{}, inner, n};
  }
}

template <class I>
struct Take : Iterator<Take<I>, ItemOf<I>> {
  using Next = Option<ItemOf<I>>;
  static constexpr Access ACCESS = SEQUENTIAL;
  static constexpr bool COUNTED = I::COUNTED, PURE = I::PURE, FUSED = I::FUSED;
  static constexpr int LINEAR = !is_linear<I, Front> ? 0 : PURE ? FULLY_LINEAR : FROM_FRONT, SLOPE = I::SLOPE;
  I inner;
  usize left;

  WS_FN usize len() { return least(inner.len(), left); }
  template <class End> WS_FN auto at(End end, usize i) { return inner.at(Front{}, this->offset(end, i)); }
  WS_FN usize surplus() { return minus(inner.len(), left); }

  template <class End>
  WS_FN Next step(End end) {
    if (left == 0) return {};
    if constexpr (is_back<End>) return jump(end, 0);
    left--;
    return inner.step(end);
  }

  template <class End>
  WS_FN Next jump(End end, usize n) {
    usize reach = left;
    if constexpr (is_back<End>) reach = inner.len();
    if (n >= left) {
      if (reach != 0) inner.jump(end, reach - 1);
      if constexpr (!is_back<End>) left = 0;
      return {};
    }
    usize beyond = minus(reach, left);
    left -= n + 1;
    return inner.jump(end, beyond + n);
  }

  template <class End>
  WS_FN usize advance(End end, usize n) {
    usize beyond = 0, asked = least(n, left);
    if constexpr (is_back<End>) beyond = surplus(), asked = plus(beyond, n);
    usize dropped = asked - inner.advance(end, asked) - beyond;
    left -= dropped;
    return n - dropped;
  }

  WS_FN bool reach_end() { return left != 0 && (surplus() == 0 || inner.jump(Back{}, surplus() - 1).is_some); }

  template <class S> WS_FN bool search(Front end, S stops) { return search_some(inner, end, left, stops); }
  template <class S> WS_FN bool search(Back end, S stops) { return reach_end() && inner.search(end, stops); }
  template <class End, class V>
  WS_FN void drain(End end, V visit) {
    if constexpr (is_back<End>) {
      if (reach_end()) inner.drain(end, visit);
    } else if constexpr (I::ACCESS == INDEXED) {
      this->drain_by_index(end, visit);
    } else {
      Take::Iterator::drain(end, visit);
    }
  }
};

template <class I> WS_FN Take<I> take(I inner, usize n) { return {{}, inner, n}; }

// Some of the items of `repeat`, which are the same from either end.
template <class I>
struct Symmetric : Iterator<Symmetric<I>, ItemOf<I>> {
  static constexpr Access ACCESS = SEQUENTIAL;
  static constexpr bool COUNTED = true, PURE = false;
  I inner;

  WS_FN usize len() { return inner.len(); }
  template <class End> WS_FN auto step(End) { return inner.step(Front{}); }
  template <class End> WS_FN auto jump(End, usize n) { return inner.jump(Front{}, n); }
  template <class End> WS_FN usize advance(End, usize n) { return inner.advance(Front{}, n); }
};
template <class T, class C> WS_FN Symmetric<Take<Repeat<T, C>>> take(Repeat<T, C> inner, usize n) { return {{}, {{}, inner, n}}; }

template <class I>
struct StepBy : Iterator<StepBy<I>, ItemOf<I>> {
  using Next = Option<ItemOf<I>>;
  static constexpr Access ACCESS = SEQUENTIAL;
  static constexpr bool COUNTED = I::ACCESS == INDEXED, PURE = I::PURE, FUSED = false;
  I inner;
  usize stride;
  bool started;

  // How many of the inner items lie before the next one from each end.
  WS_FN usize gap(Front) { return started ? stride - 1 : 0; }
  WS_FN usize gap(Back) {
    usize rest = inner.len() % stride;
    return started ? rest : (rest == 0 ? stride : rest) - 1;
  }
  WS_FN usize len() { return inner.len() / stride + (!started && inner.len() % stride != 0); }

  template <class End>
  WS_FN Next step(End end) {
    usize skipped = gap(end);
    started |= !is_back<End>;
    return inner.jump(end, skipped);
  }

  WS_FN Next jump(Front end, usize n) {
    if (!started) {
      started = true;
      Next first = inner.step(end);
      if (n-- == 0) return first;
    }
    for (usize most = MAX<usize> / stride; n >= most; n -= most) inner.jump(end, most * stride - 1);
    return inner.jump(end, (n + 1) * stride - 1);
  }
  WS_FN Next jump(Back end, usize n) {
    return inner.jump(end, mul_overflows(n, stride) ? MAX<usize> : plus(n * stride, gap(end)));
  }

  template <class End, class S>
  WS_FN bool search(End end, S stops) {
    PanicPoll poll;
    for (Next item = jump(end, 0); item.is_some; item = inner.jump(end, stride - 1)) {
      if (stops(item.value)) return true;
      if constexpr (WS_THREADS_MEET) poll.tick();
    }
    return false;
  }
};

template <class I>
struct Strided {
  static constexpr Access ACCESS = SEQUENTIAL;
  static constexpr bool COUNTED = I::ACCESS == INDEXED;
  static constexpr int SLOPE = I::SLOPE;
  I inner;
  usize stride;

  WS_FN auto get(usize i) { return inner.at(Front{}, i * stride); }
};

template <class I>
WS_FN auto step_by(I inner, usize stride, Site site) {
  if (stride == 0) fail(site, "assertion failed: step != 0");
  if constexpr (is_settleable<I>) {
    usize len = inner.len();
    return indexed(Strided<I>{inner, stride}, len == 0 ? 0 : (len - 1) / stride + 1);
  } else {
    return StepBy<I>{{}, inner, stride, false};
  }
}

}  // namespace ws::iter

