//! A layer as `.usdc`. Values go into the file as they come, and the tables that say whose they are follow them.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Write};

use rustc_hash::FxHashMap;

use super::encoder::{AttributeSpec, Datum, DatumLayout, DatumScalar, LayerEncoder, Metadatum, PrimHeader};
use super::tables::{CrateIndex, HEADER_BYTES, SpecKind, put_integers};
use crate::usdc::{ARRAY, COMPRESSED, INLINED, SHORTEST_COMPRESSED, code, to_half};

/// A field's name, and the word for its value.
type CrateField = (&'static str, u64);

/// A prim whose children and properties are still coming.
#[derive(Default)]
struct OpenPrim {
    path: usize,
    fields: Vec<CrateField>,
    /// Their tokens.
    children: Vec<u32>,
    properties: Vec<u32>,
}

pub struct CrateEncoder<'a> {
    out: &'a mut dyn Write,
    file: Vec<u8>,
    index: CrateIndex,
    /// The innermost, and those around it.
    prim: OpenPrim,
    above: Vec<OpenPrim>,
    /// Where each long value is, by a hash of its bytes. Copies of a mesh, and the times of all bodies, are stored once.
    stored: FxHashMap<u64, usize>,
}

fn word(kind: u8, payload: u64) -> u64 {
    u64::from(kind) << 48 | payload
}

fn inlined(kind: u8, value: u32) -> u64 {
    INLINED | word(kind, value.into())
}

/// A count, and then so many items.
fn list<const N: usize>(items: impl ExactSizeIterator<Item = [u8; N]>) -> Vec<u8> {
    (items.len() as u64).to_le_bytes().into_iter().chain(items.flatten()).collect()
}

fn indices(items: &[u32]) -> Vec<u8> {
    list(items.iter().map(|it| it.to_le_bytes()))
}

impl<'a> CrateEncoder<'a> {
    pub fn new(out: &'a mut dyn Write, metadata: &[Metadatum]) -> Self {
        let (prim, above, stored) = Default::default();
        let mut this =
            Self { out, file: vec![0; HEADER_BYTES], index: CrateIndex::new(), prim, above, stored };
        this.prim.fields = this.metadata(metadata);
        this
    }

    fn store(&mut self, kind: u8, bytes: &[u8]) -> u64 {
        const SHORTEST_SHARED: usize = 64;
        let mut place = self.file.len();
        if bytes.len() >= SHORTEST_SHARED {
            let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(bytes);
            let earlier = *self.stored.entry(hash).or_insert(place);
            place = if self.file[earlier..].starts_with(bytes) { earlier } else { place };
        }
        if place == self.file.len() {
            self.file.extend_from_slice(bytes);
        }
        word(kind, place as u64)
    }

    /// A list of tokens or of paths that replaces a weaker layer's, or else goes before it.
    fn edits(&mut self, kind: u8, is_explicit: bool, items: &[u32]) -> u64 {
        self.store(kind, &[vec![if is_explicit { 3 } else { 32 }], indices(items)].concat())
    }

    fn targets(&mut self, paths: &[String]) -> u64 {
        let paths = Vec::from_iter(paths.iter().map(|path| self.index.path(path) as u32));
        self.edits(code::PATH_EDITS, true, &paths)
    }

