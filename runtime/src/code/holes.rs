//! How rustc tells the macros a type.
//!
//! A macro copies a function's body into dead code, its *shadow*, where each expression whose type
//! matters passes through one of these functions along with a `Hole`. Inference gives the hole
//! that type, and `fills` turns it into data. None of the functions here is ever run.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use super::function::Function;
use super::hiders::Hiders;
use super::levels::DeviceType;

pub struct Hole<T: ?Sized>(PhantomData<fn(*mut T)>);

impl<T: ?Sized> Clone for Hole<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T: ?Sized> Copy for Hole<T> {}

pub const fn hole<T: ?Sized>() -> Hole<T> {
    Hole(PhantomData)
}

pub const fn hole_of<T: ?Sized>(_: &T) -> Hole<T> {
    hole()
}

/// Any value at all, for the places where a shadow needs one.
pub fn dead<T>() -> T {
    unreachable!("shadows never run")
}

pub fn get<T>(_: Hole<T>) -> T {
    dead()
}

pub const fn val<T>(_: Hole<T>, value: T) -> T {
    value
}

pub fn place<'a, T: ?Sized>(_: Hole<T>, _: &T) -> &'a mut T {
    dead()
}

/// `Unhinted(x).val(hole)` is `val(hole, x)` that keeps the expected type away from `x`. Under `&`,
/// `-` and `!` that type is only a hint, but rustc holds a function's arguments to it.
pub struct Unhinted<T>(pub T);

impl<T> Unhinted<T> {
    pub fn val(self, _: Hole<T>) -> T {
        self.0
    }

    pub fn like(self, _: T) -> T {
        self.0
    }
}

pub fn any_place<'a, T: ?Sized>(_: Hole<T>) -> &'a mut T {
    dead()
}

pub fn same<T>(_: T, value: T) -> T {
    value
}

pub fn peeled<T: DeviceType>(_: Hole<T>) -> Hole<T::Peeled> {
    hole()
}

pub fn repeat<T, const N: usize>(_: T, _: [(); N]) -> [T; N] {
    dead()
}

pub fn constant<T, F: Fn() -> T>(_: Hole<F>, value: F) -> T {
    value()
}

pub fn constant_of<T, F: Fn() -> T>(_: Hole<T>, _: Hole<F>, value: F) -> T {
    value()
}

pub fn probe<T, F: Fn(&T) -> bool>(_: Hole<T>, _: Hole<F>, _: F) {}

pub fn message<T, F: Fn(T) -> String>(_: Hole<(T, F)>, _: T, _: F) {}

/// The types that literals take under a cast to `Self`.
pub trait CastTarget {
    type Int;
    type Float;
}

macro_rules! cast_targets {
    ($int:ty, $float:ty: $($target:ty)*) => {$(
        impl CastTarget for $target {
            type Int = $int;
            type Float = $float;
        }
    )*};
}
cast_targets!(Self, f64: u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
cast_targets!(i32, Self: f32 f64);
cast_targets!(u8, f64: char);

/// A function's descriptor, which carries the types that its shadow cannot spell.
pub struct Described<Unspelt> {
    pub function: &'static Function,
    pub unspelt: Hole<Unspelt>,
}

pub const NOTHING_UNSPELT: Hole<()> = hole();

/// A type that stands for a descriptor.
#[diagnostic::on_unimplemented(
    message = "this allocates, and a kernel has no heap",
    label = "only the host can call this",
    note = "use an array, shared memory or a buffer from the host"
)]
pub trait Describe {
    /// The inherent methods that may hide a trait's method, if its descriptor does not list them.
    const HIDERS: Option<fn() -> &'static Hiders> = None;

    /// It is a `device_fn!` that another has captured, and has no function of its own here.
    const IS_CAPTURED: bool = false;

    fn function() -> &'static Function;
}

/// A closure that captures nothing and returns a descriptor. With a blanket `impl` for those, rustc would
/// not say which bound of another `impl` has failed.
pub struct InClosure<F>(PhantomData<F>);

#[diagnostic::do_not_recommend]
impl<Unspelt, F: Fn() -> Described<Unspelt>> Describe for InClosure<F> {
    fn function() -> &'static Function {
        (const { conjure::<F>() })().function
    }
}

/// The one value of the type of a closure that captures nothing.
pub(crate) const fn conjure<F>() -> F {
    const { assert!(size_of::<F>() == 0, "a closure that the macros wrote has captured something") };
    // SAFETY: the macros only ever hand over the types of their own closures. Without captures such
    // a type has no bytes and no invariant.
    unsafe { std::mem::zeroed() }
}

/// What a function's twin returns: the function's own result type, its descriptor's type, how it
/// may be called, and the type of its `self`.
pub struct Call<R, D, Access = Shared, Receiver = ()>(PhantomData<(R, D, Access, Receiver)>);

/// It takes no `&mut self`.
pub struct Shared;
/// It takes `&mut self`.
pub struct Exclusive;
/// It takes dynamic shared memory.
pub struct Outermost;

#[diagnostic::on_unimplemented(
    message = "dynamic shared memory can only be taken in a kernel's outermost block",
    label = "not every thread would take the same piece here",
    note = "take it at the top of the kernel and pass the slice on, or use `shared::array`"
)]
pub trait Anywhere {}
impl Anywhere for Shared {}
impl Anywhere for Exclusive {}

