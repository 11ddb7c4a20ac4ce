//! An AMD code object: its target, and its code with the wave size of each kernel.

use super::{Decoded, Stream, one_line};
use crate::amd::{Dialect, Options, Wave};
use crate::db::operand::Table;
use crate::db::{TargetId, db};
use object::elf::{EM_AMDGPU, SHF_EXECINSTR};
use object::read::elf::{ElfFile64, FileHeader, SectionHeader};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, SymbolKind};
use std::collections::HashMap;
use std::convert::Infallible;
use std::fmt::Write;

pub struct CodeObject<'a> {
    pub target: TargetId,
    /// Together they cover the executable sections whole.
    pub regions: Vec<Region<'a>>,
    /// The MessagePack of its note.
    metadata: &'a [u8],
}

#[derive(Default, serde::Deserialize)]
struct Metadata {
    #[serde(rename = "amdhsa.kernels")]
    kernels: Vec<Resources>,
}

#[derive(serde::Deserialize)]
struct Resources {
    #[serde(rename = ".symbol")]
    descriptor: String,
    #[serde(rename = ".vgpr_count")]
    vgprs: Option<u64>,
    #[serde(rename = ".agpr_count")]
    agprs: Option<u64>,
    #[serde(rename = ".sgpr_count")]
    sgprs: Option<u64>,
    #[serde(rename = ".group_segment_fixed_size")]
    lds: Option<u64>,
    #[serde(rename = ".private_segment_fixed_size")]
    scratch: Option<u64>,
}

/// From one symbol to the next.
pub struct Region<'a> {
    pub name: &'a str,
    pub address: u64,
    pub code: &'a [u8],
    pub wave: Option<Wave>,
}

#[derive(Debug, thiserror::Error)]
pub enum CodeObjectError {
    #[error("damaged or not a 64-bit little-endian ELF file: {0}")]
    Damaged(#[from] object::Error),
    #[error("this ELF file is for another machine (e_machine {0}), not for an AMD GPU, and has no offload bundle")]
    Foreign(u16),
    #[error("the header names a GPU that LLVM 22 does not know (machine {0:#x})")]
    UnknownTarget(u32),
}

impl<'a> CodeObject<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, CodeObjectError> {
        let file = ElfFile64::<LittleEndian>::parse(bytes)?;
        let header = file.elf_header();
        if header.e_machine(LittleEndian) != EM_AMDGPU {
            return Err(CodeObjectError::Foreign(header.e_machine(LittleEndian).0));
        }
        let machine = header.e_flags(LittleEndian).0 & 0xff;
        let known = db().amd.table(Table::ElfMachine).iter().find(|symbol| symbol.value == machine);
        let target =
            known.and_then(|symbol| symbol.targets.iter().next()).ok_or(CodeObjectError::UnknownTarget(machine))?;

        let symbols = || file.symbols().chain(file.dynamic_symbols());
        let waves: HashMap<_, _> = symbols().filter_map(|symbol| kernel_wave(&file, &symbol)).collect();
        // A function runs in the waves of the kernels that call it.
        let common = waves.values().next().copied().filter(|first| waves.values().all(|wave| wave == first));
        let mut starts: HashMap<_, Vec<_>> = HashMap::new();
        for symbol in symbols().filter(|symbol| symbol.kind() == SymbolKind::Text) {
            starts
                .entry(symbol.section_index())
                .or_default()
                .push((symbol.address(), symbol.name().unwrap_or_default()));
        }

