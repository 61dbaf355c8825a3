//! Biovision hierarchies.
//!
//! A position channel replaces that component of its joint's offset, as in Blender. Rotations are in degrees,
//! and each turns about an axis that those listed before it have turned already.

use std::iter::Peekable;
use std::sync::Arc;

use nalgebra::{Isometry3, UnitQuaternion, Vector3};

use super::text::{self, number, quoted};
use super::{DEEPEST_HIERARCHY, ReadContext, coordinate};
use crate::error::{Fault, Faulty, Locate, within_limit};
use crate::names::UniqueNames;
use crate::skeleton::BvhChannel;
use crate::{Bone, Curve, FilePlace, MAX_JOINTS, MAX_KEYS, SceneGraph, SceneNode, Skeleton};

/// In seconds. Outside this, a frame time is taken for damage.
const FRAME_TIMES: std::ops::RangeInclusive<f64> = 1e-6..=3600.0;

const KEYS: &str = "keys, which is frames times joints";

pub(super) fn read(bytes: &[u8], cx: &mut ReadContext) -> Faulty<Skeleton> {
    let (text, _) = text::decode(bytes);
    let mut hierarchy = Hierarchy {
        words: Tokens { all: text::lines(&text).flat_map(words).peekable(), line: 1 },
        names: UniqueNames::new('.'),
        joints: Vec::new(),
        scene: SceneGraph { roots: vec![0], ..SceneGraph::default() },
    };
    let has_motion = hierarchy.read(cx).on_line(hierarchy.words.line)?;
    let Hierarchy { words: Tokens { line, .. }, joints, scene, .. } = hierarchy;
    let mut skeleton = Skeleton { joints, frames: 0, frame_time: 0.0, clips: Vec::new(), scene, skin: None };
    if has_motion {
        let mut rows = text::lines(&text).skip(line).filter(|(_, row)| !row.trim().is_empty());
        read_header(&mut rows, &mut skeleton)?;
        read_frames(&mut rows, &mut skeleton, cx)?;
    } else {
        cx.note("it has no MOTION, so it stands in its rest pose");
    }
    Ok(skeleton)
}

/// The words of a line, each with the line's number. A brace is a word, with or without spaces around it.
fn words((line, text): (usize, &str)) -> impl Iterator<Item = (usize, &str)> {
    let pieces = text.split_whitespace().flat_map(|word| word.split_inclusive(['{', '}']));
    pieces
        .flat_map(|piece| <[&str; 2]>::from(piece.split_at(piece.trim_end_matches(['{', '}']).len())))
        .filter(|word| !word.is_empty())
        .map(move |word| (line, word))
}

struct Tokens<'a, I: Iterator<Item = (usize, &'a str)>> {
    all: Peekable<I>,
    /// The line of the last word that was taken.
    line: usize,
}

impl<'a, I: Iterator<Item = (usize, &'a str)>> Tokens<'a, I> {
    fn next(&mut self) -> Faulty<&'a str> {
        let (line, word) = self.all.next().ok_or_else(|| Fault::malformed("it is cut short"))?;
        self.line = line;
        Ok(word)
    }

    fn expect(&mut self, keyword: &str) -> Faulty<()> {
        match self.next()? {
            word if word.eq_ignore_ascii_case(keyword) => Ok(()),
            word => Err(malformed!("{} stands where `{keyword}` belongs", quoted(word))),
        }
    }

    /// The rest of the line, up to the opening brace, which is taken too. A name may have spaces in it.
    fn name(&mut self) -> Faulty<String> {
        let line = self.line;
        let word = || self.all.next_if(|&(at, word)| at == line && word != "{").map(|(_, word)| word);
        let name = Vec::from_iter(std::iter::from_fn(word)).join(" ");
        self.expect("{").map(|()| name)
    }

    fn offset(&mut self) -> Faulty<Vector3<f64>> {
        self.expect("OFFSET")?;
        let mut next = || coordinate(number(self.next()?)?);
        Ok(Vector3::new(next()?, next()?, next()?))
    }

    fn channels(&mut self) -> Faulty<Vec<BvhChannel>> {
        let word = self.next()?;
        let count =
            word.parse().ok().filter(|&count: &usize| count <= 6).ok_or_else(|| {
                malformed!("a joint has from 0 to 6 channels, and this says {}", quoted(word))
            })?;
        let mut channels = Vec::new();
        for _ in 0..count {
            let word = self.next()?;
            let mut known = (0..3).flat_map(|axis| [BvhChannel::Position(axis), BvhChannel::Rotation(axis)]);
            let Some(channel) = known.find(|channel| word.eq_ignore_ascii_case(channel.name())) else {
                bail!("{} is not a channel, such as `Xposition` or `Zrotation`", quoted(word))
            };
            if channels.contains(&channel) {
                return Err(Fault::unsupported(format!(
                    "a joint has the channel `{}` twice",
                    channel.name()
                )));
            }
            channels.push(channel);
        }
        Ok(channels)
    }
}

