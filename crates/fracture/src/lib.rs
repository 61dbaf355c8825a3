//! Cuts a mesh into closed pieces that add up to the whole.
