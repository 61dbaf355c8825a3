//! STL, as text or binary.

use super::polygons::Polygons;
use super::{ReadContext, coordinate, is_padding, text};
use crate::error::{Fault, Faulty, Locate, within_limit};
use crate::{Color, MAX_TRIANGLES, Mesh};

const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;

pub fn read(bytes: &[u8], cx: &mut ReadContext) -> Faulty<Mesh> {
    let binary = bytes.split_first_chunk::<HEADER_BYTES>().map(|(header, facets)| {
        let [.., a, b, c, d] = *header;
        (header, u32::from_le_bytes([a, b, c, d]) as usize, facets)
    });
    // Many binary files start with "solid" too, so the length decides first.
    let fits = binary.is_some_and(|(_, count, facets)| facets.len() == count.saturating_mul(FACET_BYTES));
    match binary {
        Some((header, count, facets)) if fits || !is_text(bytes) => {
            read_binary(header, count, facets, cx)?.triangulate()
        }
        _ if is_text(bytes) => read_text(&text::decode(bytes).0, cx),
        _ => Err(Fault::malformed("it is too short for a binary STL file, and is not a text one")),
    }
}

fn is_text(bytes: &[u8]) -> bool {
    let start = text::decode(&bytes[..bytes.len().min(1024)]).0.to_ascii_lowercase();
    !start.trim_end_matches('\0').contains('\0') && (start.contains("facet") || start.contains("endsolid"))
}

fn read_binary(header: &[u8], promised: usize, facets: &[u8], cx: &mut ReadContext) -> Faulty<Polygons> {
    let (whole, _) = facets.as_chunks::<FACET_BYTES>();
    let Some(more) = whole.get(promised..) else {
        let held = whole.len();
        bail!("it promises {promised} triangles and holds {held}: it is cut short, or is not STL");
    };
    // A writer that streams or appends may never come back to put the count right.
    let more = &more[..more.iter().rposition(|facet| !is_padding(facet)).map_or(0, |last| last + 1)];
    let are_facets = is_padding(&facets[(promised + more.len()) * FACET_BYTES..])
        && more.iter().flat_map(corners).flatten().all(|value| coordinate(value).is_ok());
    let whole = &whole[..promised + if are_facets { more.len() } else { 0 }];
    within_limit(whole.len(), MAX_TRIANGLES, "triangles")?;
    if !are_facets && !more.is_empty() {
        cx.refuse(malformed!("it promises {promised} triangles, and what follows them is neither triangles nor padding: export it again"));
    } else if promised > 0 && whole.len() > promised {
        cx.note(format!("it says that it has {promised} triangles, and has {}: all are read", whole.len()));
    }
    let is_magics = header.windows(6).any(|word| word == b"COLOR=");
    let mut polygons = Polygons::default();
    for (index, facet) in whole.iter().enumerate() {
        for position in corners(facet) {
            polygons.add_vertex(position, None).in_item("triangle", index + 1)?;
        }
        let first = 3 * index as u32;
        let color = color(u16::from_le_bytes([facet[48], facet[49]]), is_magics);
        polygons.add_face(&[first, first + 1, first + 2], color)?;
    }
    Ok(polygons)
}

/// The first three numbers are a normal, which is often wrong, and is not needed.
fn corners(facet: &[u8; FACET_BYTES]) -> impl Iterator<Item = [f64; 3]> {
    let corners = facet.as_chunks::<4>().0[3..].as_chunks::<3>().0;
    corners.iter().map(|corner| corner.map(|number| f32::from_le_bytes(number).into()))
}

/// Five bits a channel. Materialise Magics and VisCAM disagree on their order, and on what the top bit means.
fn color(bits: u16, is_magics: bool) -> Option<Color> {
    let shifts = if is_magics { [0, 5, 10] } else { [10, 5, 0] };
    ((bits & 0x8000 == 0) == is_magics).then(|| shifts.map(|shift| ((bits >> shift & 31) * 255 / 31) as u8))
}

fn read_text(text: &str, cx: &mut ReadContext) -> Faulty<Mesh> {
    let mut reader = TextReader::default();
    for (number, line) in text::lines(text) {
        reader.line(line).on_line(number)?;
    }
    ensure!(!reader.in_facet, "it ends in the middle of a facet: it is cut short");
    let mesh = reader.polygons.triangulate()?;
    if reader.in_solid && !mesh.measure().closed {
        cx.refuse(Fault::malformed(
            "it is open and has no `endsolid`, so it seems cut short: if it is whole, add that line",
        ));
    }
    Ok(mesh)
}

#[derive(Default)]
struct TextReader {
    polygons: Polygons,
    corners: Vec<u32>,
    in_solid: bool,
    in_facet: bool,
}

impl TextReader {
    fn line(&mut self, line: &str) -> Faulty<()> {
        let mut words = line.split_whitespace();
        while let Some(word) = words.next() {
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
            if is("vertex") {
                let too_few = || Fault::malformed("a vertex needs three coordinates");
                let mut next = || text::number(words.next().ok_or_else(too_few)?);
                self.corners.push(self.polygons.vertices.len() as u32);
                self.polygons.add_vertex([next()?, next()?, next()?], None)?;
                self.in_facet = true;
            } else if is("endloop") || (is("endfacet") && self.in_facet) {
                ensure!(self.corners.len() >= 3, "a facet has only {} vertices", self.corners.len());
                self.polygons.add_face(&self.corners, None)?;
                self.corners.clear();
                self.in_facet = false;
            } else if is("facet") {
                ensure!(!self.in_facet, "a facet starts before the last one has ended");
                self.in_facet = true;
            } else if is("solid") || is("endsolid") {
                self.in_solid = is("solid");
                // The rest of the line is a name, unless the whole file is on it.
                if !line.to_ascii_lowercase().contains("endfacet") {
                    break;
                }
            }
        }
        Ok(())
    }
}
