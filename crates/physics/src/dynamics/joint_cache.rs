//! What a step leaves of its joints for the next.

use super::System;
use crate::Scene;
use crate::math::{Real, Vec3};
use crate::world::WorldState;

impl<T: Real> System<T> {
    /// Whether the impact that has just been solved is too much for a joint, which is then noted. The impulse counts
    /// as lasting for a step of the joint's smaller body.
    pub fn overloads_a_joint(&self, scene: &Scene, world: &mut WorldState<T>) -> bool {
        let (mut rows, mut overloads) = (self.solver.rows.iter().zip(&self.joint_rows).peekable(), false);
        for &index in &self.joints {
            let mut impulse = Vec3::ZERO;
            while let Some((row, _)) = rows.next_if(|(_, (joint, _))| *joint == index) {
                impulse += row.jacobian.0[0].linear.value() * row.impulse.value();
            }
            let ends = scene.blueprint().joints[index].ends().into_iter().flatten();
            let step = ends.map(|body| scene.bodies[body].scale.step).fold(f64::INFINITY, f64::min);
            overloads |= world.stresses.0.load(scene, index, impulse.norm() / step);
        }
        overloads
    }

    /// Keeps the force on each row of each joint and on the whole of it, and for each body its tension and how many of
    /// its joints are near a limit.
    pub fn cache_joints(&self, scene: &Scene, world: &mut WorldState<T>) {
        if self.joints.is_empty() {
            return;
        }
        for &body in &self.bodies {
            (world.bodies[body].tension, world.detector.proxies[body].near_limits) = (0.0, 0);
        }
        for &joint in &self.near_limits {
            for body in scene.blueprint().joints[joint].ends().into_iter().flatten() {
                let proxy = &mut world.detector.proxies[body];
                proxy.near_limits += usize::from(proxy.is_simulated());
            }
        }
        let mut rows = self.solver.rows.iter().zip(&self.joint_rows).peekable();
        for &index in &self.joints {
            let (cache, mut force) = (&mut world.joint_cache[index], Vec3::zero());
            cache.fill(T::zero());
            while let Some((row, &(_, at))) = rows.next_if(|(_, (joint, _))| *joint == index) {
                cache[at] = row.impulse * (1.0 / self.step);
                force += row.jacobian.0[0].linear * cache[at];
            }
            let force = force.norm();
            cache[scene.joints[index].rows()] = force;
            world.stresses.0.load(scene, index, force.value());
            for (body, leverage) in
                scene.blueprint().joints[index].ends().into_iter().zip(scene.joints[index].leverage)
            {
                body.into_iter().for_each(|body| world.bodies[body].tension += force.value() * leverage);
            }
        }
    }
}
