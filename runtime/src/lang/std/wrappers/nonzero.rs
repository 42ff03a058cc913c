//! `NonZero`. Stable Rust cannot name the bound on its integer, so the definitions are generic over
//! [`NonZeroInt`], and each type only points at them.

use std::marker::PhantomData;
use std::num::{NonZero, TryFromIntError};

use warpsmith_macros::{callee, intrinsic, twins};

use super::HEADER;
use super::wrapping::Operators;
use crate::code::{Callee, DeviceData, Supports};
use crate::lang::ops;
use crate::lang::std::num::Int;
use crate::lang::std::result::out_of_range;

pub trait NonZeroInt: DeviceData {
    type Int: Int;
    /// The signed one of an unsigned one, and the other way round.
    type OtherSign: DeviceData;
}

// The families of its methods.
pub struct AnySign;
pub struct Signed;
pub struct Unsigned;

// A constructor's argument has a type of its own, from which the call of the original infers `N`.
#[twins(NonZeroTwins, inherent)]
impl<N: Supports<AnySign>> N {
    #[cuda(none, "ws::wrapper::if_nonzero($0)")]
    fn new<I>(value: I) -> Option<N>
    where
        N: NonZeroInt;
    #[cuda(none, "ws::wrapper::nonzero($0)")]
    unsafe fn new_unchecked<I>(value: I) -> N
    where
        N: NonZeroInt;
    #[cuda(none, "$Return($0._0)")]
    fn get(self) -> N::Int
    where
        N: NonZeroInt;
    #[cuda(none, "ws::num::leading_zeros($0._0)")]
    fn leading_zeros(self) -> u32
    where
        N: NonZeroInt;
    #[cuda(none, "ws::num::trailing_zeros($0._0)")]
    fn trailing_zeros(self) -> u32
    where
        N: NonZeroInt;
    #[cuda(none, "ws::wrapper::nonzero(ws::num::count_ones($0._0))")]
    fn count_ones(self) -> NonZero<u32>
    where
        N: NonZeroInt;
    #[cuda(none, "ws::wrapper::nonzero(ws::num::checked(ws::num::overflowing_mul($0._0, $1._0)))")]
    fn checked_mul(self, other: N) -> Option<N>
    where
        N: NonZeroInt;
    #[cuda(none, "ws::wrapper::nonzero(ws::num::saturating_mul($0._0, $1._0))")]
    fn saturating_mul(self, other: N) -> N
    where
        N: NonZeroInt;
    #[cuda(none, "ws::wrapper::nonzero(ws::num::checked(ws::num::overflowing_pow($0._0, $1)))")]
    fn checked_pow(self, n: u32) -> Option<N>
    where
        N: NonZeroInt;
    #[cuda(none, "ws::wrapper::nonzero(ws::num::saturating_pow($0._0, $1))")]
    fn saturating_pow(self, n: u32) -> N
    where
        N: NonZeroInt;
}

#[twins(UnsignedNonZeroTwins, inherent)]
impl<N: Supports<Unsigned>> N {
    #[cuda(none, "ws::wrapper::nonzero(ws::num::checked(ws::num::overflowing_add($0._0, $1)))")]
    fn checked_add(self, other: N::Int) -> Option<N>
    where
        N: NonZeroInt;
    #[cuda(none, "ws::wrapper::nonzero(ws::num::saturating_add($0._0, $1))")]
    fn saturating_add(self, other: N::Int) -> N
    where
        N: NonZeroInt;
    #[cuda(none, "ws::wrapper::nonzero(ws::num::checked_next_power_of_two($0._0))")]
    fn checked_next_power_of_two(self) -> Option<N>
    where
        N: NonZeroInt;
    #[cuda(none, "ws::num::is_power_of_two($0._0)")]
    fn is_power_of_two(self) -> bool
    where
        N: NonZeroInt;
    #[cuda(none, "ws::num::logarithm(ws::num::checked_ilog2($0._0), $site)")]
    fn ilog2(self) -> u32
    where
        N: NonZeroInt;
    #[cuda(none, "ws::num::logarithm(ws::num::checked_ilog10($0._0), $site)")]
    fn ilog10(self) -> u32
    where
        N: NonZeroInt;
    #[cuda(none, "ws::wrapper::nonzero(ws::num::isqrt($0._0, $site))")]
    fn isqrt(self) -> N
    where
        N: NonZeroInt;
    #[cuda(none, "ws::wrapper::nonzero(ws::num::midpoint_towards_zero($0._0, $1._0))")]
    fn midpoint(self, other: N) -> N
    where
        N: NonZeroInt;
    #[cuda(none, "ws::wrapper::nonzero(ws::num::div_ceil($0._0, $1._0, $site))")]
    fn div_ceil(self, other: N) -> N
    where
        N: NonZeroInt;
    #[cuda(none, "ws::bit_cast<$Return>($0)")]
    fn cast_signed(self) -> N::OtherSign
    where
        N: NonZeroInt;
}

