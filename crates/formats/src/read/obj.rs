//! Wavefront OBJ, and the colours of its material files.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::polygons::Polygons;
use super::{ReadContext, text};
use crate::error::{Fault, Faulty, Locate, within_limit};
use crate::{Color, FilePlace, Mesh, color_from_linear, composed, scene::MAX_NODES};

/// Statements that do not bear on shape or colour.
const HARMLESS: [&str; 9] = ["vt", "vn", "vp", "s", "mg", "lod", "usemap", "maplib", "end"];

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

/// The first word, in lower case, and the rest.
fn split_keyword(line: &str) -> (Cow<'_, str>, &str) {
    let line = line.trim();
    let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let has_capitals = keyword.bytes().any(|byte| byte.is_ascii_uppercase());
    (if has_capitals { keyword.to_ascii_lowercase().into() } else { keyword.into() }, rest.trim_start())
}

fn words(rest: &str) -> impl Iterator<Item = &str> {
    rest.split('#').next().unwrap_or("").split_whitespace()
}

#[derive(Default)]
struct ObjReader {
    polygons: Polygons,
    /// Each name, with the number of faces before it.
    objects: Vec<(String, usize)>,
    groups: Vec<(String, usize)>,
    materials: BTreeMap<String, Color>,
    libraries: Vec<String>,
    color: Option<Color>,
    /// The highest vertex that a face names, and where. A face may come before its vertices.
    highest: (u32, usize),
    corners: Vec<u32>,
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
            "f" | "fo" => self.face(rest, cx)?,
            "o" => self.objects.push((rest.into(), self.polygons.face_count())),
            "g" => self.groups.push((rest.into(), self.polygons.face_count())),
            "usemtl" => self.color = self.materials.get(&composed(rest)).copied(),
            "mtllib" => self.library(rest, cx),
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
        for word in words(rest) {
            let vertex = match word.split('/').next().unwrap_or("").parse::<i64>() {
                Ok(back @ ..0) => u32::try_from(self.polygons.vertices.len() as i64 + back).ok(),
                Ok(number) => u32::try_from(number - 1).ok(),
                Err(_) => None,
            };
            let Some(vertex) = vertex else {
                bail!("the corner {} names no vertex: they count from 1, or back from -1", text::quoted(word))
            };
            if vertex >= self.highest.0 {
                self.highest = (vertex, self.line);
            }
            self.corners.push(vertex);
        }
        match self.corners.len() {
            3.. => return self.polygons.add_face(&self.corners, self.color),
            _ if self.may_be_cut => bail!("the file ends in the middle of a face"),
            _ => cx.note("a face of fewer than three corners was ignored"),
        }
        Ok(())
    }

    /// The format parts several names with spaces, but most programs write one name, spaces and all.
    fn library(&mut self, rest: &str, cx: &mut ReadContext) {
        /// More than any model has. It bounds the reading of files.
        const MOST: usize = 64;
        let is_list = rest.split_whitespace().all(|name| name.to_ascii_lowercase().ends_with(".mtl"));
        let names = if is_list { rest.split_whitespace().collect() } else { vec![rest.trim_matches('"')] };
        for name in names {
            if self.libraries.len() >= MOST || self.libraries.iter().any(|seen| seen == name) {
                continue;
            }
            self.libraries.push(name.into());
            let has_materials = |bytes: &[u8]| text::decode(bytes).0.to_ascii_lowercase().contains("newmtl");
            match cx.files.read_referred(cx.path, name, has_materials) {
                Ok(bytes) => self.materials.extend(diffuse_colors(&text::decode(&bytes).0)),
                Err(error) => {
                    cx.note(format!("the colours of {} were left out: {}", text::quoted(name), error.cause))
                }
            }
        }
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

fn diffuse_colors(library: &str) -> Vec<(String, Color)> {
    let (mut colors, mut name) = (Vec::new(), "");
    for (keyword, rest) in text::lines(library).map(|(_, line)| split_keyword(line)) {
        if keyword == "newmtl" {
            name = rest;
        } else if keyword == "kd" {
            match words(rest).map_while(|word| text::number(word).ok()).collect::<Vec<_>>()[..] {
                [r, g, b, ..] => colors.push((composed(name), color_from_linear([r, g, b]))),
                [grey] => colors.push((composed(name), color_from_linear([grey; 3]))),
                _ => {}
            }
        }
    }
    colors
}
