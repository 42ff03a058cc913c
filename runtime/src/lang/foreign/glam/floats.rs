//! The methods of vectors of floats.

use std::f32::consts::PI;

use glam::{Quat, Vec2, Vec3, Vec3A, Vec4};
use warpsmith_macros::{device, twins};

use super::elements::{all, convert, from_array, map, splat, zip};
use super::families::{Float3, FloatVector, Floats, Length3};
use crate::code::Supports;

/// The arccosine that glam uses: formula 4.4.46 of Abramowitz and Stegun's handbook.
#[device]
#[allow(clippy::approx_constant, reason = "the last coefficient is not quite π/2")]
pub fn approximate_acos(cosine: f32) -> f32 {
    const FALLING_POWERS: [f32; 8] = [
        -0.001_262_491_1,
        0.006_670_09,
        -0.017_088_126,
        0.030_891_88,
        -0.050_174_303,
        0.088_978_99,
        -0.214_598_8,
        1.570_796_3,
    ];
    let x = if cosine.abs() > 1.0 { 1.0 } else { cosine.abs() };
    let series = FALLING_POWERS.iter().fold(0.0, |sum, coefficient| sum * x + coefficient);
    let angle = series * (1.0 - x).sqrt();
    if cosine >= 0.0 { angle } else { PI - angle }
}

/// Rounds each element with `f`. In a SIMD register, no result is `-0.0`.
#[device]
fn rounded<V: Floats>(v: V, f: impl Fn(f32) -> f32) -> V {
    map(v, |x| if V::IS_SIMD { f(x) + 0.0 } else { f(x) })
}

#[twins(FloatVectorTwins, inherent)]
#[bound(V: Floats)]
impl<V: Supports<FloatVector>> V {
    fn is_finite(self) -> bool {
        all(self, |i| self.element(i).is_finite())
    }
    fn is_nan(self) -> bool {
        !all(self, |i| !self.element(i).is_nan())
    }
    fn is_finite_mask(self) -> V::Mask {
        convert(self, f32::is_finite)
    }
    fn is_nan_mask(self) -> V::Mask {
        convert(self, f32::is_nan)
    }
    fn abs_diff_eq(self, rhs: V, max_abs_diff: f32) -> bool {
        all(self, |i| (self.element(i) - rhs.element(i)).abs() <= max_abs_diff)
    }

    fn length(self) -> f32 {
        self.length_squared().sqrt()
    }
    fn length_recip(self) -> f32 {
        1.0 / self.length()
    }
    fn distance(self, rhs: V) -> f32 {
        (self - rhs).length()
    }
    fn normalize(self) -> V {
        if V::IS_SIMD { self / self.length() } else { self * self.length_recip() }
    }
    fn try_normalize(self) -> Option<V> {
        let scale = self.length_recip();
        (scale.is_finite() && scale > 0.0).then_some(self * scale)
    }
    fn normalize_or(self, fallback: V) -> V {
        self.try_normalize().unwrap_or(fallback)
    }
    fn normalize_or_zero(self) -> V {
        self.normalize_or(splat(0.0))
    }
    fn normalize_and_length(self) -> (V, f32) {
        match self.try_normalize() {
            Some(direction) => (direction, self.length()),
            None => (splat::<V>(0.0).with_x(1.0), 0.0),
        }
    }
    fn is_normalized(self) -> bool {
        (self.length_squared() - 1.0).abs() <= 2e-4
    }
    fn clamp_length(self, min: f32, max: f32) -> V {
        match self.length_squared() < min * min {
            true => self.clamp_length_min(min),
            false => self.clamp_length_max(max),
        }
    }
    fn clamp_length_min(self, min: f32) -> V {
        if self.length_squared() < min * min { self / self.length() * min } else { self }
    }
    fn clamp_length_max(self, max: f32) -> V {
        if self.length_squared() > max * max { self / self.length() * max } else { self }
    }

    fn project_onto(self, rhs: V) -> V {
        rhs * (self.dot(rhs) / rhs.length_squared())
    }
    fn project_onto_normalized(self, rhs: V) -> V {
        rhs * self.dot(rhs)
    }
    fn reject_from(self, rhs: V) -> V {
        self - self.project_onto(rhs)
    }
    fn reject_from_normalized(self, rhs: V) -> V {
        self - self.project_onto_normalized(rhs)
    }
    fn reflect(self, normal: V) -> V {
        self - normal * (2.0 * self.dot(normal))
    }
    fn refract(self, normal: V, eta: f32) -> V {
        let cosine = normal.dot(self);
        let refracted_cosine_squared = 1.0 - eta * eta * (1.0 - cosine * cosine);
        match refracted_cosine_squared >= 0.0 {
            true => self * eta - normal * (eta * cosine + refracted_cosine_squared.sqrt()),
            false => splat(0.0),
        }
    }

    fn lerp(self, rhs: V, s: f32) -> V {
        self * (1.0 - s) + rhs * s
    }
    fn lerp_monotonic(self, rhs: V, s: f32) -> V {
        self + (rhs - self) * s
    }
    fn midpoint(self, rhs: V) -> V {
        (self + rhs) * 0.5
    }
    fn move_towards(self, rhs: V, step: f32) -> V {
        let distance = rhs.distance(self);
        let arrives = distance <= step || distance <= 1e-4;
        if arrives { rhs } else { self + (rhs - self) / distance * step }
    }
    fn step(self, rhs: V) -> V {
        zip(self, rhs, |edge, x| if x < edge { 0.0 } else { 1.0 })
    }
    fn smoothstep(self, edge0: V, edge1: V) -> V {
        map(((self - edge0) / (edge1 - edge0)).saturate(), |t| t * t * (3.0 - 2.0 * t))
    }
    fn saturate(self) -> V {
        self.clamp(splat(0.0), splat(1.0))
    }

