// Atomic operations. They are relaxed; the other orders add fences.

namespace ws::atomic {

enum class Op { Add, Sub, Min, Max, And, Or, Xor, Swap };

// Whether T is a `Half2`.
template <class T> constexpr bool is_pair = requires(T pair) { pair.y; };

// What an operation leaves in the place.
template <Op OP, class T>
WS_FN T apply(T old, T value) {
  if constexpr (OP == Op::Swap) return value;
  else if constexpr (is_pair<T>) return {apply<OP>(old.x, value.x), apply<OP>(old.y, value.y)};
  else if constexpr (OP == Op::Min) return value < old || old != old ? value : old;
  else if constexpr (OP == Op::Max) return value > old || old != old ? value : old;
  else if constexpr (!is_int<T>) return OP == Op::Add ? old + value : old - value;
  else if constexpr (OP == Op::Add) return T(Wrapping<T>(old) + Wrapping<T>(value));
  else if constexpr (OP == Op::Sub) return T(Wrapping<T>(old) - Wrapping<T>(value));
  else if constexpr (OP == Op::And) return old & value;
  else if constexpr (OP == Op::Or) return old | value;
  else return old ^ value;
}

#ifdef __CUDACC__

WS_FN Unit fence_block() { __threadfence_block(); return {}; }
WS_FN Unit fence() { __threadfence(); return {}; }
WS_FN Unit fence_system() { __threadfence_system(); return {}; }
WS_FN void acquire() { asm volatile("fence.acq_rel.gpu;" ::: "memory"); }
WS_FN void release() { acquire(); }

WS_FN void let_others_run() {}

template <class Bits> WS_FN Bits read(const Bits* place) { return *(const volatile Bits*)place; }
template <class Bits> WS_FN void write(Bits* place, Bits bits) { *(volatile Bits*)place = bits; }

// An atomic instruction on a thread's own variable would fault. These tests fold away wherever the
// compiler can see what a pointer is to.
WS_FN bool is_private(const void* place) { return __isLocal(place); }

template <class Bits>
WS_FN Bits exchange_if(Bits* place, Bits current, Bits wanted) {
  if (is_private(place)) {
    Bits old = *place;
    if (old == current) *place = wanted;
    return old;
  }
  if constexpr (sizeof(Bits) >= 4) {
    return atomicCAS(place, current, wanted);
  } else {
    u32 skipped = usize(place) % 4, shift = 8 * skipped;
    u32* word = (u32*)((u8*)place - skipped);
    for (u32 seen = read(word);;) {
      Bits old = Bits(seen >> shift);
      if (old != current) return old;
      u32 found = atomicCAS(word, seen, seen ^ u32(current ^ wanted) << shift);
      if (found == seen) return old;
      seen = found;
    }
  }
}

// Whether T is f16 or a pair of them, and not bf16.
template <class T> constexpr bool has_f16 = requires { requires T::FRACTION_BITS == 10; };
template <class T> requires is_pair<T> constexpr bool has_f16<T> = has_f16<decltype(T::x)>;

template <class T> constexpr bool has_add = is_float<T> || has_f16<T> || __CUDA_ARCH__ >= 900;

template <Op OP, class T>
constexpr bool is_native =
    is_int<T> || OP == Op::Swap ? sizeof(T) >= 4 : has_add<T> && (OP == Op::Add || OP == Op::Sub);

// Adds the halves of a T that are in `bits`.
template <class T, class Bits>
WS_FN Bits add_halves(Bits* place, Bits bits) {
  Bits old;
#define WS_ADD(type, width) \
  asm volatile("atom.add.noftz." type " %0, [%1], %2;" : "=" width(old) : "l"(place), width(bits) : "memory")
  if constexpr (is_pair<T> && has_f16<T>) WS_ADD("f16x2", "r");
  else if constexpr (is_pair<T>) WS_ADD("bf16x2", "r");
  else if constexpr (has_f16<T>) WS_ADD("f16", "h");
  else WS_ADD("bf16", "h");
#undef WS_ADD
  return old;
}

template <Op OP, class T>
WS_FN T native(T* place, T value) {
  auto bits_at = (Unsigned<T>*)place;
  auto bits = bit_cast<Unsigned<T>>(value);
  if constexpr (OP == Op::Swap) return bit_cast<T>(atomicExch(bits_at, bits));
  else if constexpr (is_float<T>) return atomicAdd(place, OP == Op::Add ? value : -value);
  else if constexpr (!is_int<T>)
    return bit_cast<T>(add_halves<T>(bits_at, Unsigned<T>(OP == Op::Add ? bits : bits ^ 0x80008000)));
  else if constexpr (OP == Op::Add) return T(atomicAdd(bits_at, bits));
  else if constexpr (OP == Op::Sub) return T(atomicAdd(bits_at, 0 - bits));
  else if constexpr (OP == Op::Min) return atomicMin(place, value);
  else if constexpr (OP == Op::Max) return atomicMax(place, value);
  else if constexpr (OP == Op::And) return T(atomicAnd(bits_at, bits));
  else if constexpr (OP == Op::Or) return T(atomicOr(bits_at, bits));
  else return T(atomicXor(bits_at, bits));
}

#else

WS_FN Unit fence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); return {}; }
// A block has one thread of the operating system.
WS_FN Unit fence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); return {}; }
WS_FN Unit fence_system() { return fence(); }
WS_FN void acquire() { __atomic_thread_fence(__ATOMIC_ACQUIRE); }
WS_FN void release() { __atomic_thread_fence(__ATOMIC_RELEASE); }

