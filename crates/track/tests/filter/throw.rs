//! A throw in closed form, and a noisy camera.

use manyworlds_formats::Reading;
use manyworlds_physics::{BodyState, fraction_of, mix};
use nalgebra::{UnitQuaternion, Vector3};

pub const GRAVITY: Vector3<f64> = Vector3::new(0.0, -9.81, 0.0);
pub const DEGREE: f64 = std::f64::consts::PI / 180.0;

pub struct Noise(pub u64);

impl Noise {
    pub fn even(&mut self) -> f64 {
        self.0 = mix(self.0, 1);
        fraction_of(self.0)
    }

    pub fn normal(&mut self, deviation: f64) -> Vector3<f64> {
        Vector3::from_fn(|_, _| ((0..12).map(|_| self.even()).sum::<f64>() - 6.0) * deviation)
    }

    /// With 5 mm and 1° of noise, and a quaternion of either sign.
    pub fn film(&mut self, time: f64, state: &BodyState) -> Reading {
        let rotation = UnitQuaternion::from_scaled_axis(self.normal(DEGREE)) * state.rotation;
        let rotation = UnitQuaternion::new_unchecked(rotation.into_inner() * (self.even() - 0.5).signum());
        let position = Some(state.position + self.normal(0.005));
        Reading { time, position, rotation: Some(rotation), ..Reading::default() }
    }
}

pub fn thrown(time: f64) -> BodyState {
    let (start, spin) = (Vector3::new(2.0, 5.0, 1.0), Vector3::new(100.0, 600.0, -50.0) * DEGREE);
    BodyState {
        position: Vector3::y() + (start + GRAVITY * time / 2.0) * time,
        rotation: UnitQuaternion::from_scaled_axis(spin * time),
        velocity: start + GRAVITY * time,
        spin,
    }
}
