//! How long a body takes to be cut into pieces, to be loaded again from the cache, and to be built after an edit.

use manyworlds_shot::Shot;

use crate::Result;
use crate::common::table;
use crate::meshes::{edit_milliseconds, load_seconds, obj, rock};

pub fn run() -> Result {
    let (mesh, wall) = ("mesh = 'a.obj'", "box = [6, 3, 0.3]");
    let bodies = [
        ("a rock of 50,000 triangles", mesh, "pieces = 100"),
        ("the same", mesh, "pieces = 1000"),
        ("the same, rough", mesh, "pieces = 1000, rough = 1"),
        ("a wall of bricks", wall, "pieces = 2000, pattern = 'bricks'"),
        ("a wall", wall, "pieces = 10000"),
    ];
    table(&["body", "pieces", "hulls a piece", "first load, s", "cached load, s", "after an edit, ms"]);
    for (name, shape, fracture) in bodies {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("shot.toml");
        std::fs::write(
            &path,
            format!("duration = 1\n[[body]]\nname = 'a'\n{shape}\nfracture = {{ {fracture} }}"),
        )?;
        std::fs::write(folder.path().join("a.obj"), obj(rock, 159)?)?;
        let ([first, cached], shot) = (load_seconds(&path, folder.path())?, Shot::load(&path)?);
        let hulls: usize = shot.scene.blueprint().bodies.iter().map(|body| body.parts.len()).sum();
        let (pieces, edit) = (shot.bodies.len(), edit_milliseconds(&shot)?);
        let hulls = hulls as f64 / pieces as f64;
        println!("| {name} | {pieces} | {hulls:.2} | {first:.2} | {cached:.2} | {edit:.1} |");
    }
    Ok(())
}
