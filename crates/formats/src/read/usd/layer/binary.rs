//! The tables of a crate file: its tokens, fields, paths and specs.

use rustc_hash::FxHashMap;

use super::bytes::{CrateCursor, damaged, entry, unsigned};
use super::packed::{CrateTables, PathStep};
use super::spec::{Fields, MOST_LEVELS, Name, PrimSpec, Stored};
use crate::error::{Fault, Faulty, within_limit};
use crate::read::usd::budget::ReadBudget;
use crate::scene::source::Bytes;

pub const MAGIC: &[u8] = b"PXR-USDC";

/// Of paths, or of fields. A few bytes can stand for a great many.
const LONGEST_TABLE: usize = 30_000_000;

pub fn read(bytes: Bytes, budget: &ReadBudget) -> Faulty<(Vec<PrimSpec>, CrateTables)> {
    let mut header = CrateCursor::new(&bytes, MAGIC.len() as u64);
    let (version, contents) = (header.take(8)?, header.unsigned(8)?);
    if version[0] != 0 || version[1] < 4 {
        let [major, minor] = [version[0], version[1]];
        let cause = format!("it is a crate file of version {major}.{minor}: convert it with `usdcat`");
        return Err(Fault::unsupported(cause));
    }
    let sections =
        CrateCursor::new(&bytes, contents).list(|it| Ok((it.take(16)?, unsigned(&it.take(16)?[..8]))))?;
    let section = |name: &str| {
        let is_named = |it: &&(&[u8], u64)| it.0.split(|&byte| byte == 0).next() == Some(name.as_bytes());
        let start = sections.iter().find(is_named).ok_or_else(|| damaged("a table is missing"))?.1;
        Ok::<_, Fault>(CrateCursor::new(&bytes, start))
    };
    let tokens = tokens(section("TOKENS")?)?;
    let strings = section("STRINGS")?.list(|it| entry(&tokens, it.unsigned(4)?).cloned())?;
    let field_sets = field_sets(section("FIELDS")?, section("FIELDSETS")?, &tokens)?;
    let (paths, order) = paths(section("PATHS")?, &tokens)?;
    let specs = specs(section("SPECS")?)?;
    let tables = CrateTables { minor_version: version[1], bytes: bytes.clone(), tokens, strings, paths };

    // Parents come first in `order`.
    let (mut prims, mut places) = (Vec::<PrimSpec>::new(), FxHashMap::<usize, usize>::default());
    for path in order {
        let (Some(step), Some(start)) = (&tables.paths[path], specs.get(&path)) else { continue };
        let fields = field_sets.get(start).ok_or_else(|| damaged("a spec has no fields"))?.clone();
        let own = prims.len();
        match step.parent.map(|parent| places.get(&parent).map(|&it| &mut prims[it])) {
            None => {}
            // Such as the target of a relationship.
            Some(None) => continue,
            Some(Some(parent)) if step.is_property => {
                parent.properties.insert(step.name.clone(), fields);
                continue;
            }
            Some(Some(parent)) => _ = parent.below.insert(step.name.clone(), own),
        }
        let mut children = Vec::new();
        if let Some(&Stored::Packed(packed)) = fields.get("primChildren") {
            let names = tables.unpack(packed)?;
            budget.spend_values(names.weight())?;
            children = names.words().to_vec();
        }
        places.insert(path, own);
        prims.push(PrimSpec { fields, children, ..PrimSpec::default() });
    }
    if prims.is_empty() {
        return Err(damaged("it has no root"));
    }
    Ok((prims, tables))
}

fn length(cursor: &mut CrateCursor) -> Faulty<usize> {
    let length = cursor.count(8)?;
    within_limit(length, LONGEST_TABLE, "entries in a table").map(|()| length)
}

fn tokens(mut cursor: CrateCursor) -> Faulty<Vec<Name>> {
    let (count, size) = (length(&mut cursor)?, cursor.count(8)?);
    let bytes = cursor.decompressed(size)?;
    let words = bytes.split(|&byte| byte == 0).take(count);
    let tokens = Vec::from_iter(words.map(|word| Name::from(String::from_utf8_lossy(word))));
    if tokens.len() == count { Ok(tokens) } else { Err(damaged("some tokens are missing")) }
}

/// Each by where it starts among all.
fn field_sets(
    mut fields: CrateCursor,
    mut sets: CrateCursor,
    tokens: &[Name],
) -> Faulty<FxHashMap<i64, Fields>> {
    let count = length(&mut fields)?;
    let (names, values) = (fields.integers(count, 4)?, fields.decompressed(8 * count)?);
    let count = length(&mut sets)?;
    let (mut all, mut set, mut start) = (FxHashMap::default(), Fields::default(), 0);
    for (next, field) in (1..).zip(sets.integers(count, 4)?) {
        if field == -1 {
            all.insert(std::mem::replace(&mut start, next), std::mem::take(&mut set));
        } else {
            let name = entry(tokens, *entry(&names, field as u64)? as u64)?;
            let value = entry(values.as_chunks::<8>().0, field as u64)?;
            set.set(name.clone(), Stored::Packed(u64::from_le_bytes(*value)))?;
        }
    }
    Ok(all)
}

/// The paths by their numbers, and those numbers with parents first. The file lists them depth first, each with a
/// jump to its next sibling.
fn paths(mut cursor: CrateCursor, tokens: &[Name]) -> Faulty<(Vec<Option<PathStep>>, Vec<usize>)> {
    let (total, count) = (length(&mut cursor)?, length(&mut cursor)?);
    let (numbers, names, jumps) =
        (cursor.integers(count, 4)?, cursor.integers(count, 4)?, cursor.integers(count, 4)?);
    // Only the empty path is not listed.
    let mut paths = Vec::from_iter((0..total.min(count + 1)).map(|_| None));
    let (mut order, mut pending) = (Vec::new(), vec![(0, None, 0)]);
    while let Some((at, parent, depth)) = pending.pop() {
        within_limit(depth, 2 * MOST_LEVELS, "levels of prims and variants")?;
        let number = *entry(&numbers, at as u64)? as usize;
        if entry(&paths, number as u64)?.is_some() || parent.is_none() && at > 0 {
            return Err(damaged("a path is there twice"));
        }
        let name = if at == 0 { Name::default() } else { entry(tokens, names[at].unsigned_abs())?.clone() };
        paths[number] = Some(PathStep { parent, name, is_property: at > 0 && names[at] < 0 });
        order.push(number);
        if jumps[at] >= 0 {
            pending.push((at + jumps[at].max(1) as usize, parent, depth));
        }
        if jumps[at] > 0 || jumps[at] == -1 {
            pending.push((at + 1, Some(number), depth + 1));
        }
    }
    Ok((paths, order))
}

/// For the number of each path that has a spec, where its fields start.
fn specs(mut cursor: CrateCursor) -> Faulty<FxHashMap<usize, i64>> {
    let count = length(&mut cursor)?;
    let (paths, starts) = (cursor.integers(count, 4)?, cursor.integers(count, 4)?);
    Ok(paths.into_iter().map(|path| path as usize).zip(starts).collect())
}
