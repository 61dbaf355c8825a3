//! Stanford PLY: text, or binary of either byte order.

use std::iter::Peekable;
use std::str::SplitWhitespace;

use super::polygons::Polygons;
use super::scalar::Scalar;
use super::{ReadContext, is_padding, text};
use crate::error::{Fault, Faulty, Locate};
use crate::{Color, FilePlace, Mesh};

/// No header is longer. What follows it may be binary, and is not worth decoding.
const HEADER_BYTES: usize = 1 << 20;

pub fn read(bytes: &[u8], cx: &mut ReadContext) -> Faulty<Mesh> {
    let (start, _) = text::decode(&bytes[..bytes.len().min(HEADER_BYTES)]);
    let (header, rest) = split_header(start.as_bytes())?;
    let (header, body) = (PlyHeader::parse(&start[..header.len()])?, start.len() - rest.len());
    match header.encoding {
        Encoding::Text => {
            let ((text, _), first) = (text::decode(bytes), header.lines);
            let lines =
                text::lines(text.get(body..).unwrap_or("")).map(|(number, line)| (first + number, line));
            let words = "".split_whitespace().peekable();
            read_body(&header, &mut TextValues { lines, words, line: first }, cx)
        }
        Encoding::Binary { big_endian } => {
            read_body(&header, &mut BinaryValues { rest: split_header(bytes)?.1, big_endian }, cx)
        }
    }
}

fn split_header(bytes: &[u8]) -> Faulty<(&[u8], &[u8])> {
    const END: &[u8] = b"end_header";
    let starts_line =
        |at: usize| matches!(bytes[..at].iter().rfind(|b| !b" \t".contains(b)), Some(b'\n' | b'\r'));
    let is_end = |(at, word): (usize, &[u8])| word.eq_ignore_ascii_case(END) && starts_line(at);
    let Some(at) = bytes.windows(END.len()).enumerate().position(is_end) else {
        bail!("it has no `end_header`: it is cut short, or is not PLY")
    };
    let (header, rest) = (&bytes[..at], &bytes[at + END.len()..]);
    let rest = &rest[rest.iter().take_while(|byte| b" \t".contains(byte)).count()..];
    // Exactly one line break, since binary data may start with a byte that looks like another.
    let crlf = rest.strip_prefix(b"\r\n").filter(|_| header.contains(&b'\n'));
    Ok((header, crlf.or(rest.get(1..)).unwrap_or(rest)))
}

#[derive(Clone, Copy)]
enum Encoding {
    Text,
    Binary { big_endian: bool },
}

struct PlyHeader {
    encoding: Encoding,
    elements: Vec<PlyElement>,
    lines: usize,
}

struct PlyElement {
    name: String,
    count: usize,
    properties: Vec<Property>,
}

struct Property {
    name: String,
    scalar: Scalar,
    /// For a list, the kind of its length.
    length: Option<Scalar>,
}

impl PlyHeader {
    fn parse(header: &str) -> Faulty<Self> {
        let header = header.to_ascii_lowercase();
        ensure!(header.trim_start().starts_with("ply"), "it does not start with `ply`");
        let (mut encoding, mut elements, mut lines) = (None, Vec::<PlyElement>::new(), 1);
        for (number, line) in text::lines(&header) {
            lines = number + 1;
            let bad = |cause: &str| malformed!("{} {cause}", text::quoted(line)).on_line(number);
            let scalar =
                |name: &str| scalar_named(name).ok_or_else(|| bad("names an unknown kind of number"));
            let property = match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["format", name, ..] => {
                    encoding = Some(match name {
                        "ascii" => Encoding::Text,
                        "binary_little_endian" => Encoding::Binary { big_endian: false },
                        "binary_big_endian" => Encoding::Binary { big_endian: true },
                        _ => return Err(bad("names an unknown encoding")),
                    });
                    continue;
                }
                ["element", name, count] => {
                    let count = count.parse().map_err(|_| bad("does not end in a count"))?;
                    elements.push(PlyElement { name: name.into(), count, properties: Vec::new() });
                    continue;
                }
                ["property", "list", length, kind, name] => {
                    Property { name: name.into(), scalar: scalar(kind)?, length: Some(scalar(length)?) }
                }
                ["property", kind, name] => {
                    Property { name: name.into(), scalar: scalar(kind)?, length: None }
                }
                ["format" | "element" | "property", ..] => return Err(bad("has the wrong number of words")),
                // Comments, with or without their keyword.
                _ => continue,
            };
            elements.last_mut().ok_or_else(|| bad("comes before any element"))?.properties.push(property);
        }
        let Some(encoding) = encoding else { bail!("its header has no `format`") };
        Ok(Self { encoding, elements, lines })
    }
}

