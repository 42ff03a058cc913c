//! The types of the language and of std that a kernel can hold.

use std::array::TryFromSliceError;
use std::cmp::{Ordering, Reverse};
use std::convert::Infallible;
use std::marker::PhantomData;
use std::mem::offset_of;
use std::num::{NonZero, TryFromIntError, Wrapping};
use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use half::{bf16, f16};

use super::flat::{Reader, Writer};
use super::levels::{AnyBits, DeviceData, DeviceType, Pointee};
use super::operators::Unoperated;
use super::option_layout::RealOption;
use super::passing::{ByValue, Crosses};
use super::types::{Field, Identity, Repr, Scalar, Shape, Type, Variant};
use super::zero::Zeroable;

/// Implements `DeviceType` for a type that is no reference. Before it go its `Nominal` and its `Table`,
/// unless both are `Self`.
macro_rules! device_type {
    ([$($generics:tt)*] $($rest:tt)*) => {
        device_type!((Self, Self) [$($generics)*] $($rest)*);
    };
    (
        ($nominal:ty, $table:ty) [$($generics:tt)*] $ty:ty, $shape:expr,
        |$value:pat_param, $writer:pat_param| $flatten:expr, |$reader:pat_param| $rebuild:expr
    ) => {
        // SAFETY: each use gives the shape of its own type, and follows the format of `flat`.
        unsafe impl<$($generics)*> DeviceType for $ty {
            const TYPE: &'static Type = &Type::of::<Self>($shape);
            type Peeled = Self;
            type Nominal = $nominal;
            type Table = $table where Self: 'static;

            fn flatten(&self, $writer: &mut Writer) {
                let $value = self;
                $flatten
            }

            #[allow(unused_unsafe)]
            unsafe fn rebuild($reader: &mut Reader<'_>) -> Self {
                // SAFETY: the parts live no longer than the whole, which the caller answers for.
                unsafe { $rebuild }
            }
        }
    };
}

/// Marks types that have the host's layout, if their `$part`s do.
macro_rules! data {
    ([$($generics:tt)*] $ty:ty $(, $part:ident)*) => {
        // SAFETY: the linker gives the type the host's layout, and asserts it.
        unsafe impl<$($part: DeviceData,)* $($generics)*> DeviceData for $ty {}
        impl<$($part,)* $($generics)*> Crosses for $ty {
            type By = ByValue;
        }
    };
}

/// Marks types that also have a zero, if their `$part`s do.
macro_rules! zeroable {
    ([$($generics:tt)*] $ty:ty $(, $part:ident)*) => {
        data!([$($generics)*] $ty $(, $part)*);
        // SAFETY: zero bits are a value of it, or it holds nothing but its parts.
        unsafe impl<$($part: Zeroable,)* $($generics)*> Zeroable for $ty {}
    };
}

/// Marks types that also have no invalid bit pattern, if their `$part`s have none.
macro_rules! plain_data {
    ([$($generics:tt)*] $ty:ty $(, $part:ident)*) => {
        zeroable!([$($generics)*] $ty $(, $part)*);
        // SAFETY: it is a number, or holds nothing but its parts.
        unsafe impl<$($part: AnyBits,)* $($generics)*> AnyBits for $ty {}
    };
}

macro_rules! integers {
    ($sign:ident: $($ty:ident)*) => {$(
        device_type!(
            [] $ty, Shape::Scalar(Scalar::$sign(stringify!($ty), size_of::<$ty>())),
            |&value, words| for word in 0..$ty::BITS.div_ceil(64) {
                words.word((value as u128 >> (64 * word)) as u64);
            },
            |words| {
                let parts = 0..$ty::BITS.div_ceil(64);
                parts.map(|word| u128::from(words.word()) << (64 * word)).sum::<u128>() as $ty
            }
        );
        plain_data!([] $ty);

        device_type!(
            [] NonZero<$ty>, Shape::NonZero($ty::TYPE),
            |value, words| value.get().flatten(words),
            |words| Self::new($ty::rebuild(words)).unwrap_or(Self::MAX)
        );
        data!([] NonZero<$ty>);
    )*};
}
integers!(Unsigned: u8 u16 u32 u64 u128 usize);
integers!(Signed: i8 i16 i32 i64 i128 isize);

macro_rules! floats {
    ($($ty:ident: $scalar:expr),*) => {$(
        device_type!(
            [] $ty, Shape::Scalar($scalar),
            |value, words| value.to_bits().flatten(words),
            |words| $ty::from_bits(DeviceType::rebuild(words))
        );
        plain_data!([] $ty);
    )*};
}
floats!(f32: Scalar::F32, f64: Scalar::F64, f16: Scalar::Half("ws::f16"), bf16: Scalar::Half("ws::bf16"));

