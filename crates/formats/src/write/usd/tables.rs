//! The tables at the end of a crate file.

use rustc_hash::FxHashMap;

/// What usd-core writes by default, and every USD since 2019 reads.
const MAGIC_AND_VERSION: &[u8; 16] = b"PXR-USDC\0\x08\0\0\0\0\0\0";

/// Those, the place of the list of tables, and room that is reserved.
pub const HEADER_BYTES: usize = 88;

#[derive(Clone, Copy)]
pub enum SpecKind {
    Attribute = 1,
    Prim = 6,
    Root = 7,
    Relationship = 8,
}

#[derive(Default)]
pub struct CrateIndex {
    /// Each ends with a zero.
    token_bytes: Vec<u8>,
    tokens: FxHashMap<String, u32>,
    /// The token of each string.
    strings: Vec<u32>,
    /// For each path, the token of its last part, negative for a property, and the paths just below it.
    paths: Vec<(i32, Vec<usize>)>,
    steps: FxHashMap<(usize, i32), usize>,
    /// A name's token, and a value's word.
    fields: Vec<(u32, u64)>,
    field_places: FxHashMap<(u32, u64), i32>,
    /// The fields of each spec, followed by −1.
    field_sets: Vec<i32>,
    /// A path, where its fields start, and its kind.
    specs: Vec<[i32; 3]>,
}

impl CrateIndex {
    /// Path 0 is the root.
    pub fn new() -> Self {
        let mut index = Self { paths: vec![(0, Vec::new())], ..Self::default() };
        // Token 0 has no negative, so it cannot name a property.
        index.token("");
        index
    }

    pub fn token(&mut self, word: &str) -> u32 {
        // A zero would end it.
        let (word, next) = (word.replace('\0', " "), self.tokens.len() as u32);
        *self.tokens.entry(word).or_insert_with_key(|word| {
            self.token_bytes.extend(word.bytes().chain([0]));
            next
        })
    }

    pub fn string(&mut self, text: &str) -> u32 {
        let token = self.token(text);
        self.strings.push(token);
        self.strings.len() as u32 - 1
    }

    pub fn step(&mut self, parent: usize, name: &str, is_property: bool) -> usize {
        let token = self.token(name) as i32 * if is_property { -1 } else { 1 };
        *self.steps.entry((parent, token)).or_insert_with(|| {
            let own = self.paths.len();
            self.paths[parent].1.push(own);
            self.paths.push((token, Vec::new()));
            own
        })
    }

    pub fn path(&mut self, path: &str) -> usize {
        let (prim, property) = path.split_once('.').unwrap_or((path, ""));
        let prim = prim.split('/').skip(1).fold(0, |parent, name| self.step(parent, name, false));
        if property.is_empty() { prim } else { self.step(prim, property, true) }
    }

    pub fn add_spec(&mut self, path: usize, kind: SpecKind, fields: &[(&str, u64)]) {
        self.specs.push([path as i32, self.field_sets.len() as i32, kind as i32]);
        for &(name, word) in fields {
            let field = (self.token(name), word);
            self.field_sets.push(*self.field_places.entry(field).or_insert_with(|| {
                self.fields.push(field);
                self.fields.len() as i32 - 1
            }));
        }
        self.field_sets.push(-1);
    }

    /// Depth first: each path, its token, and a code for what follows it. That is −2 for nothing, −1 for a child, 0 for
    /// a sibling, and for both, how far off the sibling is.
    fn list_paths(&self, siblings: &[usize], rows: &mut Vec<[i32; 3]>) {
        for (place, &path) in siblings.iter().enumerate() {
            let (row, (token, children)) = (rows.len(), &self.paths[path]);
            rows.push([path as i32, *token, 0]);
            self.list_paths(children, rows);
            rows[row][2] = match (children.is_empty(), place + 1 == siblings.len()) {
                (true, true) => -2,
                (false, true) => -1,
                (true, false) => 0,
                (false, false) => (rows.len() - row) as i32,
            };
        }
    }

    /// Adds the tables to a file of values, and fills in its header.
    pub fn complete(&self, file: &mut Vec<u8>) {
        let (mut paths, mut sections) = (Vec::new(), Vec::new());
        self.list_paths(&[0], &mut paths);
        let mut section = |name: &str, counts: &[usize], put: &dyn Fn(&mut Vec<u8>)| {
            let start = file.len();
            counts.iter().for_each(|&count| put_count(file, count));
            put(file);
            sections.extend(name.bytes().chain([0; 16]).take(16));
            [start, file.len() - start].into_iter().for_each(|it| put_count(&mut sections, it));
        };
        let columns = |file: &mut Vec<u8>, rows: &[[i32; 3]]| {
            (0..3).for_each(|column| put_integers(file, rows.iter().map(|row| row[column])))
        };
        section("TOKENS", &[self.tokens.len(), self.token_bytes.len()], &|file| {
            put_compressed(file, &self.token_bytes)
        });
        section("STRINGS", &[self.strings.len()], &|file| {
            file.extend(self.strings.iter().flat_map(|it| it.to_le_bytes()))
        });
        section("FIELDS", &[self.fields.len()], &|file| {
            put_integers(file, self.fields.iter().map(|field| field.0 as i32));
            put_compressed(file, &Vec::from_iter(self.fields.iter().flat_map(|field| field.1.to_le_bytes())));
        });
        section("FIELDSETS", &[self.field_sets.len()], &|file| {
            put_integers(file, self.field_sets.iter().copied())
        });
        section("PATHS", &[paths.len(); 2], &|file| columns(file, &paths));
        section("SPECS", &[self.specs.len()], &|file| columns(file, &self.specs));
        let contents = file.len() as u64;
        put_count(file, sections.len() / 32);
        file.extend(sections);
        file[..16].copy_from_slice(MAGIC_AND_VERSION);
        file[16..24].copy_from_slice(&contents.to_le_bytes());
    }
}

fn put_count(file: &mut Vec<u8>, count: usize) {
    file.extend((count as u64).to_le_bytes());
}

/// A zero says that it is one block of LZ4.
fn put_compressed(file: &mut Vec<u8>, bytes: &[u8]) {
    let packed = lz4_flex::block::compress(bytes);
    put_count(file, 1 + packed.len());
    file.push(0);
    file.extend(packed);
}

/// As differences: one that needs no bytes, here 0, then two bits for each that say how wide it is, and then the others.
pub fn put_integers(file: &mut Vec<u8>, integers: impl ExactSizeIterator<Item = i32>) {
    let (mut bytes, mut last) = (vec![0; 4 + integers.len().div_ceil(4)], 0_i32);
    for (index, integer) in integers.enumerate() {
        let difference = integer.wrapping_sub(std::mem::replace(&mut last, integer));
        let (code, width) = match difference {
            0 => (0, 0),
            -0x80..0x80 => (1, 1),
            -0x8000..0x8000 => (2, 2),
            _ => (3, 4),
        };
        bytes[4 + index / 4] |= code << (2 * (index % 4));
        bytes.extend_from_slice(&difference.to_le_bytes()[..width]);
    }
    put_compressed(file, &bytes);
}