    fn metadata(&mut self, metadata: &[Metadatum]) -> Vec<CrateField> {
        let mut fields = Vec::new();
        for metadatum in metadata {
            let field = match metadatum {
                Metadatum::Flag(name, value) => (*name, inlined(code::BOOL, u32::from(*value))),
                Metadatum::Int(name, value) => (*name, inlined(code::INT, *value as u32)),
                Metadatum::Double(name, value) => (*name, self.store(code::DOUBLE, &value.to_le_bytes())),
                Metadatum::Token(name, value) => (*name, inlined(code::TOKEN, self.index.token(value))),
                Metadatum::Text(name, value) => (*name, inlined(code::STRING, self.index.string(value))),
                Metadatum::Schemas(names) => {
                    let tokens = Vec::from_iter(names.iter().map(|name| self.index.token(name)));
                    ("apiSchemas", self.edits(code::TOKEN_EDITS, false, &tokens))
                }
                Metadatum::Variants(choices) => {
                    let words =
                        choices.iter().map(|(set, variant)| [set, variant].map(|it| self.index.string(it)));
                    let bytes = list(
                        words.map(|[set, variant]| (u64::from(variant) << 32 | u64::from(set)).to_le_bytes()),
                    );
                    ("variantSelection", self.store(code::VARIANT_CHOICES, &bytes))
                }
                Metadatum::Sublayer(path, offset) => {
                    let offsets = [1_u64, offset.to_bits(), 1_f64.to_bits()].map(u64::to_le_bytes).concat();
                    fields.push(("subLayerOffsets", self.store(code::OFFSET_VECTOR, &offsets)));
                    let path = self.index.string(path);
                    ("subLayers", self.store(code::STRING_VECTOR, &indices(&[path])))
                }
            };
            fields.push(field);
        }
        fields
    }

    fn datum(&mut self, datum: &Datum, layout: DatumLayout) -> u64 {
        let kind = type_code(layout);
        let (count, mut bytes) = match datum {
            Datum::Blocked => return inlined(code::BLOCK, 0),
            Datum::Numbers(numbers) => (numbers.len() / layout.width, number_bytes(numbers, layout)),
            Datum::Words(words) => {
                let is_text = layout.scalar == DatumScalar::Text;
                let place =
                    |word: &String| if is_text { self.index.string(word) } else { self.index.token(word) };
                (words.len(), words.iter().map(place).flat_map(u32::to_le_bytes).collect())
            }
        };
        if !layout.is_array && bytes.len() <= 4 {
            bytes.resize(4, 0);
            return inlined(kind, u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]));
        }
        let mut whole = Vec::from((count as u64).to_le_bytes());
        match datum {
            _ if !layout.is_array => self.store(kind, &bytes),
            _ if count == 0 => ARRAY | word(kind, 0),
            Datum::Numbers(numbers) if kind == code::INT && count >= SHORTEST_COMPRESSED => {
                put_integers(&mut whole, numbers.iter().map(|&it| it as i32));
                ARRAY | COMPRESSED | self.store(kind, &whole)
            }
            _ => ARRAY | self.store(kind, &[whole, bytes].concat()),
        }
    }

    /// `None` if there are none.
    fn samples(&mut self, samples: impl Iterator<Item = (f64, Datum)>, layout: DatumLayout) -> Option<u64> {
        let (mut times, mut words, mut last) = (Vec::new(), Vec::new(), None::<(Datum, u64)>);
        for (time, datum) in samples {
            let word = last.filter(|it| it.0 == datum).map_or_else(|| self.datum(&datum, layout), |it| it.1);
            last = Some((datum, word));
            times.push(time.to_le_bytes());
            words.push(word.to_le_bytes());
        }
        last?;
        let times = self.store(code::DOUBLE_VECTOR, &list(times.into_iter()));
        // The times and the values each come after a jump, which here is only over itself.
        let start = [8, times, 8].map(u64::to_le_bytes).concat();
        Some(self.store(code::TIME_SAMPLES, &[start, list(words.into_iter())].concat()))
    }

    fn add_property(&mut self, name: &str, kind: SpecKind, fields: &[CrateField]) {
        let path = self.index.step(self.prim.path, name, true);
        self.prim.properties.push(self.index.token(name));
        self.index.add_spec(path, kind, fields);
    }

    fn add_prim(&mut self, kind: SpecKind, OpenPrim { path, mut fields, children, properties }: OpenPrim) {
        for (name, tokens) in [("primChildren", children), ("properties", properties)] {
            fields.extend(
                (!tokens.is_empty()).then(|| (name, self.store(code::TOKEN_VECTOR, &indices(&tokens)))),
            );
        }
        self.index.add_spec(path, kind, &fields);
    }
}

