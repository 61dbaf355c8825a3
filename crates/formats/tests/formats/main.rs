//! Files in and out.

mod damage;
mod disk;
mod gltf;
mod meshes;
mod samples;
mod shells;
mod writing;
