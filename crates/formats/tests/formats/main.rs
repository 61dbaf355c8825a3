//! Files in and out.

mod damage;
mod disk;
mod fbx;
mod figures;
mod gltf;
mod meshes;
mod rasters;
mod samples;
mod shells;
mod skeletons;
mod textures;
mod tracks;
mod usd;
mod writing;