struct Hierarchy<'a, I: Iterator<Item = (usize, &'a str)>> {
    words: Tokens<'a, I>,
    names: UniqueNames,
    joints: Vec<Bone>,
    scene: SceneGraph,
}

impl<'a, I: Iterator<Item = (usize, &'a str)>> Hierarchy<'a, I> {
    /// Returns whether motion follows.
    fn read(&mut self, cx: &mut ReadContext) -> Faulty<bool> {
        self.words.expect("HIERARCHY")?;
        self.words.expect("ROOT")?;
        self.joint(None, 1, cx)?;
        match self.words.all.peek() {
            None => Ok(false),
            Some(&(line, word)) if word.eq_ignore_ascii_case("ROOT") => {
                Err(Fault::unsupported("it has a second ROOT: export one figure to a file").on_line(line))
            }
            Some(_) => self.words.expect("MOTION").map(|()| true),
        }
    }

    fn joint(&mut self, parent: Option<usize>, depth: usize, cx: &mut ReadContext) -> Faulty<()> {
        let index = self.joints.len();
        within_limit(index + 1, MAX_JOINTS, "joints")?;
        within_limit(depth, DEEPEST_HIERARCHY, "levels of joints")?;
        let given = self.words.name()?;
        cx.check_name(&given, FilePlace::Line(self.words.line));
        let name = self.names.unique(if given.is_empty() { "joint" } else { &given });
        if name != given {
            cx.note(format!("a joint has no name of its own, and is called {}", quoted(&name)));
        }
        let offset = Isometry3::from(self.words.offset()?);
        let rest = parent.map_or(offset, |parent| self.joints[parent].rest * offset);
        let transform = offset.into();
        self.scene.nodes.push(SceneNode { name: name.clone(), parent, transform, ..SceneNode::default() });
        parent.into_iter().for_each(|parent| self.scene.nodes[parent].children.push(index));
        let has_channels =
            self.words.all.next_if(|(_, word)| word.eq_ignore_ascii_case("CHANNELS")).is_some();
        let channels = Some(if has_channels { self.words.channels()? } else { Vec::new() });
        self.joints.push(Bone { name, parent, rest, end: None, node: index, channels });
        loop {
            match self.words.next()? {
                "}" => return Ok(()),
                word if word.eq_ignore_ascii_case("JOINT") => self.joint(Some(index), depth + 1, cx)?,
                word if word.eq_ignore_ascii_case("End") => {
                    self.words.name()?;
                    if self.joints[index].end.replace(self.words.offset()?).is_some() {
                        cx.note("of a joint's End Sites, only the last is used");
                    }
                    self.words.expect("}")?;
                }
                word => bail!("{} stands where `JOINT`, `End Site` or `}}` belongs", quoted(word)),
            }
        }
    }
}

