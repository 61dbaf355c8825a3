//! Frames, and slow motion.

use manyworlds_physics::{AsWritten, Role, Simulation};
use manyworlds_shot::{Shot, Source, Time, When};

use super::{assert_close, build, try_build};

/// Full speed for half a second, an even slowing over the next second, and then a fifth of full speed.
const RAMP: &str = "speed = [{ time = 0.5, speed = 1 }, { time = 1.5, speed = 0.2 }]\n";
const BALL: &str = "[[body]]\nname = 'ball'\nsphere = 0.1\n";
const SLIDE: &str = "animation = [{ time = 0, position = [0, 0, 0] }, { time = 2, position = [4, 0, 0] }]\n";
const ZOOM: &str = "height = [{ time = 0, height = 1 }, { time = 2, height = 3 }]\n";

#[test]
fn physical_time_is_the_area_under_the_speed() {
    let shot = build(RAMP, &[]);
    let clock = shot.clock();
    for (screen, physical) in [(-1.0, -1.0), (0.0, 0.0), (0.5, 0.5), (1.0, 0.9), (1.5, 1.1), (2.0, 1.2)] {
        assert_close(clock.physical(screen), physical);
        assert_close(clock.screen(physical), screen);
    }
    assert_close(shot.duration, 1.2);
    assert_close(clock.speed_at(0.9), 0.6);
    assert_eq!(shot.last_frame(), 48);
    // A ramp that is under way when the shot starts.
    let early = build("speed = [{ time = -1, speed = 3 }, { time = 1, speed = 1 }]", &[]).clock();
    assert_eq!([-1.0, 0.0, 1.0].map(|time| early.physical(time)), [-2.5, 0.0, 1.5]);
}

#[test]
fn a_frame_means_the_same_as_its_seconds_wherever_a_time_goes() {
    let shot = |[start, early, late, end]: [&str; 4]| {
        let text = format!(
            "duration = {end}\nstart_frame = 1001\nspeed = [{{ time = {start}, speed = 1 }}, {{ time = {late}, speed = 0.5 }}]\n\
             {BALL}animation = [{{ time = {start} }}, {{ time = {late}, position = [1, 0, 0] }}]\nrelease = {early}\n\
             [[push]]\nbody = 'ball'\nforce = [1, 0, 0]\nduring = [{early}, {late}]\n\
             [[want]]\nbody = 'ball'\nup = 'y'\nduring = [{early}, {late}]"
        );
        Shot::build(&Source::new("shot.toml", text), None).unwrap()
    };
    let (frames, seconds) =
        (shot(["'1001f'", "'1013F'", "' 1025 f'", "'1049f'"]), shot(["0", "0.5", "1", "2"]));
    assert_eq!(frames.motion_key, seconds.motion_key);
    assert_eq!(frames.goals[0].when, When::During([0.4375, 0.75]));
    assert!(frames.goals[0].label.ends_with("from frame 1013 to frame 1025"), "{}", frames.goals[0].label);
    assert_eq!(frames.time("1025f".parse().unwrap()), Ok(0.75));
    assert!(frames.time(Time::Frame(1050.0)).unwrap_err().message.contains("frames 1001 to 1049"));
}

#[test]
fn a_frame_before_the_shot_is_refused() {
    let error = try_build(&format!("start_frame = 1001\n{BALL}{SLIDE}release = '12f'"), &[]).unwrap_err();
    assert!(error.message.contains("at least frame 1001"), "{error}");
    assert!(["", "f", "1f2", "nan", "inff", "1,5"].iter().all(|text| text.parse::<Time>().is_err()));
}

#[test]
fn keyed_bodies_and_cameras_keep_their_pace_on_screen_while_the_speed_changes() {
    let shot = build(&format!("{RAMP}{BALL}{SLIDE}[[camera]]\nname = 'main'\n{SLIDE}{ZOOM}"), &[]);
    let mut simulation = Simulation::new(&shot.scene);
    simulation.run_until(shot.duration, &AsWritten).unwrap();
    for screen in (0..=200).map(|step| f64::from(step) / 100.0) {
        let time = shot.clock().physical(screen);
        assert!((simulation.recording().state(0, time).position.x - 2.0 * screen).abs() < 1.1e-6);
        assert!((shot.cameras[0].pose(time).translation.x - 2.0 * screen).abs() < 1.1e-6);
        assert_close(shot.cameras[0].projection(time).height_at(1.0), 1.0 + screen);
    }
}

#[test]
fn a_body_released_in_slow_motion_leaves_at_its_pace_on_screen() {
    let shot = build(&format!("{RAMP}{BALL}{SLIDE}release = 1"), &[]);
    let Role::Animated { release: Some(release), .. } = shot.scene.blueprint().bodies[0].role else {
        panic!()
    };
    assert_close(release, 0.9);
    let mut simulation = Simulation::new(&shot.scene);
    simulation.run_until(1.0, &AsWritten).unwrap();
    // 2 m in a second on screen, in which 0.6 physical seconds pass.
    assert!((simulation.recording().state(0, 1.0).velocity.x - 2.0 / 0.6).abs() < 1e-5);
}
