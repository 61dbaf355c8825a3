//! A file as FBX has it: a flat list of objects, the connections between them, and the settings.

use std::collections::BTreeMap;

use super::property::{choice, integer, number, properties, text, time};
use super::record::{self, CREATION_TIME, FILE_ID, FbxRecord, VERSION};
use crate::error::Faulty;
use crate::{Animation, Space, Timeline, UpAxis};

/// FBX's unit of time.
const TICKS_A_SECOND: f64 = 46_186_158_000.0;

/// The rates that FBX has a number for. Any other is custom, which Maya and Unreal may round.
const TIME_MODES: [(f64, i32); 14] = [
    (120.0, 1),
    (100.0, 2),
    (60.0, 3),
    (50.0, 4),
    (48.0, 5),
    (30.0, 6),
    (30.0 / 1.001, 9),
    (25.0, 10),
    (24.0, 11),
    (1000.0, 12),
    (24.0 / 1.001, 13),
    (96.0, 15),
    (72.0, 16),
    (60.0 / 1.001, 17),
];
const CUSTOM_TIME_MODE: i32 = 14;

pub type ObjectId = i64;

/// The parent of the topmost models.
pub const ROOT: ObjectId = 0;

#[derive(Default)]
pub struct FbxDocument {
    objects: Vec<FbxRecord>,
    connections: Vec<FbxRecord>,
}

/// The time of a key. Frame 0 is at time 0.
pub fn ticks(timeline: &Timeline, key: usize) -> i64 {
    (timeline.frame(key) * (TICKS_A_SECOND / timeline.fps)).round() as i64
}

/// The times of the first key and the last.
pub fn span(timeline: &Timeline) -> [i64; 2] {
    [0, timeline.keys() - 1].map(|key| ticks(timeline, key))
}

/// A name with its class, as the binary format joins them.
pub fn qualified(name: &str, class: &str) -> String {
    format!("{}\0\u{1}{class}", name.replace('\0', " "))
}

impl FbxDocument {
    /// `kinds` has its record's name, its class and its subclass.
    pub fn add(
        &mut self,
        kinds: [&'static str; 3],
        name: &str,
        children: impl IntoIterator<Item = FbxRecord>,
    ) -> ObjectId {
        // Clear of the root's id and the document's.
        let ([kind, class, subclass], id) = (kinds, 1000 + self.objects.len() as ObjectId);
        self.objects.push(record!(kind, id, qualified(name, class), subclass).with(children));
        id
    }

    pub fn connect(&mut self, child: ObjectId, parent: ObjectId) {
        self.connections.push(record!("C", "OO", child, parent));
    }

    /// Makes one object feed a property of another.
    pub fn feed(&mut self, source: ObjectId, owner: ObjectId, property: &str) {
        self.connections.push(record!("C", "OP", source, owner, property));
    }

    /// There must be at least one clip.
    pub fn into_bytes(self, clips: &[Animation], space: Space) -> Faulty<Vec<u8>> {
        let creator = concat!("manyworlds ", env!("CARGO_PKG_VERSION"));
        let (active, definitions) = (clips[0].name.as_str(), self.definitions());
        let sources = [record!("P", "SourceObject", "object", "", ""), text("ActiveAnimStackName", active)];
        let document = record!("Document", 1_i64, "Scene", "Scene")
            .with([properties(sources), record!("RootNode", ROOT)]);
        record::to_bytes([
            header(creator),
            record!("FileId", &FILE_ID[..]),
            record!("CreationTime", CREATION_TIME),
            record!("Creator", creator),
            settings(clips, space),
            record!("Documents").with([record!("Count", 1), document]),
            record!("References"),
            definitions,
            record!("Objects").with(self.objects),
            record!("Connections").with(self.connections),
            record!("Takes").with([record!("Current", active)]).with(clips.iter().map(take)),
        ])
    }

    fn definitions(&self) -> FbxRecord {
        let mut counts = BTreeMap::from([("GlobalSettings", 1)]);
        self.objects.iter().for_each(|object| *counts.entry(object.name).or_insert(0) += 1);
        let all = [record!("Version", 100), record!("Count", counts.values().sum::<i32>())];
        let kinds = counts
            .into_iter()
            .map(|(kind, count)| record!("ObjectType", kind).with([record!("Count", count)]));
        record!("Definitions").with(all).with(kinds)
    }
}

/// With a fixed date, so that one take always gives the same bytes.
fn header(creator: &str) -> FbxRecord {
    let date = [("Version", 1000), ("Year", 1970), ("Month", 1), ("Day", 1), ("Hour", 10)];
    let date = date.into_iter().chain(["Minute", "Second", "Millisecond"].map(|part| (part, 0)));
    record!("FBXHeaderExtension").with([
        record!("FBXHeaderVersion", 1003),
        record!("FBXVersion", VERSION),
        record!("EncryptionType", 0),
        record!("CreationTimeStamp").with(date.map(|(part, value)| record!(part, value))),
        record!("Creator", creator),
    ])
}

fn settings(clips: &[Animation], space: Space) -> FbxRecord {
    let (fps, centimetres) = (clips[0].timeline.fps, 100.0 * space.unit.metres());
    let mode = TIME_MODES
        .into_iter()
        .find(|(rate, _)| (rate - fps).abs() < 1e-9 * fps)
        .map_or(CUSTOM_TIME_MODE, |it| it.1);
    let (up, front, front_sign) = if space.up == UpAxis::Y { (1, 2, 1) } else { (2, 1, -1) };
    let stop = clips.iter().map(|clip| span(&clip.timeline)[1]).max().unwrap_or_default();
    let settings = properties([
        integer("UpAxis", up),
        integer("UpAxisSign", 1),
        integer("FrontAxis", front),
        integer("FrontAxisSign", front_sign),
        integer("CoordAxis", 0),
        integer("CoordAxisSign", 1),
        integer("OriginalUpAxis", up),
        integer("OriginalUpAxisSign", 1),
        number("UnitScaleFactor", centimetres),
        number("OriginalUnitScaleFactor", centimetres),
        choice("TimeMode", mode),
        time("TimeSpanStart", span(&clips[0].timeline)[0]),
        time("TimeSpanStop", stop),
        number("CustomFrameRate", fps),
    ]);
    record!("GlobalSettings").with([record!("Version", 1000), settings])
}

/// The list of takes that an importer shows before it reads the rest.
fn take(clip: &Animation) -> FbxRecord {
    let [start, stop] = span(&clip.timeline);
    record!("Take", clip.name.as_str()).with([
        record!("FileName", format!("{}.tak", clip.name)),
        record!("LocalTime", start, stop),
        record!("ReferenceTime", start, stop),
    ])
}
