//! What `solve` prints, as text and as JSON.

use indicatif::HumanCount;
use manyworlds_director::{Ending, Fitted, Solution, SolveOutcome};
use manyworlds_shot::{Shot, length};
use manyworlds_worlds::Crux;
use serde_json::{Value, json};

pub fn as_text(shot: &Shot, outcome: &SolveOutcome) -> String {
    let is_met = outcome.solutions.iter().all(|solution| solution.met);
    let verdict = if is_met { "met" } else { "not met" };
    let (simulations, seconds) = (HumanCount(outcome.simulations), outcome.elapsed.as_secs_f64());
    let plural = if outcome.simulations == 1 { "" } else { "s" };
    let mut lines = vec![format!("{verdict} after {simulations} simulation{plural}, in {seconds:.2} s")];
    for (id, solution) in outcome.solutions.iter().enumerate() {
        let usage = solution.motion.usage();
        let usage = format!(
            "uses {:.0}% of its limits, and at most {:.0}% of any one",
            usage.typical * 1e2,
            usage.most * 1e2
        );
        if outcome.solutions.len() > 1 {
            lines.push(format!("  world {id} {usage}"));
            let chosen = solution.goals.iter().filter(|goal| goal.has_choice);
            lines.extend(
                chosen.map(|it| format!("    {} meets {}", shot.bodies[it.verdict.body].name, it.label)),
            );
            continue;
        }
        lines.extend(solution.goals.iter().map(|goal| match goal.verdict.met {
            true if goal.has_choice => {
                format!("  met     {}\n          by {}", goal.label, shot.bodies[goal.verdict.body].name)
            }
            true if matches!(goal.verdict.crux, Crux::Motion(_)) => {
                format!("  met     {}\n          {}", goal.label, goal.description)
            }
            true => format!("  met     {}", goal.label),
            false => format!("  missed  {}\n          {}", goal.label, goal.description),
        }));
        lines.extend(fitted(&solution.fitted));
        lines.push(format!("it {usage}"));
        if !solution.pressed.is_empty() {
            lines.push("it is pressed against these limits:".into());
            lines.extend(solution.pressed.iter().map(|it| format!("  {}  {}", it.name, it.limit)));
        }
        lines.extend(solution.strays.iter().map(|it| {
            let (name, frame) = (&shot.bodies[it.body].name, frame_number(shot, it.from_frame));
            let (distance, angle) = (length(it.distance), it.angle.to_degrees());
            format!("{name} strays from the take by up to {distance} and {angle:.1}°, from frame {frame}")
        }));
        lines.extend(kept(shot, &solution.kept));
    }
    lines.join("\n")
}

/// The values that a fit has found, to be copied into a shot.
fn fitted(all: &[Fitted]) -> impl Iterator<Item = String> {
    let line = |Fitted { name, values, unit }: &Fitted| {
        // Adding zero turns −0 into 0.
        let decimals = if unit.starts_with('°') { 1e1 } else { 1e4 };
        let values =
            Vec::from_iter(values.iter().map(|it| ((it * decimals).round() / decimals + 0.0).to_string()));
        let values = if let [only] = &values[..] { only.clone() } else { format!("[{}]", values.join(", ")) };
        format!("  {name} = {values} {}", unit.trim()).trim_end().to_owned()
    };
    all.first().map(|_| "the fit has:".to_owned()).into_iter().chain(all.iter().map(line))
}

/// A line on the bodies that move as they did in a take.
fn kept(shot: &Shot, bodies: &[usize]) -> Option<String> {
    const NAMED: usize = 6;
    let names = Vec::from_iter(bodies.iter().take(NAMED).map(|&body| shot.bodies[body].name.as_str()));
    let more =
        if bodies.len() > NAMED { format!(", and {} more", bodies.len() - NAMED) } else { String::new() };
    (!bodies.is_empty()).then(|| format!("as in the take, bit for bit: {}{more}", names.join(", ")))
}

/// As the artist's own program counts it.
fn frame_number(shot: &Shot, frame: usize) -> i64 {
    i64::from(shot.start_frame) + frame as i64
}

pub fn as_json(shot: &Shot, outcome: &SolveOutcome) -> Value {
    let ending = match outcome.ending {
        Ending::Solved => "solved",
        Ending::NoOthers => "no_others",
        Ending::NothingVaries => "nothing_varies",
        Ending::Stalled => "stalled",
        Ending::OutOfTime => "out_of_time",
        Ending::OutOfSimulations => "out_of_simulations",
        Ending::Cancelled => "interrupted",
    };
    json!({
        "met": outcome.solutions.iter().all(|solution| solution.met),
        "simulations": outcome.simulations,
        "seconds": outcome.elapsed.as_secs_f64(),
        "ending": ending,
        "worlds": outcome.solutions.iter().map(|solution| world_as_json(shot, solution)).collect::<Value>(),
    })
}

fn world_as_json(shot: &Shot, solution: &Solution) -> Value {
    let name = |body: usize| &shot.bodies[body].name;
    let goals = solution.goals.iter().map(|goal| {
        let verdict = &goal.verdict;
        let fit = verdict.fit();
        json!({
            "goal": goal.label,
            "met": verdict.met,
            "miss": if verdict.met { 0.0 } else { verdict.margin.abs() },
            "body": name(verdict.body),
            "time": verdict.time,
            "description": goal.description,
            "fit": fit.map(|it| json!({ "distance": it.distance, "worst": it.worst.0, "angle": it.angle.map(f64::to_degrees) })),
        })
    });
    let pressed = solution.pressed.iter().map(|it| json!({ "parameter": it.name, "limit": it.limit }));
    let strays = solution.strays.iter().map(|it| {
        json!({ "body": name(it.body), "distance": it.distance, "angle": it.angle.to_degrees(), "frame": frame_number(shot, it.from_frame) })
    });
    let fitted = solution
        .fitted
        .iter()
        .map(|it| (it.name.clone(), if let [only] = it.values[..] { json!(only) } else { json!(it.values) }));
    let usage = solution.motion.usage();
    json!({
        "goals": goals.collect::<Value>(),
        "usage": { "typical": usage.typical, "most": usage.most },
        "fitted": fitted.collect::<serde_json::Map<_, _>>(),
        "pressed": pressed.collect::<Value>(),
        "strays": strays.collect::<Value>(),
        "kept": solution.kept.iter().map(|&body| name(body).as_str()).collect::<Value>(),
    })
}
