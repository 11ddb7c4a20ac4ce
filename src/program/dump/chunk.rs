//! What reading a dump gives: bytes, and the order in which their digits were taken.

use std::fmt;

/// How digits map to bytes in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Bytes = 1,
    Halves = 2,
    Words = 4,
    Quads = 8,
    Wide = 16,
}

impl Order {
    /// The order of little-endian values that have `size` bytes.
    pub(super) fn of_size(size: usize) -> Option<Self> {
        [Self::Bytes, Self::Halves, Self::Words, Self::Quads, Self::Wide]
            .into_iter()
            .find(|&order| order as usize == size)
    }

    pub(super) fn alone(self) -> &'static [Self] {
        match self {
            Self::Bytes => &[Self::Bytes],
            Self::Halves => &[Self::Halves],
            Self::Words => &[Self::Words],
            Self::Quads => &[Self::Quads],
            Self::Wide => &[Self::Wide],
        }
    }

    /// Turns bytes as they are written into bytes as they lie in memory, or back.
    pub(super) fn swap(self, bytes: &mut [u8]) {
        bytes.chunks_mut(self as usize).for_each(<[u8]>::reverse);
    }
}

impl fmt::Display for Order {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Bytes => "bytes in memory order",
            Self::Halves => "16-bit values",
            Self::Words => "32-bit words",
            Self::Quads => "64-bit values, the first word on the right",
            Self::Wide => "128-bit values",
        })
    }
}

/// The bytes of one line of a dump, with its repeats. It is never empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk {
    /// The bytes as they lie in memory if `order` is right.
    pub bytes: Vec<u8>,
    /// The likeliest order.
    pub order: Order,
    /// How else the same digits could be meant.
    pub alternatives: &'static [Order],
    /// The address of the first byte, if the dump has offsets.
    pub address: Option<u64>,
}

impl Chunk {
    /// The bytes if the digits are read in another order.
    pub fn reordered(&self, order: Order) -> Vec<u8> {
        let mut bytes = self.bytes.clone();
        self.order.swap(&mut bytes);
        order.swap(&mut bytes);
        bytes
    }

    pub(super) fn certain(bytes: Vec<u8>, order: Order) -> Self {
        Self { bytes, order, alternatives: &[], address: None }
    }
}
