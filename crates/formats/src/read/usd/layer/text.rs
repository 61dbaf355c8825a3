//! The grammar of `.usda`.

use super::scanner::Scanner;
use super::spec::{Fields, ListEdits, ListItem, MOST_LEVELS, Name, NumberKind, PrimSpec, Stored, UsdValue};
use crate::error::{Faulty, within_limit};
use crate::read::text::{check_name, quoted};

const SPECIFIERS: [&str; 3] = ["def", "over", "class"];
const EDITS: [&str; 5] = ["add", "append", "delete", "prepend", "reorder"];

/// The metadata that are lists to be edited, with their fields.
const LISTS: [(&str, &str); 7] = [
    ("apiSchemas", "apiSchemas"),
    ("inactiveIds", "inactiveIds"),
    ("inherits", "inheritPaths"),
    ("payload", "payload"),
    ("references", "references"),
    ("specializes", "specializes"),
    ("variantSets", "variantSetNames"),
];

pub fn read(text: &str) -> Faulty<Vec<PrimSpec>> {
    ensure!(
        text.trim_start().starts_with("#usda"),
        "it is not USD: it starts with neither `#usda` nor `PXR-USDC`"
    );
    let scanner = Scanner::at(text.trim_end_matches(['\0', '\x1a']), 0);
    let mut parser = UsdaParser { scanner, prims: vec![PrimSpec::default()], path: Vec::new(), depth: 0 };
    parser.file().map_err(|fault| parser.scanner.locate(fault))?;
    Ok(parser.prims)
}

struct UsdaParser<'a> {
    scanner: Scanner<'a>,
    prims: Vec<PrimSpec>,
    /// The names of the prims that are open.
    path: Vec<Name>,
    /// It counts variants too.
    depth: usize,
}

