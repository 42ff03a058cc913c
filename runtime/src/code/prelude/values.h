// Rust's built-in compound types. All are trivially copyable, and `x->field` reaches a field
// through any number of references, as Rust's `x.field` does.

#define WS_FIELD_ACCESS \
  WS_FN auto operator->() const { return const_cast<ws::Bare<decltype(*this)>*>(this); }

namespace ws {

struct Unit {};

// The value of an expression that does not finish.
struct Never {
  template <class T> WS_FN operator T() const { return T{}; }
};

// A string literal: its text stays on the host.
struct Str { u32 id; };

struct Phantom {};

template <class T, usize N>
struct Array { T items[N]; };
template <class T>
struct Array<T, 0> { Unit items; };

template <class T, class... Rest>
WS_FN Array<T, 1 + sizeof...(Rest)> array_of(T first, Rest... rest) { return {{first, rest...}}; }

// The place `[T]`, which a `Slice<T>` refers to.
template <class T>
struct Elements {
  T* data;
  usize len;
};

// `&T` and `&mut T`. The converting constructors here and in `Slice` are Rust's coercions.
template <class T>
struct Ref {
  T* target;

  Ref() = default;
  WS_FN explicit constexpr Ref(T* target) : target(target) {}
  template <class U> requires(!is_same<U, T>) WS_FN Ref(Ref<Ref<U>> outer) : Ref(*outer) {}
  WS_FN Ref(Ref<Ref> outer) : Ref(*outer) {}
  WS_FN T& operator*() const { return *target; }
  WS_FN T& operator->() const { return *target; }
  // A reference to a closure is a closure.
  template <class... A> WS_FN auto operator()(A... arguments) const { return (*target)(arguments...); }
};

// `&[T]` and `&mut [T]`.
template <class T>
struct Slice {
  T* data;
  usize len;

