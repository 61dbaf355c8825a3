//! A body's `fracture`, and the places that its pieces take among the shot's bodies.

use std::collections::HashSet;
use std::iter::repeat;
use std::sync::Arc;

use manyworlds_formats::{TextureImage, composed};
use manyworlds_fracture::{FracturePattern, FracturePlan, Unbreakable};
use manyworlds_physics::Ignore;

use super::ShotReader;
use crate::document::{Result, Table, Value};
use crate::draft::{Draft, DraftFracture};
use crate::keys::FRACTURE_PATTERNS;
use crate::mesh::CutOrder;
use crate::shape::DraftShape;
use crate::{BodyGroup, cache, limits, shatter};

/// The keys that only some patterns read, with those patterns.
const OF_PATTERNS: [(&str, &[&str]); 5] = [
    ("point", &["near", "radial"]),
    ("axis", &["radial"]),
    ("grain", &["splinters"]),
    ("brick", &["bricks"]),
    ("gap", &["shells"]),
];

impl ShotReader<'_> {
    /// Cuts each body that has a `fracture`, and leaves room after it for its pieces. Returns the new index of each
    /// draft.
    pub fn fractures(
        &mut self,
        tables: &[Table],
        drafts: &mut Vec<Draft>,
        groups: &mut Vec<BodyGroup>,
    ) -> Result<Vec<usize>> {
        if !tables.iter().any(|table| table.has("fracture")) {
            return Ok((0..drafts.len()).collect());
        }
        let orders = tables.iter().map(|table| table.read("fracture", |it| self.order(it)));
        let orders: Vec<_> = orders.collect::<Result<_>>()?;
        let bodies = drafts.iter().map(|draft| &draft.body.name);
        let mut taken = HashSet::<String>::from_iter(bodies.map(|name| composed(name)));
        taken.extend(groups.iter().map(|group| composed(&group.name)));
        let (mut starts, mut added, mut count) = (Vec::new(), Vec::new(), drafts.len());
        for mut draft in std::mem::take(drafts) {
            let first = drafts.len();
            starts.push(first);
            let Some((table, order)) = draft.table.and_then(|it| Some((it, orders[it].as_ref()?))) else {
                drafts.push(draft);
                continue;
            };
            let value = tables[table].need("fracture")?;
            let fracture = cut(&value, order, &draft)?;
            let pieces = fracture.body.meshes.len();
            count += pieces - 1;
            if count > limits::TABLES {
                return Err(
                    value.error(format!("takes the shot past its limit of {} bodies", limits::TABLES))
                );
            }
            let name = &draft.body.name;
            if let Some(own) =
                (1..=pieces).map(|it| format!("{name}.{it}")).find(|it| !taken.insert(composed(it)))
            {
                return Err(value.error(format!("gives a piece the name of another body or group, {own:?}")));
            }
            added.push(BodyGroup {
                name: name.clone(),
                bodies: (first..first + pieces).collect(),
                scatter: None,
            });
            let others = Vec::from_iter((1..pieces).map(|number| shatter::reserved(&draft, number)));
            draft.fracture = Some(fracture);
            drafts.push(draft);
            drafts.extend(others);
        }
        let now = |old: usize| starts[old]..starts.get(old + 1).copied().unwrap_or(count);
        for group in groups.iter_mut() {
            group.bodies = group.bodies.iter().flat_map(|&old| now(old)).collect();
        }
        // An imported scene has already said which bodies pass through each other.
        for Draft { body, .. } in drafts {
            let each = |it: &Ignore| now(it.other).zip(repeat(it.during));
            body.ignores =
                body.ignores.iter().flat_map(each).map(|(other, during)| Ignore { other, during }).collect();
        }
        groups.extend(added);
        Ok(starts)
    }

    fn order(&mut self, value: &Value) -> Result<CutOrder> {
        let table = value.table()?;
        let plan = FracturePlan {
            pieces: table.amount("pieces")? as usize,
            seed: table.amount("seed")? as u64,
            pattern: self.pattern(&table)?,
            rough: table.amount("rough")?,
        };
        let thickness = table.read("thickness", Value::amount)?;
        let mut order = CutOrder { plan, thickness, inner_color: None, inner_picture: None, tile: None };
        if let Some(inside) = table.read("inside", Value::table)? {
            order.inner_color = inside.read("color", Value::color)?;
            order.inner_picture = inside.read("picture", |file| self.inner_picture(file))?;
            order.tile = inside.read("size", Value::amount)?;
        }
        Ok(order)
    }

    /// A key of another pattern is no error, since trying one should not lose the settings of the last.
    fn pattern(&mut self, table: &Table) -> Result<FracturePattern> {
        let word = table.get("pattern");
        let pattern = table.read("pattern", |it| it.choice(&FRACTURE_PATTERNS))?;
        for (key, readers) in OF_PATTERNS {
            let is_read = word.as_ref().is_some_and(|word| readers.iter().any(|it| word.is_word(it)));
            if let Some(value) = table.get(key).filter(|_| !is_read) {
                let help = format!("it goes with `pattern = \"{}\"`", readers[0]);
                self.warnings.push(value.error("has no effect on this pattern").help(help));
            }
        }
        let point = table.read("point", Value::vector)?;
        Ok(match pattern.unwrap_or(FracturePattern::Even) {
            FracturePattern::Near(_) => FracturePattern::Near(point),
            FracturePattern::Radial { .. } => {
                FracturePattern::Radial { center: point, axis: table.read("axis", Value::direction)? }
            }
            FracturePattern::Splinters(_) => {
                FracturePattern::Splinters(table.read("grain", Value::direction)?)
            }
            FracturePattern::Bricks(_) => FracturePattern::Bricks(table.read("brick", Value::amounts)?),
            plain => plain,
        })
    }

    fn inner_picture(&mut self, file: &Value) -> Result<Arc<TextureImage>> {
        let loaded = self.assets.bytes(file.text()?);
        let bytes = self.opened(loaded, file)?.content.clone();
        let picture = TextureImage::of_file(file.text()?, bytes);
        picture.map(Arc::new).map_err(|error| file.error(format!("cannot be read: {error}")))
    }
}

