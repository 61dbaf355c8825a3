//! What a layer is made of, as it is handed to the encoder of text or of crate. Prims come depth first, and samples
//! are made as they are written, so that those of all bodies are never held at once.

use std::io;

pub trait LayerEncoder {
    /// What follows is inside this prim, until it is closed.
    fn open(&mut self, prim: &PrimHeader) -> io::Result<()>;
    fn attribute(&mut self, attribute: AttributeSpec) -> io::Result<()>;
    fn relationship(&mut self, name: &str, targets: &[String], metadata: &[Metadatum]) -> io::Result<()>;
    fn close(&mut self) -> io::Result<()>;
    fn finish(&mut self) -> io::Result<()>;
}

#[derive(Clone)]
pub enum Metadatum {
    Flag(&'static str, bool),
    Int(&'static str, i32),
    Double(&'static str, f64),
    Token(&'static str, String),
    Text(&'static str, String),
    /// Applied API schemas.
    Schemas(Vec<&'static str>),
    /// Each set, with its variant.
    Variants(Vec<(String, String)>),
    /// An asset's path, and by how many time codes it is delayed.
    Sublayer(String, f64),
}

#[derive(Default)]
pub struct PrimHeader {
    pub name: String,
    /// An `over` may have none.
    pub type_name: &'static str,
    pub is_over: bool,
    pub metadata: Vec<Metadatum>,
}

impl PrimHeader {
    pub fn def(type_name: &'static str, name: &str) -> Self {
        Self { name: name.into(), type_name, ..Self::default() }
    }

    pub fn with(mut self, metadata: impl IntoIterator<Item = Metadatum>) -> Self {
        self.metadata.extend(metadata);
        self
    }
}

/// The attribute's type says what they stand for.
#[derive(Clone, PartialEq)]
pub enum Datum {
    /// Tuples and matrices lie flat. A quaternion's real part comes first.
    Numbers(Vec<f64>),
    Words(Vec<String>),
    /// It hides the value that a weaker layer has.
    Blocked,
}

impl Datum {
    pub fn of<T: Into<f64>>(numbers: impl IntoIterator<Item = T>) -> Self {
        Self::Numbers(numbers.into_iter().map(Into::into).collect())
    }

    pub fn word(word: impl Into<String>) -> Self {
        Self::Words(vec![word.into()])
    }
}

pub struct AttributeSpec<'a> {
    pub is_uniform: bool,
    /// With `[]` for an array.
    pub type_name: &'a str,
    pub name: &'a str,
    pub default: Option<Datum>,
    /// By their time codes, rising.
    pub samples: Box<dyn Iterator<Item = (f64, Datum)> + 'a>,
    pub connection: Option<String>,
    pub metadata: Vec<Metadatum>,
}

impl<'a> AttributeSpec<'a> {
    /// From a declaration as text has it, such as `uniform token[] joints`.
    pub fn declared(declaration: &'a str) -> Self {
        let rest = declaration.trim_start_matches("uniform ");
        let (type_name, name) = rest.split_once(' ').unwrap_or_default();
        let (is_uniform, samples) = (rest.len() < declaration.len(), Box::new(std::iter::empty()));
        Self { is_uniform, type_name, name, default: None, samples, connection: None, metadata: Vec::new() }
    }

    pub fn new(declaration: &'a str, value: Datum) -> Self {
        Self { default: Some(value), ..Self::declared(declaration) }
    }

    pub fn connected(declaration: &'a str, source: String) -> Self {
        Self { connection: Some(source), ..Self::declared(declaration) }
    }

    /// Says how a primvar lies over its prim.
    pub fn over(mut self, interpolation: &str) -> Self {
        self.metadata.push(Metadatum::Token("interpolation", interpolation.into()));
        self
    }

    pub fn layout(&self) -> DatumLayout {
        let element = self.type_name.trim_end_matches("[]");
        let (scalar, width) = match element {
            "asset" => (DatumScalar::Asset, 1),
            "string" => (DatumScalar::Text, 1),
            "token" => (DatumScalar::Token, 1),
            "bool" => (DatumScalar::Bool, 1),
            "int" => (DatumScalar::Int, 1),
            "int64" => (DatumScalar::Int64, 1),
            "half3" => (DatumScalar::Half, 3),
            "quath" => (DatumScalar::Half, 4),
            "float" => (DatumScalar::Float, 1),
            "float2" | "texCoord2f" => (DatumScalar::Float, 2),
            "color3f" | "float3" | "normal3f" | "point3f" | "vector3f" => (DatumScalar::Float, 3),
            "float4" | "quatf" => (DatumScalar::Float, 4),
            "double3" => (DatumScalar::Double, 3),
            "matrix4d" => (DatumScalar::Double, 16),
            _ => unreachable!("no attribute of type {element} is written"),
        };
        DatumLayout {
            scalar,
            width,
            is_quaternion: element.starts_with("quat"),
            is_array: element != self.type_name,
        }
    }
}

#[derive(Clone, Copy)]
pub struct DatumLayout {
    pub scalar: DatumScalar,
    pub width: usize,
    pub is_quaternion: bool,
    pub is_array: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum DatumScalar {
    Bool,
    Int,
    Int64,
    Half,
    Float,
    Double,
    Text,
    Token,
    Asset,
}
