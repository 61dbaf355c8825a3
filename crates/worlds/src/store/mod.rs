//! The `.worlds` file: a header, then chunks that are only ever appended.

mod bodies;
mod correction;
mod file;
mod frame;
mod header;
mod index;
mod lock;
mod merge;
mod preamble;
mod source;
mod writer;

pub(crate) use file::StoreFile;
pub(crate) use frame::ChunkFrame;
pub(crate) use header::StoreHeader;
pub(crate) use index::{REPAIR, StoreIndex, damage_message};
pub(crate) use lock::WriteLock;
pub use merge::{Merged, append, merge};
pub(crate) use writer::{OldFile, StoreWriter, encode, replace};
