//! The example shots, played as written.

use std::f64::consts::PI;
use std::path::Path;

use manyworlds_physics::{AsWritten, BodyState, Draw, Parameter, Quantity, Role, Simulation, key_of, mix};
use manyworlds_shot::{Condition, Shot, Source};
use nalgebra::Vector3;

use crate::harness::{example, example_names};

fn load(name: &str) -> Shot {
    manyworlds_worlds::load_shot(example(name).as_ref()).unwrap()
}

struct Played {
    shot: Shot,
    simulation: Simulation,
}

impl Played {
    fn new(name: &str) -> Self {
        let shot = load(name);
        let mut simulation = Simulation::new(&shot.scene);
        simulation.run_until(shot.end_time(), &AsWritten).unwrap();
        Self { shot, simulation }
    }

    fn at(&self, body: &str, time: f64) -> BodyState {
        self.simulation.recording().state(self.shot.body(body).unwrap(), time)
    }

    fn end(&self, body: &str) -> BodyState {
        self.at(body, self.shot.duration)
    }

    fn times(&self) -> impl Iterator<Item = f64> {
        (0..=self.shot.last_frame()).map(|frame| self.shot.fps.time_of(frame))
    }

    fn loose(&self) -> impl Iterator<Item = &str> {
        let bodies = self.shot.scene.blueprint().bodies.iter();
        bodies.filter(|body| matches!(body.role, Role::Loose)).map(|body| body.name.as_str())
    }

    /// Of all loose bodies, in joules.
    fn energy(&self, time: f64) -> f64 {
        let blueprint = self.shot.scene.blueprint();
        let of_body = |name: &str| {
            let (state, mass) = (self.at(name, time), blueprint.bodies[self.shot.body(name).unwrap()].mass);
            let (spin, center) =
                (state.rotation.inverse() * state.spin, state.position + state.rotation * mass.center);
            let linear = state.velocity.norm_squared() / 2.0 - blueprint.gravity.dot(&center);
            mass.mass * linear + spin.dot(&(mass.inertia * spin)) / 2.0
        };
        self.loose().map(of_body).sum()
    }

    fn assert_no_energy_gain(&self) {
        let energies: Vec<_> = self.times().map(|time| self.energy(time)).collect();
        let gain = energies.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f64::max);
        assert!(gain < 0.002 * energies[0], "it gains {gain} J of {}", energies[0]);
    }
}

fn rests(state: &BodyState) -> bool {
    Condition::Resting(true).margin(state, 0.0) >= 0.0
}

#[test]
fn every_example_loads_with_no_warning_and_has_something_to_vary() {
    for name in example_names() {
        let shot = load(&name);
        assert_eq!((&shot.warnings, shot.nothing_varies()), (&vec![], None), "{name}");
    }
}

#[test]
fn value_part_of_a_dual_run_equals_the_plain_run_bit_for_bit_in_every_example() {
    let varied = |draw: &Draw| {
        let Parameter { owner, quantity, component } = draw.parameter;
        (mix(mix(owner, quantity as u64), component.into()) % 2001) as f64 / 1000.0 - 1.0
    };
    let bits = |it: &BodyState| {
        let numbers = it.position.iter().chain(&it.rotation.coords).chain(&it.velocity).chain(&it.spin);
        Vec::from_iter(numbers.map(|number| number.to_bits()))
    };
    for name in example_names() {
        let shot = load(&name);
        let bodies = &shot.scene.blueprint().bodies;
        let moving: Vec<_> =
            (0..bodies.len()).filter(|&body| !matches!(bodies[body].role, Role::Fixed)).collect();
        let throw = |&body: &usize| Parameter {
            owner: key_of(&bodies[body].name),
            quantity: Quantity::Velocity,
            component: 0,
        };
        let parameters: Vec<_> = moving.iter().take(Simulation::PARAMETERS_A_PASS).map(throw).collect();
        // The whole fall of a tower would take minutes. Its first break is within this time.
        let end = if moving.len() > 1000 { 0.5 } else { shot.duration };
        let probes: Vec<_> =
            moving.iter().flat_map(|&body| [0.3, 1.0].map(|share| (body, share * end))).collect();

        let mut plain = Simulation::new(&shot.scene);
        let dual = plain.differentiate(&varied, &parameters, &probes).unwrap();
        plain.run_until(end, &varied).unwrap();
        assert_eq!(dual.len(), probes.len());
        for (&(body, time), dual) in probes.iter().zip(&dual) {
            let plain = plain.recording().state(body, time);
            assert!(
                bits(&dual.state) == bits(&plain),
                "{name}, body {body}, {time} s: {:?} and {plain:?}",
                dual.state
            );
        }
    }
}

#[test]
fn t_handle_flips_again_and_again_and_keeps_its_energy() {
    let played = Played::new("t-handle");
    let heights: Vec<f64> =
        played.times().map(|time| (played.at("handle", time).rotation * Vector3::y()).y).collect();
    let flips = heights.windows(2).filter(|pair| pair[0] * pair[1] < 0.0).count();
    assert!(flips >= 4 && heights.iter().any(|&height| height < -0.99), "{flips} flips");
    assert!((played.energy(10.0) / played.energy(0.0) - 1.0).abs() < 1e-4);
}

#[test]
fn dominoes_stand_until_the_tap_and_then_all_fall() {
    let played = Played::new("dominoes");
    for domino in played.loose() {
        assert!(
            (played.at(domino, 0.2).position - played.at(domino, 0.0).position).norm() < 1e-4,
            "{domino}"
        );
        assert!((played.end(domino).rotation * Vector3::y()).y < 0.5, "{domino} stands");
    }
}

