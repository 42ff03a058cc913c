// The iterator protocol, and the iterators over ranges, arrays and slices.
//
// Which items std computes, and so which closures it calls, depends on how an iterator is driven
// and on what std knows about it. The protocol has the same ways of driving and the same knowledge.

namespace ws::iter {

struct Back;
struct Front { using Other = Back; };
struct Back { using Other = Front; };
template <class End> constexpr bool is_back = is_same<End, Back>;

// When std reaches items by index: never, only while it consumes the iterator whole, or always.
enum Access { SEQUENTIAL, WHEN_CONSUMED, INDEXED };

// From which ends the items are just `at(end, i)` for each i below `len()`, and whether that
// length is never saturated. NVIDIA's compiler only unrolls a loop that is written with a counter.
enum Linearity { FROM_FRONT = 1, FROM_BACK = 2, EXACT_LEN = 4, FULLY_LINEAR = 7 };
template <class I, class End> constexpr bool is_linear = I::LINEAR & (is_back<End> ? FROM_BACK : FROM_FRONT);

template <class T> WS_FN constexpr T least(T a, T b) { return b < a ? b : a; }
WS_FN usize minus(usize a, usize b) { return a - least(a, b); }
WS_FN usize plus(usize a, usize b) { return a + least(b, ~a); }

// `Self` supplies `step(end)`, and these constants and methods:
//   ACCESS    with `at(Front, i)`, unless SEQUENTIAL
//   COUNTED   whether std trusts `len()`, which saturates
//   PURE      whether computing an item has no effect, so that any route to it will do
//   FUSED     whether std trusts it to stay at its end, and so may ask it again there
//   SLOPE     1 if the items are integers that only rise, and -1 if they only fall
template <class Self, class T>
struct Iterator {
  using Item = T;
  static constexpr int LINEAR = 0, SLOPE = 0;
  static constexpr bool FUSED = true;

  WS_FN Self& self() { return static_cast<Self&>(*this); }

  // No more items than this are left.
  WS_FN usize most() {
    if constexpr (Self::COUNTED) return self().len();
    else return MAX<usize>;
  }

  // How far from the front the item is that lies `i` from `end`.
  template <class End> WS_FN usize offset(End, usize i) { return is_back<End> ? self().len() - 1 - i : i; }

  // Drops n items, and returns how many of them were missing.
  template <class End>
  WS_FN usize advance(End end, usize n) {
    if constexpr (is_back<End> || Self::PURE) while (n != 0 && self().step(end).is_some) n--;
    else if (n != 0) self().search(end, [&](T) { return --n == 0; });
    return n;
  }

  // `nth` and `nth_back`.
  template <class End>
  WS_FN Option<T> jump(End end, usize n) { return self().advance(end, n) == 0 ? self().step(end) : none<T>(); }

  // `try_fold` and `try_rfold`: returns whether `stops` accepted an item.
  template <class End, class F>
  WS_FN bool search(End end, F stops) {
    // It may be a wait for another thread.
    PanicPoll poll;
    if constexpr (Self::PURE && is_linear<Self, End>) {
      usize count = self().len();
      for (usize i = 0; i < count; i++) {
        if constexpr (WS_THREADS_MEET) poll.tick();
        if (stops(self().at(end, i))) return self().advance(end, i + 1), true;
      }
      return self().advance(end, count), false;
    } else {
      for (auto item = self().step(end); item.is_some; item = self().step(end)) {
        if constexpr (WS_THREADS_MEET) poll.tick();
        if (stops(item.value)) return true;
      }
      return false;
    }
  }

