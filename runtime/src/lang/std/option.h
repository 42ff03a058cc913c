// The methods of Option, Ordering and bool.

namespace ws::option {

// Keeps a parameter out of deduction, so that its argument is coerced as in Rust.
template <class T> using Coerced = Bare<T>;

template <class T>
WS_FN T unwrap(Option<T> x, Site site) {
  if (!x.is_some) fail(site, "called `Option::unwrap()` on a `None` value");
  return x.value;
}
template <class T>
WS_FN T expect(Option<T> x, Str message, Site site) {
  if (!x.is_some) fail_with_text(site, message.id);
  return x.value;
}
template <class T> WS_FN T unwrap_unchecked(Option<T> x) { return x.value; }
template <class T> WS_FN T unwrap_or(Option<T> x, Coerced<T> other) { return x.is_some ? x.value : other; }

template <class U, class T, class D, class F>
WS_FN U map_or_else(Option<T> x, D other, F f) {
  if (x.is_some) return f(x.value);
  return other();
}
template <class U, class T, class F>
WS_FN U map_or(Option<T> x, U other, F f) { return map_or_else<U>(x, [&] { return other; }, f); }
template <class T, class F>
WS_FN T unwrap_or_else(Option<T> x, F other) { return map_or_else<T>(x, other, [](T value) { return value; }); }
template <class T, class F>
WS_FN auto and_then(Option<T> x, F f) { return map_or(x, decltype(f(x.value)){}, f); }
template <class T, class F>
WS_FN auto map(Option<T> x, F f) { return and_then(x, [&](T value) { return some(f(value)); }); }
template <class T, class F>
WS_FN Option<T> filter(Option<T> x, F keeps) { return {x.is_some && keeps(ref(x.value)), x.value}; }

template <class T, class U> WS_FN Option<U> both(Option<T> x, Option<U> y) { return {x.is_some && y.is_some, y.value}; }
template <class T> WS_FN Option<T> either(Option<T> x, Option<T> y) { return x.is_some ? x : y; }
template <class T> WS_FN Option<T> only(Option<T> x, Option<T> y) { return {x.is_some != y.is_some, either(x, y).value}; }
template <class T, class F>
WS_FN Option<T> or_else(Option<T> x, F other) { return map_or_else<Option<T>>(x, other, [&](T) { return x; }); }
template <class T, class U>
WS_FN Option<Tuple<T, U>> zip(Option<T> x, Option<U> y) { return {x.is_some && y.is_some, {x.value, y.value}}; }

template <class T> WS_FN Option<T> flatten(Option<Option<T>> x) { return x.is_some ? x.value : none<T>(); }
template <class T> WS_FN Option<T> copied(Option<Ref<T>> x) { return x.is_some ? some(*x.value) : none<T>(); }
template <class T> WS_FN Option<Ref<T>> as_ref(Ref<Option<T>> x) { return {(*x).is_some, ref((*x).value)}; }

template <class T>
WS_FN Option<T> take(Ref<Option<T>> x) {
  Option<T> old = *x;
  (*x).is_some = false;
  return old;
}
template <class T>
WS_FN Option<T> replace(Ref<Option<T>> x, Coerced<T> value) {
  Option<T> old = *x;
  *x = some(value);
  return old;
}
template <class T>
WS_FN Ref<T> get_or_insert(Ref<Option<T>> x, Coerced<T> value) {
  *x = some(unwrap_or(*x, value));
  return ref((*x).value);
}

template <class T> WS_FN Option<T> then_some(bool condition, T value) { return {condition, value}; }
template <class F> WS_FN auto then(bool condition, F f) { return map(then_some(condition, 0), [&](int) { return f(); }); }

}  // namespace ws::option

namespace ws::ordering {

WS_FN bool is_eq(Ordering order) { return order.tag == 0; }
WS_FN bool is_ne(Ordering order) { return order.tag != 0; }
WS_FN bool is_lt(Ordering order) { return order.tag < 0; }
WS_FN bool is_le(Ordering order) { return order.tag <= 0; }
WS_FN bool is_gt(Ordering order) { return order.tag > 0; }
WS_FN bool is_ge(Ordering order) { return order.tag >= 0; }

WS_FN Ordering reverse(Ordering order) { return {i8(-order.tag)}; }
WS_FN Ordering then(Ordering first, Ordering second) { return first.tag != 0 ? first : second; }

template <class F>
WS_FN Ordering then_with(Ordering first, F second) {
  if (first.tag != 0) return first;
  return second();
}

}  // namespace ws::ordering

