//! num-complex's `Complex`.

use std::f64::consts::{LN_2, LN_10};

use num_complex::Complex;
use warpsmith_macros::{callee, device, twins};

use crate::code::{AnyBits, Callee, DeviceType};
use crate::lang::ops;
use crate::lang::std::num::{Float, Num};

pub mod methods {
    pub use super::{ComplexFloatTwins as _, ComplexNew as _, ComplexTwins as _};
}

pub mod functions {
    use num_complex::Complex;
    use warpsmith_macros::device;

    #[device]
    pub fn c32<T: Into<f32>>(re: T, im: T) -> Complex<f32> {
        Complex::new(re.into(), im.into())
    }

    #[device]
    pub fn c64<T: Into<f64>>(re: T, im: T) -> Complex<f64> {
        Complex::new(re.into(), im.into())
    }
}

foreign_type!(Complex<T> { re im }: T, |z| [z.re, z.im], |[re, im]| Self { re, im });

// SAFETY: it holds nothing but its parts.
unsafe impl<T: AnyBits> AnyBits for Complex<T> {}

/// A number both here and for num-complex.
pub trait Part: Num + num_traits::Num {}
#[diagnostic::do_not_recommend]
impl<T: Num + num_traits::Num> Part for T {}

impl<T: ops::PartialEq + DeviceType + Copy> ops::PartialEq for Complex<T> {
    const EQ: Callee = callee!(
        fn eq(&self, other: &Self) -> bool {
            self.re == other.re && self.im == other.im
        }
    );
}

impl<T: ops::Default + Copy> ops::Default for Complex<T> {
    const DEFAULT: Callee = callee!(
        fn default() -> Self {
            Complex::new(T::default(), T::default())
        }
    );
}

impl<T: Part> ops::From<T> for Complex<T> {
    const FROM: Callee = callee!(
        fn from(re: T) -> Self {
            Complex::new(re, T::ZERO)
        }
    );
}

impl<T: Part + ops::Neg<Output = T>> ops::Neg for Complex<T> {
    const NEG: Callee = callee!(
        fn neg(self) -> Self {
            Complex::new(-self.re, -self.im)
        }
    );
}

impl<T: Part + ops::Neg<Output = T>> ops::Neg for &Complex<T> {
    const NEG: Callee = callee!(
        fn neg(self) -> Complex<T> {
            -*self
        }
    );
}

macro_rules! complex_first {
    ($($Op:ident $OP:ident $op:ident $Assign:ident $ASSIGN:ident |$a:ident, $b:ident: $R:ty| $body:block)*) => {$(
        operator!([T: Part] Complex<T>, $R: $Op $OP and $Assign $ASSIGN = callee!(
            fn $op(self, $b: $R) -> Self { let $a = self; $body }
        ));
    )*};
}
complex_first! {
    Add ADD add AddAssign ADD_ASSIGN |a, b: Complex<T>| { Complex::new(a.re + b.re, a.im + b.im) }
    Sub SUB sub SubAssign SUB_ASSIGN |a, b: Complex<T>| { Complex::new(a.re - b.re, a.im - b.im) }
    Mul MUL mul MulAssign MUL_ASSIGN |a, b: Complex<T>| {
        Complex::new(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re)
    }
    Div DIV div DivAssign DIV_ASSIGN |a, b: Complex<T>| {
        Complex::new(a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im) / b.norm_sqr()
    }
    Rem REM rem RemAssign REM_ASSIGN |a, b: Complex<T>| {
        let quotient = a / b;
        a - b * (quotient - quotient % T::ONE)
    }
    Add ADD add AddAssign ADD_ASSIGN |a, b: T| { Complex::new(a.re + b, a.im) }
    Sub SUB sub SubAssign SUB_ASSIGN |a, b: T| { Complex::new(a.re - b, a.im) }
    Mul MUL mul MulAssign MUL_ASSIGN |a, b: T| { Complex::new(a.re * b, a.im * b) }
    Div DIV div DivAssign DIV_ASSIGN |a, b: T| { Complex::new(a.re / b, a.im / b) }
    Rem REM rem RemAssign REM_ASSIGN |a, b: T| { Complex::new(a.re % b, a.im % b) }
}

totals!([T: Part] Complex<T>: Complex::new(T::ZERO, T::ZERO), Complex::new(T::ONE, T::ZERO));

/// The operators with a real number on the left.
struct RealFirst<T>(T);