pub fn twin<R, Access, Receiver, Unspelt, D: Fn() -> Described<Unspelt>>(
    _: Hole<Unspelt>,
    _: D,
) -> Call<R, InClosure<D>, Access, Receiver> {
    Call(PhantomData)
}

pub fn function<Unspelt>(
    _: Hole<Unspelt>,
    describe: impl Fn() -> Described<Unspelt>,
) -> &'static Function {
    describe().function
}

pub fn describe<Unspelt, D: Fn() -> Described<Unspelt>>(
    _: Hole<Unspelt>,
    _: D,
) -> Hole<InClosure<D>> {
    hole()
}

impl<R, D, Access, Receiver> Call<R, D, Access, Receiver> {
    /// A method, so that the expected type is not forced on a result that may yet be coerced.
    pub fn result(self, _: Hole<(D, Access)>) -> R {
        dead()
    }

    /// The same for a call with a dot, whose search for the method ended at `Owner`.
    pub fn result_on<Owner>(self, _: Hole<((D, Owner), Access)>, _: Hole<Owner>) -> R {
        dead()
    }

    /// Ties the result's type to that of the original.
    pub fn gives(self, _: R) {}
}

/// What the twin of a function that returns `impl Trait` returns. The result of its `Call` only stands
/// for the original's, and `Tie` says what the two have in common.
pub struct Returning<C, Tie>(PhantomData<(C, Tie)>);

/// The `Tie` of iterators.
pub struct Yielding<Item>(PhantomData<Item>);

pub trait Ties<Original> {}
impl<Original> Ties<Original> for () {}
impl<Original: IntoIterator> Ties<Original> for Yielding<Original::Item> {}

pub fn returning<R, Tie, Access, Receiver, Unspelt, D: Fn() -> Described<Unspelt>>(
    _: Hole<Unspelt>,
    _: D,
) -> Returning<Call<R, InClosure<D>, Access, Receiver>, Tie> {
    Returning(PhantomData)
}

impl<R, D, Access, Receiver, Tie> Returning<Call<R, D, Access, Receiver>, Tie> {
    pub fn result(self, _: Hole<(D, Access)>) -> R {
        dead()
    }

    pub fn result_on<Owner>(self, _: Hole<((D, Owner), Access)>, _: Hole<Owner>) -> R {
        dead()
    }

    pub fn gives<Original>(self, _: Original)
    where
        Tie: Ties<Original>,
    {
    }
}

impl<C, Tie> Deref for Returning<C, Tie> {
    type Target = C;

    fn deref(&self) -> &C {
        dead()
    }
}

/// Holds when `Twin` takes the same arguments as `Self` and stands for the same result.
#[diagnostic::on_unimplemented(
    message = "this function cannot be passed as a value in a kernel",
    note = "only safe #[device] functions of up to 12 parameters can, unless they return `impl Trait`: \
            wrap it in a closure"
)]
pub trait Original<Twin, Arguments, D> {
    const ARITY: usize;
}

macro_rules! originals {
    ($($arity:literal ($($argument:ident)*))*) => {$(
        #[diagnostic::do_not_recommend]
        impl<Host, Twin, R, D, Access, Receiver, $($argument),*> Original<Twin, ($($argument,)*), (D, Access)> for Host
        where
            Host: Fn($($argument),*) -> R,
            Twin: Fn($($argument),*) -> Call<R, D, Access, Receiver>,
        {
            const ARITY: usize = $arity;
        }
    )*};
}
originals! {
    0 () 1 (A) 2 (A B) 3 (A B C) 4 (A B C E) 5 (A B C E F) 6 (A B C E F G) 7 (A B C E F G H)
    8 (A B C E F G H I) 9 (A B C E F G H I J) 10 (A B C E F G H I J K)
    11 (A B C E F G H I J K L) 12 (A B C E F G H I J K L M)
}

/// Gives `host` and `twin` the same generic arguments.
pub fn pair<Host: Original<Twin, Arguments, D>, Twin, Arguments, D>(
    _: Hole<(Host, Twin, (Arguments, D))>,
    host: Host,
    twin: Twin,
) -> (Host, Twin) {
    (host, twin)
}

/// A function that is called, and its twin. The shadow gives them the same generic arguments by
/// calling both, since an `unsafe` function implements no `Fn`.
pub fn called<Host, Twin>(_: Hole<(Host, Twin, ())>, host: Host, twin: Twin) -> (Host, Twin) {
    (host, twin)
}

/// The first stop in the search for a method's twin. Twins of std's inherent methods on numbers are
/// found here, so that they win over a trait's method of the same name, as the originals do.
///
/// It is invariant, or else rustc would not word a missing method our way for a `T` with a lifetime.
pub struct Method<T: ?Sized>(Hole<T>);

pub fn receiver<T: ?Sized>(_: &T) -> Method<T> {
    dead()
}

impl<T: ?Sized> Deref for Method<T> {
    type Target = T;

    fn deref(&self) -> &T {
        dead()
    }
}

impl<T: ?Sized> DerefMut for Method<T> {
    fn deref_mut(&mut self) -> &mut T {
        dead()
    }
}

/// The family of the methods that have no twin.
pub struct HostOnly;