    fn round(self) -> V {
        rounded(self, f32::round)
    }
    fn floor(self) -> V {
        rounded(self, f32::floor)
    }
    fn ceil(self) -> V {
        rounded(self, f32::ceil)
    }
    fn trunc(self) -> V {
        rounded(self, f32::trunc)
    }
    fn fract(self) -> V {
        self - self.trunc()
    }
    fn fract_gl(self) -> V {
        self - self.floor()
    }
    fn copysign(self, rhs: V) -> V {
        zip(self, rhs, f32::copysign)
    }
    fn mul_add(self, a: V, b: V) -> V {
        V::from_elements(|i| self.element(i).mul_add(a.element(i), b.element(i)))
    }
    fn recip(self) -> V {
        map(self, f32::recip)
    }
    fn sqrt(self) -> V {
        map(self, f32::sqrt)
    }
    fn exp(self) -> V {
        map(self, f32::exp)
    }
    fn exp2(self) -> V {
        map(self, f32::exp2)
    }
    fn ln(self) -> V {
        map(self, f32::ln)
    }
    fn log2(self) -> V {
        map(self, f32::log2)
    }
    fn powf(self, n: f32) -> V {
        zip(self, n, f32::powf)
    }
    fn sin(self) -> V {
        map(self, f32::sin)
    }
    fn cos(self) -> V {
        map(self, f32::cos)
    }
    fn sin_cos(self) -> (V, V) {
        (self.sin(), self.cos())
    }
}

#[twins(Float3Twins, inherent)]
#[bound(V: Floats + Supports<Length3>)]
impl<V: Supports<Float3>> V {
    fn from_homogeneous(v: Vec4) -> V {
        convert(v, |x| x / v.w)
    }
    fn to_homogeneous(self) -> V::Four {
        self.extend(1.0)
    }
    fn angle_between(self, rhs: V) -> f32 {
        approximate_acos(self.dot(rhs) / (self.length() * rhs.length()))
    }
    fn angle_to(self, rhs: V, axis: V) -> f32 {
        self.cross(rhs).dot(axis).atan2(self.dot(rhs))
    }
    fn rotate_x(self, angle: f32) -> V {
        let turned = Vec2::new(self.element(1), self.element(2)).rotate_angle(angle);
        from_array([self.element(0), turned.x, turned.y])
    }
    fn rotate_y(self, angle: f32) -> V {
        let turned = Vec2::new(self.element(2), self.element(0)).rotate_angle(angle);
        from_array([turned.y, self.element(1), turned.x])
    }
    fn rotate_z(self, angle: f32) -> V {
        let turned = Vec2::new(self.element(0), self.element(1)).rotate_angle(angle);
        from_array([turned.x, turned.y, self.element(2)])
    }
    fn rotate_axis(self, axis: V, angle: f32) -> V {
        let (v, axis): (Vec3, Vec3) = (convert(self, |x| x), convert(axis, |x| x));
        convert(Quat::from_axis_angle(axis, angle) * v, |x| x)
    }
    fn any_orthogonal_vector(self) -> V {
        let (x, y, z) = (self.element(0), self.element(1), self.element(2));
        if x.abs() > y.abs() { from_array([-z, 0.0, x]) } else { from_array([0.0, z, -y]) }
    }
    fn any_orthonormal_vector(self) -> V {
        self.any_orthonormal_pair().1
    }
    // Duff and others, "Building an orthonormal basis, revisited", 2017.
    fn any_orthonormal_pair(self) -> (V, V) {
        let (x, y, z) = (self.element(0), self.element(1), self.element(2));
        let sign = z.signum();
        let scale = -1.0 / (sign + z);
        let mixed = x * y * scale;
        let tangent = from_array([1.0 + sign * x * x * scale, sign * mixed, -sign * x]);
        (tangent, from_array([mixed, sign + y * y * scale, -y]))
    }
}

#[twins(Vec2Twins, inherent)]
impl Vec2 {
    fn from_angle(angle: f32) -> Vec2 {
        Vec2::new(angle.cos(), angle.sin())
    }
    fn to_angle(self) -> f32 {
        self.y.atan2(self.x)
    }
    fn angle_to(self, rhs: Vec2) -> f32 {
        let cosine = self.dot(rhs) / (self.length() * rhs.length());
        approximate_acos(cosine) * self.perp_dot(rhs).signum()
    }
    fn rotate_angle(self, angle: f32) -> Vec2 {
        self.rotate(Vec2::from_angle(angle))
    }
}

#[twins(Vec3Twins, inherent)]
impl Vec3 {
    fn to_vec3a(self) -> Vec3A {
        self.into()
    }
}

#[twins(Vec3ATwins, inherent)]
impl Vec3A {
    fn to_vec3(self) -> Vec3 {
        self.into()
    }
    fn from_vec4(v: Vec4) -> Vec3A {
        convert(v, |x| x)
    }
}

#[twins(Vec4Twins, inherent)]
impl Vec4 {
    fn project(self) -> Vec3 {
        Vec3::from_homogeneous(self)
    }
}