macro_rules! real_first {
    ($($Op:ident $OP:ident $op:ident |$a:ident, $b:ident| $body:block)*) => {$(
        impl<T: Part> RealFirst<T> {
            const $OP: Callee = callee!(fn $op(self: T, $b: Complex<T>) -> Complex<T> { let $a = self; $body });
        }
        operator!([] f32, Complex<f32>: $Op $OP = RealFirst::<f32>::$OP);
        operator!([] f64, Complex<f64>: $Op $OP = RealFirst::<f64>::$OP);
    )*};
}
real_first! {
    Add ADD add |a, b| { b + a }
    Sub SUB sub |a, b| { Complex::new(a - b.re, T::ZERO - b.im) }
    Mul MUL mul |a, b| { b * a }
    Div DIV div |a, b| {
        let mirrored = b * a / b.norm_sqr();
        Complex::new(mirrored.re, T::ZERO - mirrored.im)
    }
    Rem REM rem |a, b| { Complex::new(a, T::ZERO) % b }
}

#[twins(ComplexNew, inherent)]
impl<T: DeviceType + Copy> Complex<T> {
    fn new(re: T, im: T) -> Complex<T> {
        Complex { re, im }
    }
}

#[twins(ComplexTwins, inherent)]
impl<T: Part> Complex<T> {
    fn i() -> Complex<T> {
        Complex::new(T::ZERO, T::ONE)
    }
    fn norm_sqr(&self) -> T {
        self.re * self.re + self.im * self.im
    }
    fn l1_norm(&self) -> T {
        self.re.abs() + self.im.abs()
    }
    fn scale(&self, t: T) -> Complex<T> {
        *self * t
    }
    fn unscale(&self, t: T) -> Complex<T> {
        *self / t
    }
    fn conj(&self) -> Complex<T>
    where
        T: ops::Neg<Output = T>,
    {
        Complex::new(self.re, -self.im)
    }
    fn inv(&self) -> Complex<T>
    where
        T: ops::Neg<Output = T>,
    {
        self.conj() / self.norm_sqr()
    }
    // The first factor is not multiplied by one, which would make a NaN of an infinite part.
    fn powu(&self, exponent: u32) -> Complex<T> {
        let (mut square, mut product) = (*self, None);
        for bit in 0..u32::BITS - exponent.leading_zeros() {
            if bit > 0 {
                square *= square;
            }
            if exponent >> bit & 1 == 1 {
                product = Some(product.map_or(square, |product: Complex<T>| product * square));
            }
        }
        product.unwrap_or(Complex::new(T::ONE, T::ZERO))
    }
    fn powi(&self, exponent: i32) -> Complex<T>
    where
        T: ops::Neg<Output = T>,
    {
        let base = if exponent < 0 { self.inv() } else { *self };
        base.powu(exponent.unsigned_abs())
    }
}

#[device]
fn real<T: Float>(re: f64) -> Complex<T> {
    Complex::new(T::cast_from(re), T::ZERO)
}

#[device]
fn polar<T: Float>(r: T, theta: T) -> Complex<T> {
    Complex::new(r * theta.cos(), r * theta.sin())
}

#[twins(ComplexFloatTwins, inherent)]
impl<T: Part + Float> Complex<T> {
    fn is_nan(self) -> bool {
        self.re.is_nan() || self.im.is_nan()
    }
    fn is_infinite(self) -> bool {
        !self.is_nan() && !self.is_finite()
    }
    fn is_finite(self) -> bool {
        self.re.is_finite() && self.im.is_finite()
    }
    fn is_normal(self) -> bool {
        self.re.is_normal() && self.im.is_normal()
    }

    fn norm(self) -> T {
        self.re.hypot(self.im)
    }
    fn arg(self) -> T {
        self.im.atan2(self.re)
    }
    fn to_polar(self) -> (T, T) {
        (self.norm(), self.arg())
    }
    fn cis(phase: T) -> Complex<T> {
        polar(T::ONE, phase)
    }
    fn from_polar(r: T, theta: T) -> Complex<T> {
        polar(r, theta)
    }
    fn finv(self) -> Complex<T> {
        self.conj() / self.norm() / self.norm()
    }
    fn fdiv(self, other: Complex<T>) -> Complex<T> {
        self * other.finv()
    }

