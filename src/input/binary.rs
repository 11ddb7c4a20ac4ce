//! The AMD code objects in a file: itself, or those of the offload bundles in a HIP program or library.

use super::{Bytes, CodeObject, CodeObjectError, MAX_FILE_BYTES, one_line};
use crate::amd::Options;
use crate::db::{Scope, TargetSet, UnknownArchitecture};
use object::elf::{EM_AMDGPU, EM_CUDA};
use object::read::elf::{ElfFile64, FileHeader};
use object::{LittleEndian, Object, ObjectSection};
use std::io::Read;
use std::ops::Range;
use std::str::FromStr;

pub(super) const ELF: &[u8] = b"\x7fELF";
pub(super) const PLAIN: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
pub(super) const COMPRESSED: &[u8] = b"CCOB";

pub struct Binary {
    /// The file, and then what each compressed bundle unpacks to.
    stores: Vec<Bytes>,
    images: Vec<Image>,
    pub is_bundle: bool,
}

struct Image {
    /// Such as `gfx90a:xnack-`.
    id: String,
    store: usize,
    range: Range<usize>,
}

/// The targets and the syntax that a file is to be read for.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    pub scope: Scope,
    /// Such as `xnack-`, which tells two code objects of a bundle apart.
    pub features: Vec<String>,
    pub options: Options,
}

/// Takes what a [`Scope`] takes, and keeps the features after its colons.
impl FromStr for Choice {
    type Err = UnknownArchitecture;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let features = text.split(':').skip(1).map(str::to_lowercase).collect();
        Ok(Self { scope: text.parse()?, features, options: Options::default() })
    }
}

#[derive(Debug, thiserror::Error)]
pub enum BinaryError {
    #[error(transparent)]
    Object(#[from] CodeObjectError),
    #[error("this is a CUDA binary; list it with `cuobjdump -sass` or `nvdisasm -hex`, and give that listing")]
    Cuda,
    #[error("damaged offload bundle: {0}")]
    Damaged(String),
    #[error("the offload bundle is compressed in a way that is not known (version {0}, method {1})")]
    UnknownCompression(u64, u64),
    #[error("the offload bundles unpack to more than the limit of 2 GiB")]
    TooLarge,
    #[error("the offload bundle has no AMD code object; it may hold only bitcode, as with -fgpu-rdc")]
    Empty,
    #[error("it has no code for {0}, only for {1}")]
    NoSuchTarget(String, String),
}

/// Reads little-endian numbers.
struct Header<'a>(&'a [u8]);

impl<'a> Header<'a> {
    fn bytes(&mut self, count: u64) -> Result<&'a [u8], BinaryError> {
        let taken = usize::try_from(count).ok().and_then(|count| self.0.split_off(..count));
        taken.ok_or_else(|| BinaryError::Damaged("it is cut off".into()))
    }

    fn number(&mut self, size: u64) -> Result<u64, BinaryError> {
        Ok(self.bytes(size)?.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)))
    }
}

impl Binary {
    pub fn parse(file: Bytes) -> Result<Self, BinaryError> {
        let bundles = if file.starts_with(ELF) { bundle_section(&file)? } else { Some(0..file.len()) };
        let mut binary = Self { stores: vec![file], images: Vec::new(), is_bundle: bundles.is_some() };
        match bundles {
            Some(range) => binary.add_bundles(range)?,
            None => {
                let file = &binary.stores[0];
                let id = CodeObject::parse(file)?.target.name().into();
                binary.images.push(Image { id, store: 0, range: 0..file.len() });
            }
        }
        if binary.images.is_empty() { Err(BinaryError::Empty) } else { Ok(binary) }
    }

    /// The linker joins a bundle for each source file, with padding between them.
    fn add_bundles(&mut self, mut range: Range<usize>) -> Result<(), BinaryError> {
        let mut room = MAX_FILE_BYTES as u64;
        loop {
            let rest = &self.stores[0][range.clone()];
            let Some(gap) = memchr::memchr2_iter(PLAIN[0], COMPRESSED[0], rest)
                .find(|&at| rest[at..].starts_with(PLAIN) || rest[at..].starts_with(COMPRESSED))
            else {
                return Ok(());
            };
            range.start += gap;
            range.start += if rest[gap..].starts_with(PLAIN) {
                self.add_images(0, range.clone())?
            } else {
                let (unpacked, used) = unpack(&rest[gap..], room)?;
                let whole = 0..unpacked.len();
                room -= whole.end as u64;
                self.stores.push(unpacked.into());
                self.add_images(self.stores.len() - 1, whole)?;
                used
            };
        }
    }

