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
pub(super) struct Owner<'a> {
    inputs: &'a Inputs<'a>,
    key: u64,
    time: f64,
    bodies: [Option<usize>; 2],
    rotation_limits: [f64; 3],
}

impl<'a> Inputs<'a> {
    pub fn plain(u: &'a dyn Parameters) -> Self {
        Self { u, seeds: &[], since: 0.0 }
    }

    #[inline]
    pub(super) fn of(&'a self, key: u64, time: f64, bodies: [Option<usize>; 2]) -> Owner<'a> {
        Owner { inputs: self, key, time, bodies, rotation_limits: [0.0; 3] }
    }
}

impl Owner<'_> {
    /// How far one component of a quantity is from its written value.
    #[inline]
    pub fn offset<T: Real>(&self, quantity: Quantity, component: usize, limit: f64) -> T {
        let parameter = Parameter { owner: self.key, quantity, component: component as u8 };
        let draw =
            Draw { parameter, time: self.time, bodies: self.bodies, rotation_limits: self.rotation_limits };
        let value = if limit > 0.0 { limit * self.inputs.u.share(&draw) } else { 0.0 };
        let seeds = if T::IS_DUAL && self.time >= self.inputs.since { self.inputs.seeds } else { &[] };
        seeds
            .iter()
            .position(|&seed| seed == parameter)
            .map_or(T::constant(value), |direction| T::variable(value, direction))
    }

    #[inline]
    pub fn scalar<T: Real>(&self, quantity: Quantity, written: f64, limit: f64) -> T {
        self.offset::<T>(quantity, 0, limit) + written
    }

    #[inline]
    pub fn offsets<T: Real>(&self, quantity: Quantity, limits: Vector3<f64>) -> Vec3<T> {
        let limits = Vec3::from(limits);
        Vec3::from_fn(|axis| self.offset(quantity, axis, limits[axis]))
    }

    /// The rotation vector by which a start is turned.
    pub fn rotation<T: Real>(&self, limits: Vector3<f64>) -> Vec3<T> {
        Owner { rotation_limits: limits.into(), ..*self }.offsets(Quantity::Rotation, limits)
    }

    #[inline]
    pub fn vector<T: Real>(
        &self,
        quantity: Quantity,
        written: Vector3<f64>,
        limits: Vector3<f64>,
    ) -> Vec3<T> {
        Vec3::from(written).lift() + self.offsets(quantity, limits)
    }
}
