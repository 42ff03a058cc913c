//! The methods of `Quat`.

use std::f32::consts::PI;

use glam::{Mat3, Mat4, Quat, Vec3, Vec3A, Vec4};
use warpsmith_macros::{device, twins};

use super::elements::{Elements, convert, from_array};
use super::floats::approximate_acos;

#[device]
fn from_parts(vector: Vec3, w: f32) -> Quat {
    Quat::from_vec4(vector.extend(w))
}

#[device]
fn blend(start: Quat, end: Quat, s: f32) -> Quat {
    (start * (1.0 - s) + end * s).normalize()
}

#[twins(QuatTwins, inherent)]
impl Quat {
    fn from_xyzw(x: f32, y: f32, z: f32, w: f32) -> Quat {
        Quat::from_vec4(Vec4::new(x, y, z, w))
    }
    fn from_array(array: [f32; 4]) -> Quat {
        from_array(array)
    }
    fn from_vec4(v: Vec4) -> Quat {
        convert(v, |x| x)
    }
    fn from_slice(slice: &[f32]) -> Quat {
        Quat::from_vec4(Vec4::from_slice(slice))
    }
    fn write_to_slice(self, slice: &mut [f32]) {
        Vec4::from(self).write_to_slice(slice);
    }
    fn to_array(&self) -> [f32; 4] {
        (*self).into()
    }
    fn xyz(self) -> Vec3 {
        Vec3::new(self.x, self.y, self.z)
    }

    fn from_axis_angle(axis: Vec3, angle: f32) -> Quat {
        from_parts(axis * (angle * 0.5).sin(), (angle * 0.5).cos())
    }
    fn from_scaled_axis(v: Vec3) -> Quat {
        let angle = v.length();
        if angle == 0.0 { Quat::IDENTITY } else { Quat::from_axis_angle(v / angle, angle) }
    }
    fn from_rotation_x(angle: f32) -> Quat {
        Quat::from_xyzw((angle * 0.5).sin(), 0.0, 0.0, (angle * 0.5).cos())
    }
    fn from_rotation_y(angle: f32) -> Quat {
        Quat::from_xyzw(0.0, (angle * 0.5).sin(), 0.0, (angle * 0.5).cos())
    }
    fn from_rotation_z(angle: f32) -> Quat {
        Quat::from_xyzw(0.0, 0.0, (angle * 0.5).sin(), (angle * 0.5).cos())
    }
    fn from_rotation_arc(from: Vec3, to: Vec3) -> Quat {
        const PARALLEL: f32 = 1.0 - 2.0 * f32::EPSILON;
        match from.dot(to) {
            cosine if cosine > PARALLEL => Quat::IDENTITY,
            cosine if cosine < -PARALLEL => {
                Quat::from_axis_angle(from.any_orthonormal_vector(), PI)
            }
            cosine => from_parts(from.cross(to), 1.0 + cosine).normalize(),
        }
    }
    // The matrix gives the quaternion times any one of its elements, of which this picks a large one.
    fn from_rotation_axes(x: Vec3, y: Vec3, z: Vec3) -> Quat {
        let (xy, xz, yz) = (x.y + y.x, x.z + z.x, y.z + z.y);
        let (wx, wy, wz) = (y.z - z.y, z.x - x.z, x.y - y.x);
        let (difference, sum) = (y.y - x.x, y.y + x.x);
        let (multiple, index) = match z.z <= 0.0 {
            true if difference <= 0.0 => (Vec4::new(1.0 - z.z - difference, xy, xz, wx), 0),
            true => (Vec4::new(xy, 1.0 - z.z + difference, yz, wy), 1),
            false if sum <= 0.0 => (Vec4::new(xz, yz, 1.0 + z.z - sum, wz), 2),
            false => (Vec4::new(wx, wy, wz, 1.0 + z.z + sum), 3),
        };
        Quat::from_vec4(multiple * (0.5 / multiple.element(index).sqrt()))
    }
    fn from_mat3(m: &Mat3) -> Quat {
        Quat::from_rotation_axes(m.x_axis, m.y_axis, m.z_axis)
    }
    fn from_mat4(m: &Mat4) -> Quat {
        Quat::from_mat3(&Mat3::from_mat4(*m))
    }
    fn to_axis_angle(self) -> (Vec3, f32) {
        let sine = self.xyz().length();
        if sine >= 1e-8 { (self.xyz() / sine, 2.0 * sine.atan2(self.w)) } else { (Vec3::X, 0.0) }
    }
    fn to_scaled_axis(self) -> Vec3 {
        let (axis, angle) = self.to_axis_angle();
        axis * angle
    }

    fn conjugate(self) -> Quat {
        from_parts(-self.xyz(), self.w)
    }
    fn inverse(self) -> Quat {
        self.conjugate()
    }
    fn dot(self, rhs: Quat) -> f32 {
        Vec4::from(self).dot(rhs.into())
    }
    fn length(self) -> f32 {
        self.length_squared().sqrt()
    }
    fn length_squared(self) -> f32 {
        self.dot(self)
    }
    fn length_recip(self) -> f32 {
        1.0 / self.length()
    }
    fn normalize(self) -> Quat {
        Quat::from_vec4(Vec4::from(self).normalize())
    }
    fn is_finite(self) -> bool {
        Vec4::from(self).is_finite()
    }
    fn is_nan(self) -> bool {
        Vec4::from(self).is_nan()
    }
    fn is_normalized(self) -> bool {
        Vec4::from(self).is_normalized()
    }
    fn is_near_identity(self) -> bool {
        self.w.abs() > 1.0 - 1e-6
    }
    fn abs_diff_eq(self, rhs: Quat, max_abs_diff: f32) -> bool {
        Vec4::from(self).abs_diff_eq(rhs.into(), max_abs_diff)
    }
    fn angle_between(self, rhs: Quat) -> f32 {
        2.0 * approximate_acos(self.dot(rhs).abs())
    }

    fn lerp(self, end: Quat, s: f32) -> Quat {
        blend(self, if self.dot(end).is_sign_negative() { -end } else { end }, s)
    }
    fn slerp(self, end: Quat, s: f32) -> Quat {
        self.slerp_long(if self.dot(end) < 0.0 { -end } else { end }, s)
    }
    fn slerp_long(self, end: Quat, s: f32) -> Quat {
        if self.dot(end).abs() > 1.0 - f32::EPSILON {
            return blend(self, end, s);
        }
        let angle = approximate_acos(self.dot(end));
        (self * (angle * (1.0 - s)).sin() + end * (angle * s).sin()) / angle.sin()
    }

    fn mul_quat(self, rhs: Quat) -> Quat {
        let ([x, y, z, w], b) = (self.to_array(), rhs);
        Quat::from_xyzw(
            (w * b.x + x * b.w) + (y * b.z - z * b.y),
            (w * b.y - x * b.z) + (y * b.w + z * b.x),
            (w * b.z + x * b.y) + (z * b.w - y * b.x),
            (w * b.w - x * b.x) + (-y * b.y - z * b.z),
        )
    }
    fn mul_vec3(self, v: Vec3) -> Vec3 {
        let (axis, w) = (self.xyz(), self.w);
        let scaled = v * (w * w - axis.length_squared());
        scaled + axis * (2.0 * v.dot(axis)) + axis.cross(v) * (2.0 * w)
    }
    fn mul_vec3a(self, v: Vec3A) -> Vec3A {
        self.mul_vec3(v.into()).into()
    }
}