// The thread that a spin-wait waits for runs only if the waiter lets it.
WS_FN void let_others_run() {
  if (!is_time_to_pause()) return;
  exit_if_panicked();
  pause();
}

template <class Bits> WS_FN Bits read(const Bits* place) { return __atomic_load_n(place, __ATOMIC_RELAXED); }
template <class Bits> WS_FN void write(Bits* place, Bits bits) { __atomic_store_n(place, bits, __ATOMIC_RELAXED); }
WS_FN bool is_private(const void*) { return false; }

template <class Bits>
WS_FN Bits exchange_if(Bits* place, Bits current, Bits wanted) {
  __atomic_compare_exchange_n(place, &current, wanted, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return current;
}

template <Op OP, class T> constexpr bool is_native = false;
template <Op OP, class T> T native(T* place, T value);

#endif

template <Op OP, class T>
WS_FN T update(Ref<T> place, T value) {
  using Bits = Unsigned<T>;
  if (is_private(place.target)) {
    T old = *place;
    *place = apply<OP>(old, value);
    return old;
  }
  if constexpr (is_native<OP, T>) {
    return native<OP>(place.target, value);
  } else {
    for (Bits seen = read((Bits*)place.target);;) {
      Bits wanted = bit_cast<Bits>(apply<OP>(bit_cast<T>(seen), value));
      Bits found = exchange_if((Bits*)place.target, seen, wanted);
      if (found == seen) {
        if (wanted == seen) let_others_run();
        return bit_cast<T>(seen);
      }
      seen = found;
    }
  }
}

template <class T>
WS_FN T swap(Ref<T> place, T value) {
  let_others_run();
  return update<Op::Swap>(place, value);
}

template <class T>
WS_FN T load(Ref<T> place) {
  let_others_run();
  return bit_cast<T>(read((Unsigned<T>*)place.target));
}

WS_FN Array<u64, 2> load_pair(Ref<Array<u64, 2>> places) {
  let_others_run();
  const u64* first = places.target->items;
#ifdef __CUDACC__
  if (usize(first) % 16 == 0 && !is_private(first)) {
    Array<u64, 2> pair;
    asm volatile("ld.volatile.v2.u64 {%0, %1}, [%2];" : "=l"(pair.items[0]), "=l"(pair.items[1]) : "l"(first) : "memory");
    return pair;
  }
#endif
  return {read(first), read(first + 1)};
}

template <class T>
WS_FN Unit store(Ref<T> place, T value) {
  write((Unsigned<T>*)place.target, bit_cast<Unsigned<T>>(value));
  return {};
}

template <class T>
WS_FN T compare_exchange(Ref<T> place, T current, T wanted) {
  using Bits = Unsigned<T>;
  let_others_run();
  return bit_cast<T>(exchange_if((Bits*)place.target, bit_cast<Bits>(current), bit_cast<Bits>(wanted)));
}

// Wraps the result of an operation that acquires.
template <class T> WS_FN T acquired(T result) { acquire(); return result; }
// Wraps the place of an operation that releases.
template <class T> WS_FN Ref<T> released(Ref<T> place) { release(); return place; }

}  // namespace ws::atomic

