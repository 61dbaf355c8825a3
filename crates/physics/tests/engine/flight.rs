//! Bodies that touch nothing.

use manyworlds_physics::*;
use nalgebra::Vector3;

use crate::build::*;

#[test]
fn centre_of_mass_follows_its_parabola_however_the_body_tumbles() {
    let (velocity, offset) = (v(3.0, 7.0, -1.0), [0.5, 0.2, -0.3]);
    let body = compound("b", &[([0.3, 0.2, 0.05], offset)]).moving(velocity, v(2.0, 9.0, 4.0));
    let world = play(under_gravity([body]), 2.0);
    for time in world.times(50) {
        let exact = Vector3::from(offset) + velocity * time + v(0.0, -G * time * time / 2.0, 0.0);
        assert_near((world.center(0, time) - exact).norm(), 0.0, 1e-11);
    }
}

#[test]
fn symmetric_top_precesses_about_its_momentum_at_l_over_its_transverse_inertia() {
    let top = cylinder("top", 0.1, 0.05).moving(Vector3::zeros(), v(3.0, 20.0, 0.0));
    let transverse = top.mass.inertia.m11;
    let world = play(weightless([top]), 3.0);
    let momentum = world.momentum(0.0)[1];
    for time in world.times(30) {
        let exact = nalgebra::UnitQuaternion::new(momentum * (time / transverse)) * Vector3::y();
        assert_near((world.at(0, time).rotation * Vector3::y() - exact).norm(), 0.0, 2e-4);
    }
}

#[test]
fn t_handle_flips_when_eulers_equations_say_and_keeps_momentum_and_energy() {
    let body = cuboid("handle", [0.3, 0.2, 0.05]).moving(Vector3::zeros(), v(0.1, 12.0, 0.1));
    let (inertia, mut spin) = (body.mass.inertia.diagonal(), body.spin);
    let world = play(weightless([body]), 8.0);
    let rate = |w: Vector3<f64>| inertia.component_mul(&w).cross(&w).component_div(&inertia);
    let (step, mut flips) = (1e-3, 0);
    for time in world.times(8000) {
        let state = world.at(0, time);
        // The spin changes by up to 90 rad/s², so this holds each flip to 0.1% of its time.
        assert_near((state.rotation.inverse() * state.spin - spin).norm(), 0.0, 1e-9 + 0.09 * time);
        assert_near(world.energy(time) / world.energy(0.0), 1.0, 5e-5);
        assert_near(
            (world.momentum(time)[1] - world.momentum(0.0)[1]).norm() / world.momentum(0.0)[1].norm(),
            0.0,
            5e-5,
        );
        let a = rate(spin);
        let b = rate(spin + a * step / 2.0);
        let c = rate(spin + b * step / 2.0);
        let next = spin + (a + 2.0 * b + 2.0 * c + rate(spin + c * step)) * step / 6.0;
        flips += usize::from(next.y * spin.y < 0.0);
        spin = next;
    }
    assert!(flips >= 4);
}

#[test]
fn world_that_overflows_is_reported_with_its_body_and_time() {
    let mut blueprint = weightless([ball("calm", 0.1), ball("wild", 0.1).at(v(5.0, 0.0, 0.0))]);
    let kind =
        ForceKind::Push { force: v(1e300, 0.0, 0.0), vary: Vector3::zeros(), point: None, local: false };
    blueprint.forces.push(Force {
        name: String::new(),
        id: "blast".into(),
        body: 1,
        during: [0.5, 1.0],
        kind,
    });
    let mut simulation = Simulation::new(&std::sync::Arc::new(Scene::new(blueprint)));
    assert_eq!(
        simulation.run_until(1.0, &AsWritten),
        Err(Diverged { body: 1, time: 0.5, cause: Cause::NotFinite })
    );
}