#[twins(SignedNonZeroTwins, inherent)]
impl<N: Supports<Signed>> N {
    #[cuda(none, "($0._0 > 0)")]
    fn is_positive(self) -> bool
    where
        N: NonZeroInt;
    #[cuda(none, "($0._0 < 0)")]
    fn is_negative(self) -> bool
    where
        N: NonZeroInt;
    #[cuda(none, "ws::wrapper::nonzero(ws::num::abs($0._0, $site))")]
    fn abs(self) -> N
    where
        N: NonZeroInt;
    #[cuda(none, "ws::wrapper::nonzero(ws::num::checked(ws::num::overflowing_abs($0._0)))")]
    fn checked_abs(self) -> Option<N>
    where
        N: NonZeroInt;
    #[cuda(none, "ws::wrapper::nonzero(ws::num::overflowing_abs($0._0))")]
    fn overflowing_abs(self) -> (N, bool)
    where
        N: NonZeroInt;
    #[cuda(
        none,
        "ws::wrapper::nonzero(ws::num::saturated(ws::num::overflowing_abs($0._0), false))"
    )]
    fn saturating_abs(self) -> N
    where
        N: NonZeroInt;
    #[cuda(none, "ws::wrapper::nonzero(ws::num::overflowing_abs($0._0)._0)")]
    fn wrapping_abs(self) -> N
    where
        N: NonZeroInt;
    #[cuda(none, "ws::wrapper::nonzero(ws::num::unsigned_abs($0._0))")]
    fn unsigned_abs(self) -> N::OtherSign
    where
        N: NonZeroInt;
    #[cuda(none, "ws::wrapper::nonzero(ws::num::checked(ws::num::overflowing_neg($0._0)))")]
    fn checked_neg(self) -> Option<N>
    where
        N: NonZeroInt;
    #[cuda(none, "ws::wrapper::nonzero(ws::num::overflowing_neg($0._0))")]
    fn overflowing_neg(self) -> (N, bool)
    where
        N: NonZeroInt;
    #[cuda(
        none,
        "ws::wrapper::nonzero(ws::num::saturated(ws::num::overflowing_neg($0._0), false))"
    )]
    fn saturating_neg(self) -> N
    where
        N: NonZeroInt;
    #[cuda(none, "ws::wrapper::nonzero(ws::wrapping_neg($0._0))")]
    fn wrapping_neg(self) -> N
    where
        N: NonZeroInt;
    #[cuda(none, "ws::bit_cast<$Return>($0)")]
    fn cast_unsigned(self) -> N::OtherSign
    where
        N: NonZeroInt;
}

#[intrinsic(none, "ws::wrapper::if_nonzero($0)")]
fn if_nonzero<N: NonZeroInt>(_value: N::Int) -> Option<N> {
    unreachable!("the host has std's own conversions")
}

/// The methods of std's traits.
struct Builtin<N>(PhantomData<N>);

