//! A range of a file or of memory, which is read only as far as it is needed.

use super::ContainerError;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

enum Backing {
    /// With the length and the time of change that it had when it was opened.
    File(Mutex<File>, (u64, Option<SystemTime>)),
    Memory(Vec<u8>),
}

/// It reads and seeks as a file of its own.
#[derive(Clone)]
pub struct Extent {
    backing: Arc<Backing>,
    start: u64,
    pub length: u64,
    position: u64,
}

fn stamp(file: &File) -> io::Result<(u64, Option<SystemTime>)> {
    file.metadata().map(|metadata| (metadata.len(), metadata.modified().ok()))
}

impl Extent {
    pub fn of_file(file: File) -> io::Result<Self> {
        let stamp = stamp(&file)?;
        Ok(Self { backing: Arc::new(Backing::File(file.into(), stamp)), start: 0, length: stamp.0, position: 0 })
    }

    pub fn of_bytes(bytes: Vec<u8>) -> Self {
        Self { length: bytes.len() as u64, backing: Arc::new(Backing::Memory(bytes)), start: 0, position: 0 }
    }

    pub fn check_unchanged(&self) -> Result<(), ContainerError> {
        if let Backing::File(file, opened) = &*self.backing
            && stamp(&file.lock().unwrap_or_else(PoisonError::into_inner))? != *opened
        {
            return Err(ContainerError::Changed);
        }
        Ok(())
    }

    pub fn part(&self, offset: u64, length: u64) -> Result<Self, ContainerError> {
        within(offset, length, self.length)?;
        Ok(Self { backing: self.backing.clone(), start: self.start + offset, length, position: 0 })
    }

    pub fn rest(&self, offset: u64) -> Result<Self, ContainerError> {
        self.part(offset, self.length.saturating_sub(offset))
    }

    /// At most `length` bytes from an offset on.
    pub fn peek(&self, offset: u64, length: u64) -> Result<Vec<u8>, ContainerError> {
        let mut rest = self.rest(offset)?;
        let mut bytes = vec![0; length.min(rest.length) as usize];
        rest.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

impl Read for Extent {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self.length.saturating_sub(self.position).min(buffer.len() as u64) as usize;
        let (buffer, offset) = (&mut buffer[..wanted], self.start + self.position.min(self.length));
        let count = match &*self.backing {
            Backing::Memory(bytes) => (&bytes[offset as usize..]).read(buffer)?,
            Backing::File(file, _) => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(offset))?;
                file.read(buffer)?
            }
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Extent {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(offset) => offset,
            SeekFrom::End(offset) => self.length.saturating_add_signed(offset),
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
        };
        Ok(self.position)
    }
}

/// The range that a header states, if the `whole` has room for it.
pub fn within(offset: u64, length: u64, whole: u64) -> Result<Range<u64>, ContainerError> {
    match offset.checked_add(length) {
        Some(end) if end <= whole => Ok(offset..end),
        _ => Err(ContainerError::cut_off()),
    }
}

/// No tool writes parts that overlap, and reading them would multiply the work.
pub fn check_apart(ranges: impl Iterator<Item = Range<u64>>) -> Result<(), ContainerError> {
    let mut ranges: Vec<_> = ranges.filter(|range| !range.is_empty()).collect();
    ranges.sort_by_key(|range| range.start);
    if ranges.windows(2).any(|pair| pair[0].end > pair[1].start) {
        return Err(ContainerError::damaged("its parts overlap"));
    }
    Ok(())
}

/// Reads a little-endian number of up to 8 bytes.
pub fn read_number(reader: &mut impl Read, size: usize) -> io::Result<u64> {
    let mut bytes = [0; 8];
    reader.read_exact(&mut bytes[..size])?;
    Ok(u64::from_le_bytes(bytes))
}
