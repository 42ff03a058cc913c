//! The methods of `Mat3` and `Mat4`.

use glam::{Mat3, Mat4, Quat, Vec2, Vec3, Vec3A, Vec4};
use warpsmith_macros::{device, twins};

use super::elements::{Elements, Vector, all, fold, map};
use super::families::{AnyMatrix, Matrix};
use super::vectors::with;
use crate::code::Supports;

#[device]
fn from_entries<M: Matrix>(entry: impl Fn(usize, usize) -> f32) -> M {
    M::from_elements(|column| Vector::from_elements(|row| entry(column, row)))
}

#[device]
fn entry<M: Matrix>(m: M, column: usize, row: usize) -> f32 {
    m.element(column).element(row)
}

#[device]
fn apply<M: Matrix>(m: M, v: M::Element) -> M::Element {
    fold(m, |column| m.element(column) * v.element(column), |sum, term| sum + term)
}

#[twins(MatrixTwins)]
#[bound(M: Matrix)]
impl<M: Supports<AnyMatrix>> M {
    fn from_diagonal(diagonal: M::Element) -> M {
        from_entries(|column, row| if column == row { diagonal.element(row) } else { 0.0 })
    }
    fn from_cols_slice(slice: &[f32]) -> M {
        let slice = &slice[..M::LEN * M::LEN];
        from_entries(|column, row| slice[column * M::LEN + row])
    }
    fn write_cols_to_slice(&self, slice: &mut [f32]) {
        #[unroll]
        for i in 0..M::LEN * M::LEN {
            slice[i] = entry(*self, i / M::LEN, i % M::LEN);
        }
    }
    fn col(&self, index: usize) -> M::Element {
        assert!(index < M::LEN, "index out of bounds");
        M::element(*self, index)
    }
    fn row(&self, index: usize) -> M::Element {
        self.transpose().col(index)
    }
    fn set_row(&mut self, index: usize, row: M::Element) {
        assert!(index < M::LEN, "index out of bounds");
        let old = *self;
        *self = M::from_elements(|column| with(old.element(column), index, row.element(column)));
    }
    fn diagonal(&self) -> M::Element {
        Vector::from_elements(|i| entry(*self, i, i))
    }
    fn transpose(&self) -> M {
        from_entries(|column, row| entry(*self, row, column))
    }
    fn is_finite(&self) -> bool {
        all(*self, |i| self.col(i).is_finite())
    }
    fn is_nan(&self) -> bool {
        !all(*self, |i| !self.col(i).is_nan())
    }
    fn abs_diff_eq(&self, rhs: M, max_abs_diff: f32) -> bool {
        all(rhs, |i| self.col(i).abs_diff_eq(rhs.col(i), max_abs_diff))
    }
    fn abs(&self) -> M {
        map(*self, |column| column.abs())
    }
    fn mul_scalar(&self, rhs: f32) -> M {
        map(*self, |column| column * rhs)
    }
    fn div_scalar(&self, rhs: f32) -> M {
        map(*self, |column| column / rhs)
    }
}

/// The twins of a matrix `$M` of order `$N`, with those that differ only in their types and names.
macro_rules! matrix {
    (
        $Twins:ident $M:ident[$V:ident; $N:literal] { $($index:literal $axis:ident)* }
        $mul_vec:ident $mul:ident $add:ident $sub:ident
        { $($own:tt)* }
    ) => {
        #[twins($Twins, inherent)]
        impl $M {
            fn from_cols($($axis: $V),*) -> $M {
                $M { $($axis),* }
            }
            fn from_rows($($axis: $V),*) -> $M {
                $M { $($axis),* }.transpose()
            }
            fn from_cols_array(array: &[f32; $N * $N]) -> $M {
                $M::from_cols_slice(array)
            }
            fn from_cols_array_2d(array: &[[f32; $N]; $N]) -> $M {
                $M { $($axis: $V::from_array(array[$index])),* }
            }
            fn to_cols_array(&self) -> [f32; $N * $N] {
                std::array::from_fn(|i| entry(*self, i / $N, i % $N))
            }
            fn to_cols_array_2d(&self) -> [[f32; $N]; $N] {
                [$(self.$axis.to_array()),*]
            }
            fn col_mut(&mut self, index: usize) -> &mut $V {
                match index { $($index => &mut self.$axis,)* _ => panic!("index out of bounds") }
            }
            fn try_inverse(&self) -> Option<$M> {
                Some(self.inverse()).filter(|inverse| inverse.is_finite())
            }
            fn inverse_or_zero(&self) -> $M {
                self.try_inverse().unwrap_or($M::ZERO)
            }
            fn $mul_vec(&self, rhs: $V) -> $V {
                apply(*self, rhs)
            }
            fn $mul(&self, rhs: &$M) -> $M {
                map(*rhs, |column| apply(*self, column))
            }
            fn $add(&self, rhs: &$M) -> $M {
                *self + *rhs
            }
            fn $sub(&self, rhs: &$M) -> $M {
                *self - *rhs
            }
            $($own)*
        }
    };
}

