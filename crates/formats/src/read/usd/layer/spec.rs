//! What one layer says of a prim. Fields have the names that crate files give them.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::{Faulty, within_limit};
use crate::usdc::code;

/// Of prims within prims. Readers recur once for each.
pub const MOST_LEVELS: usize = 100;

/// Fields are looked up one by one. USD itself defines about 60.
const MOST_FIELDS: usize = 256;

pub type Name = Rc<str>;

#[derive(Default)]
pub struct PrimSpec {
    pub fields: Fields,
    pub properties: FxHashMap<Name, Fields>,
    /// In their order.
    pub children: Vec<Name>,
    /// Where in the layer each child is, and each variant, as `{set=variant}`.
    pub below: FxHashMap<Name, usize>,
}

#[derive(Clone, Default)]
pub struct Fields(Rc<Vec<(Name, Stored)>>);

impl Fields {
    pub fn get(&self, name: &str) -> Option<&Stored> {
        self.0.iter().find(|field| &*field.0 == name).map(|field| &field.1)
    }

    pub fn set(&mut self, name: Name, value: impl Into<Stored>) -> Faulty<()> {
        let fields = Rc::make_mut(&mut self.0);
        fields.retain(|field| field.0 != name);
        fields.push((name, value.into()));
        within_limit(fields.len(), MOST_FIELDS, "pieces of metadata on one prim or property")
    }
}

#[derive(Clone)]
pub enum Stored {
    Value(Rc<UsdValue>),
    /// An array that starts at this byte of a text file.
    Text(usize, NumberKind),
    /// A crate file's word for a value: its type, and the value or where it is.
    Packed(u64),
}

impl Stored {
    pub fn is_blocked(&self) -> bool {
        match self {
            Self::Value(value) => matches!(**value, UsdValue::Blocked),
            Self::Text(..) => false,
            Self::Packed(packed) => [code::BLOCK, code::ANIMATION_BLOCK].contains(&((packed >> 48) as u8)),
        }
    }
}

impl From<UsdValue> for Stored {
    fn from(value: UsdValue) -> Self {
        Self::Value(Rc::new(value))
    }
}

#[derive(Clone, Copy)]
pub struct NumberKind {
    /// How many numbers the innermost brackets hold.
    pub row: usize,
    /// Text is rounded as a crate file would be, so that both give the same motion.
    pub is_single: bool,
}

/// Whether a value is one or an array, and of what width, is known to whoever asks for it.
pub enum UsdValue {
    /// It hides weaker opinions, and is no value itself.
    Blocked,
    /// Tuples and matrices lie flat. A quaternion's real part comes first.
    Numbers(Vec<f64>),
    /// Strings, tokens and asset paths. A choice of variants is each set and then its variant.
    Words(Vec<Name>),
    Edits(ListEdits),
    /// By their time codes.
    Samples(Vec<(f64, Stored)>),
    /// Something that is never needed.
    Other,
}

impl UsdValue {
    pub fn numbers(&self) -> &[f64] {
        if let Self::Numbers(numbers) = self { numbers } else { &[] }
    }

    pub fn words(&self) -> &[Name] {
        if let Self::Words(words) = self { words } else { &[] }
    }

    /// The work of using it, counted in numbers.
    pub fn weight(&self) -> usize {
        /// Hashing a name or making a path costs about as much as this many numbers.
        const NAME: usize = 16;
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Words(words) => words.iter().map(|word| NAME + word.len() / 8).sum(),
            Self::Edits(edits) => edits.all().map(|it| NAME + (it.word.len() + it.path.len()) / 8).sum(),
            Self::Samples(samples) => NAME * samples.len(),
            Self::Blocked | Self::Other => 1,
        }
    }
}

/// A token, a number, a path, or a reference, which has both an asset and a path.
#[derive(Clone, Default)]
pub struct ListItem {
    pub word: Name,
    pub path: Name,
    /// A reference's offset and scale of time.
    pub retime: Option<[f64; 2]>,
}

impl ListItem {
    fn key(&self) -> (Name, Name, [u64; 2]) {
        (self.word.clone(), self.path.clone(), self.retime.unwrap_or([0.0, 1.0]).map(f64::to_bits))
    }
}

/// What a layer does to the list that weaker layers have made.
#[derive(Clone, Default)]
pub struct ListEdits {
    pub explicit: Option<Vec<ListItem>>,
    pub deleted: Vec<ListItem>,
    pub added: Vec<ListItem>,
    pub prepended: Vec<ListItem>,
    pub appended: Vec<ListItem>,
}

impl ListEdits {
    fn all(&self) -> impl Iterator<Item = &ListItem> {
        self.explicit.iter().chain([&self.deleted, &self.added, &self.prepended, &self.appended]).flatten()
    }

    /// `adopt` gives an item as the list holds it, with a note of where it comes from.
    pub fn apply<T>(
        &self,
        list: &mut Vec<(ListItem, T)>,
        adopt: impl Fn(&ListItem) -> Option<(ListItem, T)>,
    ) {
        let adopted = |items: &[ListItem]| Vec::from_iter(items.iter().filter_map(&adopt));
        if let Some(explicit) = &self.explicit {
            *list = adopted(explicit);
            return;
        }
        let [deleted, added, prepended, appended] =
            [&self.deleted, &self.added, &self.prepended, &self.appended].map(|items| adopted(items));
        let keys = |items: &[(ListItem, T)]| FxHashSet::from_iter(items.iter().map(|it| it.0.key()));
        let (deleted, last) = (keys(&deleted), keys(&appended));
        let kept = std::mem::take(list).into_iter().filter(|it| !deleted.contains(&it.0.key()));
        let mut seen = last;
        list.extend(prepended.into_iter().chain(kept).chain(added).filter(|it| seen.insert(it.0.key())));
        list.extend(appended);
    }
}
