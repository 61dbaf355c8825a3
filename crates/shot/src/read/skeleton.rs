//! The keys that name a skeleton, place its clip, and edit its joints.

use std::sync::Arc;

use manyworlds_anatomy::{ADULT, Anatomy};
use manyworlds_formats::Skeleton;
use manyworlds_physics::JointKind;
use nalgebra::{Isometry3, Rotation3, Similarity3, UnitQuaternion};

use super::{ShotReader, animation, joint, shape};
use crate::document::{Result, Table, Value, suggest};
use crate::keys::LIMB_KINDS;
use crate::ragdoll::first_motion;
use crate::{PlacedClip, Time, limits};

/// The keys of a joint's limit.
pub const LIMIT: &[&str] = &["kind", "axis", "twist", "swing"];

/// A human whose file makes it shorter or taller than this, in metres, is not in metres.
const HEIGHTS: std::ops::RangeInclusive<f64> = 0.3..=4.0;

impl ShotReader<'_> {
    pub fn skeleton(&mut self, file: &Value, clip: Option<&str>) -> Result<Arc<Skeleton>> {
        let loaded = self.assets.skeleton(file.text()?, clip);
        Ok(self.opened(loaded, file)?.content.clone())
    }

    pub fn clip(
        &mut self,
        table: &Table,
        skeleton: Arc<Skeleton>,
        anatomy: &mut Anatomy,
    ) -> Result<PlacedClip> {
        let (stated, is_sized) = (skeleton.stated(), shape::is_sized(table));
        let to_metres = shape::stated_to_metres(table, stated)?;
        let mut scale = to_metres.column(0).norm();
        let upright = UnitQuaternion::from(Rotation3::from_matrix_unchecked(to_metres / scale));
        if let Some(height) = table.read("height", Value::amount)? {
            table.forbid(&["units", "scale"], "cannot go with `height`, which sets the size itself")?;
            scale = height / anatomy.height;
        } else if let Some(unit) = stated.metres.filter(|_| !is_sized) {
            let height = unit * anatomy.height;
            if anatomy.is_human && !HEIGHTS.contains(&height) {
                let cause =
                    format!("is {height:.3} m tall by its file's unit, and is made {} m", ADULT.height);
                self.warnings.push(table.error(cause).help("set `height`, `units` or `scale`"));
                scale = ADULT.height / anatomy.height;
            }
        } else if !is_sized && !HEIGHTS.contains(&anatomy.height) {
            let cause = format!("is {:.3} units tall in its file", anatomy.height);
            let guess = if anatomy.is_human {
                format!("is made {} m", ADULT.height)
            } else {
                "is read in metres".into()
            };
            self.warnings
                .push(table.error(format!("{cause}, and {guess}")).help("set `height`, `units` or `scale`"));
            scale = if anatomy.is_human { ADULT.height / anatomy.height } else { 1.0 };
        }
        if !limits::FIGURE.contains(&(scale * anatomy.height)) {
            let ((least, most), height) = (limits::FIGURE.into_inner(), scale * anatomy.height);
            let help = format!("figures go from {least} to {most} m: set `height`");
            return Err(table.error(format!("is {height:.2e} m tall")).help(help));
        }
        if !anatomy.is_human {
            anatomy.axes = upright.inverse();
        }
        let up = stated.up.filter(|_| !table.has("up")).unwrap_or(shape::space(table)?.up);
        let mut pose = Isometry3::identity();
        animation::place(table, &mut pose)?;
        let mut turns = vec![UnitQuaternion::identity(); skeleton.joints.len()];
        for (name, value) in table.read("pose", Value::entries)?.unwrap_or_default() {
            turns[named(&skeleton, name, &value)?] = value.rotation()?;
        }
        let start = start(table.get("start"), &skeleton)?;
        Ok(PlacedClip {
            placement: Similarity3::from_isometry(pose * upright, scale),
            up,
            start,
            turns,
            skeleton,
        })
    }
}

/// Seconds into the clip, or one of its own frames, counted from 0.
pub fn start(value: Option<Value>, skeleton: &Skeleton) -> Result<f64> {
    let Some(value) = value else { return Ok(first_motion(skeleton)) };
    let time = match value.moment()? {
        Time::Seconds(seconds) => seconds,
        Time::Frame(frame) => frame * skeleton.frame_time,
    };
    let extent = format!("within the clip's {} s", skeleton.duration() as f32);
    (0.0..=skeleton.duration() + 1e-9).contains(&time).then_some(time).ok_or_else(|| value.expected(extent))
}

pub fn named(skeleton: &Skeleton, name: &str, value: &Value) -> Result<usize> {
    let names = skeleton.joints.iter().map(|bone| bone.name.as_str());
    skeleton.find(name).ok_or_else(|| value.error("is no joint of the skeleton").help(suggest(name, names)))
}

/// Edits a joint's limit, and returns its kind.
pub fn limit(table: &Table, skeleton: &Skeleton, anatomy: &mut Anatomy, joint: usize) -> Result<JointKind> {
    use JointKind::{Ball, Fixed, Hinge};
    let was = if anatomy.limits[joint].is_some_and(|limit| limit.swing.is_none()) { Hinge } else { Ball };
    let kind = table.read("kind", |it| it.choice(&LIMB_KINDS))?.unwrap_or(was);
    match kind {
        Fixed => table.forbid(&LIMIT[1..], "does not apply to a fixed joint")?,
        Hinge => table.forbid(&["swing"], "does not apply to a hinge")?,
        _ => table.forbid(&["axis"], "applies only to a hinge")?,
    }
    if kind == Hinge && (was != Hinge || table.has("axis")) {
        anatomy.make_hinge(skeleton, joint, table.need("axis")?.direction()?);
    } else if kind == Ball && was != Ball {
        anatomy.make_ball(skeleton, joint);
    }
    if let Some(limit) = &mut anatomy.limits[joint] {
        table.set("twist", &mut limit.twist, |it| it.interval(Value::amount))?;
        table.set("swing", &mut limit.swing, |it| joint::swing(it).map(Some))?;
    }
    Ok(kind)
}
