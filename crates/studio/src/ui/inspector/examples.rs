//! The value that a field starts from when it is added. Every key has one, whether or not it declares it.

use manyworlds_shot::keys::{Absent, KeySpec, ValueType, key};
use nalgebra::Vector3;
use toml_edit::Value;

use super::defaults;
use crate::document::edit::{as_number, as_numbers, number, numbers};
use crate::document::references::FILES;
use crate::session::{BONE_TO_COME, FILE_TO_COME, Session};
use crate::view::Bounds;

/// It is also what a field shows while it is absent. `table` is the path of the one that it is in.
pub fn initial(session: &Session, table: &str, field: &KeySpec) -> Value {
    let mut text = text_of(field).replace('\'', "\"");
    if text.contains('$') {
        let waiting = [("$file", FILE_TO_COME.into()), ("$bone", BONE_TO_COME.into())];
        let own =
            waiting.into_iter().chain(region_words(session, table)).map(|(word, it)| (word, it.to_string()));
        let mut words = Vec::from_iter(own.chain(defaults::words(session)));
        // One word may be the start of another.
        words.sort_by_key(|word| std::cmp::Reverse(word.0.len()));
        words.iter().for_each(|(word, value)| text = text.replace(word, value));
    }
    text.parse().unwrap_or_else(|_| Value::from(0))
}

/// The form of `ride` that asks for a skeleton's file. With no place of its own, the body sits on the bone.
pub fn ride_on_a_bone(ride: &KeySpec) -> KeySpec {
    let ride = ride.label("Rides on a bone…").example("{ on = $bone, skeleton = $file }").needs(&[]);
    ride.excludes(&["animation", "velocity", "spin", "position", "rotation", "fixed"])
        .help("It follows a joint of a clip, from a BVH file or a glTF file with a skin.")
}

/// Its example, or its default, or else the plainest value of its type.
fn text_of(field: &KeySpec) -> String {
    use ValueType::*;
    // The name of a file is asked for, and not made up.
    let is_file = FILES.contains(&field.name) && matches!(field.value, Text | ShortTable(_));
    if let Some(text) = field.row.example.filter(|it| !is_file || it.contains('$')).or(field.default_text()) {
        return text.into();
    }
    let list = |entries: Vec<String>| format!("[{}]", entries.join(", "));
    let of_type = |kind: ValueType| text_of(&key("", "", kind));
    let plain =
        |[least, most]: [f64; 2]| if least > 0.0 { 1_f64.clamp(least, most) } else { 0_f64.min(most) };
    match field.value {
        _ if is_file => "$file".into(),
        Number(spec) | Whole(spec) | PerAxis(spec) | Seconds(spec) => plain(spec.range).to_string(),
        Numbers(count, spec) | SomeAxes(count, spec) => list(vec![plain(spec.range).to_string(); count]),
        Words(words) => format!("'{}'", words.first().unwrap_or(&"")),
        ShortTable([first, ..]) => text_of(first),
        Two(both) => list(both.iter().map(text_of).collect()),
        List(item) => list(vec![of_type(*item)]),
        Table(_) | ShortTable(_) | BodyCopy => {
            let mut needed = field.value.keys();
            needed.retain(|key| key.absent == Absent::Error);
            needed.dedup_by_key(|key| key.name);
            let entries = Vec::from_iter(needed.iter().map(|key| format!("{} = {}", key.name, text_of(key))));
            format!("{{ {} }}", entries.join(", "))
        }
        Map(_) => "{}".into(),
        Tables(_) => "[]".into(),
        Part => "{ box = [0.1, 0.1, 0.1] }".into(),
        Flag => "true".into(),
        Text => "$name".into(),
        Color => "'#c8c8c8'".into(),
        Rotation => "[0, 0, 0]".into(),
        Face => "'+y'".into(),
        Direction => "[0, 1, 0]".into(),
        Time | AnyTime | Moment => "$now".into(),
        LastFrame => "$end".into(),
        Span => "[$first, $end]".into(),
        Lapse => "'1f'".into(),
        ClipTime => "0".into(),
        Preset => "'natural'".into(),
        BodyName | Bodies(_) => "$other".into(),
        Carrier => "$carrier".into(),
        CameraName => "$camera".into(),
    }
}

/// A region of another shape takes the place of the one that a table has.
fn region_words(session: &Session, table: &str) -> [(&'static str, Value); 4] {
    let point = |key| Some(Vector3::from_vec(as_numbers(session.document.value(table, key)?, 3)?).into());
    let radius = session.document.value(table, "radius").and_then(as_number);
    let of_box = point("min").zip(point("max")).map(|(min, max)| Bounds { min, max });
    let of_sphere =
        point("center").zip(radius).map(|(centre, radius)| Bounds::around(centre, Vector3::repeat(radius)));
    let in_view = || Bounds::around(session.view.focus(), Vector3::repeat(0.05 * session.view.distance));
    let bounds = of_box.or(of_sphere).unwrap_or_else(in_view);
    [
        ("$least", numbers(&bounds.min.coords)),
        ("$most", numbers(&bounds.max.coords)),
        ("$middle", numbers(&bounds.centre().coords)),
        ("$around", number(bounds.radius())),
    ]
}