  Slice() = default;
  WS_FN constexpr Slice(const T* data, usize len) : data(const_cast<T*>(data)), len(len) {}
  template <usize N> WS_FN Slice(Ref<Array<T, N>> array) : data((T*)&(*array).items), len(N) {}
  WS_FN Slice(Ref<Slice> outer) : Slice(*outer) {}
  template <class U> WS_FN Slice(Ref<Ref<U>> outer) : Slice(*outer) {}
  WS_FN Elements<T> operator*() const { return {data, len}; }
};

// How the pointer of a `&mut [T]` enters a kernel. NVRTC then reads it where it is used. Given a plain
// pointer, it computes addresses at the top and keeps them in registers.
template <class T> struct Writable { T* data; };

// What one instruction loads or stores.
template <usize BYTES> struct Word_ { using type = typename Width<BYTES>::Unsigned; };
#ifdef __CUDACC__
template <> struct Word_<8> { using type = uint2; };
template <> struct Word_<16> { using type = uint4; };
#endif
template <usize BYTES> using Word = typename Word_<BYTES>::type;

template <class T> constexpr bool is_reference = false;
template <class T> constexpr bool is_reference<Ref<T>> = true;
template <class T> constexpr bool is_reference<Slice<T>> = true;

// The value in a place. With READ_ONLY nothing in the launch writes there, so the load may pass stores.
template <bool READ_ONLY, class T>
WS_FN decltype(auto) read(const T& place) {
  static_assert(!READ_ONLY || !is_reference<T>, "device data holds no reference");
#ifdef __CUDACC__
  constexpr usize WIDTH = alignof(T) < 16 ? alignof(T) : 16, COUNT = sizeof(T) / WIDTH;
  if constexpr (READ_ONLY && sizeof(T) <= 8 && (is_int<T> || is_float<T>)) {
    return __ldg(&place);
  } else if constexpr (READ_ONLY && COUNT <= 16 && !__is_empty(T)) {
    Array<Word<WIDTH>, COUNT> words;
#pragma unroll
    for (usize i = 0; i < COUNT; i++) words.items[i] = __ldg((const Word<WIDTH>*)&place + i);
    return __builtin_bit_cast(T, words);
  } else
#endif
    return const_cast<T&>(place);
}
template <bool, class T> WS_FN Elements<T> read(Elements<T> place) { return place; }

// `&place`.
template <class T> WS_FN constexpr Ref<T> ref(const T& place) { return Ref<T>(const_cast<T*>(&place)); }
template <class T> WS_FN Slice<T> ref(Elements<T> place) { return {place.data, place.len}; }

// The place behind all of a value's references.
template <class T>
WS_FN decltype(auto) peel(const T& place) {
  if constexpr (is_reference<T>) return peel(*place);
  else return const_cast<T&>(place);
}
template <class T> WS_FN Elements<T> peel(Elements<T> place) { return place; }

// `&place`, without the references that the place holds itself.
template <class T> WS_FN auto borrow(const T& place) { return ref(peel(place)); }

// An array or a slice, or a reference to one, as a slice.
template <class T>
WS_FN auto as_slice(const T& sequence) {
  if constexpr (is_reference<T>) return as_slice(*sequence);
  else return ref(sequence);
}
template <class T, usize N>
WS_FN Slice<T> as_slice(const Array<T, N>& array) { return ref(array); }

template <class T> constexpr int depth = is_reference<T>;
template <class T> constexpr int depth<Ref<T>> = 1 + depth<T>;

// What Rust's automatic borrowing and dereferencing make of a place to get a `Wanted`: a method's
// receiver, or a binding in a pattern.
template <class Wanted, class T>
WS_FN Wanted adjust(const T& place) {
  if constexpr (depth<T> > depth<Wanted>) return adjust<Wanted>(*place);
  else if constexpr (depth<T> < depth<Wanted>) return ref(place);
  else return place;
}

template <class T> constexpr bool is_array = false;
template <class T, usize N> constexpr bool is_array<Array<T, N>> = true;

// What a closure holds of a variable that changes after the closure is made: a copy, or the variable.
template <bool COPY, class T>
WS_FN decltype(auto) copy_if(T& variable) {
  if constexpr (COPY) return T(variable);
  else return variable;
}

template <class T> WS_FN bool is_same_reference(Ref<T> a, Ref<T> b) { return a.target == b.target; }
template <class T> WS_FN bool is_same_reference(Slice<T> a, Slice<T> b) { return a.data == b.data && a.len == b.len; }

template <bool FIRST, class T>
WS_FN T& either(T& first, T& second) { return FIRST ? first : second; }

// The inner references of a `&&T` or the like, as a closure last saw them. It is empty for other types.
template <class T>
struct Snapshot {
  WS_FN Snapshot(const T&) {}
};
template <class T> requires is_reference<T>
struct Snapshot<Ref<T>> {
  T inner;
  Snapshot<T> deeper;
  WS_FN Snapshot(Ref<T> outer) : inner(*outer), deeper(*outer) {}
};

// A captured place during one call of a closure. If other code has changed an inner reference, then
// the closure has borrowed only what that referred to, and goes on with the one that it saw.
template <class T>
struct Captured {
  T& place;
  WS_FN Captured(const T& place, Snapshot<T>&) : place(const_cast<T&>(place)) {}
};
template <class T> requires is_reference<T>
struct Captured<Ref<T>> {
  Snapshot<Ref<T>>& seen;
  Captured<T> inner;
  Ref<T> old;
  Ref<T>& place;
  WS_FN Captured(const Ref<T>& outer, Snapshot<Ref<T>>& seen)
      : seen(seen), inner(is_same_reference(*outer, seen.inner) ? *outer : seen.inner, seen.deeper), old(&inner.place),
        place(old.target == outer.target ? const_cast<Ref<T>&>(outer) : old) {}
  WS_FN ~Captured() {
    if (&place != &old) seen = Snapshot<Ref<T>>(place);
  }
};
template <class T> WS_FN Snapshot<T> snapshot(const T& place) { return {place}; }
template <class T> WS_FN Captured<T> captured(const T& place, Snapshot<T>& seen) { return {place, seen}; }

// Where Rust has reordered a tuple's fields, the linker writes a specialisation that matches.
template <class... T> struct Tuple;
#define WS_TUPLE(...) { __VA_ARGS__; WS_FIELD_ACCESS }
template <class A> struct Tuple<A> WS_TUPLE(A _0);
template <class A, class B> struct Tuple<A, B> WS_TUPLE(A _0; B _1);
template <class A, class B, class C> struct Tuple<A, B, C> WS_TUPLE(A _0; B _1; C _2);

// The linker may give one another layout, from niche.h. Then `is_some` only converts to a `bool`, and
// clearing it destroys the value.
template <class T>
struct Option {
  bool is_some;
  T value;
};
template <class T> WS_FN constexpr Option<T> some(T value) { return {true, value}; }
template <class T> WS_FN constexpr Option<T> none() { return {}; }

// -1, 0 or 1.
struct Ordering { i8 tag; };

// A race can leave a zero in it, so nothing may rely on its name.
template <class T> struct NonZero { T _0; };

template <class T> struct Range { T start, end; WS_FIELD_ACCESS };
template <class T> struct RangeInclusive { T start, end; bool exhausted; };
template <class T> struct RangeFrom { T start; WS_FIELD_ACCESS };
template <class T> struct RangeTo { T end; WS_FIELD_ACCESS };
template <class T> struct RangeToInclusive { T end; WS_FIELD_ACCESS };
struct RangeFull {};

}  // namespace ws

