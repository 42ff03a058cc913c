//! A cache for values that are slow to make.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

/// Makes each key's value once. Only those who want the same key wait for each other.
pub struct OnceMap<K, V>(RwLock<HashMap<K, Arc<Slot<V>>>>);

struct Slot<V> {
    value: OnceLock<V>,
    making: Mutex<()>,
}

impl<K, V> Default for OnceMap<K, V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Eq + Hash, V: Clone> OnceMap<K, V> {
    /// A failure is not kept, since its cause (a full disk, say) may pass.
    pub fn get_or_make<E>(&self, key: K, make: impl FnOnce() -> Result<V, E>) -> Result<V, E> {
        // Every launch comes this way.
        let slots = self.0.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = slots.get(&key).and_then(|slot| slot.value.get()) {
            return Ok(value.clone());
        }
        drop(slots);

        let empty = || Arc::new(Slot { value: OnceLock::new(), making: Mutex::new(()) });
        let mut slots = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let slot = Arc::clone(slots.entry(key).or_insert_with(empty));
        drop(slots);
        let _making = slot.making.lock().unwrap_or_else(PoisonError::into_inner);
        match slot.value.get() {
            Some(value) => Ok(value.clone()),
            None => make().map(|value| slot.value.get_or_init(|| value).clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_values_but_not_failures() {
        let map = OnceMap::default();
        assert_eq!(map.get_or_make(1, || Err("full")), Err("full"));
        assert_eq!(map.get_or_make(1, || Ok::<_, ()>(10)), Ok(10));
        assert_eq!(map.get_or_make(1, || Ok::<_, ()>(20)), Ok(10));
    }

    #[test]
    fn making_one_value_does_not_block_another() {
        let map = OnceMap::default();
        let outer = map.get_or_make(1, || map.get_or_make(2, || Ok::<_, ()>(20)));
        assert_eq!(outer, Ok(20));
    }
}