impl<N: NonZeroInt> Builtin<N> {
    const CLONE: Callee = callee!(
        #[cuda(none, "$Return(*$0)")]
        fn clone(&self) -> N;
    );
    const EQ: Callee = callee!(
        #[cuda(none, "((*$0)._0 == (*$1)._0)")]
        fn eq(&self, other: &N) -> bool;
    );
    const PARTIAL_CMP: Callee = callee!(
        #[cuda(none, "ws::partial_compare((*$0)._0, (*$1)._0)")]
        fn partial_cmp(&self, other: &N) -> Option<std::cmp::Ordering>;
    );
    const CMP: Callee = callee!(
        #[cuda(none, "ws::compare((*$0)._0, (*$1)._0)")]
        fn cmp(&self, other: &N) -> std::cmp::Ordering;
    );
    const NEG: Callee = callee!(
        #[cuda(none, "ws::wrapper::nonzero(ws::neg(ws::wrapper::number($0), $site))")]
        fn neg(self) -> N;
    );
    const FROM: Callee = callee!(
        #[cuda(none, "$Return($0._0)")]
        fn from(value: N) -> N::Int;
    );
    const TRY_FROM: Callee = callee!(
        fn try_from(value: N::Int) -> Result<N, TryFromIntError> {
            if_nonzero::<N>(value).ok_or(out_of_range())
        }
    );
}

/// `Trait<Arguments> for Type: METHOD = definition;`
macro_rules! point {
    ($($Trait:ident $(<$argument:ty>)? for $ty:ty: $METHOD:ident = $definition:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl ops::$Trait $(<$argument>)? for $ty {
            const $METHOD: Callee = <$definition>::$METHOD;
        }
    )*};
}

macro_rules! nonzero {
    ($int:ty, $other:ty, $sign:ident) => {
        impl NonZeroInt for NonZero<$int> {
            type Int = $int;
            type OtherSign = NonZero<$other>;
        }
        impl Supports<AnySign> for NonZero<$int> {}
        impl Supports<$sign> for NonZero<$int> {}
        impl Supports<ops::Ordered> for NonZero<$int> {}
        point! {
            Clone for NonZero<$int>: CLONE = Builtin<Self>;
            PartialEq for NonZero<$int>: EQ = Builtin<Self>;
            PartialOrd for NonZero<$int>: PARTIAL_CMP = Builtin<Self>;
            Ord for NonZero<$int>: CMP = Builtin<Self>;
            From<NonZero<$int>> for $int: FROM = Builtin<NonZero<$int>>;
            TryFrom<$int> for NonZero<$int>: TRY_FROM = Builtin<Self>;
            BitOr for NonZero<$int>: BITOR = Operators<Self, Self>;
            BitOr<$int> for NonZero<$int>: BITOR = Operators<$int, Self>;
            BitOr<NonZero<$int>> for $int: BITOR = Operators<NonZero<$int>, NonZero<$int>>;
            BitOrAssign for NonZero<$int>: BITOR_ASSIGN = Operators<Self, ()>;
            BitOrAssign<$int> for NonZero<$int>: BITOR_ASSIGN = Operators<$int, ()>;
        }
    };
    ($($unsigned:ty, $signed:ty;)*) => {$(
        nonzero!($unsigned, $signed, Unsigned);
        nonzero!($signed, $unsigned, Signed);
        point! {
            Div<NonZero<$unsigned>> for $unsigned: DIV = Operators<NonZero<$unsigned>, Self>;
            Rem<NonZero<$unsigned>> for $unsigned: REM = Operators<NonZero<$unsigned>, Self>;
            DivAssign<NonZero<$unsigned>> for $unsigned: DIV_ASSIGN = Operators<NonZero<$unsigned>, ()>;
            RemAssign<NonZero<$unsigned>> for $unsigned: REM_ASSIGN = Operators<NonZero<$unsigned>, ()>;
            Neg for NonZero<$signed>: NEG = Builtin<Self>;
            Neg for &NonZero<$signed>: NEG = Builtin<NonZero<$signed>>;
        }
    )*};
}
nonzero!(u8, i8; u16, i16; u32, i32; u64, i64; u128, i128; usize, isize;);