    // The first three arms are cases of C99's `cexp`.
    fn exp(self) -> Complex<T> {
        match self.re {
            re if re == T::NEG_INFINITY && !self.im.is_finite() => real(0.0),
            re if re == T::INFINITY && !self.im.is_finite() => Complex::new(re, T::NAN),
            re if (re == T::INFINITY || re.is_nan()) && self.im == T::ZERO => self,
            re => polar(re.exp(), self.im),
        }
    }
    fn exp2(self) -> Complex<T> {
        polar(self.re.exp2(), self.im * T::cast_from(LN_2))
    }
    fn expf(self, base: T) -> Complex<T> {
        polar(base.powf(self.re), self.im * base.ln())
    }
    fn ln(self) -> Complex<T> {
        Complex::new(self.norm().ln(), self.arg())
    }
    fn log(self, base: T) -> Complex<T> {
        self.ln() / base.ln()
    }
    fn log2(self) -> Complex<T> {
        self.ln() / T::cast_from(LN_2)
    }
    fn log10(self) -> Complex<T> {
        self.ln() / T::cast_from(LN_10)
    }
    fn powf(self, exponent: T) -> Complex<T> {
        match exponent == T::ZERO {
            true => real(1.0),
            false => polar(self.norm().powf(exponent), self.arg() * exponent),
        }
    }
    fn powc(self, exponent: Complex<T>) -> Complex<T> {
        if exponent == real(0.0) { real(1.0) } else { (exponent * self.ln()).exp() }
    }

    // On an axis, a root needs no angle.
    fn sqrt(self) -> Complex<T> {
        let (Complex { re, im }, two) = (self, T::cast_from(2));
        let above = |re: T, height: T| Complex::new(re, height.copysign(im));
        match (re == T::ZERO, im == T::ZERO) {
            (_, true) if re.is_sign_positive() => Complex::new(re.sqrt(), im),
            (_, true) => above(T::ZERO, (-re).sqrt()),
            (true, _) => above((im.abs() / two).sqrt(), (im.abs() / two).sqrt()),
            _ => polar(self.norm().sqrt(), self.arg() / two),
        }
    }
    fn cbrt(self) -> Complex<T> {
        let (Complex { re, im }, two, three) = (self, T::cast_from(2), T::cast_from(3));
        let above = |re: T, height: T| Complex::new(re, height.copysign(im));
        let short_side = |length: T| length.abs().cbrt() / two;
        match (re == T::ZERO, im == T::ZERO) {
            (_, true) if re.is_sign_positive() => Complex::new(re.cbrt(), im),
            (_, true) => above(short_side(re), short_side(re) * three.sqrt()),
            (true, _) => above(short_side(im) * three.sqrt(), short_side(im)),
            _ => polar(self.norm().cbrt(), self.arg() / three),
        }
    }

    fn sin(self) -> Complex<T> {
        Complex::new(self.re.sin() * self.im.cosh(), self.re.cos() * self.im.sinh())
    }
    fn cos(self) -> Complex<T> {
        Complex::new(self.re.cos() * self.im.cosh(), -self.re.sin() * self.im.sinh())
    }
    fn tan(self) -> Complex<T> {
        let Complex { re, im } = self + self;
        Complex::new(re.sin(), im.sinh()) / (re.cos() + im.cosh())
    }
    fn sinh(self) -> Complex<T> {
        Complex::new(self.re.sinh() * self.im.cos(), self.re.cosh() * self.im.sin())
    }
    fn cosh(self) -> Complex<T> {
        Complex::new(self.re.cosh() * self.im.cos(), self.re.sinh() * self.im.sin())
    }
    fn tanh(self) -> Complex<T> {
        let Complex { re, im } = self + self;
        Complex::new(re.sinh(), im.sin()) / (re.cosh() + im.cos())
    }

    fn asin(self) -> Complex<T> {
        let (i, cosine) = (Complex::<T>::i(), (real::<T>(1.0) - self * self).sqrt());
        -i * (cosine + i * self).ln()
    }
    fn acos(self) -> Complex<T> {
        let (i, sine) = (Complex::<T>::i(), (real::<T>(1.0) - self * self).sqrt());
        -i * (self + i * sine).ln()
    }
    fn atan(self) -> Complex<T> {
        let (i, one) = (Complex::<T>::i(), real::<T>(1.0));
        match self == i || self == -i {
            true => Complex::new(T::ZERO, T::INFINITY * self.im),
            false => ((one + i * self).ln() - (one - i * self).ln()) / (i + i),
        }
    }
    fn asinh(self) -> Complex<T> {
        (self + (real::<T>(1.0) + self * self).sqrt()).ln()
    }
    fn acosh(self) -> Complex<T> {
        let (one, two) = (real::<T>(1.0), real::<T>(2.0));
        two * (((self + one) / two).sqrt() + ((self - one) / two).sqrt()).ln()
    }
    fn atanh(self) -> Complex<T> {
        let one = real::<T>(1.0);
        match self == one || self == -one {
            true => Complex::new(T::INFINITY * self.re, T::ZERO),
            false => ((one + self).ln() - (one - self).ln()) / (one + one),
        }
    }
}