impl LayerEncoder for CrateEncoder<'_> {
    fn open(&mut self, prim: &PrimHeader) -> io::Result<()> {
        let mut fields = self.metadata(&prim.metadata);
        fields.push(("specifier", inlined(code::SPECIFIER, prim.is_over.into())));
        if !prim.type_name.is_empty() {
            fields.push(("typeName", inlined(code::TOKEN, self.index.token(prim.type_name))));
        }
        self.prim.children.push(self.index.token(&prim.name));
        let inner = OpenPrim {
            path: self.index.step(self.prim.path, &prim.name, false),
            fields,
            ..OpenPrim::default()
        };
        self.above.push(std::mem::replace(&mut self.prim, inner));
        Ok(())
    }

    fn attribute(&mut self, attribute: AttributeSpec) -> io::Result<()> {
        let (layout, mut fields) = (attribute.layout(), self.metadata(&attribute.metadata));
        fields.push(("custom", inlined(code::BOOL, 0)));
        fields.push(("typeName", inlined(code::TOKEN, self.index.token(attribute.type_name))));
        fields.push(("variability", inlined(code::VARIABILITY, attribute.is_uniform.into())));
        fields.extend(attribute.default.map(|datum| ("default", self.datum(&datum, layout))));
        fields.extend(self.samples(attribute.samples, layout).map(|word| ("timeSamples", word)));
        fields.extend(attribute.connection.map(|source| ("connectionPaths", self.targets(&[source]))));
        self.add_property(attribute.name, SpecKind::Attribute, &fields);
        Ok(())
    }

    fn relationship(&mut self, name: &str, targets: &[String], metadata: &[Metadatum]) -> io::Result<()> {
        let mut fields = self.metadata(metadata);
        fields
            .extend([("variability", inlined(code::VARIABILITY, 1)), ("targetPaths", self.targets(targets))]);
        self.add_property(name, SpecKind::Relationship, &fields);
        Ok(())
    }

    fn close(&mut self) -> io::Result<()> {
        let prim = std::mem::replace(&mut self.prim, self.above.pop().unwrap_or_default());
        self.add_prim(SpecKind::Prim, prim);
        Ok(())
    }

    fn finish(&mut self) -> io::Result<()> {
        let root = std::mem::take(&mut self.prim);
        self.add_prim(SpecKind::Root, root);
        self.index.complete(&mut self.file);
        self.out.write_all(&self.file)
    }
}

fn type_code(layout: DatumLayout) -> u8 {
    match (layout.scalar, layout.width) {
        (DatumScalar::Bool, _) => code::BOOL,
        (DatumScalar::Int, _) => code::INT,
        (DatumScalar::Int64, _) => code::INT64,
        (DatumScalar::Text, _) => code::STRING,
        (DatumScalar::Token, _) => code::TOKEN,
        (DatumScalar::Asset, _) => code::ASSET,
        (DatumScalar::Half, 4) => code::QUATH,
        (DatumScalar::Half, _) => code::VEC3H,
        (DatumScalar::Float, 1) => code::FLOAT,
        (DatumScalar::Float, 2) => code::VEC2F,
        (DatumScalar::Float, 3) => code::VEC3F,
        (DatumScalar::Float, _) if layout.is_quaternion => code::QUATF,
        (DatumScalar::Float, _) => code::VEC4F,
        (DatumScalar::Double, 16) => code::MATRIX4D,
        (DatumScalar::Double, _) => code::VEC3D,
    }
}

fn number_bytes(numbers: &[f64], layout: DatumLayout) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(4 * numbers.len());
    for index in 0..numbers.len() {
        // Here a quaternion's real part comes last.
        let number = numbers[if layout.is_quaternion { index & !3 | (index + 1) & 3 } else { index }];
        match layout.scalar {
            DatumScalar::Double => bytes.extend_from_slice(&number.to_le_bytes()),
            DatumScalar::Float => bytes.extend_from_slice(&(number as f32).to_le_bytes()),
            DatumScalar::Half => bytes.extend_from_slice(&to_half(number).to_le_bytes()),
            DatumScalar::Int64 => bytes.extend_from_slice(&(number as i64).to_le_bytes()),
            _ => bytes.extend_from_slice(&(number as i32).to_le_bytes()),
        }
    }
    bytes
}