fn read_header<'a>(rows: &mut impl Iterator<Item = (usize, &'a str)>, skeleton: &mut Skeleton) -> Faulty<()> {
    let mut field = |label: &str| {
        let (line, row) = rows.next().ok_or_else(|| Fault::malformed("it is cut short after MOTION"))?;
        let bare = |text: &str| String::from_iter(text.split_whitespace()).to_ascii_lowercase();
        let value = row.split_once(':').filter(|(key, _)| bare(key) == bare(label));
        let absent = || malformed!("{} stands where `{label}:` belongs", quoted(row.trim()));
        value.map(|(_, value)| (line, value.trim())).ok_or_else(absent).on_line(line)
    };
    let (line, frames) = field("Frames")?;
    let no_count = |_| malformed!("{} is not a count of frames", quoted(frames));
    skeleton.frames = frames.parse().map_err(no_count).on_line(line)?;
    within_limit(skeleton.frames.saturating_mul(skeleton.joints.len()), MAX_KEYS, KEYS).on_line(line)?;
    let (line, time) = field("Frame Time")?;
    skeleton.frame_time = number(time).on_line(line)?;
    check_frame_time(skeleton.frame_time, skeleton.frames).on_line(line)
}

fn check_frame_time(frame_time: f64, frames: usize) -> Faulty<()> {
    // A file of one pose often gives it no time.
    if FRAME_TIMES.contains(&frame_time) || (frames <= 1 && frame_time == 0.0) {
        return Ok(());
    }
    let (least, most) = FRAME_TIMES.into_inner();
    Err(malformed!("the frame time must be from {least} to {most} seconds"))
}

/// All the rows are frames, since those who add rows to a file often leave its count as it was.
fn read_frames<'a>(
    rows: &mut impl Iterator<Item = (usize, &'a str)>,
    skeleton: &mut Skeleton,
    cx: &mut ReadContext,
) -> Faulty<()> {
    let channels =
        Vec::from_iter(skeleton.joints.iter().map(|bone| bone.channels.as_deref().unwrap_or_default()));
    let columns: usize = channels.iter().map(|channels| channels.len()).sum();
    let mut curves = vec![(Vec::new(), Vec::new()); channels.len()];
    let (promised, mut held) = (skeleton.frames, 0);
    for (line, row) in rows.filter(|_| columns > 0) {
        let values = within_limit((held + 1) * channels.len(), MAX_KEYS, KEYS)
            .and_then(|()| check_frame_time(skeleton.frame_time, held + 1))
            .and_then(|()| values(row, columns))
            .on_line(line);
        let Some(values) = (if held < promised { Some(values?) } else { cx.or_refuse(values) }) else {
            break;
        };
        let mut values = values.into_iter();
        held += 1;
        for ((channels, node), (places, turns)) in channels.iter().zip(&skeleton.scene.nodes).zip(&mut curves)
        {
            let (mut place, mut turn) = (node.transform.translation, UnitQuaternion::identity());
            for (channel, value) in channels.iter().zip(&mut values) {
                match *channel {
                    BvhChannel::Position(axis) => place[axis] = value,
                    BvhChannel::Rotation(axis) => {
                        turn *= UnitQuaternion::from_axis_angle(&Vector3::ith_axis(axis), value.to_radians());
                    }
                }
            }
            places.extend(channels.iter().any(|it| matches!(it, BvhChannel::Position(_))).then_some(place));
            turns.push(turn.coords);
        }
    }
    if held < promised && columns > 0 {
        bail!("it is cut short: it promises {promised} frames, and holds {held}");
    }
    if held > promised {
        cx.note(format!("it says that it has {promised} frames, and has {held}: all are read"));
        skeleton.frames = held;
    }
    for (node, (places, turns)) in skeleton.scene.nodes.iter_mut().zip(curves) {
        node.keyframes.translation = curve(places, skeleton.frame_time);
        node.keyframes.rotation = curve(turns, skeleton.frame_time);
    }
    Ok(())
}

fn values(row: &str, columns: usize) -> Faulty<Vec<f64>> {
    let count = row.split_whitespace().count();
    ensure!(count == columns, "a frame has {count} values, and the joints have {columns} channels");
    row.split_whitespace().map(|word| coordinate(number(word)?)).collect()
}

fn curve<const N: usize>(values: Vec<nalgebra::SVector<f64, N>>, frame_time: f64) -> Option<Arc<Curve<N>>> {
    let times = (0..values.len()).map(|frame| frame as f64 * frame_time).collect();
    (!values.is_empty()).then(|| Arc::new(Curve::linear(times, values)))
}
