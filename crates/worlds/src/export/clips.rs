//! Several worlds as the named clips of one glTF or FBX file, each ending where it comes to rest.

use std::path::Path;

use manyworlds_formats::{self as formats, Animation, AnimationFormat, Warning};

use super::{ExportOptions, ExportSource, animation, refuse};
use crate::{Error, Worlds};

/// The most clips in one file.
pub const MAX_CLIPS: usize = 1000;

/// One that has been written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExportedClip {
    pub name: String,
    pub world: u64,
    /// The first and last included.
    pub frames: usize,
}

/// What the clips of a file are called.
#[derive(Clone, Copy)]
pub enum ClipNames<'a> {
    /// `NAME_01`, `NAME_02` and so on. Without a name, the file's is taken.
    Numbered(Option<&'a str>),
    /// One for each world.
    Own(&'a [String]),
}

/// Writes the worlds in this order.
pub fn export_clips(
    path: &Path,
    worlds: &Worlds,
    ids: &[u64],
    names: ClipNames,
    options: &ExportOptions,
) -> Result<(Vec<ExportedClip>, Vec<Warning>), Error> {
    let (shot, options) = (worlds.shot(), &ExportOptions { trim: true, ..options.clone() });
    let refusal = |reason: &str| Err(refuse(path, reason).into());
    let Some(format) = AnimationFormat::of(path).filter(|format| format.holds_clips()) else {
        return refusal(
            "only .fbx, .glb and .gltf hold several clips: for another format, export each world with --trim",
        );
    };
    if !(1..=MAX_CLIPS).contains(&ids.len()) {
        return refusal(&format!(
            "{} worlds are chosen, and a file holds from 1 to {MAX_CLIPS} clips",
            ids.len()
        ));
    }
    if options.impacts.is_some() {
        return refusal("impacts are listed for one world at a time");
    }
    if matches!(names, ClipNames::Numbered(Some(name)) if name.trim().is_empty()) {
        return refusal("the clips' name is empty");
    }
    options.check(path, shot)?;
    options.check_keys(shot, ids.len()).map_err(|cause| formats::Error::new(path.display(), cause))?;

    let (mut animations, mut clips, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    let digits = ids.len().to_string().len().max(2);
    for (index, &world) in ids.iter().enumerate() {
        let played = ExportSource::Stored(worlds, world).play(path, options, ids.len())?;
        let frames = played.timeline.frames;
        let whole = animation::sample(path, shot, &played.motion, played.timeline);
        let name = match names {
            ClipNames::Numbered(name) => format!("{}_{:0digits$}", name.unwrap_or(&whole.name), index + 1),
            ClipNames::Own(names) => names[index].clone(),
        };
        let warning = |it| Warning::new(path.display(), format!("{name}: {it}"));
        warnings.extend(played.doubts.iter().map(warning));
        clips.push(ExportedClip { name: name.clone(), world, frames });
        animations.push(Animation { name, ..whole });
    }
    if !shot.paints.is_empty() && ids.len() > 1 {
        let doubt = "all clips have the first one's paint, so only that one shows the picture: export each world to a file of its own";
        warnings.push(Warning::new(path.display(), doubt));
    }
    Error::if_cancelled(&options.cancel)?;
    formats::write_clips(path, format, &animations, options.conversion)?;
    Ok((clips, warnings))
}
