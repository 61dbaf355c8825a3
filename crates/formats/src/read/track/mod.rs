//! Tracks: the measured motion of one body, as CSV.

mod columns;
mod sheet;

use nalgebra::{Quaternion, UnitQuaternion, Vector3, Vector4};

use self::columns::{Columns, Field};
use self::sheet::{Decimals, SEPARATORS, is_blank};
use super::text::{decode, quoted};
use crate::error::{Fault, Faulty, within_limit};
use crate::{Files, Place, Result, Space, Unit, Warning};

/// Of the body that is read.
pub const MAX_TRACK_ROWS: usize = 100_000;
const MAX_BYTES: usize = 200_000_000;
/// How many rows of titles may come before the headings.
const MOST_TITLES: usize = 100;
/// Of any measurement, in metres, radians and seconds.
const LARGEST: f64 = 1e7;
/// The least time between rows, and the most from the first to the last, in seconds.
const SPAN: [f64; 2] = [1e-6, 1e6];

/// What a track's file does not say itself.
#[derive(Clone, Debug, Default)]
pub struct TrackOptions {
    /// A unit in a column's heading comes before this one.
    pub space: Space,
    /// For a file that has frames and no times.
    pub fps: Option<f64>,
    /// Which body to read, if the file has several.
    pub body: Option<String>,
}

/// A measured motion. It is in metres, seconds and radians, with Y up.
#[derive(Clone, Debug)]
pub struct Measured {
    /// From the file's `body` column.
    pub body: Option<String>,
    /// At least two, in order of time.
    pub rows: Vec<Reading>,
}

/// One row. Whatever it leaves blank was not measured.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    pub time: f64,
    pub frame: Option<f64>,
    pub position: Option<Vector3<f64>>,
    pub rotation: Option<UnitQuaternion<f64>>,
    pub velocity: Option<Vector3<f64>>,
    /// About the world's axes.
    pub spin: Option<Vector3<f64>>,
    /// Spin about the body's own axes.
    pub gyro: Option<Vector3<f64>>,
}

impl Reading {
    /// Whether it holds nothing but its time.
    pub fn is_blank(&self) -> bool {
        *self == Self { time: self.time, frame: self.frame, ..Self::default() }
    }
}

pub fn read_track(
    files: &mut Files,
    path: &str,
    options: &TrackOptions,
    warnings: &mut Vec<Warning>,
) -> Result<Measured> {
    let mut notes = Vec::new();
    let measured = read(&files.read(path)?, options, &mut notes).map_err(|fault| fault.in_file(path))?;
    warnings.extend(notes.into_iter().map(|message| Warning { file: path.into(), message }));
    Ok(measured)
}

fn read(bytes: &[u8], options: &TrackOptions, notes: &mut Vec<String>) -> Faulty<Measured> {
    within_limit(bytes.len(), MAX_BYTES, "bytes")?;
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(Fault::unsupported("it is a workbook: save it as CSV"));
    }
    let text = decode(bytes);
    let (separator, line, mut headings) = find_headings(&text)?;
    // NumPy writes the headings as a comment.
    headings.retain(|heading| separator != ' ' || heading != "#");
    let mut columns = Columns::new(&headings).map_err(|fault| fault.at(Place::Line(line)))?;
    let has_times = columns.has(Field::Time) || columns.has(Field::Frame) && options.fps.is_some();
    if !has_times {
        let advice =
            if columns.has(Field::Frame) { ": add one, or give the `fps` of its frames" } else { "" };
        return Err(Fault::malformed(format!("there is no `time` column{advice}")).at(Place::Line(line)));
    }
    let is_data = |(at, cells): &(usize, Vec<String>)| {
        *at > line && *cells != headings && !sheet::is_comment(&cells[0])
    };
    let mut rows = sheet::rows(&text, separator).filter(is_data).peekable();
    if let Some((line, cells)) = rows.peek()
        && columns.take_units(cells).map_err(|fault| fault.at(Place::Line(*line)))?
    {
        rows.next();
    }
    let (body, rows) = of_one_body(rows, &columns, options.body.as_deref())?;

    let mut reader = Reader { columns, options, decimals: Decimals::default(), partial: Vec::new() };
    for column in reader.columns.0.iter().filter(|column| column.field != Field::Body) {
        rows.iter().filter_map(|row| row.1.get(column.index)).for_each(|cell| reader.decimals.note(cell));
    }
    let mut readings = Vec::new();
    for (line, cells) in &rows {
        let reading = match cells.iter().skip(headings.len()).any(|cell| !cell.is_empty()) {
            true => Err(Fault::malformed(
                "this row has more cells than there are headings: with decimal commas, part cells by semicolons",
            )),
            false => reader.reading(*line, cells),
        };
        readings.extend(reading.map_err(|fault| fault.at(Place::Line(*line)))?.map(|it| (*line, it)));
    }
    if let Some(first) = reader.partial.first() {
        let count = reader.partial.len();
        notes.push(format!("vectors that are partly blank were left out: {count}, from line {first} on"));
    }
    Ok(Measured { body, rows: in_order(readings)? })
}

