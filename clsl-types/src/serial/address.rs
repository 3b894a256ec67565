//! Serializes a pointer as its address, and a slice as its address and count, for `#![derive(..)]`.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Pointer, Slice};

impl<T> Serialize for Pointer<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.address().serialize(serializer)
    }
}

impl<'de, T> Deserialize<'de> for Pointer<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u64::deserialize(deserializer).map(Self::new)
    }
}

impl<T> Serialize for Slice<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.address(), self.len()).serialize(serializer)
    }
}

impl<'de, T> Deserialize<'de> for Slice<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <(u64, u32)>::deserialize(deserializer).map(|(address, count)| Self::new(address, count))
    }
}
