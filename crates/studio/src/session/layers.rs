//! The bodies that layers play. They can be selected and named, and not edited.

use toml_edit::Value;

use super::{Item, Session};
use crate::document::edit::Edit;

impl Session {
    /// The place of the `[[layer]]` that plays a body, or a family.
    pub fn layer_of(&self, item: &Item) -> Option<usize> {
        self.shot().bodies[*self.bodies_of(item).first()?].layer
    }

    /// The edits by which their layers leave the selected bodies out.
    pub(super) fn leaving_out(&self) -> Vec<Edit> {
        let of_layer = |layer: usize| {
            let (table, items) = (format!("layer.{layer}"), self.selected_items());
            let own = items.filter(|item| self.layer_of(item) == Some(layer));
            let bodies = self.stage.with_limbs(&Vec::from_iter(own.flat_map(|item| self.bodies_of(item))));
            let new = bodies.iter().map(|&body| Value::from(&self.shot().bodies[body].name));
            let old = self.document.value(&table, "without").and_then(Value::as_array).into_iter().flatten();
            (!bodies.is_empty())
                .then(|| Edit::set(&table, "without", Value::from_iter(old.cloned().chain(new))))
        };
        (0..self.shot().layers.len()).filter_map(of_layer).collect()
    }
}