impl UsdaParser<'_> {
    fn file(&mut self) -> Faulty<()> {
        let mut fields = Fields::default();
        self.metadata(&mut fields)?;
        self.prims[0].fields = fields;
        while self.scanner.peek().is_some() {
            let is_prim = |word: &&str| SPECIFIERS.contains(word);
            match self.scanner.keyword(&["def", "over", "class", "reorder"]) {
                Some(specifier) if is_prim(&specifier) => self.prim(0, specifier)?,
                Some(_) => self.skip_order()?,
                None => return Err(self.scanner.expected("`def`, `over` or `class`")),
            }
        }
        Ok(())
    }

    fn prim(&mut self, parent: usize, specifier: &str) -> Faulty<()> {
        let mut fields = Fields::default();
        let code = SPECIFIERS.iter().position(|it| *it == specifier).unwrap_or(0);
        fields.set("specifier".into(), UsdValue::Numbers(vec![code as f64]))?;
        if !matches!(self.scanner.peek(), Some(b'"' | b'\'')) {
            fields.set("typeName".into(), UsdValue::Words(vec![self.scanner.word()?.into()]))?;
        }
        let name = Name::from(self.scanner.quotation()?);
        check_name(&name)?;
        let is_valid =
            !name.is_empty() && !name.contains(|c: char| c.is_ascii() && !c.is_alphanumeric() && c != '_');
        ensure!(is_valid, "{} cannot be the name of a prim", quoted(&name));
        self.prims[parent].children.push(name.clone());
        self.path.push(name.clone());
        self.contents(parent, name, fields)?;
        self.path.pop();
        Ok(())
    }

    /// The metadata and the body of a prim or of a variant.
    fn contents(&mut self, parent: usize, key: Name, mut fields: Fields) -> Faulty<()> {
        self.depth += 1;
        within_limit(self.depth, MOST_LEVELS, "levels of prims")?;
        self.metadata(&mut fields)?;
        let own = self.prims.len();
        ensure!(
            self.prims[parent].below.insert(key.clone(), own).is_none(),
            "{} is there twice",
            quoted(&key)
        );
        self.prims.push(PrimSpec { fields, ..PrimSpec::default() });
        self.scanner.need(b'{')?;
        while self.scanner.more(b'}') {
            if let Some(specifier) = self.scanner.keyword(&SPECIFIERS) {
                self.prim(own, specifier)?;
            } else if self.scanner.keyword(&["variantSet"]).is_some() {
                self.variant_set(own)?;
            } else {
                self.property(own)?;
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn variant_set(&mut self, prim: usize) -> Faulty<()> {
        let set = self.scanner.quotation()?;
        self.scanner.need(b'=')?;
        self.scanner.need(b'{')?;
        while self.scanner.more(b'}') {
            let key = format!("{{{set}={}}}", self.scanner.quotation()?);
            self.contents(prim, key.into(), Fields::default())?;
        }
        Ok(())
    }

    /// The order of prims and of properties moves nothing.
    fn skip_order(&mut self) -> Faulty<()> {
        self.scanner.keyword(&["rootPrims"]);
        self.scanner.need(b'=')?;
        self.scanner.skip_brackets()
    }

    fn property(&mut self, prim: usize) -> Faulty<()> {
        let edit = self.scanner.keyword(&EDITS);
        if edit.is_some() && self.scanner.keyword(&["nameChildren", "properties"]).is_some() {
            return self.skip_order();
        }
        while self.scanner.keyword(&["custom", "uniform", "varying", "config"]).is_some() {}
        let type_name = self.scanner.word()?;
        if self.scanner.eat(b'[') {
            self.scanner.need(b']')?;
        }
        let (name, kind) = (self.scanner.word()?, number_kind(type_name));
        let mut fields = self.prims[prim].properties.remove(name).unwrap_or_default();
        let part = if self.scanner.eat(b'.') { self.scanner.word()? } else { "default" };
        if self.scanner.eat(b'=') {
            match part {
                "default" if type_name == "rel" => self.list(&mut fields, "targetPaths", edit)?,
                "connect" => self.list(&mut fields, "connectionPaths", edit)?,
                "timeSamples" => fields.set(part.into(), self.samples(kind)?)?,
                _ => fields.set(part.into(), self.value(kind)?)?,
            }
        }
        self.metadata(&mut fields)?;
        self.prims[prim].properties.insert(name.into(), fields);
        Ok(())
    }

    fn samples(&mut self, kind: Option<NumberKind>) -> Faulty<UsdValue> {
        let mut samples = Vec::new();
        self.scanner.need(b'{')?;
        while self.scanner.more(b'}') {
            let time = self.scanner.number()?;
            self.scanner.need(b':')?;
            samples.push((time, self.value(kind)?));
        }
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(UsdValue::Samples(samples))
    }

    /// Without a `kind`, only words and single numbers are kept.
    fn value(&mut self, kind: Option<NumberKind>) -> Faulty<Stored> {
        let scanner = &mut self.scanner;
        if scanner.keyword(&["None", "AnimationBlock"]).is_some() {
            return Ok(UsdValue::Blocked.into());
        }
        let (next, start) = (scanner.peek().unwrap_or(0), scanner.place);
        let value = match (next, kind) {
            (b'[', Some(kind)) => return scanner.skip_numbers().map(|()| Stored::Text(start, kind)),
            (b'"' | b'\'' | b'@' | b'<', _) => UsdValue::Words(vec![scanner.quotation()?.into()]),
            (b'{', _) | (b'(', None) => scanner.skip_brackets().map(|()| UsdValue::Other)?,
            (_, Some(kind)) => scanner.numbers(kind)?,
            (b'[', None) => self.words()?,
            (b'0'..=b'9' | b'-' | b'+' | b'.', None) => UsdValue::Numbers(vec![scanner.number()?]),
            (_, None) => match scanner.word()? {
                "true" | "True" => UsdValue::Numbers(vec![1.0]),
                "false" | "False" => UsdValue::Numbers(vec![0.0]),
                word => UsdValue::Words(vec![word.into()]),
            },
        };
        Ok(value.into())
    }

    /// An array, if it is one of words.
    fn words(&mut self) -> Faulty<UsdValue> {
        let (start, mut words) = (self.scanner.place, Vec::new());
        self.scanner.need(b'[')?;
        while self.scanner.more(b']') {
            if !matches!(self.scanner.peek(), Some(b'"' | b'\'' | b'@')) {
                self.scanner.place = start;
                return self.scanner.skip_brackets().map(|()| UsdValue::Other);
            }
            words.push(self.scanner.quotation()?.into());
        }
        Ok(UsdValue::Words(words))
    }

    fn metadata(&mut self, fields: &mut Fields) -> Faulty<()> {
        if !self.scanner.eat(b'(') {
            return Ok(());
        }
        while self.scanner.more(b')') {
            if matches!(self.scanner.peek(), Some(b'"' | b'\'')) {
                self.scanner.quotation()?;
                continue;
            }
            let (edit, key) = (self.scanner.keyword(&EDITS), self.scanner.word()?);
            self.scanner.need(b'=')?;
            match (key, LISTS.iter().find(|list| list.0 == key)) {
                (_, Some((_, field))) => self.list(fields, field, edit)?,
                ("variants", _) => fields.set("variantSelection".into(), self.variants()?)?,
                ("subLayers", _) => {
                    let layers = self.items()?;
                    let offsets = layers.iter().flat_map(|it| it.retime.unwrap_or([0.0, 1.0]));
                    fields.set("subLayerOffsets".into(), UsdValue::Numbers(offsets.collect()))?;
                    fields
                        .set(key.into(), UsdValue::Words(layers.into_iter().map(|it| it.word).collect()))?;
                }
                _ => fields.set(key.into(), self.value(None)?)?,
            }
        }
        Ok(())
    }

    fn variants(&mut self) -> Faulty<UsdValue> {
        let mut words = Vec::new();
        self.scanner.need(b'{')?;
        while self.scanner.more(b'}') {
            self.scanner.word()?;
            let is_quoted = matches!(self.scanner.peek(), Some(b'"' | b'\''));
            words.push(if is_quoted {
                self.scanner.quotation()?.into()
            } else {
                self.scanner.word()?.into()
            });
            self.scanner.need(b'=')?;
            words.push(self.scanner.quotation()?.into());
        }
        Ok(UsdValue::Words(words))
    }

    fn list(&mut self, fields: &mut Fields, field: &str, edit: Option<&str>) -> Faulty<()> {
        let mut edits = ListEdits::default();
        if let Some(Stored::Value(value)) = fields.get(field)
            && let UsdValue::Edits(earlier) = &**value
        {
            edits = earlier.clone();
        }
        let items = self.items()?;
        match edit {
            None => edits.explicit = Some(items),
            Some("add") => edits.added = items,
            Some("append") => edits.appended = items,
            Some("delete") => edits.deleted = items,
            Some("prepend") => edits.prepended = items,
            Some(_) => {}
        }
        fields.set(field.into(), UsdValue::Edits(edits))
    }

    fn items(&mut self) -> Faulty<Vec<ListItem>> {
        let mut items = Vec::new();
        if self.scanner.eat(b'[') {
            while self.scanner.more(b']') {
                items.push(self.item()?);
            }
        } else if self.scanner.keyword(&["None"]).is_none() {
            items.push(self.item()?);
        }
        Ok(items)
    }

    fn item(&mut self) -> Faulty<ListItem> {
        let (mut item, first) = (ListItem::default(), self.scanner.peek());
        match first {
            Some(b'<') => {}
            Some(b'"' | b'\'' | b'@') => item.word = self.scanner.quotation()?.into(),
            _ => item.word = self.scanner.number()?.to_string().into(),
        }
        if matches!(first, Some(b'<' | b'@')) && self.scanner.peek() == Some(b'<') {
            let path = self.scanner.quotation()?;
            item.path = self.absolute(&path).into();
        }
        // After a relationship's only target, these are its metadata, such as how strongly it binds.
        let start = self.scanner.place;
        if self.scanner.eat(b'(') {
            let mut retime = [0.0, 1.0];
            while self.scanner.more(b')') {
                let Some(key) = self
                    .scanner
                    .keyword(&["offset", "scale"])
                    .or_else(|| self.scanner.keyword(&["customData"]).filter(|_| first == Some(b'@')))
                else {
                    self.scanner.place = start;
                    return Ok(item);
                };
                self.scanner.need(b'=')?;
                match key {
                    "customData" => self.scanner.skip_brackets()?,
                    _ => retime[usize::from(key == "scale")] = self.scanner.number()?,
                }
            }
            item.retime = Some(retime);
        }
        Ok(item)
    }

    /// A path may start from the prim that is open.
    fn absolute(&self, path: &str) -> String {
        if path.is_empty() || path.starts_with('/') {
            return path.into();
        }
        let (mut names, mut property) = (Vec::from_iter(self.path.iter().map(|name| &**name)), "");
        for part in path.split('/') {
            match part {
                "." => {}
                ".." => drop(names.pop()),
                _ if part.starts_with('.') => property = part,
                _ => names.push(part),
            }
        }
        format!("/{}{property}", names.join("/"))
    }
}

/// `None` for a type that holds no numbers, or that is not known.
fn number_kind(type_name: &str) -> Option<NumberKind> {
    const SCALARS: [&str; 8] = ["bool", "uchar", "int", "uint", "half", "float", "double", "timecode"];
    const ROLES: [&str; 7] = ["color", "frame", "matrix", "normal", "point", "texCoord", "vector"];
    let (stem, rest) =
        type_name.split_at(type_name.find(|c: char| c.is_ascii_digit()).unwrap_or(type_name.len()));
    let row = match rest.as_bytes().first() {
        _ if ["quatd", "quatf", "quath"].contains(&stem) => 4,
        _ if !SCALARS.contains(&stem) && !ROLES.contains(&stem) => return None,
        Some(digit @ b'2'..=b'4') => usize::from(digit - b'0'),
        _ => 1,
    };
    Some(NumberKind { row, is_single: stem == "float" || type_name.ends_with('f') })
}