#[test]
fn wall_stands_until_the_ball_strikes_and_then_falls() {
    let played = Played::new("wall");
    let bricks = Vec::from_iter(played.loose().filter(|&name| name != "ball"));
    // The ball has 3.65 m to go, at 6 m/s.
    for brick in &bricks {
        assert!((played.at(brick, 0.58).position - played.at(brick, 0.0).position).norm() < 1e-3, "{brick}");
    }
    let height = |time| bricks.iter().map(|brick| played.at(brick, time).position.y).sum::<f64>();
    assert!(height(played.shot.end_time()) < height(0.0) / 2.0);
}

#[test]
fn hourglass_runs_empty_and_keeps_every_bead() {
    let played = Played::new("hourglass");
    for bead in played.loose() {
        let place = played.at(bead, played.shot.end_time()).position;
        assert!((0.006..0.06).contains(&place.y) && place.xz().norm() < 0.05, "{bead}: {place}");
    }
}

#[test]
fn bowling_pins_stand_on_their_stand_ins_until_the_ball_comes() {
    let played = Played::new("bowling");
    // The ball has 1.33 m to go, at 6 m/s.
    for pin in played.loose().filter(|&name| name != "ball") {
        assert!((played.at(pin, 0.2).position - played.at(pin, 0.0).position).norm() < 1e-4, "{pin}");
    }
    assert!((played.end("pin.1").rotation * Vector3::y()).y < 0.5);
    played.assert_no_energy_gain();
}

#[test]
fn cradle_passes_the_swing_to_the_last_ball_alone() {
    let played = Played::new("newtons-cradle");
    let rise = |ball: &str, time: f64| played.at(ball, time).position.y - 0.05;
    // The first blow falls at a quarter of the 0.8 s period, and the second at three quarters.
    let highest = |ball| {
        played
            .times()
            .filter(|time| (0.22..0.58).contains(time))
            .map(|time| rise(ball, time))
            .fold(0.0, f64::max)
    };
    // Each of four blows passes on (1 + 0.99) / 2 of the speed.
    let kept = highest("ball5") / rise("ball1", 0.0);
    assert!((kept - 0.995f64.powi(8)).abs() < 0.02, "{kept}");
    assert!(["ball1", "ball2", "ball3", "ball4"].into_iter().all(|ball| highest(ball) < 1e-4));
}

#[test]
fn pool_break_scatters_the_rack_and_every_ball_stops_on_the_table() {
    let played = Played::new("pool-break");
    played.assert_no_energy_gain();
    for ball in played.loose() {
        let (end, place) = (played.end(ball), played.end(ball).position);
        assert!(rests(&end) && place.x.abs() < 1.12 && place.z.abs() < 0.56, "{ball}: {end:?}");
        assert!((place.y - 0.0286).abs() < 1e-4, "{ball}: {end:?}");
    }
    let moved = |ball: &&str| (played.end(ball).position - played.at(ball, 0.0).position).norm() > 0.06;
    assert!(played.loose().filter(moved).count() >= 12);
}

#[test]
fn chain_swings_through_and_its_links_stay_joined() {
    let played = Played::new("chain");
    played.assert_no_energy_gain();
    for time in played.times() {
        let mut hook = Vector3::new(0.0, 1.0, 0.0);
        for link in played.loose().map(|link| played.at(link, time)) {
            let half = link.rotation * Vector3::new(0.0, 0.04, 0.0);
            assert!((link.position + half - hook).norm() < 5e-4, "at {time} s");
            hook = link.position - half;
        }
    }
    assert!(played.times().any(|time| played.at("link10", time).position.x < -0.5));
}

#[test]
fn roll_stops_when_friction_has_taken_its_momentum() {
    let played = Played::new("roll");
    let (inertia, spin, torque) = (0.2 * 0.06 * 0.06 / 2.0, 5.0 * PI, 0.002);
    let stop = inertia * spin / torque;
    assert!(!rests(&played.at("roll", stop - 0.03)) && rests(&played.at("roll", stop + 0.03)));
    let turned = nalgebra::UnitQuaternion::new(Vector3::z() * spin * stop / 2.0);
    assert!(played.end("roll").rotation.angle_to(&turned) < 0.01 * spin * stop / 2.0);
}

#[test]
fn props_come_to_rest_in_the_crate_without_overlap() {
    let played = Played::new("props");
    played.assert_no_energy_gain();
    let ends: Vec<_> = played.shot.bodies.iter().map(|body| played.end(&body.name)).collect();
    for (index, end) in ends.iter().enumerate().skip(2) {
        let name = &played.shot.bodies[index].name;
        assert!(rests(end) && end.position.x.abs() < 0.17 && end.position.z.abs() < 0.26, "{name}: {end:?}");
        for (other, other_end) in ends[..index].iter().enumerate() {
            assert!(
                played.shot.scene.clearance((index, end), (other, other_end), 0.01) > -1e-3,
                "{name} in body {other}"
            );
        }
    }
}

#[test]
fn the_examples_in_the_shot_reference_make_one_shot() {
    let blocks = include_str!("../../docs/shots.md").split("```toml").skip(1);
    let text: String = blocks.map(|block| block.split_once("```").unwrap().0).collect();
    let bodies = text.matches("[[body]]").count();
    let shot = Shot::build(&Source::new("shots.md", text), Path::new(&example("die")).parent()).unwrap();
    let uncut = shot.bodies.iter().filter(|body| body.piece.as_ref().is_none_or(|it| it.number == 0)).count();
    assert_eq!((uncut, shot.warnings), (bodies, vec![]));
}
