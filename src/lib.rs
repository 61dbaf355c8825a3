//! Direct rigid-body animation by browsing and steering thousands of plausible worlds.