matrix!(Mat3Twins Mat3[Vec3; 3] { 0 x_axis 1 y_axis 2 z_axis } mul_vec3 mul_mat3 add_mat3 sub_mat3 {
    fn from_mat4(m: Mat4) -> Mat3 {
        from_entries(|column, row| entry(m, column, row))
    }
    fn from_quat(rotation: Quat) -> Mat3 {
        let [x, y, z, w] = rotation.to_array();
        let twice = rotation.xyz() * 2.0;
        let (x, y, z, w) = (twice * x, twice * y, twice * z, twice * w);
        Mat3::from_cols(
            Vec3::new(1.0 - (y.y + z.z), x.y + w.z, x.z - w.y),
            Vec3::new(x.y - w.z, 1.0 - (x.x + z.z), y.z + w.x),
            Vec3::new(x.z + w.y, y.z - w.x, 1.0 - (x.x + y.y)),
        )
    }
    // Rodrigues' formula.
    fn from_axis_angle(axis: Vec3, angle: f32) -> Mat3 {
        let (skew, cos) = (axis * angle.sin(), angle.cos());
        let outer: Mat3 = from_entries(|i, j| axis.element(i) * axis.element(j) * (1.0 - cos));
        outer + Mat3::from_cols(
            Vec3::new(cos, skew.z, -skew.y),
            Vec3::new(-skew.z, cos, skew.x),
            Vec3::new(skew.y, -skew.x, cos),
        )
    }
    fn from_rotation_x(angle: f32) -> Mat3 {
        let (sin, cos) = angle.sin_cos();
        Mat3::from_cols(Vec3::X, Vec3::new(0.0, cos, sin), Vec3::new(0.0, -sin, cos))
    }
    fn from_rotation_y(angle: f32) -> Mat3 {
        let (sin, cos) = angle.sin_cos();
        Mat3::from_cols(Vec3::new(cos, 0.0, -sin), Vec3::Y, Vec3::new(sin, 0.0, cos))
    }
    fn from_rotation_z(angle: f32) -> Mat3 {
        Mat3::from_angle(angle)
    }
    fn from_angle(angle: f32) -> Mat3 {
        Mat3::from_scale_angle_translation(Vec2::ONE, angle, Vec2::ZERO)
    }
    fn from_scale(scale: Vec2) -> Mat3 {
        Mat3::from_diagonal(scale.extend(1.0))
    }
    fn from_translation(translation: Vec2) -> Mat3 {
        Mat3 { z_axis: translation.extend(1.0), ..Mat3::IDENTITY }
    }
    fn from_scale_angle_translation(scale: Vec2, angle: f32, translation: Vec2) -> Mat3 {
        let turn = Vec2::from_angle(angle);
        let (x, y) = (turn * scale.x, turn.perp() * scale.y);
        Mat3::from_cols(x.extend(0.0), y.extend(0.0), translation.extend(1.0))
    }
    fn determinant(&self) -> f32 {
        self.x_axis.dot(self.y_axis.cross(self.z_axis))
    }
    fn inverse(&self) -> Mat3 {
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = *self;
        Mat3::from_rows(y.cross(z), z.cross(x), x.cross(y)) * (1.0 / self.determinant())
    }
    fn mul_vec3a(&self, rhs: Vec3A) -> Vec3A {
        self.mul_vec3(rhs.into()).into()
    }
    fn transform_vector2(&self, rhs: Vec2) -> Vec2 {
        (self.x_axis * rhs.x + self.y_axis * rhs.y).truncate()
    }
    fn transform_point2(&self, rhs: Vec2) -> Vec2 {
        self.transform_vector2(rhs) + self.z_axis.truncate()
    }
});

