// `into_iter`, for all that is not written in Rust.

namespace ws {

template <class I> requires iter::is_iterator<I> WS_FN I into_iter(I iterator, Site) { return iterator; }
template <class T> WS_FN auto into_iter(Range<T> range, Site) { return iter::Counting<T>{{}, range}; }
template <class T> WS_FN auto into_iter(RangeInclusive<T> range, Site) { return iter::CountingInclusive<T>{{}, range}; }
template <class T> WS_FN auto into_iter(RangeFrom<T> range, Site site) { return iter::CountingFrom<T>{{}, range, site}; }
template <class T> WS_FN auto into_iter(Slice<T> slice, Site) { return iter::elements(slice); }
template <class T, usize N> WS_FN auto into_iter(Ref<Array<T, N>> array, Site) { return iter::elements(as_slice(array)); }
template <class T, usize N> WS_FN auto into_iter(Array<T, N> array, Site) { return iter::indexed(iter::Values<T, N>{array}, N); }
template <class T> WS_FN auto into_iter(Option<T> x, Site) { return iter::indexed(iter::Single<T>{x.value}, x.is_some); }
template <class T>
WS_FN auto into_iter(Ref<Option<T>> x, Site site) { return into_iter(Option<Ref<T>>{(*x).is_some, ref((*x).value)}, site); }

namespace iter {

// `&mut` to an iterator or a range.
template <class S, class I = decltype(into_iter(lvalue<S>(), Site{}))>
struct ByRef : Iterator<ByRef<S>, ItemOf<I>> {
  static constexpr Access ACCESS = SEQUENTIAL;
  static constexpr bool COUNTED = I::COUNTED, PURE = false, FUSED = I::FUSED;
  Ref<S> place;
  Site site;
  PanicPoll poll{};

  // A range is its own iterator in Rust, so it gets the progress back.
  template <class F>
  WS_FN auto drive(F method) {
    if constexpr (is_iterator<S>) {
      return method(*place);
    } else {
      I items = into_iter(*place, site);
      // Its own count of steps starts again each time.
      if constexpr (!I::PURE) poll.tick();
      auto result = method(items);
      return *place = items.range, result;
    }
  }

  WS_FN usize len() { return into_iter(*place, site).len(); }
  template <class End> WS_FN auto step(End end) { return drive([&](I& items) { return items.step(end); }); }
  template <class End> WS_FN auto jump(End end, usize n) { return drive([&](I& items) { return items.jump(end, n); }); }
  template <class End> WS_FN usize advance(End end, usize n) { return drive([&](I& items) { return items.advance(end, n); }); }
  template <class End, class F> WS_FN bool search(End end, F stops) { return drive([&](I& items) { return items.search(end, stops); }); }
};

// An `impl IntoIterator` that a function has returned.
template <class T, class Start> struct Deferred { T value; Start start; };
template <class T, class Start> WS_FN Deferred<T, Start> deferred(T value, Start start) { return {value, start}; }

// The arguments of `iter::zip` are converted in their order.
template <class A, class StartA, class B, class StartB>
WS_FN auto zip_of(A a, StartA start_a, B b, StartB start_b) {
  auto first = start_a(a);
  return zip(first, start_b(b));
}

template <class I> WS_FN I copy(I iterator) { return iterator; }

}  // namespace iter

template <class S> WS_FN auto into_iter(Ref<S> place, Site site) { return iter::ByRef<S>{{}, place, site}; }
template <class S> WS_FN auto into_iter(Ref<Ref<S>> outer, Site site) { return into_iter(borrow(outer), site); }
template <class T, class Start> WS_FN auto into_iter(iter::Deferred<T, Start> x, Site) { return x.start(x.value); }

template <class I> WS_FN iter::Loop<I> iterate(I items) { return {items}; }

}  // namespace ws

