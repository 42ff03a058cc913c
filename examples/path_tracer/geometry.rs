//! Rays, boxes, and spheres that scatter light.

use warpsmith::glam::Vec3;
use warpsmith::prelude::*;

/// A ray ignores what is nearer than this, such as the surface that it leaves.
const NEAREST: f32 = 0.005;

#[derive(Clone, Copy, DeviceType)]
pub struct Ray {
    pub origin: Vec3,
    /// Of length one.
    pub direction: Vec3,
}

#[derive(Clone, Copy, DeviceType)]
pub struct Aabb {
    pub min: Vec3,
    pub max: Vec3,
}

#[device]
impl Aabb {
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn is_hit(&self, ray: Ray, before: f32) -> bool {
        let [a, b] =
            [self.min, self.max].map(|corner| (corner - ray.origin) * ray.direction.recip());
        a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(before)
    }
}

#[derive(Clone, Copy, DeviceType)]
#[repr(u8)]
pub enum Material {
    Matte(Vec3),
    Metal { tint: Vec3, roughness: f32 },
    Glass { index: f32 },
}

#[derive(Clone, Copy, DeviceType)]
pub struct Sphere {
    pub centre: Vec3,
    pub radius: f32,
    pub material: Material,
}

#[device]
impl Sphere {
    pub fn bounds(&self) -> Aabb {
        Aabb { min: self.centre - self.radius, max: self.centre + self.radius }
    }

    /// How far along the ray it is.
    pub fn intersect(&self, ray: Ray) -> Option<f32> {
        let offset = self.centre - ray.origin;
        let passes_at = offset.reject_from_normalized(ray.direction).length_squared();
        let half_chord = (self.radius.powi(2) - passes_at).sqrt();
        let middle = offset.dot(ray.direction);
        [middle - half_chord, middle + half_chord].into_iter().find(|&t| t > NEAREST)
    }

    /// The ray that leaves where `ray` hits, and the share of its light that comes back.
    pub fn scatter(&self, ray: Ray, distance: f32, rng: &mut Philox) -> Option<(Ray, Vec3)> {
        let origin = ray.origin + distance * ray.direction;
        let normal = (origin - self.centre).normalize();
        let (direction, share) = match self.material {
            Material::Matte(colour) => (normal + random_direction(rng), colour),
            Material::Metal { tint, roughness } => {
                let direction = ray.direction.reflect(normal) + roughness * random_direction(rng);
                (Some(direction).filter(|direction| direction.dot(normal) > 0.0)?, tint)
            }
            Material::Glass { index } => {
                (through_glass(ray.direction, normal, index, rng), Vec3::ONE)
            }
        };
        Some((Ray { origin, direction: direction.try_normalize()? }, share))
    }
}

#[device]
fn random_direction(rng: &mut Philox) -> Vec3 {
    Vec3::from_array(std::array::from_fn(|_| rng.normal())).normalize_or_zero()
}

/// Reflects as often as Schlick's approximation says, and otherwise refracts.
#[device]
fn through_glass(direction: Vec3, outward: Vec3, index: f32, rng: &mut Philox) -> Vec3 {
    let is_entering = direction.dot(outward) < 0.0;
    let (normal, ratio) = if is_entering { (outward, index.recip()) } else { (-outward, index) };
    let head_on = ((1.0 - index) / (1.0 + index)).powi(2);
    let reflectance = head_on + (1.0 - head_on) * (1.0 + direction.dot(normal)).powi(5);
    match direction.refract(normal, ratio) {
        refracted if refracted != Vec3::ZERO && !rng.chance(reflectance) => refracted,
        _ => direction.reflect(normal),
    }
}