device_type!(
    [] bool, Shape::Scalar(Scalar::Bool),
    |&value, words| words.word(value.into()),
    |words| words.word() != 0
);
device_type!(
    [] char, Shape::Scalar(Scalar::Char),
    |&value, words| words.word(value.into()),
    |words| char::from_u32(words.word() as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
);
device_type!(
    [] Ordering, Shape::Ordering,
    |&value, words| words.word((value as i64 + 1) as u64),
    |words| words.word().cmp(&1)
);
zeroable!([] bool);
zeroable!([] char);
zeroable!([] Ordering);

device_type!([](), Shape::Unit, |_, _| (), |_| ());
plain_data!([]());

device_type!([T: ?Sized] PhantomData<T>, Shape::Phantom, |_, _| (), |_| PhantomData);
plain_data!([T: ?Sized + Send + Sync + 'static] PhantomData<T>);

pub trait Returns {
    type Output;
}
impl<T> Returns for fn() -> T {
    type Output = T;
}
/// `!`, which stable Rust can only name as a return type.
pub type Never = <fn() -> ! as Returns>::Output;

/// Stands for `!` as a function's own result: an `impl` for `Never` would conflict with every other.
pub enum Diverges {}
device_type!((Self, Unoperated) [] Diverges, Shape::Never, |_, _| (), |_| panic!("`!` has no values"));

device_type!(
    ([T::Nominal; N], Self) [T: DeviceType, const N: usize] [T; N], Shape::Array(T::TYPE, N),
    |items, words| items.iter().for_each(|item| item.flatten(words)),
    |words| std::array::from_fn(|_| T::rebuild(words))
);
// SAFETY: the elements lie side by side in C++ too.
unsafe impl<T: DeviceData, const N: usize> DeviceData for [T; N] {}
// SAFETY: it holds nothing but its elements.
unsafe impl<T: Zeroable, const N: usize> Zeroable for [T; N] {}
// SAFETY: the same.
unsafe impl<T: AnyBits, const N: usize> AnyBits for [T; N] {}

device_type!(
    (Option<T::Nominal>, Self) [T: DeviceType] Option<T>, Shape::Option(T::TYPE, RealOption::of::<T>()),
    |option, words| {
        words.word(option.is_some().into());
        option.iter().for_each(|value| value.flatten(words));
    },
    |words| (words.word() != 0).then(|| T::rebuild(words))
);
// SAFETY: the linker finds out the host's layout and follows it, or else refuses the kernel.
unsafe impl<T: DeviceData> DeviceData for Option<T> {}
// SAFETY: its zero is `None`, whatever bits that has.
unsafe impl<T: DeviceData> Zeroable for Option<T> {}

device_type!(
    (Result<T::Nominal, E::Nominal>, Unoperated) [T: DeviceType, E: DeviceType] Result<T, E>,
    Shape::Enum(Identity::of::<Self>("Result"), Repr::Rust, &[
        Variant { name: "Ok", discriminant: 0, fields: &[Field { name: "0", offset: 0, ty: T::TYPE }] },
        Variant { name: "Err", discriminant: 1, fields: &[Field { name: "0", offset: 0, ty: E::TYPE }] },
    ]),
    |result, words| {
        words.word(result.is_err().into());
        result.as_ref().map(|value| value.flatten(words)).unwrap_or_else(|error| error.flatten(words));
    },
    |words| if words.variant(Self::TYPE) == 0 { Ok(T::rebuild(words)) } else { Err(E::rebuild(words)) }
);
device_type!(
    (Self, Unoperated) [] TryFromIntError,
    Shape::Struct(Identity::of::<Self>("TryFromIntError"), &[]),
    |_, _| (), |_| u8::try_from(u16::MAX).unwrap_err()
);
device_type!(
    (Self, Unoperated) [] TryFromSliceError,
    Shape::Struct(Identity::of::<Self>("TryFromSliceError"), &[]),
    |_, _| (), |_| <[u8; 1]>::try_from(&[][..]).unwrap_err()
);
device_type!(
    (Self, Unoperated) [] Infallible,
    Shape::Struct(Identity::of::<Self>("Infallible"), &[]),
    |_, _| (), |_| panic!("`Infallible` has no values")
);

macro_rules! wrappers {
    ($($wrapper:ident)*) => {$(
        device_type!(
            ($wrapper<T::Nominal>, Self) [T: DeviceType] $wrapper<T>,
            Shape::Struct(
                Identity::of::<Self>(stringify!($wrapper)),
                &[Field { name: "0", offset: offset_of!(Self, 0), ty: T::TYPE }],
            ),
            |wrapper, words| wrapper.0.flatten(words),
            |words| $wrapper(T::rebuild(words))
        );
        plain_data!([] $wrapper<T>, T);
    )*};
}
wrappers!(Reverse Wrapping);

macro_rules! tuple {
    ($($index:tt $part:ident)*) => {
        device_type!(
            (($($part::Nominal,)*), Self) [$($part: DeviceType),*] ($($part,)*),
            Shape::Tuple(&[$(
                Field { name: stringify!($index), offset: offset_of!(Self, $index), ty: $part::TYPE }
            ),*]),
            |tuple, words| { $(tuple.$index.flatten(words);)* },
            |words| ($($part::rebuild(words),)*)
        );
        plain_data!([] ($($part,)*) $(, $part)*);
    };
}

/// Calls a macro with the indices and type parameters of each tuple that std implements traits for.
macro_rules! each_tuple {
    ($then:ident) => {
        each_tuple!($then [] 0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K 11 L);
    };
    ($then:ident [$($done:tt)*]) => {};
    ($then:ident [$($done:tt)*] $index:tt $part:ident $($rest:tt)*) => {
        $then!($($done)* $index $part);
        each_tuple!($then [$($done)* $index $part] $($rest)*);
    };
}
pub(crate) use each_tuple;
each_tuple!(tuple);

macro_rules! ranges {
    ($($range:ident { $($field:ident),* })*) => {$(
        device_type!(
            ($range<T::Nominal>, Unoperated) [T: DeviceType] $range<T>,
            Shape::Range(stringify!($range), &[$(Field { name: stringify!($field), offset: 0, ty: T::TYPE }),*]),
            |range, words| { $(range.$field.flatten(words);)* },
            |words| $range { $($field: T::rebuild(words)),* }
        );
    )*};
}
ranges!(Range { start, end } RangeFrom { start } RangeTo { end } RangeToInclusive { end });
device_type!((Self, Unoperated) [] RangeFull, Shape::Range("RangeFull", &[]), |_, _| (), |_| ..);
// No constant can be an exhausted range, so the prelude's third field is left at false.
device_type!(
    (RangeInclusive<T::Nominal>, Unoperated) [T: DeviceType] RangeInclusive<T>,
    Shape::Range("RangeInclusive", &[
        Field { name: "start", offset: 0, ty: T::TYPE },
        Field { name: "end", offset: 0, ty: T::TYPE },
    ]),
    |range, words| [range.start(), range.end()].into_iter().for_each(|bound| bound.flatten(words)),
    |words| T::rebuild(words)..=T::rebuild(words)
);

macro_rules! references {
    ($(&$($mutable:ident)? => *$pointer:tt),*) => {$(
        // SAFETY: `Pointee` describes the reference.
        unsafe impl<T: Pointee + ?Sized> DeviceType for &$($mutable)? T {
            const TYPE: &'static Type = T::REFERENCE;
            type Peeled = T::Innermost;
            type Nominal = *$pointer T::NominalTarget;
            type Table = Unoperated where Self: 'static;

            fn flatten(&self, words: &mut Writer) {
                T::flatten_target(self, words);
            }

            unsafe fn rebuild(words: &mut Reader<'_>) -> Self {
                // SAFETY: the target is new, and the caller lets `words` outlive the reference.
                unsafe { &$($mutable)? *T::rebuild_target(words) }
            }
        }
    )*};
}
references!(& => *const, &mut => *mut);

#[diagnostic::do_not_recommend]
impl<T: DeviceType> Pointee for T {
    const REFERENCE: &'static Type = &Type::of::<&T>(Shape::Reference(|| T::TYPE));
    type Innermost = T::Peeled;
    type NominalTarget = T::Nominal;

    fn flatten_target(&self, words: &mut Writer) {
        self.flatten(words);
    }

    unsafe fn rebuild_target(words: &mut Reader<'_>) -> *mut T {
        // SAFETY: the caller's promise.
        let value = unsafe { T::rebuild(words) };
        words.arena.alloc(value)
    }
}

impl<T: DeviceType> Pointee for [T] {
    const REFERENCE: &'static Type = &Type::of::<&[T]>(Shape::Slice(|| T::TYPE));
    type Innermost = Self;
    type NominalTarget = [T::Nominal];

    fn flatten_target(&self, words: &mut Writer) {
        words.word(self.len() as u64);
        self.iter().for_each(|item| item.flatten(words));
    }

    unsafe fn rebuild_target(words: &mut Reader<'_>) -> *mut [T] {
        // SAFETY: the caller's promise.
        let items: Vec<T> =
            (0..words.length::<T>()).map(|_| unsafe { T::rebuild(words) }).collect();
        words.arena.alloc_slice_fill_iter(items)
    }
}

impl Pointee for str {
    const REFERENCE: &'static Type = &Type::of::<&str>(Shape::Str);
    type Innermost = Self;
    type NominalTarget = Self;

    fn flatten_target(&self, words: &mut Writer) {
        words.text(self);
    }

    unsafe fn rebuild_target(words: &mut Reader<'_>) -> *mut str {
        let text = words.text();
        words.arena.alloc_str(text)
    }
}
