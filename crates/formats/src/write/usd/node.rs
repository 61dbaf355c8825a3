//! An Xform for each node, with its Mesh or its Camera below it.

use std::io;

use super::encoder::{Datum, PrimHeader};
use super::writer::{UsdWriter, label};
use crate::write::rig::ExportRig;
use crate::{Lens, Projection};

impl UsdWriter<'_> {
    /// `prims` has the name of each node's prim.
    pub fn node(&mut self, rig: &ExportRig, prims: &[String], index: usize) -> io::Result<()> {
        let (node, prim) = (&*rig.nodes[index].sampled(self.timeline), &prims[index]);
        self.layer.open(&PrimHeader::def("Xform", prim).with(label(prim, &node.name)))?;
        let keys = if node.animated { rig.keys_of(node, self.timeline) } else { Vec::new() };
        self.transform(&node.keys, &keys)?;
        self.visibility(node.first_key, node.end_key)?;
        if let Some(mesh) = &node.mesh {
            let name = self.names.unique(&format!("{prim}_mesh"));
            let mut mesh = mesh.welded();
            node.paint.into_iter().for_each(|color| mesh.paint(color));
            self.mesh(&name, &mesh, false, &[], |_| Ok(()))?;
        }
        if !node.lenses.is_empty() {
            let name = self.names.unique(&format!("{prim}_camera"));
            self.camera(&name, &node.lenses)?;
        }
        node.children.iter().try_for_each(|&child| self.node(rig, prims, child))?;
        self.layer.close()
    }

    /// USD measures a lens in tenths of the stage's unit.
    fn camera(&mut self, name: &str, lenses: &[Lens]) -> io::Result<()> {
        self.layer.open(&PrimHeader::def("Camera", name))?;
        let (camera, aspect) = (&lenses[0], lenses[0].aspect.unwrap_or(16.0 / 9.0));
        let millimetres = camera.sensor_width.unwrap_or(Lens::usual_sensor_width(aspect)) / aspect;
        let film = 10.0 * (millimetres / 1000.0) * self.space.units_a_metre();
        let is_flat = matches!(camera.projection, Projection::Orthographic { .. });
        let height = |key: usize| lenses[key].projection.height_at(1.0);
        let keys = &Vec::from_iter((0..lenses.len()).filter(|_| lenses.len() > 1))[..];
        if is_flat {
            self.set("token projection", Datum::word("orthographic"))?;
        } else {
            self.animate("float focalLength", keys, |key| {
                Datum::of([lenses[key].projection.focal_length(film)])
            })?;
        }
        for (side, share) in [("horizontal", aspect), ("vertical", 1.0)] {
            let aperture = |key| Datum::of([share * if is_flat { 10.0 * height(key) } else { film }]);
            self.animate(&format!("float {side}Aperture"), if is_flat { keys } else { &[] }, aperture)?;
        }
        self.set("float2 clippingRange", Datum::of([camera.near, camera.finite_far()]))?;
        self.layer.close()
    }
}
