//! The tables of contents of clang's offload bundles and of LLVM's offload binaries.

use super::ContainerError;
use super::extent::{Extent, check_apart, read_number, within};
use super::format::BUNDLE_MAGIC;
use std::io::{BufReader, Read};
use std::ops::Range;

/// A real table has an entry of under 100 bytes for each target.
pub const MAX_TABLE_BYTES: u64 = 128 << 10;
const MAX_ENTRIES: u64 = 1024;
const MAX_ID_BYTES: u64 = 256;

pub struct BundleEntry {
    /// Such as `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-`.
    pub id: String,
    pub range: Range<u64>,
}

pub struct BundleTable {
    /// In the order of their places, and without the empty ones.
    pub entries: Vec<BundleEntry>,
    /// How many bytes the table and its entries take.
    pub length: u64,
}

impl BundleTable {
    /// Reads the table of a plain bundle that has `room` bytes at most.
    pub fn of_bundle(reader: impl Read, room: u64) -> Result<Self, ContainerError> {
        let mut reader = BufReader::with_capacity(1024, reader).take(MAX_TABLE_BYTES);
        let mut magic = [0; BUNDLE_MAGIC.len()];
        reader.read_exact(&mut magic)?;
        if magic != BUNDLE_MAGIC {
            return Err(ContainerError::damaged("what it unpacks to is no offload bundle"));
        }
        let mut entries = Vec::new();
        for _ in 0..at_most(read_number(&mut reader, 8)?, MAX_ENTRIES)? {
            let [offset, length, id_length] = numbers(&mut reader)?;
            let mut id = vec![0; at_most(id_length, MAX_ID_BYTES)? as usize];
            reader.read_exact(&mut id)?;
            entries.push(BundleEntry { id: String::from_utf8_lossy(&id).into(), range: within(offset, length, room)? });
        }
        Self::new(entries, MAX_TABLE_BYTES - reader.limit())
    }

    /// Reads the table of the offload binary at the start of an extent.
    pub fn of_offload_binary(extent: &Extent) -> Result<Self, ContainerError> {
        const HEADER_BYTES: u64 = 32;
        const ENTRY_BYTES: u64 = 40;
        let [magic_and_version, length, table, count] = numbers(&mut extent.clone())?;
        let binary = extent.part(0, length.max(HEADER_BYTES))?;
        // Version 1 has one entry, and states its size. Its strings have no stated length.
        let (count, string_bytes) = match magic_and_version >> 32 {
            1 => (1, 16),
            2 => (at_most(count, MAX_ENTRIES)?, 24),
            _ => {
                let advice = "take out its images with llvm-offload-binary";
                return Err(ContainerError::OnlyNamed { name: "an offload binary of an unknown version", advice });
            }
        };
        let mut table = binary.part(table, count * ENTRY_BYTES)?;
        let (mut entries, mut string_tables) = (Vec::new(), Vec::new());
        for _ in 0..count {
            let [_kinds, strings, string_count, offset, length] = numbers(&mut table)?;
            string_tables.push(within(strings, string_count.saturating_mul(string_bytes), binary.length)?);
            entries.push(BundleEntry { id: String::new(), range: within(offset, length, binary.length)? });
        }
        check_apart(string_tables.iter().cloned())?;
        for (entry, strings) in entries.iter_mut().zip(string_tables) {
            for place in strings.step_by(string_bytes as usize) {
                let [key, value] = numbers(&mut binary.rest(place)?)?;
                if binary.peek(key, 5)? == b"arch\0" {
                    let value = binary.peek(value, MAX_ID_BYTES)?;
                    entry.id = String::from_utf8_lossy(value.split(|&byte| byte == 0).next().unwrap_or(&[])).into();
                }
            }
        }
        Self::new(entries, binary.length)
    }

    fn new(mut entries: Vec<BundleEntry>, least_length: u64) -> Result<Self, ContainerError> {
        entries.retain(|entry| !entry.range.is_empty());
        entries.sort_by_key(|entry| entry.range.start);
        check_apart(entries.iter().map(|entry| entry.range.clone()))?;
        let length = entries.last().map_or(0, |entry| entry.range.end).max(least_length);
        entries.retain(|entry| !is_for_host(&entry.id));
        Ok(Self { entries, length })
    }
}

/// Such an entry is a placeholder, or the CPU's code.
pub fn is_for_host(id: &str) -> bool {
    id.starts_with("host-")
}

fn numbers<const N: usize>(reader: &mut impl Read) -> Result<[u64; N], ContainerError> {
    let mut bytes = [[0; 8]; N];
    reader.read_exact(bytes.as_flattened_mut())?;
    Ok(bytes.map(u64::from_le_bytes))
}

fn at_most(count: u64, limit: u64) -> Result<u64, ContainerError> {
    if count > limit {
        return Err(ContainerError::Damaged(format!("its table states a count of {count}, and the limit is {limit}")));
    }
    Ok(count)
}
