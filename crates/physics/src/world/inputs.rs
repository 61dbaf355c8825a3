//! Reading u in the engine's scalar.

use nalgebra::Vector3;

use crate::math::{Real, Vec3};
use crate::{Draw, Parameter, Parameters, Quantity};

pub(crate) struct Inputs<'a> {
    pub u: &'a dyn Parameters,
    /// The parameters that derivatives are taken in, each at the index of its direction.
    pub seeds: &'a [Parameter],
    /// A parameter that first had its effect before this time gets no derivative.
    pub since: f64,
}

/// The parameters of one body, force or impact.
pub(crate) struct OwnerInputs<'a> {
    inputs: &'a Inputs<'a>,
    key: u64,
    time: f64,
    bodies: [Option<usize>; 2],
    rotation_limits: [f64; 3],
}

impl<'a> Inputs<'a> {
    pub fn of(&'a self, key: u64, time: f64, bodies: [Option<usize>; 2]) -> OwnerInputs<'a> {
        OwnerInputs { inputs: self, key, time, bodies, rotation_limits: [0.0; 3] }
    }
}

impl OwnerInputs<'_> {
    /// How far one component of a quantity is from its written value.
    pub fn offset<T: Real>(&self, quantity: Quantity, component: usize, limit: f64) -> T {
        let Self { inputs, key, time, bodies, rotation_limits } = *self;
        let parameter = Parameter { owner: key, quantity, component: component as u8 };
        let draw = Draw { parameter, time, bodies, rotation_limits };
        let value = if limit > 0.0 { limit * inputs.u.share(&draw) } else { 0.0 };
        let seeds = if T::IS_DUAL && time >= inputs.since { inputs.seeds } else { &[] };
        let direction = seeds.iter().position(|&seed| seed == parameter);
        direction.map_or(T::constant(value), |direction| T::variable(value, direction))
    }

    pub fn scalar<T: Real>(&self, quantity: Quantity, written: f64, limit: f64) -> T {
        self.offset::<T>(quantity, 0, limit) + written
    }

    pub fn offsets<T: Real>(&self, quantity: Quantity, limits: Vector3<f64>) -> Vec3<T> {
        let limits = Vec3::from(limits);
        Vec3::from_fn(|axis| self.offset(quantity, axis, limits[axis]))
    }

    /// The rotation vector by which a start is turned.
    pub fn rotation<T: Real>(&self, limits: Vector3<f64>) -> Vec3<T> {
        Self { rotation_limits: limits.into(), ..*self }.offsets(Quantity::Rotation, limits)
    }

    pub fn vector<T: Real>(&self, quantity: Quantity, written: Vector3<f64>, vary: Vector3<f64>) -> Vec3<T> {
        Vec3::constant(written) + self.offsets(quantity, vary)
    }
}