    /// Gives the length of the plain bundle that starts the range.
    fn add_images(&mut self, store: usize, range: Range<usize>) -> Result<usize, BinaryError> {
        let bundle = &self.stores[store][range.clone()];
        let mut header = Header(bundle);
        if header.bytes(PLAIN.len() as u64)? != PLAIN {
            return Err(BinaryError::Damaged("what it unpacks to is no bundle".into()));
        }
        let mut end = 0;
        for _ in 0..header.number(8)? {
            let (offset, size, id_size) = (header.number(8)?, header.number(8)?, header.number(8)?);
            let id = String::from_utf8_lossy(header.bytes(id_size)?);
            let mut entry = Header(bundle);
            let image = entry.bytes(offset).and_then(|_| entry.bytes(size))?;
            end = end.max(bundle.len() - entry.0.len());
            if let Some(at) = id.find("gfx").filter(|_| image.starts_with(ELF)) {
                let start = range.start + offset as usize;
                self.images.push(Image { id: one_line(&id[at..]), store, range: start..start + image.len() });
            }
        }
        Ok(end.max(bundle.len() - header.0.len()))
    }

    /// The ids of its targets, such as `gfx90a:xnack-`, each once.
    pub fn ids(&self) -> Vec<&str> {
        let mut ids: Vec<_> = self.images.iter().map(|image| image.id.as_str()).collect();
        ids.sort_by_key(|id| (targets_of(id).iter().next(), *id));
        ids.dedup();
        ids
    }

    /// The ids that a choice fits. A lone code object always counts.
    pub fn select(&self, choice: &Choice) -> Result<Vec<&str>, BinaryError> {
        let (scope, features) = (choice.scope, &choice.features);
        let contradicts = |own: &str| {
            let name = |feature: &'_ str| feature.trim_end_matches(['+', '-']).to_owned();
            features.iter().any(|wanted| name(wanted) == name(own) && wanted != own)
        };
        let mut ids = self.ids();
        if self.is_bundle && scope != Scope::default() {
            ids.retain(|id| targets_of(id).overlaps(scope.targets) && !id.split(':').any(contradicts));
        }
        if ids.is_empty() {
            let wanted = features.iter().fold(scope.to_string(), |id, feature| format!("{id}:{feature}"));
            return Err(BinaryError::NoSuchTarget(wanted, self.ids().join(", ")));
        }
        Ok(ids)
    }

    pub fn objects(&self, id: &str) -> impl Iterator<Item = Result<CodeObject<'_>, CodeObjectError>> {
        let images = self.images.iter().filter(move |image| image.id == id);
        images.map(|image| CodeObject::parse(&self.stores[image.store][image.range.clone()]))
    }
}

fn targets_of(id: &str) -> TargetSet {
    id.parse().map_or(TargetSet::default(), |scope: Scope| scope.targets)
}

/// Where a host's ELF file keeps its bundles. `None` for a code object.
fn bundle_section(bytes: &[u8]) -> Result<Option<Range<usize>>, BinaryError> {
    let file = ElfFile64::<LittleEndian>::parse(bytes).map_err(CodeObjectError::from)?;
    let machine = file.elf_header().e_machine(LittleEndian);
    match file.section_by_name(".hip_fatbin") {
        _ if machine == EM_AMDGPU => Ok(None),
        Some(section) => {
            let size = section.data().map_err(CodeObjectError::from)?.len();
            let start = section.file_range().filter(|_| size > 0).ok_or(BinaryError::Empty)?.0 as usize;
            Ok(Some(start..start + size))
        }
        None if machine == EM_CUDA || file.section_by_name(".nv_fatbin").is_some() => Err(BinaryError::Cuda),
        None => Err(CodeObjectError::Foreign(machine.0).into()),
    }
}

/// What the compressed bundle at the start of `bytes` holds, and how many of them it took.
fn unpack(bytes: &[u8], room: u64) -> Result<(Vec<u8>, usize), BinaryError> {
    let mut header = Header(&bytes[COMPRESSED.len()..]);
    let (version, method) = (header.number(2)?, header.number(2)?);
    // The widths of the packed size, which the stream itself also gives, and of the unpacked size.
    let (skipped, width) = match (version, method) {
        (1, 0 | 1) => (0, 4),
        (2, 0 | 1) => (4, 4),
        (3, 0 | 1) => (8, 8),
        _ => return Err(BinaryError::UnknownCompression(version, method)),
    };
    let (_, size, _hash) = (header.bytes(skipped)?, header.number(width)?, header.bytes(8)?);
    if size > room {
        return Err(BinaryError::TooLarge);
    }
    let damaged = |error: &dyn std::fmt::Display| BinaryError::Damaged(format!("it does not unpack: {error}"));
    let mut unpacked = Vec::new();
    let decoder: Box<dyn Read> = match method {
        0 => Box::new(flate2::bufread::ZlibDecoder::new(&mut header.0)),
        _ => Box::new(
            ruzstd::decoding::StreamingDecoder::new_with_max_window_size(&mut header.0, MAX_FILE_BYTES as u64)
                .map_err(|error| damaged(&error))?,
        ),
    };
    if decoder.take(size + 1).read_to_end(&mut unpacked).map_err(|error| damaged(&error))? as u64 != size {
        return Err(BinaryError::Damaged(format!("it does not unpack to the {size} bytes that its header states")));
    }
    Ok((unpacked, bytes.len() - header.0.len()))
}