/// The separator, line and cells of the first row that has the most headings.
fn find_headings(text: &str) -> Faulty<(char, usize, Vec<String>)> {
    let rows = SEPARATORS.into_iter().flat_map(|separator| {
        sheet::rows(text, separator).take(MOST_TITLES).map(move |(line, cells)| (separator, line, cells))
    });
    // Words of a title may look like headings, so spaces part cells only where nothing else does.
    let rows = rows.filter(|row| Columns::count(&row.2) >= 2);
    let best = rows.min_by_key(|row| (row.0 == ' ', std::cmp::Reverse(Columns::count(&row.2))));
    best.ok_or_else(|| match text.trim().is_empty() {
        true => Fault::malformed("it is empty"),
        false => {
            Fault::malformed("no row names the columns: head them `time,x,y,z`, and perhaps `qx,qy,qz,qw`")
        }
    })
}

type Row = (usize, Vec<String>);

/// The rows of the `wanted` body, or of the only one, and its name.
fn of_one_body(
    rows: impl Iterator<Item = Row>,
    columns: &Columns,
    wanted: Option<&str>,
) -> Faulty<(Option<String>, Vec<Row>)> {
    let column = columns.of(Field::Body).next().map(|column| column.index);
    let (mut body, mut other, mut kept) = (wanted.map(String::from), None, Vec::new());
    for row in rows {
        let name = column.and_then(|at| row.1.get(at)).filter(|name| !name.is_empty());
        // An export puts an apostrophe before a name that looks like a formula.
        let is_guarded =
            |name: &&str| name.trim_start_matches('\'').trim_start().starts_with(['=', '+', '-', '@']);
        let name = name.map(|name| name.strip_prefix('\'').filter(is_guarded).unwrap_or(name));
        match name.filter(|name| body.get_or_insert_with(|| (*name).to_owned()) != name) {
            Some(name) => other = other.or_else(|| Some(quoted(name))),
            None => kept.push(row),
        }
        within_limit(kept.len(), MAX_TRACK_ROWS, "rows")?;
    }
    let name = quoted(body.as_deref().unwrap_or_default());
    match other {
        Some(other) if wanted.is_none() => Err(Fault::malformed(format!(
            "it has several bodies, such as {name} and {other}: choose a `body`"
        ))),
        Some(other) if kept.is_empty() => {
            Err(Fault::malformed(format!("it has no body {name}, but has {other}")))
        }
        _ => Ok((body, kept)),
    }
}

struct Reader<'a> {
    columns: Columns,
    options: &'a TrackOptions,
    decimals: Decimals,
    /// The line of each vector that is partly blank.
    partial: Vec<usize>,
}

