//! Wavefront OBJ.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::ReadContext;
use super::mtl::{FaceMaterial, Libraries};
use super::polygons::{CornerLook, Polygons};
use super::text::{self, split_keyword, words};
use crate::error::{Fault, Faulty, Locate, within_limit};
use crate::{FilePlace, Mesh, scene::MAX_NODES};

/// Statements that do not bear on shape or looks.
const HARMLESS: [&str; 7] = ["vp", "s", "mg", "lod", "usemap", "maplib", "end"];

/// Reads the file's objects by name, or its groups if it names no objects.
pub fn read(bytes: &[u8], cx: &mut ReadContext) -> Faulty<Vec<(String, Mesh)>> {
    let (text, _) = text::decode(bytes);
    let mut reader = ObjReader::default();
    let mut lines = text::lines(&text).peekable();
    while let Some((number, line)) = lines.next() {
        let mut line = Cow::Borrowed(line);
        while let Some(next) = lines.next_if(|_| is_continued(&line)) {
            let joined = line.to_mut();
            joined.truncate(joined.trim_end().len() - 1);
            joined.extend([" ", next.1]);
        }
        reader.line = number;
        reader.may_be_cut = lines.peek().is_none() && !text.ends_with(['\n', '\r']);
        reader.statement(&line, cx).on_line(number)?;
    }
    reader.finish()
}

/// Whether it is `v` or `f` with something that is not a letter stuck to it.
fn is_mistyped(word: &str) -> bool {
    matches!(word.trim_matches(|c: char| !c.is_alphabetic()), "v" | "f")
        && !word.starts_with(['/', ';', '!', '$'])
}

fn is_continued(line: &str) -> bool {
    line.trim_end().ends_with('\\') && !line.trim_start().starts_with('#')
}

#[derive(Default)]
struct ObjReader {
    polygons: Polygons,
    /// Each name, with the number of faces before it.
    objects: Vec<(String, usize)>,
    groups: Vec<(String, usize)>,
    libraries: Libraries,
    material: FaceMaterial,
    /// The highest vertex that a face names, and where. A face may come before its vertices.
    highest: (u32, usize),
    corners: Vec<u32>,
    looks: Vec<CornerLook>,
    line: usize,
    /// Whether this is the last line, and has no line break.
    may_be_cut: bool,
}

impl ObjReader {
    fn statement(&mut self, line: &str, cx: &mut ReadContext) -> Faulty<()> {
        let (keyword, rest) = split_keyword(line);
        if matches!(&*keyword, "o" | "g") {
            cx.check_name(rest, FilePlace::Line(self.line));
        }
        match &*keyword {
            "v" => self.vertex(rest)?,
            "vt" => {
                let [right, up] = lenient(rest);
                self.polygons.uvs.push([right as f32, 1.0 - up as f32]);
            }
            "vn" => self.polygons.normals.push(Mesh::unit_normal(lenient::<3>(rest).into())),
            "f" | "fo" => self.face(rest, cx)?,
            "o" => self.objects.push((rest.into(), self.polygons.face_count())),
            "g" => self.groups.push((rest.into(), self.polygons.face_count())),
            "usemtl" => self.material = self.libraries.material(rest, cx),
            "mtllib" => self.libraries.read(rest, cx),
            "l" | "p" | "curv" | "curv2" => cx.note("lines or points were ignored"),
            "surf" => cx.refuse(
                Fault::unsupported("a free-form surface cannot be read: convert it to polygons")
                    .on_line(self.line),
            ),
            "cstype" | "deg" | "parm" | "trim" | "hole" => {}
            word if word.is_empty() || word.starts_with('#') || HARMLESS.contains(&word) => {}
            word if word.contains(char::is_control) => bail!("this is not the text of an OBJ file"),
            // To skip a vertex that is mistyped would shift all that follow it.
            word if text::is_garbled(word) || is_mistyped(word) => cx.refuse(
                malformed!("{} is no statement of an OBJ file", text::quoted(word)).on_line(self.line),
            ),
            word => cx.note(format!("the statement {} was ignored", text::quoted(word))),
        }
        Ok(())
    }