fn cut(value: &Value, order: &CutOrder, draft: &Draft) -> Result<DraftFracture> {
    if draft.shown.iter().any(DraftShape::is_plane) {
        return Err(value.error("cannot cut a plane, which has no end").help("use a box"));
    }
    let visuals = Vec::from_iter(draft.shown.iter().map(DraftShape::visual));
    let key = cache::hash(Vec::from_iter(draft.shown.iter().map(|shape| (shape.key(), shape.color))));
    let body = order.cut(&visuals, key).map_err(|cause| {
        let help = match (&cause, order.plan.pattern) {
            (Unbreakable::OnePiece, FracturePattern::Shells) => "it has one shell: choose another `pattern`",
            (Unbreakable::OnePiece, FracturePattern::Bricks(_)) => "make the `brick` smaller",
            (Unbreakable::OnePiece, _) => "ask for more `pieces`, or try another `seed`",
            (Unbreakable::TooMany(_), FracturePattern::Shells) => "divide the mesh among several bodies",
            (Unbreakable::TooMany(_), _) => "make the `brick` larger",
            (Unbreakable::TooThin, _) => "ask for fewer `pieces`, or make it thicker",
            (Unbreakable::NoInside | Unbreakable::NotClosed, _) => {
                "mend the mesh: `inspect` says what it is like"
            }
        };
        value.error(format!("cannot cut it: {cause}")).help(help)
    })?;
    let table = value.table()?;
    let gap = table.read("gap", Value::amount)?;
    let is_found = order.plan.pattern != FracturePattern::Shells;
    Ok(DraftFracture { body, breaks_at: table.amount("breaks_at")?, touching: (!is_found).then_some(gap) })
}