impl Reader<'_> {
    /// There is none for a row whose known columns are all blank.
    fn reading(&mut self, line: usize, cells: &[String]) -> Faulty<Option<Reading>> {
        let Space { unit, up } = self.options.space;
        let (axes, degree) = (Space { unit: Unit::Metres, up }.to_standard(), 1f64.to_radians());
        let mut values = |field, factor| self.values(field, factor, line, cells);
        let (time, frame) =
            (values(Field::Time, 1.0)?.map(|it| it.x), values(Field::Frame, 1.0)?.map(|it| it.x));
        // Trackers write a quaternion of zeros where they have lost the body.
        let quaternion = values(Field::Quaternion, 1.0)?.filter(|it| it.norm() > 0.0);
        if let Some(length) = quaternion.map(|it| it.norm()).filter(|length| !(0.5..2.0).contains(length)) {
            return Err(Fault::malformed(format!("the quaternion has length {length:.3}, and not 1")));
        }
        let angles =
            values(Field::Angles, degree)?.map(|it| UnitQuaternion::from_euler_angles(it.x, it.y, it.z));
        let rotation = quaternion.map(Quaternion::from).or(angles.map(UnitQuaternion::into_inner));
        let mut vector = |field, factor| Faulty::Ok(values(field, factor)?.map(|it| axes * it.xyz()));
        let reading = Reading {
            time: 0.0,
            frame,
            position: vector(Field::Position, unit.metres())?,
            rotation: rotation
                .map(|q| UnitQuaternion::new_normalize(Quaternion::from_parts(q.w, axes * q.imag()))),
            velocity: vector(Field::Velocity, unit.metres())?,
            spin: vector(Field::Spin, degree)?,
            gyro: vector(Field::Gyro, degree)?,
        };
        let by_frame = || Some(frame? / self.options.fps?).filter(|_| !self.columns.has(Field::Time));
        match time.or_else(by_frame) {
            Some(time) => Ok(Some(Reading { time, ..reading })),
            None if reading.is_blank() => Ok(None),
            None => Err(Fault::malformed("this row has no time")),
        }
    }

    /// The numbers of a field, if none is blank. `factor` converts those whose unit is not stated.
    fn values(
        &mut self,
        field: Field,
        factor: f64,
        line: usize,
        cells: &[String],
    ) -> Faulty<Option<Vector4<f64>>> {
        let (mut values, mut given) = (Vector4::zeros(), 0);
        for column in self.columns.of(field) {
            let Some(cell) = cells.get(column.index).filter(|cell| !is_blank(cell)) else { continue };
            let in_column = |fault: Fault| {
                Fault::malformed(format!(
                    "in column `{}`, {}",
                    field.heading(column.axis),
                    fault.into_cause()
                ))
            };
            let value = self.decimals.number(cell).map_err(in_column)? * column.factor.unwrap_or(factor);
            if value.abs() > LARGEST && field != Field::Time {
                return Err(in_column(Fault::malformed(format!("{} is too large", quoted(cell)))));
            }
            (values[column.axis], given) = (value, given + 1);
        }
        let is_whole = given == self.columns.of(field).count();
        self.partial.extend((given > 0 && !is_whole).then_some(line));
        Ok((given > 0 && is_whole).then_some(values))
    }
}

/// Sorted by time, without rows that merely repeat another.
fn in_order(mut readings: Vec<(usize, Reading)>) -> Faulty<Vec<Reading>> {
    readings.sort_by(|a, b| a.1.time.total_cmp(&b.1.time));
    readings.dedup_by_key(|it| it.1);
    for [(other, before), (line, after)] in readings.array_windows() {
        let fault = match after.time - before.time {
            gap if gap < SPAN[0] => format!("this row has the time of line {other}, and other values"),
            _ if (..=SPAN[1]).contains(&(after.time - readings[0].1.time)) => continue,
            _ => format!(
                "this row is over {} s after the first: head the column `time (ms)` if need be",
                SPAN[1]
            ),
        };
        return Err(Fault::malformed(fault).at(Place::Line(*line)));
    }
    if readings.iter().filter(|it| !it.1.is_blank()).count() < 2 {
        return Err(Fault::malformed(
            "it needs two rows or more that have a position, rotation, velocity or spin",
        ));
    }
    Ok(readings.into_iter().map(|it| it.1).collect())
}