        let mut regions = Vec::new();
        for section in file
            .sections()
            .filter(|section| section.elf_section_header().sh_flags(LittleEndian).contains(SHF_EXECINSTR))
        {
            let (base, code) = (section.address(), section.data()?);
            let offset = |address: u64| {
                usize::try_from(address.checked_sub(base)?)
                    .ok()
                    .filter(|&offset| offset < code.len() && offset % 4 == 0)
            };
            let symbols = starts.remove(&Some(section.index())).unwrap_or_default();
            let mut starts: Vec<_> =
                symbols.into_iter().filter_map(|(address, name)| Some((offset(address)?, name))).collect();
            starts.push((0, ""));
            starts.sort_by_key(|&(offset, name)| (offset, !waves.contains_key(name)));
            starts.dedup_by_key(|(offset, _)| *offset);
            let ends = starts.iter().skip(1).map(|&(offset, _)| offset).chain([code.len()]);
            regions.extend(starts.iter().zip(ends).map(|(&(start, name), end)| Region {
                name,
                address: base.wrapping_add(start as u64),
                code: &code[start..end],
                wave: waves.get(name).copied().or(common),
            }));
        }
        Ok(Self { target, regions, metadata: metadata(&file).unwrap_or_default() })
    }

    /// Appends its code in `llvm-objdump`'s layout, with what its metadata says of each kernel.
    pub fn list(&self, options: Options, text: &mut String) {
        // The code can be read without the metadata.
        let metadata: Metadata = rmp_serde::from_slice(self.metadata).unwrap_or_default();
        let kernels: HashMap<_, _> =
            metadata.kernels.iter().map(|kernel| (kernel.descriptor.trim_end_matches(".kd"), kernel)).collect();
        for region in &self.regions {
            let name = if region.name.is_empty() { ".text".into() } else { one_line(region.name) };
            let _ = writeln!(text, "\n{:016x} <{name}>:", region.address);
            let stated = kernels.get(region.name).into_iter().flat_map(|kernel| {
                [
                    ("vgpr_count", kernel.vgprs),
                    ("agpr_count", kernel.agprs),
                    ("sgpr_count", kernel.sgprs),
                    ("group_segment_fixed_size", kernel.lds),
                    ("private_segment_fixed_size", kernel.scratch),
                ]
            });
            for (key, value) in stated.chain([("wavefront_size", region.wave.map(|wave| wave as u64))]) {
                let _ = value.map(|value| writeln!(text, "\t; {key}: {value}"));
            }
            let dialect = Dialect::new(self.target, Options { wave: options.wave.or(region.wave), ..options });
            let mut stream = Stream::new(dialect, region.address);
            let mut emit = |decoded: Decoded| {
                let (address, words) = (decoded.address, decoded.words);
                let _ = match decoded.result {
                    Ok(_) => write!(text, "\t{:48} // {address:08x}:", decoded.text),
                    Err(_) => write!(text, "\t{:48} // {address:08x}:", decoded.into_item().text()),
                };
                words.iter().for_each(|word| _ = write!(text, " {word:08x}"));
                text.push('\n');
                Ok::<_, Infallible>(())
            };
            let Ok(_) = stream.push(region.code, &mut emit).and_then(|()| stream.finish(&mut emit));
        }
    }
}

fn metadata<'a>(file: &ElfFile64<'a, LittleEndian>) -> Option<&'a [u8]> {
    const NT_AMDGPU_METADATA: u32 = 32;
    let notes = file.section_by_name(".note")?.elf_section_header().notes(LittleEndian, file.data()).ok()??;
    let mut notes = notes.map_while(Result::ok);
    notes
        .find(|note| note.name() == b"AMDGPU" && note.n_type(LittleEndian).0 == NT_AMDGPU_METADATA)
        .map(|note| note.desc())
}

/// The kernel that a descriptor symbol belongs to, and its wave size.
fn kernel_wave<'a>(file: &ElfFile64<'a, LittleEndian>, symbol: &impl ObjectSymbol<'a>) -> Option<(&'a str, Wave)> {
    /// The byte of `kernel_code_properties` that holds `ENABLE_WAVEFRONT_SIZE32`, and that bit.
    const WAVE32: (usize, u8) = (57, 1 << 2);
    let kernel = symbol.name().ok()?.strip_suffix(".kd")?;
    let descriptor = file.section_by_index(symbol.section_index()?).ok()?.data_range(symbol.address(), 64).ok()??;
    Some((kernel, if descriptor[WAVE32.0] & WAVE32.1 != 0 { Wave::W32 } else { Wave::W64 }))
}
