//! Operators, indexing, `==`, `Default`, sums and products.

use std::marker::PhantomData;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Rem, Shl, Shr, Sub};

use glam::{
    BVec2, BVec3, BVec3A, BVec4, BVec4A, IVec2, IVec3, IVec4, Mat3, Mat4, Quat, UVec2, UVec3,
    UVec4, Vec2, Vec3, Vec3A, Vec4,
};
use warpsmith_macros::callee;

use super::elements::{Elements, Vector, all, convert, zip};
use super::families::Floats;
use crate::code::Callee;
use crate::lang::foreign::declare::HEADER;
use crate::lang::ops;

/// The operators that make a `V` from each element of an `L` and an `R`.
struct Elementwise<L, R, V>(PhantomData<(L, R, V)>);

macro_rules! elementwise {
    (unary: $($Op:ident $OP:ident $op:ident),*) => {$(
        impl<L: Elements<Element: ops::$Op<Output = V::Element>>, V: Vector> Elementwise<L, (), V> {
            const $OP: Callee = callee!(fn $op(self: L) -> V { convert(self, $Op::$op) });
        }
    )*};
    ($($Op:ident $OP:ident $op:ident $ASSIGN:ident $assign:ident),*) => {$(
        impl<L: Elements, R: Elements, V: Vector> Elementwise<L, R, V>
        where
            L::Element: ops::$Op<R::Element, Output = V::Element>,
        {
            const $OP: Callee = callee!(fn $op(self: L, rhs: R) -> V { zip(self, rhs, $Op::$op) });
        }

        impl<V: Vector + ops::$Op<R, Output = V>, R: Elements> Elementwise<V, R, V> {
            const $ASSIGN: Callee = callee!(fn $assign(self: &mut V, rhs: R) { *self = $Op::$op(*self, rhs); });
        }
    )*};
}
elementwise!(unary: Neg NEG neg, Not NOT not);
elementwise!(
    Add ADD add ADD_ASSIGN add_assign, Sub SUB sub SUB_ASSIGN sub_assign,
    Mul MUL mul MUL_ASSIGN mul_assign, Div DIV div DIV_ASSIGN div_assign,
    Rem REM rem REM_ASSIGN rem_assign, Shl SHL shl SHL_ASSIGN shl_assign,
    Shr SHR shr SHR_ASSIGN shr_assign, BitAnd BITAND bitand BITAND_ASSIGN bitand_assign,
    BitOr BITOR bitor BITOR_ASSIGN bitor_assign, BitXor BITXOR bitxor BITXOR_ASSIGN bitxor_assign
);

impl<L: Elements<Element = f32>, R: Elements<Element = f32>, V: Floats> Elementwise<L, R, V> {
    /// In a SIMD register, a remainder has the sign of the divisor.
    const FLOAT_REM: Callee = callee!(
        fn rem(self: L, rhs: R) -> V {
            let (a, b): (V, V) = (convert(self, |x| x), convert(rhs, |x| x));
            if V::IS_SIMD { a - (a / b).floor() * b } else { zip(a, b, Rem::rem) }
        }
    );
}

/// Implements an operator with a `$V` on the left, and on the right whatever glam allows.
macro_rules! vector_first {
    ($V:ident $Op:ident $OP:ident $Assign:ident $ASSIGN:ident = $CALLEE:ident where $($bound:tt)*) => {
        #[diagnostic::do_not_recommend]
        impl<R: Elements> ops::$Op<R> for $V where Self: $Op<R, Output = $V>, $($bound)* {
            const $OP: Callee = Elementwise::<Self, R, $V>::$CALLEE;
        }

        #[diagnostic::do_not_recommend]
        impl<R: Elements> ops::$Op<R> for &$V where Self: $Op<R, Output = $V>, $($bound)* {
            const $OP: Callee = Elementwise::<Self, R, $V>::$CALLEE;
        }

        #[diagnostic::do_not_recommend]
        impl<R: Elements> ops::$Assign<R> for $V where Self: std::ops::$Assign<R> + ops::$Op<R, Output = $V> {
            const $ASSIGN: Callee = Elementwise::<Self, R, Self>::$ASSIGN;
        }
    };
    ($V:ident $T:ident: $($Op:ident $OP:ident $Assign:ident $ASSIGN:ident),*) => {$(
        vector_first!($V $Op $OP $Assign $ASSIGN = $OP where $T: ops::$Op<R::Element, Output = $T>);
    )*};
}

macro_rules! number_first {
    ($V:ident $T:ident: $($Op:ident $OP:ident = $CALLEE:ident),*) => {$(
        operator!([] $T, $V: $Op $OP = Elementwise::<$T, $V, $V>::$CALLEE);
    )*};
}

macro_rules! arithmetic {
    ($T:ident, $REM:ident: $($V:ident)*) => {$(
        vector_first!($V $T: Add ADD AddAssign ADD_ASSIGN, Sub SUB SubAssign SUB_ASSIGN);
        vector_first!($V $T: Mul MUL MulAssign MUL_ASSIGN, Div DIV DivAssign DIV_ASSIGN);
        vector_first!($V Rem REM RemAssign REM_ASSIGN = $REM where R: Elements<Element = $T>);
        number_first!($V $T: Add ADD = ADD, Sub SUB = SUB, Mul MUL = MUL, Div DIV = DIV, Rem REM = $REM);
        totals!([] $V: $V::ZERO, $V::ONE);
    )*};
}