fn scalar_named(name: &str) -> Option<Scalar> {
    Some(match name {
        "char" | "int8" => Scalar::I8,
        "uchar" | "uint8" => Scalar::U8,
        "short" | "int16" => Scalar::I16,
        "ushort" | "uint16" => Scalar::U16,
        "int" | "int32" => Scalar::I32,
        "uint" | "uint32" => Scalar::U32,
        "float" | "float32" => Scalar::F32,
        "double" | "float64" => Scalar::F64,
        _ => return None,
    })
}

/// Where in a row of an element the values of interest are.
struct RowLayout<'a> {
    element: &'a PlyElement,
    position: Option<[usize; 3]>,
    color: Option<[usize; 3]>,
    corners: Option<usize>,
}

impl<'a> RowLayout<'a> {
    fn of(element: &'a PlyElement) -> Self {
        let find = |name: &str, list: bool| {
            element.properties.iter().position(|p| p.name == name && p.length.is_some() == list)
        };
        let three = |[a, b, c]: [&str; 3]| Some([find(a, false)?, find(b, false)?, find(c, false)?]);
        let colors =
            [["red", "green", "blue"], ["diffuse_red", "diffuse_green", "diffuse_blue"], ["r", "g", "b"]];
        Self {
            element,
            position: three(["x", "y", "z"]),
            color: colors.into_iter().find_map(three),
            corners: find("vertex_indices", true).or(find("vertex_index", true)),
        }
    }

    /// Fills `row` with the single values, and `corners` with the list of vertices.
    fn read_row(&self, values: &mut impl Values, row: &mut [f64], corners: &mut Vec<f64>) -> Faulty<()> {
        corners.clear();
        for (index, property) in self.element.properties.iter().enumerate() {
            row[index] = values.next(property.length.unwrap_or(property.scalar))?;
            if property.length.is_some() {
                let length = row[index];
                ensure!(length >= 0.0 && length.fract() == 0.0, "a list cannot have {length} entries");
                for _ in 0..row[index] as usize {
                    let value = values.next(property.scalar)?;
                    corners.extend((self.corners == Some(index)).then_some(value));
                }
            }
        }
        values.end_row()
    }

    fn color(&self, row: &[f64]) -> Option<Color> {
        let channel = |index: usize| match self.element.properties[index].scalar {
            Scalar::F32 | Scalar::F64 if row[index] <= 1.0 => row[index] * 255.0,
            Scalar::U16 => row[index] / 257.0,
            _ => row[index],
        };
        Some(self.color?.map(|index| channel(index).round() as u8))
    }
}

fn read_body(header: &PlyHeader, values: &mut impl Values, cx: &mut ReadContext) -> Faulty<Mesh> {
    let vertices = header.elements.iter().filter(|element| element.name == "vertex");
    let vertices = vertices.fold(0, |sum: usize, element| sum.saturating_add(element.count));
    let mut builder = MeshBuilder { vertices, ..MeshBuilder::default() };
    for element in header.elements.iter().filter(|element| element.count > 0) {
        let layout = RowLayout::of(element);
        let lacks = |what: &str| Err(malformed!("its `{}` element has no {what}", element.name));
        match element.name.as_str() {
            "vertex" if layout.position.is_none() => return lacks("x, y and z"),
            "face" | "tristrips" if layout.corners.is_none() => return lacks("list of `vertex_indices`"),
            "vertex" | "face" | "tristrips" => {}
            _ if element.properties.is_empty() => continue,
            name => cx.note(format!("the element {} was ignored", text::quoted(name))),
        }
        for index in 0..element.count {
            builder.read(&layout, index, values, cx)?;
        }
    }
    // Those who add faces to a file often leave its count as it was. Only the last element can go on past its count.
    let last = header.elements.iter().rfind(|element| element.count > 0 || element.name == "face");
    if let Some(layout) = last.filter(|element| element.name == "face").map(RowLayout::of)
        && layout.corners.is_some()
    {
        let (promised, mut held) = (layout.element.count, layout.element.count);
        while values.has_more() {
            let face = builder.read(&layout, held, values, cx);
            let Some(()) = cx.or_refuse(face) else { break };
            held += 1;
        }
        if held > promised {
            cx.note(format!("it says that it has {promised} faces, and has {held}: all are read"));
        }
    } else if values.has_more() {
        cx.refuse(Fault::malformed(
            "it holds more than its header says: put the counts of its elements right",
        ));
    }
    builder.polygons.triangulate()
}

