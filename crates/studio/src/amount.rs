//! Numbers as they are typed: sums, with or without units.

use std::time::{Duration, Instant};

use fend_core::{Context, Interrupt, evaluate_with_interrupt};

/// In bytes. It also bounds how deeply brackets nest.
const LONGEST: usize = 120;
/// Only a sum that could never fit a field, such as `9^9^9`, takes this long.
const PATIENCE: Duration = Duration::from_secs(1);

struct Deadline(Instant);

impl Interrupt for Deadline {
    fn should_interrupt(&self) -> bool {
        Instant::now() > self.0
    }
}

/// What a text comes to in a field's unit, or why it is no such amount. A number with no unit has the field's, so
/// that `+5cm` can be typed after the `0.1` that a field holds.
pub fn amount(text: &str, unit: &str) -> Result<f64, String> {
    let text = text.trim().replace('−', "-");
    if text.contains(',') {
        return Err(format!("“{text}” has a comma. Write decimals with a point, and thousands with nothing"));
    }
    let deadline = Deadline(Instant::now() + PATIENCE);
    let sum = || evaluate(&with_factors(&text, unit, &deadline)?, "", &deadline);
    let value = text.parse().ok().or_else(|| (text.len() <= LONGEST).then(sum)?);
    value.filter(|value: &f64| value.is_finite()).ok_or_else(|| match unit {
        "" | "×" => format!("“{text}” is not a number or a sum"),
        _ => format!("“{text}” is not a number, a sum, or an amount that can be given in {unit}"),
    })
}

/// Replaces each unit by its size in the field's. Other words, such as `pi`, stay.
fn with_factors(text: &str, unit: &str, deadline: &Deadline) -> Option<String> {
    let is_letter = |it: char| it.is_alphabetic() || "°'\"·²³×".contains(it);
    let (mut sum, mut rest) = (String::new(), text);
    while let Some(start) = rest.find(is_letter) {
        sum += &rest[..start];
        rest = &rest[start..];
        let ends = |&(at, it): &(usize, char)| {
            !(is_letter(it) || it == '/' && rest[at + 1..].starts_with(is_letter))
        };
        let word;
        (word, rest) = rest.split_at(rest.char_indices().find(ends).map_or(rest.len(), |it| it.0));
        let one = format!("1 {}", spelled(word));
        let is_unit = !unit.is_empty() && evaluate(&one, "", deadline).is_none();
        match if word == unit {
            Some(1.0)
        } else {
            is_unit.then(|| evaluate(&one, &spelled(unit), deadline)).flatten()
        } {
            // `5ft 3in` would be read as a product.
            Some(_) if rest.trim_start().starts_with(|it: char| it.is_ascii_digit() || it == '.') => {
                return None;
            }
            Some(factor) => sum += &format!("*{factor}"),
            None => sum += word,
        }
    }
    Some(sum + rest)
}

/// As the calculator knows it. To that, `in` is a conversion.
fn spelled(unit: &str) -> String {
    let words = unit.split('/').map(|word| match word {
        "in" | "\"" => "inch",
        "'" => "foot",
        "°" => "degree",
        _ => word,
    });
    Vec::from_iter(words).join("/").replace('·', " ").replace('²', "^2").replace('³', "^3")
}

/// With no unit, the result must be a plain number.
fn evaluate(sum: &str, unit: &str, deadline: &Deadline) -> Option<f64> {
    let sum = if unit.is_empty() { sum.into() } else { format!("({sum}) / (1 {unit}) to unitless") };
    let result = evaluate_with_interrupt(&format!("({sum}) to 15 sf"), &mut Context::new(), deadline).ok()?;
    result.get_main_result().trim_start_matches("approx. ").trim().parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_and_units_come_to_the_fields_unit() {
        for (text, unit, expected) in [
            ("0.075/2", "m", 0.0375),
            ("1/3", "", 1.0 / 3.0),
            ("−(1+2)*3", "", -9.0),
            ("2*1e-3", "m", 0.002),
            ("sqrt(2)/2", "m", std::f64::consts::FRAC_1_SQRT_2),
            ("7.5cm", "m", 0.075),
            ("0.1+5 cm", "m", 0.15),
            ("65mm/2", "m", 0.0325),
            ("1/2in", "m", 0.0127),
            ("5' + 3\"", "m", 1.6002),
            ("2 m", "m", 2.0),
            ("250g", "kg", 0.25),
            ("1 lb", "kg", 0.453_592_37),
            ("90deg+5", "°", 95.0),
            ("pi/2 rad", "°", 90.0),
            ("60rpm", "°/s", 360.0),
            ("36 km/h", "m/s", 10.0),
            ("2.7 g/cm³", "kg/m³", 2700.0),
            ("500ms", "s", 0.5),
            ("2×", "×", 2.0),
        ] {
            let value = amount(text, unit).unwrap();
            assert!((value - expected).abs() < 1e-9, "{text} is {value}");
        }
    }

    #[test]
    fn what_could_be_misread_is_refused() {
        let long = "(".repeat(5000);
        for text in [
            "",
            "1,5",
            "5 kg",
            "5 deg",
            "1/0",
            "inf",
            "nan",
            "1e999",
            "2+",
            "five apples",
            "5ft 3in",
            "sqrt(-1)",
            &long,
        ] {
            assert!(amount(text, "m").is_err(), "{text} is {:?}", amount(text, "m"));
        }
        assert!(amount("5 cm", "").is_err());
    }
}
