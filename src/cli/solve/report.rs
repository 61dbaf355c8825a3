//! What `solve` prints for people.

use manyworlds::text::{counted, length};
use manyworlds::{Fitted, Solved, Stray};

pub fn lines(solved: &Solved) -> Vec<String> {
    let verdict = if solved.met { "met" } else { "not met" };
    let simulations = counted(solved.simulations, "simulation");
    let mut lines = vec![format!("{verdict} after {simulations}, in {:.2} s", solved.seconds)];
    for (id, solution) in solved.worlds.iter().enumerate() {
        let (typical, most) = (solution.usage.typical * 1e2, solution.usage.most * 1e2);
        let usage = format!("uses {typical:.0}% of its limits, and at most {most:.0}% of any one");
        if solved.worlds.len() > 1 {
            lines.push(format!("  world {id} {usage}"));
            let chosen = solution.goals.iter().filter(|goal| goal.has_choice);
            lines.extend(chosen.map(|it| format!("    {} meets {}", it.body, it.goal)));
            continue;
        }
        lines.extend(solution.goals.iter().map(|it| match it.met {
            true if it.has_choice => format!("  met     {}\n          by {}", it.goal, it.body),
            true if it.fit.is_some() => format!("  met     {}\n          {}", it.goal, it.description),
            true => format!("  met     {}", it.goal),
            false => format!("  missed  {}\n          {}", it.goal, it.description),
        }));
        lines.extend(fitted(&solution.fitted));
        lines.push(format!("it {usage}"));
        if !solution.pressed.is_empty() {
            lines.push("it is pressed against these limits:".into());
            lines.extend(solution.pressed.iter().map(|it| format!("  {}  {}", it.parameter, it.limit)));
        }
        lines.extend(solution.strays.iter().map(|Stray { body, distance, angle, frame, .. }| {
            format!(
                "{body} strays from the take by up to {} and {angle:.1}°, from frame {frame}",
                length(*distance)
            )
        }));
        lines.extend(kept(&solution.kept));
    }
    lines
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
fn kept(bodies: &[String]) -> Option<String> {
    const NAMED: usize = 6;
    let names = &bodies[..bodies.len().min(NAMED)];
    let more =
        if bodies.len() > NAMED { format!(", and {} more", bodies.len() - NAMED) } else { String::new() };
    (!bodies.is_empty()).then(|| format!("as in the take, bit for bit: {}{more}", names.join(", ")))
}