  // `fold` and `rfold`.
  template <class End, class F>
  WS_FN void drain(End end, F visit) {
    if constexpr (is_linear<Self, End>) drain_by_index(end, visit);
    else self().search(end, [&](T item) { return visit(item), false; });
  }
  template <class End, class F>
  WS_FN void drain_by_index(End end, F visit) {
    usize count = self().len();
    poll_if_long(usize(0), count);
    for (usize i = 0; i < count; i++) visit(self().at(end, i));
  }
};

// What `count` and `last` drain an iterator with. std refuses those for `repeat`, where a fold would go on.
template <class V> struct Exhausting : V {};
template <class V> constexpr bool is_exhausting = false;
template <class V> constexpr bool is_exhausting<Exhausting<V>> = true;

// The visitor `outer` of an adaptor that forwards `count`, in place of `V`.
template <class V, class Outer>
WS_FN auto forwarded(Outer outer) {
  if constexpr (is_exhausting<V>) return Exhausting<Outer>{outer};
  else return outer;
}

template <class F, class... Args> using Returned = decltype(lvalue<F>()(lvalue<Args>()...));
template <class I> using ItemOf = typename I::Item;
template <class I> constexpr bool is_iterator = requires { typename I::Item; };

// The items `source.get(i)`, for i from `front` up to `back`.
template <class Source>
struct Indexed : Iterator<Indexed<Source>, decltype(lvalue<Source>().get(0))> {
  static constexpr Access ACCESS = Source::ACCESS;
  static constexpr bool COUNTED = Source::COUNTED, PURE = true;
  static constexpr int LINEAR = FULLY_LINEAR, SLOPE = Source::SLOPE;
  Source source;
  usize front, back;

  WS_FN usize len() { return back - front; }
  template <class End> WS_FN auto at(End end, usize i) { return source.get(front + this->offset(end, i)); }

  template <class End>
  WS_FN auto step(End) {
    if (front >= back) return none<ItemOf<Indexed>>();
    return some(source.get(is_back<End> ? --back : front++));
  }

  template <class End>
  WS_FN usize advance(End, usize n) {
    usize dropped = least(n, len());
    if constexpr (is_back<End>) back -= dropped;
    else front += dropped;
    return n - dropped;
  }
};
template <class Source> WS_FN Indexed<Source> indexed(Source source, usize len) { return {{}, source, 0, len}; }

struct SliceSource {
  static constexpr Access ACCESS = INDEXED;
  static constexpr bool COUNTED = true;
  static constexpr int SLOPE = 0;
};

template <class T>
struct References : SliceSource {
  T* data;
  WS_FN Ref<T> get(usize i) { return Ref<T>(data + i); }
};

// Pieces of `size` elements, `stride` apart. Only with RAGGED may the last be shorter.
template <class T, bool RAGGED>
struct Pieces : SliceSource {
  Slice<T> whole;
  usize size, stride;

  WS_FN Slice<T> get(usize i) { return {whole.data + i * stride, RAGGED ? least(size, whole.len - i * stride) : size}; }
  WS_FN Slice<T> remainder() { return {whole.data + whole.len / size * size, whole.len % size}; }
};

template <class T, usize N>
struct Values {
  static constexpr Access ACCESS = WHEN_CONSUMED;
  static constexpr bool COUNTED = true;
  static constexpr int SLOPE = 0;
  Array<T, N> array;

  WS_FN T get(usize i) {
    if constexpr (N == 0 || N > 16) {
      return as_slice(array).data[i];
    } else {
      // Constant indices keep a short array, and the iterator that holds it, in registers.
      T item = array.items[0];
#pragma unroll
      for (usize j = 1; j < N; j++)
        if (j == i) item = array.items[j];
      return item;
    }
  }
};

// The item of an `Option`, of `once` or of `empty`.
template <class T>
struct Single {
  static constexpr Access ACCESS = SEQUENTIAL;
  static constexpr bool COUNTED = true;
  static constexpr int SLOPE = 0;
  T item;

  WS_FN T get(usize) { return item; }
};

template <class T> WS_FN auto elements(Slice<T> slice) { return indexed(References<T>{{}, slice.data}, slice.len); }

template <bool RAGGED, class T>
WS_FN auto chunks(Slice<T> slice, usize size, Site site) {
  if (size == 0) fail(site, "chunk size must be non-zero");
  usize count = slice.len / size + (RAGGED && slice.len % size != 0);
  return indexed(Pieces<T, RAGGED>{{}, slice, size, size}, count);
}

template <class T>
WS_FN auto windows(Slice<T> slice, usize size, Site site) {
  if (size == 0) fail(site, "window size must be non-zero");
  return indexed(Pieces<T, false>{{}, slice, size, 1}, minus(slice.len, size - 1));
}

// How many steps lead from `start` up to `end`, saturating.
template <class T>
WS_FN usize distance(T start, T end) {
  if (end <= start) return 0;
  Unsigned<T> steps = wrapping_sub(end, start);
  return usize(sizeof(T) > 8 ? least(steps, Unsigned<T>(MAX<usize>)) : steps);
}

template <class T>
struct Counting : Iterator<Counting<T>, T> {
  static constexpr Access ACCESS = sizeof(T) <= 8 ? INDEXED : SEQUENTIAL;
  static constexpr bool COUNTED = true, PURE = true;
  static constexpr int LINEAR = FROM_FRONT | FROM_BACK | (sizeof(T) <= 8 ? EXACT_LEN : 0), SLOPE = 1;
  Range<T> range;

