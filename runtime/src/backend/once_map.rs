//! A cache for values that are slow to make.

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, OnceLock, PoisonError};

use rustc_hash::FxBuildHasher;

const CHAINS: usize = 256;

/// Makes each key's value once. Only those who want the same key wait for each other.
///
/// Every launch looks in some of these, so finding a value takes no lock: chains only ever grow.
pub struct OnceMap<K, V>([Chain<K, V>; CHAINS]);

type Chain<K, V> = OnceLock<Box<Slot<K, V>>>;

struct Slot<K, V> {
    key: K,
    value: OnceLock<V>,
    making: Mutex<()>,
    rest: Chain<K, V>,
}

impl<K, V> OnceMap<K, V> {
    pub const fn new() -> Self {
        Self([const { OnceLock::new() }; CHAINS])
    }
}

impl<K: Clone + Eq + Hash, V> OnceMap<K, V> {
    /// A failure is not kept, since its cause (a full disk, say) may pass.
    pub fn get_or_make<E>(&self, key: K, make: impl FnOnce() -> Result<V, E>) -> Result<&V, E> {
        let slot = self.slot(&key);
        if let Some(value) = slot.value.get() {
            return Ok(value);
        }
        let _making = slot.making.lock().unwrap_or_else(PoisonError::into_inner);
        match slot.value.get() {
            Some(value) => Ok(value),
            None => make().map(|value| slot.value.get_or_init(|| value)),
        }
    }

    fn slot(&self, key: &K) -> &Slot<K, V> {
        let empty = || {
            let (value, making, rest) = Default::default();
            Box::new(Slot { key: key.clone(), value, making, rest })
        };
        let mut slot = self.0[FxBuildHasher.hash_one(key) as usize % CHAINS].get_or_init(empty);
        while slot.key != *key {
            slot = slot.rest.get_or_init(empty);
        }
        slot
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_values_but_not_failures() {
        let map = OnceMap::new();
        assert_eq!(map.get_or_make(1, || Err("full")), Err("full"));
        assert_eq!(map.get_or_make(1, || Ok::<_, ()>(10)), Ok(&10));
        assert_eq!(map.get_or_make(1, || Ok::<_, ()>(20)), Ok(&10));
    }

    #[test]
    fn keys_that_share_a_chain_keep_their_values() {
        let map = OnceMap::new();
        for shift in [0, 1] {
            let finds = |key| map.get_or_make(key, || Ok::<_, ()>(key + shift)) == Ok(&key);
            assert!((0..4 * CHAINS).all(finds));
        }
    }

    #[test]
    fn making_one_value_does_not_block_another() {
        let map = OnceMap::new();
        let outer = map.get_or_make(1, || map.get_or_make(2, || Ok::<_, ()>(20)).copied());
        assert_eq!(outer, Ok(&20));
    }
}