macro_rules! bits {
    ($T:ident: $($V:ident)*) => {$(
        vector_first!($V $T: BitAnd BITAND BitAndAssign BITAND_ASSIGN, BitOr BITOR BitOrAssign BITOR_ASSIGN);
        vector_first!($V $T: BitXor BITXOR BitXorAssign BITXOR_ASSIGN);
        unary!(Not NOT: $V);
    )*};
}

macro_rules! integers {
    ($T:ident: $($V:ident)*) => {$(
        arithmetic!($T, REM: $V);
        bits!($T: $V);
        vector_first!($V $T: Shl SHL ShlAssign SHL_ASSIGN, Shr SHR ShrAssign SHR_ASSIGN);
    )*};
}

macro_rules! unary {
    ($Op:ident $OP:ident: $($V:ident)*) => {$(
        impl ops::$Op for $V {
            const $OP: Callee = Elementwise::<Self, (), $V>::$OP;
        }
        impl ops::$Op for &$V {
            const $OP: Callee = Elementwise::<Self, (), $V>::$OP;
        }
    )*};
}

arithmetic!(f32, FLOAT_REM: Vec2 Vec3 Vec3A Vec4);
integers!(i32: IVec2 IVec3 IVec4);
integers!(u32: UVec2 UVec3 UVec4);
bits!(bool: BVec2 BVec3 BVec3A BVec4 BVec4A);
unary!(Neg NEG: Vec2 Vec3 Vec3A Vec4 IVec2 IVec3 IVec4 Quat Mat3 Mat4);

/// The operators of types that multiply by their own rules.
macro_rules! algebras {
    ($($M:ident $zero:expr, $multiply:expr;)*) => {$(
        operator!([] $M, $M: Add ADD and AddAssign ADD_ASSIGN = Elementwise::<$M, $M, $M>::ADD);
        operator!([] $M, $M: Sub SUB and SubAssign SUB_ASSIGN = Elementwise::<$M, $M, $M>::SUB);
        operator!([] $M, $M: Mul MUL and MulAssign MUL_ASSIGN = $multiply);
        operator!([] $M, f32: Mul MUL and MulAssign MUL_ASSIGN = Elementwise::<$M, f32, $M>::MUL);
        operator!([] $M, f32: Div DIV and DivAssign DIV_ASSIGN = Elementwise::<$M, f32, $M>::DIV);
        totals!([] $M: $zero, $M::IDENTITY);

        impl ops::Default for $M {
            const DEFAULT: Callee = callee!(fn default() -> Self { Self::IDENTITY });
        }
    )*};
}
algebras! {
    Quat Quat::from_array([0.0; 4]), callee!(fn mul(self, rhs: Quat) -> Quat { self.mul_quat(rhs) });
    Mat3 Mat3::ZERO, callee!(fn mul(self, rhs: Mat3) -> Mat3 { self.mul_mat3(&rhs) });
    Mat4 Mat4::ZERO, callee!(fn mul(self, rhs: Mat4) -> Mat4 { self.mul_mat4(&rhs) });
}

macro_rules! products {
    ($($M:ident $method:ident $V:ident),*) => {$(
        operator!([] $M, $V: Mul MUL = callee!(fn mul(self, rhs: $V) -> $V { self.$method(rhs) }));
    )*};
}
products!(Quat mul_vec3 Vec3, Quat mul_vec3a Vec3A, Mat3 mul_vec3 Vec3, Mat3 mul_vec3a Vec3A);
products!(Mat4 mul_vec4 Vec4);
number_first!(Mat3 f32: Mul MUL = MUL, Div DIV = DIV);
number_first!(Mat4 f32: Mul MUL = MUL, Div DIV = DIV);

impl<V: Vector<Element: ops::PartialEq>> Elementwise<V, V, V> {
    const EQ: Callee = callee!(
        fn eq(self: &V, other: &V) -> bool {
            all(*self, |i| V::element(*self, i) == V::element(*other, i))
        }
    );
    const ZERO: Callee = callee!(
        #[cuda(none, "$V{}")]
        fn default() -> V;
    );
}

macro_rules! each {
    ($Trait:ident $METHOD:ident = $CALLEE:ident: $($V:ident)*) => {$(
        impl ops::$Trait for $V {
            const $METHOD: Callee = Elementwise::<Self, Self, Self>::$CALLEE;
        }
    )*};
    ($($V:ident)*) => {
        each!(PartialEq EQ = EQ: $($V)* Quat Mat3 Mat4);
        each!(Default DEFAULT = ZERO: $($V)*);
    };
}
each!(Vec2 Vec3 Vec3A Vec4 IVec2 IVec3 IVec4 UVec2 UVec3 UVec4 BVec2 BVec3 BVec3A BVec4 BVec4A);

macro_rules! indexing {
    ($fields:tt $($V:ident $T:ident),*) => { $(indexing!(@one $fields $V $T);)* };
    (@one { $($index:literal $field:ident)* } $V:ident $T:ident) => {
        impl ops::Index<usize> for $V {
            const INDEX: Callee = callee!(fn index(&self, index: usize) -> &$T {
                match index { $($index => &self.$field,)* _ => panic!("index out of bounds") }
            });
        }

        impl ops::IndexMut<usize> for $V {
            const INDEX_MUT: Callee = callee!(fn index_mut(&mut self, index: usize) -> &mut $T {
                match index { $($index => &mut self.$field,)* _ => panic!("index out of bounds") }
            });
        }
    };
}
indexing!({ 0 x 1 y } Vec2 f32, IVec2 i32, UVec2 u32);
indexing!({ 0 x 1 y 2 z } Vec3 f32, Vec3A f32, IVec3 i32, UVec3 u32);
indexing!({ 0 x 1 y 2 z 3 w } Vec4 f32, IVec4 i32, UVec4 u32);