  WS_FN usize len() { return distance(range.start, range.end); }
  WS_FN T at(Front, usize i) { return wrapping_add(range.start, T(i)); }
  WS_FN T at(Back, usize i) { return wrapping_sub(range.end, T(i + 1)); }

  template <class End>
  WS_FN Option<T> step(End) {
    if (range.start >= range.end) return none<T>();
    return some<T>(is_back<End> ? --range.end : range.start++);
  }

  template <class End>
  WS_FN usize advance(End, usize n) {
    usize dropped = least(n, len());
    if constexpr (is_back<End>) range.end = wrapping_sub(range.end, T(dropped));
    else range.start = at(Front{}, dropped);
    return n - dropped;
  }
};

template <class T>
struct CountingInclusive : Iterator<CountingInclusive<T>, T> {
  static constexpr Access ACCESS = SEQUENTIAL;
  static constexpr bool COUNTED = true, PURE = true;
  static constexpr int LINEAR = FROM_FRONT | FROM_BACK | (sizeof(T) < 8 ? EXACT_LEN : 0), SLOPE = 1;
  RangeInclusive<T> range;

  WS_FN bool is_empty() { return range.exhausted || range.start > range.end; }
  WS_FN usize len() { return is_empty() ? 0 : plus(distance(range.start, range.end), 1); }
  WS_FN T at(Front, usize i) { return wrapping_add(range.start, T(i)); }
  WS_FN T at(Back, usize i) { return wrapping_sub(range.end, T(i)); }

  template <class End>
  WS_FN Option<T> step(End) {
    if (is_empty()) return none<T>();
    T item = is_back<End> ? range.end : range.start;
    range.exhausted = range.start == range.end;
    if constexpr (is_back<End>) range.end -= !range.exhausted;
    else range.start += !range.exhausted;
    return some(item);
  }

  template <class End>
  WS_FN usize advance(End end, usize n) {
    if (is_empty()) return n;
    usize moved = least(n, distance(range.start, range.end));
    (is_back<End> ? range.end : range.start) = at(end, moved);
    range.exhausted = moved < n;
    return minus(n - moved, 1);
  }
};

// Not PURE, because it can overflow.
template <class T>
struct CountingFrom : Iterator<CountingFrom<T>, T> {
  static constexpr Access ACCESS = SEQUENTIAL;
  static constexpr bool COUNTED = true, PURE = false;
  RangeFrom<T> range;
  Site site;
  // Like a `loop`, it may be counting the rounds of a wait. This is also the side effect that keeps
  // an endless loop over it, which each iterator that may not end must have.
  PanicPoll poll{};

  WS_FN usize len() { return MAX<usize>; }
  WS_FN Option<T> step(Front) { return jump(Front{}, 0); }

  WS_FN Option<T> jump(Front, usize n) {
    poll.tick();
    if (site.overflow_checks && n > distance(range.start, MAX<T>)) fail(site, "attempt to add with overflow");
    T item = wrapping_add(range.start, T(n));
    range.start = add(item, T(1), site);
    return some(item);
  }
};

// What a `for` loop runs over. The counter stays outside, because an array that it indexes would
// drag it into memory.
template <class I, bool COUNTS = is_linear<I, Front>>
struct Loop {
  // A saturated count does not reach the last item, but then neither does the loop.
  static constexpr int SLOPE = I::SLOPE;
  I items;
  usize count = (poll_if_long(usize(0), items.len()), items.len());

  WS_FN bool has(usize i) { return i < count; }
  WS_FN auto get(usize i) { return items.at(Front{}, i); }
};
template <class I>
struct Loop<I, false> {
  static constexpr int SLOPE = 0;
  I items;
  Option<ItemOf<I>> item = {};
  PanicPoll poll = {};
  usize most = items.most();

  // The count never ends the loop, but lets it be unrolled over a borrowed array.
  WS_FN bool has(usize i) {
    if constexpr (WS_THREADS_MEET) poll.tick();
    return i <= most && (item = items.step(Front{})).is_some;
  }
  WS_FN auto get(usize) { return item.value; }
};

}  // namespace ws::iter