#[derive(Default)]
struct MeshBuilder {
    polygons: Polygons,
    /// The header's count of vertices, since faces may come first.
    vertices: usize,
    corners: Vec<u32>,
    /// Kept from row to row, to save allocating.
    buffers: [Vec<f64>; 2],
}

impl MeshBuilder {
    /// Reads and adds one row of an element.
    fn read(
        &mut self,
        layout: &RowLayout,
        index: usize,
        values: &mut impl Values,
        cx: &mut ReadContext,
    ) -> Faulty<()> {
        let (element, [mut row, mut corners]) = (layout.element, std::mem::take(&mut self.buffers));
        row.resize(element.properties.len(), 0.0);
        let done = layout.read_row(values, &mut row, &mut corners);
        let done = done.and_then(|()| self.add(layout, &row, &corners, cx));
        self.buffers = [row, corners];
        let item = || FilePlace::Item(format!("{} {} of {}", element.name, index + 1, element.count));
        done.at(|| values.line().map_or_else(item, FilePlace::Line))
    }

    fn add(&mut self, layout: &RowLayout, row: &[f64], corners: &[f64], cx: &mut ReadContext) -> Faulty<()> {
        let color = layout.color(row);
        match (layout.element.name.as_str(), layout.position) {
            ("vertex", Some(position)) => {
                self.polygons.add_vertex(position.map(|index| row[index]), color)?
            }
            ("face", _) if corners.len() < 3 => cx.note("a face of fewer than three corners was ignored"),
            ("face", _) => self.add_face(corners, color)?,
            ("tristrips", _) => {
                for strip in corners.split(|&corner| corner == -1.0) {
                    for (index, &[a, b, c]) in strip.array_windows().enumerate() {
                        self.add_face(&if index % 2 == 0 { [a, b, c] } else { [b, a, c] }, color)?;
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn add_face(&mut self, corners: &[f64], color: Option<Color>) -> Faulty<()> {
        self.corners.clear();
        for &corner in corners {
            let count = self.vertices;
            let exists = f64::from(corner as u32) == corner && (corner as usize) < count;
            ensure!(exists, "a face uses vertex {corner}, but there are {count}, counted from 0");
            self.corners.push(corner as u32);
        }
        self.polygons.add_face(&self.corners, color)
    }
}

/// The numbers of the body, in order.
trait Values {
    fn next(&mut self, scalar: Scalar) -> Faulty<f64>;
    fn end_row(&mut self) -> Faulty<()>;
    fn has_more(&mut self) -> bool;
    fn line(&self) -> Option<usize>;
}

fn cut_short() -> Fault {
    Fault::malformed("the file ends here, but its header promises more")
}

struct BinaryValues<'a> {
    rest: &'a [u8],
    big_endian: bool,
}

impl Values for BinaryValues<'_> {
    fn next(&mut self, scalar: Scalar) -> Faulty<f64> {
        let bytes = self.rest.split_off(..scalar.bytes()).ok_or_else(cut_short)?;
        if !self.big_endian {
            return scalar.read(bytes).ok_or_else(cut_short);
        }
        let mut reversed = [0; 8];
        reversed.iter_mut().zip(bytes.iter().rev()).for_each(|(to, from)| *to = *from);
        scalar.read(&reversed).ok_or_else(cut_short)
    }

    fn end_row(&mut self) -> Faulty<()> {
        Ok(())
    }

    fn has_more(&mut self) -> bool {
        !is_padding(self.rest)
    }

    fn line(&self) -> Option<usize> {
        None
    }
}

struct TextValues<'a, L> {
    lines: L,
    words: Peekable<SplitWhitespace<'a>>,
    line: usize,
}

impl<'a, L: Iterator<Item = (usize, &'a str)>> Values for TextValues<'a, L> {
    fn next(&mut self, _: Scalar) -> Faulty<f64> {
        text::number(self.has_more().then(|| self.words.next()).flatten().ok_or_else(cut_short)?)
    }

    /// Without this check, one value too many or too few would shift all that follow.
    fn end_row(&mut self) -> Faulty<()> {
        let is_whole = self.words.next().is_none();
        ensure!(is_whole, "the values up to here do not match the header's counts and properties");
        Ok(())
    }

    fn has_more(&mut self) -> bool {
        while self.words.peek().is_none() {
            let Some((number, line)) = self.lines.next() else { return false };
            (self.line, self.words) = (number, line.split_whitespace().peekable());
        }
        true
    }

    fn line(&self) -> Option<usize> {
        Some(self.line)
    }
}
