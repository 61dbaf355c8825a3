//! A layer as `.usda`.

use std::fmt::Display;
use std::io::{self, Write};

use super::encoder::{AttributeSpec, Datum, DatumLayout, DatumScalar, LayerEncoder, Metadatum, PrimHeader};
use crate::usdc::{from_half, to_half};

pub struct TextEncoder<'a> {
    out: &'a mut dyn Write,
    depth: usize,
}

impl<'a> TextEncoder<'a> {
    pub fn new(out: &'a mut dyn Write, metadata: &[Metadatum]) -> io::Result<Self> {
        writeln!(out, "#usda 1.0\n(")?;
        metadata.iter().try_for_each(|it| writeln!(out, "    {}", metadatum(it)))?;
        writeln!(out, ")").map(|()| Self { out, depth: 0 })
    }

    fn start_line(&mut self, text: impl Display) -> io::Result<()> {
        write!(self.out, "{:1$}{text}", "", 4 * self.depth)
    }

    fn line(&mut self, text: impl Display) -> io::Result<()> {
        self.start_line(format_args!("{text}\n"))
    }

    fn datum(&mut self, datum: &Datum, layout: DatumLayout) -> io::Result<()> {
        let [open, close] = if layout.is_array { ["[", "]"] } else { ["", ""] };
        let out = &mut *self.out;
        match datum {
            Datum::Blocked => out.write_all(b"None"),
            Datum::Words(words) => {
                let quote = if layout.scalar == DatumScalar::Asset { asset } else { string };
                write!(
                    out,
                    "{open}{}{close}",
                    Vec::from_iter(words.iter().map(|word| quote(word))).join(", ")
                )
            }
            Datum::Numbers(numbers) => {
                out.write_all(open.as_bytes())?;
                for (index, element) in numbers.chunks(layout.width).enumerate() {
                    out.write_all(if index > 0 { b", " } else { b"" })?;
                    tuple(out, element, layout.scalar)?;
                }
                out.write_all(close.as_bytes())
            }
        }
    }
}

impl LayerEncoder for TextEncoder<'_> {
    fn open(&mut self, PrimHeader { name, type_name, is_over, metadata }: &PrimHeader) -> io::Result<()> {
        let kind = format!("{} {type_name}", if *is_over { "over" } else { "def" });
        self.line(format_args!("{} {}{} {{", kind.trim_end(), string(name), bracketed(metadata)))?;
        self.depth += 1;
        Ok(())
    }

    fn attribute(&mut self, attribute: AttributeSpec) -> io::Result<()> {
        let (layout, uniform) = (attribute.layout(), if attribute.is_uniform { "uniform " } else { "" });
        let declaration = format!("{uniform}{} {}", attribute.type_name, attribute.name);
        if let Some(source) = attribute.connection {
            return self.line(format_args!("{declaration}.connect = <{source}>"));
        }
        let mut samples = attribute.samples.peekable();
        if attribute.default.is_some() || samples.peek().is_none() {
            self.start_line(&declaration)?;
            if let Some(value) = &attribute.default {
                self.out.write_all(b" = ")?;
                self.datum(value, layout)?;
            }
            writeln!(self.out, "{}", bracketed(&attribute.metadata))?;
        }
        if samples.peek().is_none() {
            return Ok(());
        }
        self.line(format_args!("{declaration}.timeSamples = {{"))?;
        for (time, value) in samples {
            self.start_line(format_args!("    {time}: "))?;
            self.datum(&value, layout)?;
            self.out.write_all(b",\n")?;
        }
        self.line("}")
    }

    fn relationship(&mut self, name: &str, targets: &[String], metadata: &[Metadatum]) -> io::Result<()> {
        let [open, close] = if targets.len() == 1 { ["<", ">"] } else { ["[<", ">]"] };
        self.line(format_args!("rel {name} = {open}{}{close}{}", targets.join(">, <"), bracketed(metadata)))
    }

    fn close(&mut self) -> io::Result<()> {
        self.depth -= 1;
        self.line("}")
    }

    fn finish(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn tuple(out: &mut dyn Write, numbers: &[f64], scalar: DatumScalar) -> io::Result<()> {
    if let &[number] = numbers {
        return match scalar {
            DatumScalar::Double => write!(out, "{number:?}"),
            DatumScalar::Float => write!(out, "{:?}", number as f32),
            DatumScalar::Half => write!(out, "{:?}", from_half(to_half(number)) as f32),
            _ => write!(out, "{}", number as i64),
        };
    }
    // A matrix is a tuple of its rows.
    for (index, part) in numbers.chunks(numbers.len().div_ceil(4)).enumerate() {
        out.write_all(if index > 0 { b", " } else { b"(" })?;
        tuple(out, part, scalar)?;
    }
    out.write_all(b")")
}

fn bracketed(metadata: &[Metadatum]) -> String {
    let all = Vec::from_iter(metadata.iter().map(metadatum)).join("; ");
    if all.is_empty() { all } else { format!(" ({all})") }
}

fn metadatum(metadatum: &Metadatum) -> String {
    match metadatum {
        Metadatum::Flag(name, value) => format!("{name} = {value}"),
        Metadatum::Int(name, value) => format!("{name} = {value}"),
        Metadatum::Double(name, value) => format!("{name} = {value}"),
        Metadatum::Text("documentation", value) => format!("doc = {}", string(value)),
        Metadatum::Token(name, value) | Metadatum::Text(name, value) => format!("{name} = {}", string(value)),
        Metadatum::Schemas(names) => format!("prepend apiSchemas = [\"{}\"]", names.join("\", \"")),
        Metadatum::Variants(choices) => {
            let choice =
                |(set, variant): &(String, String)| format!("string {} = {}", string(set), string(variant));
            format!("variants = {{ {} }}", Vec::from_iter(choices.iter().map(choice)).join("; "))
        }
        Metadatum::Sublayer(path, 0.0) => format!("subLayers = [{}]", asset(path)),
        Metadatum::Sublayer(path, offset) => format!("subLayers = [{} (offset = {offset})]", asset(path)),
    }
}

fn string(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        // Octal, since a hexadecimal escape has no fixed length.
        _ if c.is_ascii_control() => format!("\\{:03o}", c as u8),
        _ => c.into(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

fn asset(path: &str) -> String {
    if path.contains('@') { format!("@@@{}@@@", path.replace("@@@", "\\@@@")) } else { format!("@{path}@") }
}
