//! A process that was forked has none of its parent's threads, and would wait for them for ever.

use std::sync::OnceLock;

use manyworlds::{Diagnostic, Error, ErrorKind, Result};

/// The first process that has called the library, and so may have started the threads that its calls share.
static OWNER: OnceLock<u32> = OnceLock::new();

pub fn check_threads() -> Result<()> {
    if *OWNER.get_or_init(std::process::id) == std::process::id() {
        return Ok(());
    }
    let text = "this process was forked from one that had used manyworlds, and lacks its threads\n\
                help: start processes with `multiprocessing.get_context(\"spawn\")`, or use threads";
    Err(Error::new(ErrorKind::System, Diagnostic::new(text)))
}
