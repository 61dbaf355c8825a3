//! Keeps what is slow to make, by a hash of what it is made from, for as long as the process lasts.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Serialize;

/// Beyond this many triangles in all, what the latest shot does not use is dropped: a few hundred megabytes.
const CAPACITY: usize = 2_000_000;

static CACHE: Mutex<Cache> = Mutex::new(Cache { entries: BTreeMap::new(), clock: 0 });

struct Cache {
    entries: BTreeMap<(TypeId, u64), CacheEntry>,
    clock: u64,
}

struct CacheEntry {
    value: Arc<dyn Any + Send + Sync>,
    triangles: usize,
    used: u64,
}

fn lock() -> MutexGuard<'static, Cache> {
    CACHE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn get<T: Any + Send + Sync>(key: u64) -> Option<Arc<T>> {
    let cache = &mut *lock();
    let entry = cache.entries.get_mut(&(TypeId::of::<T>(), key))?;
    entry.used = cache.clock;
    entry.value.clone().downcast().ok()
}

pub fn put<T: Any + Send + Sync>(key: u64, triangles: usize, value: T) -> Arc<T> {
    let (cache, value) = (&mut *lock(), Arc::new(value));
    cache
        .entries
        .insert((TypeId::of::<T>(), key), CacheEntry { value: value.clone(), triangles, used: cache.clock });
    value
}

/// Runs `work`, and then makes room, keeping all that it used.
pub fn keeping<T>(work: impl FnOnce() -> T) -> T {
    let began = {
        let mut cache = lock();
        cache.clock += 1;
        cache.clock
    };
    let result = work();
    let entries = &mut lock().entries;
    if entries.values().map(|entry| entry.triangles).sum::<usize>() > CAPACITY {
        entries.retain(|_, entry| entry.used >= began);
    }
    result
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// For values that hold floats, which have no `Hash`. Their encoding keeps every bit.
pub fn hash_encoded(value: impl Serialize) -> u64 {
    hash(
        bincode::serde::encode_to_vec(value, bincode::config::standard()).expect("plain data can be encoded"),
    )
}
