//! Materials, pairs, and the limits of new bodies.

use manyworlds_physics::Simulation;
use manyworlds_worlds::Recipe;

use super::{Artist, DIE};
use crate::{Addition, UiCommand};

fn add(artist: &mut Artist, addition: Addition) {
    artist.harness.state_mut().send(UiCommand::Add(addition));
    artist.settle();
}

#[test]
fn a_stack_of_new_boxes_lies_still_in_every_world_while_a_dropped_one_varies() {
    for top in ["", "vary = 'loose'\n"] {
        let mut artist =
            Artist::open_tall(&format!("duration = 1\n{top}[[body]]\nname = 'floor'\nplane = true\n"));
        for level in 0..2 {
            add(&mut artist, Addition::Box);
            let bounds = artist.session().stage.props[1].bounds.unwrap();
            let own = artist.session().stage.props[1 + level].bounds.unwrap();
            let height = own.half_size().y + 2.0 * bounds.half_size().y * level as f64;
            for (axis, place) in [("x", 0.0), ("y", height), ("z", 0.0)] {
                artist.fill_in(&format!("Position {axis}"), &place.to_string());
            }
        }
        let scene = &artist.session().shot().scene;
        for number in 0..5 {
            let mut world = Simulation::new(scene);
            world.run_until(1.0, &Recipe::sampled(0, number)).unwrap();
            let start = artist.body("box2").pose.translation.vector;
            let moved = |time| (world.recording().state(2, time).position - start).norm();
            assert!(moved(0.05) < 2e-4 && moved(1.0) < 2e-4, "{}", artist.text());
        }
        add(&mut artist, Addition::Sphere);
        assert!(artist.body("ball").vary.velocity.min() > 0.0);
        assert_eq!(artist.text().matches("vary").count(), if top.is_empty() { 3 } else { 1 });
    }
}

#[test]
fn a_material_and_a_pair_are_set_in_the_inspector() {
    let mut artist = Artist::open_tall(&format!("{DIE}friction = 0.9\nbounce = 0.9\n"));
    artist.click("die");
    artist.click("Made of");
    artist.click("wood");
    assert!((artist.body("die").mass.mass - 0.7).abs() < 1e-9);
    let wood = artist.body("die").material;
    assert_eq!((wood.friction, wood.bounce), (0.45, 0.4));
    add(&mut artist, Addition::Pair);
    artist.fill_in("Friction", "0.1");
    let pair = &artist.session().shot().scene.blueprint().pairs[0];
    assert_eq!((&pair.bodies, pair.friction), (&[vec![1], vec![0]], Some(0.1)));
}