/// The signed determinant of what is left without a column and a row.
#[device]
fn cofactor(m: Mat4, column: usize, row: usize) -> f32 {
    let skipping = |i: usize, skipped: usize| if i < skipped { i } else { i + 1 };
    let minor: Mat3 = from_entries(|i, j| entry(m, skipping(i, column), skipping(j, row)));
    let (first, second, third) = (minor.x_axis, minor.y_axis, minor.z_axis);
    let determinant = first.x * (second.y * third.z - third.y * second.z)
        - first.y * (second.x * third.z - third.x * second.z)
        + first.z * (second.x * third.y - third.x * second.y);
    if (column + row).is_multiple_of(2) { determinant } else { -determinant }
}

/// The image of the point with `w` zero.
#[device]
fn linear_part(m: &Mat4, v: Vec3) -> Vec4 {
    m.x_axis * v.x + m.y_axis * v.y + m.z_axis * v.z
}

matrix!(Mat4Twins Mat4[Vec4; 4] { 0 x_axis 1 y_axis 2 z_axis 3 w_axis } mul_vec4 mul_mat4 add_mat4 sub_mat4 {
    fn from_mat3_translation(m: Mat3, translation: Vec3) -> Mat4 {
        let [x, y, z] = [m.x_axis, m.y_axis, m.z_axis].map(|axis| axis.extend(0.0));
        Mat4::from_cols(x, y, z, translation.extend(1.0))
    }
    fn from_mat3(m: Mat3) -> Mat4 {
        Mat4::from_mat3_translation(m, Vec3::ZERO)
    }
    fn from_translation(translation: Vec3) -> Mat4 {
        Mat4::from_mat3_translation(Mat3::IDENTITY, translation)
    }
    fn from_scale(scale: Vec3) -> Mat4 {
        Mat4::from_diagonal(scale.extend(1.0))
    }
    fn from_quat(rotation: Quat) -> Mat4 {
        Mat4::from_mat3(Mat3::from_quat(rotation))
    }
    fn from_rotation_translation(rotation: Quat, translation: Vec3) -> Mat4 {
        Mat4::from_mat3_translation(Mat3::from_quat(rotation), translation)
    }
    fn from_scale_rotation_translation(scale: Vec3, rotation: Quat, translation: Vec3) -> Mat4 {
        let m = Mat4::from_rotation_translation(rotation, translation);
        Mat4::from_cols(m.x_axis * scale.x, m.y_axis * scale.y, m.z_axis * scale.z, m.w_axis)
    }
    fn to_scale_rotation_translation(&self) -> (Vec3, Quat, Vec3) {
        let m = Mat3::from_mat4(*self);
        let mut scale = Vec3::from_elements(|i| m.element(i).length());
        scale.x *= m.determinant().signum();
        let rotation = Mat3::from_elements(|i| m.element(i) * scale.element(i).recip());
        (scale, Quat::from_mat3(&rotation), self.w_axis.truncate())
    }
    fn from_axis_angle(axis: Vec3, angle: f32) -> Mat4 {
        Mat4::from_mat3(Mat3::from_axis_angle(axis, angle))
    }
    fn from_rotation_x(angle: f32) -> Mat4 {
        Mat4::from_mat3(Mat3::from_rotation_x(angle))
    }
    fn from_rotation_y(angle: f32) -> Mat4 {
        Mat4::from_mat3(Mat3::from_rotation_y(angle))
    }
    fn from_rotation_z(angle: f32) -> Mat4 {
        Mat4::from_mat3(Mat3::from_rotation_z(angle))
    }
    fn determinant(&self) -> f32 {
        self.x_axis.dot(Vec4::from_elements(|row| cofactor(*self, 0, row)))
    }
    fn inverse(&self) -> Mat4 {
        let adjugate: Mat4 = from_entries(|column, row| cofactor(*self, row, column));
        adjugate * (1.0 / self.determinant())
    }
    fn transform_vector3(&self, rhs: Vec3) -> Vec3 {
        linear_part(self, rhs).truncate()
    }
    fn transform_point3(&self, rhs: Vec3) -> Vec3 {
        (linear_part(self, rhs) + self.w_axis).truncate()
    }
    fn project_point3(&self, rhs: Vec3) -> Vec3 {
        (linear_part(self, rhs) + self.w_axis).project()
    }
    fn transform_vector3a(&self, rhs: Vec3A) -> Vec3A {
        self.transform_vector3(rhs.into()).into()
    }
    fn transform_point3a(&self, rhs: Vec3A) -> Vec3A {
        self.transform_point3(rhs.into()).into()
    }
    fn project_point3a(&self, rhs: Vec3A) -> Vec3A {
        self.project_point3(rhs.into()).into()
    }
});