    /// A position, then perhaps a weight, a colour, or a colour and its opacity.
    fn vertex(&mut self, rest: &str) -> Faulty<()> {
        let (mut values, mut count) = ([0.0; 6], 0);
        for (value, word) in values.iter_mut().zip(words(rest)) {
            *value = text::number(word)?;
            count += 1;
        }
        ensure!(count >= 3, "a vertex needs three coordinates, and this has {count}");
        let [x, y, z, color @ ..] = values;
        let scale = if color.iter().any(|&c| c > 1.5) { 1.0 } else { 255.0 };
        self.polygons.add_vertex([x, y, z], (count == 6).then(|| color.map(|c| (c * scale).round() as u8)))
    }

    fn face(&mut self, rest: &str, cx: &mut ReadContext) -> Faulty<()> {
        self.corners.clear();
        self.looks.clear();
        for word in words(rest) {
            let mut indices = word.split('/');
            let Some(vertex) = index_of(indices.next(), self.polygons.vertices.len()) else {
                bail!("the corner {} names no vertex: they count from 1, or back from -1", text::quoted(word))
            };
            if vertex >= self.highest.0 {
                self.highest = (vertex, self.line);
            }
            self.corners.push(vertex);
            let uv = index_of(indices.next(), self.polygons.uvs.len());
            self.looks.push(CornerLook { uv, normal: index_of(indices.next(), self.polygons.normals.len()) });
        }
        match self.corners.len() {
            3.. => {
                self.polygons.add_face(&self.corners, self.material.color)?;
                self.polygons.dress_face(&self.looks, self.material.textured.clone());
            }
            _ if self.may_be_cut => bail!("the file ends in the middle of a face"),
            _ => cx.note("a face of fewer than three corners was ignored"),
        }
        Ok(())
    }

    fn finish(self) -> Faulty<Vec<(String, Mesh)>> {
        let (faces, vertices) = (self.polygons.face_count(), self.polygons.vertices.len());
        if faces == 0 {
            return Err(super::no_faces());
        }
        if self.highest.0 as usize >= vertices {
            let (vertex, line) = (u64::from(self.highest.0) + 1, self.highest.1);
            return Err(
                malformed!("a face uses vertex {vertex}, but there are only {vertices}").on_line(line)
            );
        }
        let mut starts = if self.objects.is_empty() { self.groups } else { self.objects };
        starts.insert(0, (String::new(), 0));
        let ends = starts.iter().skip(1).map(|(_, start)| *start).chain([faces]);
        // A name may come up again, to go on with the same part.
        let (mut order, mut runs) = (Vec::new(), BTreeMap::<&str, Vec<_>>::new());
        for ((name, start), end) in starts.iter().zip(ends).filter(|((_, start), end)| start < end) {
            order.extend((!runs.contains_key(name.as_str())).then_some(name.as_str()));
            runs.entry(name).or_default().push(*start..end);
        }
        within_limit(order.len(), MAX_NODES, "objects")?;
        let mut scratch = vec![u32::MAX; vertices];
        let part = |name: &str| {
            let faces = runs[name].iter().cloned().flatten();
            Ok((name.into(), self.polygons.triangulate_some(faces, &mut scratch)?))
        };
        order.into_iter().map(part).collect()
    }
}

/// The index that a corner gives to one of a list that has `count` so far.
fn index_of(word: Option<&str>, count: usize) -> Option<u32> {
    match word?.parse::<i64>().ok()? {
        back @ ..0 => u32::try_from(count as i64 + back).ok(),
        number => u32::try_from(number - 1).ok(),
    }
}

/// The first numbers of a statement that bears only on looks. One that is damaged counts as 0.
fn lenient<const N: usize>(rest: &str) -> [f64; N] {
    let mut numbers = words(rest).map(|word| text::number(word).ok().filter(|it| (*it as f32).is_finite()));
    [(); N].map(|()| numbers.next().flatten().unwrap_or(0.0))
}
