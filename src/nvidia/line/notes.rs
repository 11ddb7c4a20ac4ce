//! What the place of an operand adds to its kind: truth tables, byte selectors and groups of registers.

use super::operands::{number, numbered_register};
use super::{ParsedLine, TruthTable};
use crate::db::opcode::type_bits;

/// For each mode of `prmt`, the plain selector that the low two bits of its operand stand for.
const PERMUTE_MODES: [(&str, [u16; 4]); 6] = [
    ("f4e", [0x3210, 0x4321, 0x5432, 0x6543]),
    ("b4e", [0x5670, 0x6701, 0x7012, 0x0123]),
    ("rc8", [0x0000, 0x1111, 0x2222, 0x3333]),
    ("ecl", [0x3210, 0x3211, 0x3222, 0x3333]),
    ("ecr", [0x0000, 0x1110, 0x2210, 0x3210]),
    ("rc16", [0x1010, 0x3232, 0x1010, 0x3232]),
];

impl ParsedLine {
    /// A remark for each operand that has one.
    pub(super) fn operand_remarks(&self) -> Vec<Option<String>> {
        let mut remarks = vec![None; self.operands.len()];
        for (place, remark) in [self.table_remarks(), self.selector_remark()].into_iter().flatten().flatten() {
            remarks[place] = Some(remark);
        }
        for (place, what, count) in self.wide_operands() {
            remarks[place] = Some(format!("{what}: {}", registers(&self.operands[place], count)));
        }
        remarks
    }

    /// The place of each operand whose count of registers is known, with that count.
    pub(super) fn register_counts(&self) -> Vec<(usize, u32)> {
        self.wide_operands().map(|(place, _, count)| (place, count)).collect()
    }

    fn wide_operands(&self) -> impl Iterator<Item = (usize, &'static str, u32)> {
        self.matrices().into_iter().flatten().chain(self.wide_data())
    }

    /// The place of a logic instruction's first source; its table is three places on.
    fn logic_sources(&self) -> Option<usize> {
        match self.name() {
            "lop3" => Some(1),
            "LOP3" | "ULOP3" => Some(1 + usize::from(self.operands.first()?.trim_start_matches('U').starts_with('P'))),
            "PLOP3" | "UPLOP3" => Some(2),
            _ => None,
        }
    }

    /// The table of a logic instruction.
    pub fn truth_table(&self) -> Option<TruthTable> {
        TruthTable::of_expression(self.operands.get(self.logic_sources()? + 3)?)
    }

    fn table_remarks(&self) -> Option<Vec<(usize, String)>> {
        let first = self.logic_sources()?;
        let sources: [&str; 3] = self
            .operands
            .get(first..first + 3)?
            .iter()
            .map(|source| source.trim_end_matches(".reuse"))
            .collect::<Vec<_>>()
            .try_into()
            .ok()?;
        let inputs = (first..).zip(["a", "b", "c"]).map(|(place, name)| (place, format!("input {name}")));
        let tables =
            self.operands.iter().enumerate().skip(first + 3).filter(|(_, operand)| operand.contains(char::is_numeric));
        let tables = tables.filter_map(|(place, operand)| {
            Some((place, format!("the table of `{}`", TruthTable::of_expression(operand)?.expression(sources))))
        });
        Some(inputs.chain(tables).collect())
    }

    fn selector_remark(&self) -> Option<Vec<(usize, String)>> {
        let (place, second) = match self.name() {
            "PRMT" | "UPRMT" => (2, 3),
            "prmt" => (3, 2),
            _ => return None,
        };
        let written = number(self.operands.get(place)?)?;
        let sources = [1, second].map(|place| Some(self.operands.get(place)?.trim_end_matches(".reuse")));
        let mode = PERMUTE_MODES
            .iter()
            .find(|(mode, _)| self.modifiers().iter().any(|modifier| modifier.eq_ignore_ascii_case(mode)));
        let selector = mode.map_or(written as u16, |(_, selectors)| selectors[written as usize & 3]);
        let byte = |index: u16| {
            let nibble = usize::from(selector >> (4 * index));
            let sign = if nibble & 8 == 0 { "" } else { "the sign of " };
            Some(format!("{sign}byte {} of `{}`", nibble & 3, sources[nibble >> 2 & 1]?))
        };
        let bytes: Vec<_> = (0..4).map(byte).collect::<Option<_>>()?;
        Some(vec![(place, format!("the result, from its lowest byte up, is {}", bytes.join(", ")))])
    }

    /// Each thread of the warp holds an equal share of each matrix.
    fn matrices(&self) -> Option<Vec<(usize, &'static str, u32)>> {
        let modifiers = self.modifiers();
        let types: Vec<_> = modifiers.iter().filter_map(|modifier| type_bits(&modifier.to_lowercase())).collect();
        let (input, sum) = match self.name() {
            // Volta shares its matrices among eight threads, in steps.
            "HMMA" if !modifiers.contains(&"884") => (*types.get(1).unwrap_or(&16), *types.first()?),
            "IMMA" => (*types.first()?, 32),
            "QMMA" => (8, *types.first()?),
            "OMMA" => (4, 32),
            "DMMA" => (64, 64),
            "BMMA" => (1, 32),
            _ => return None,
        };
        let pieces = self.modifier_pieces();
        let shape = pieces.iter().find_map(|piece| piece.meaning.strip_prefix("Shape "))?;
        let sizes = shape.split(", ").map(|size| size.get(2..)?.parse::<u8>().ok().map(u32::from));
        let [m, n, k] = sizes.collect::<Option<Vec<_>>>()?[..] else { return None };
        let stored = if modifiers.contains(&"SP") { k / 2 } else { k };
        let matrices = [
            ("matrix D", m * n, sum),
            ("matrix A", m * stored, input),
            ("matrix B", n * k, input),
            ("matrix C", m * n, sum),
        ];
        let count = |elements: u32, bits: u32| (u64::from(elements) * u64::from(bits) / (32 * 32)) as u32;
        let placed = (0..self.operands.len()).zip(matrices);
        Some(placed.map(|(place, (name, elements, bits))| (place, name, count(elements, bits))).collect())
    }

    /// The registers of a wide load or store.
    fn wide_data(&self) -> Option<(usize, &'static str, u32)> {
        let place = match self.name() {
            "LD" | "LDG" | "LDS" | "LDL" | "LDC" | "LDCU" | "ULDC" => 0,
            "ST" | "STG" | "STS" | "STL" => 1,
            _ => return None,
        };
        let bits: u32 = self.modifiers().iter().find(|modifier| matches!(**modifier, "64" | "128"))?.parse().ok()?;
        let operand = self.operands.get(place)?;
        (operand.contains('R') && !operand.contains('[')).then_some((place, "the data", bits / 32))
    }
}

/// Such as `4 registers, R8 to R11`.
fn registers(first: &str, count: u32) -> String {
    let first = first.split('.').next().unwrap_or_default().trim_start_matches('-');
    match numbered_register(first) {
        Some((file, number)) if count > 1 => {
            format!("{count} registers, `{first}` to `{}{}`", file.prefix, number + count - 1)
        }
        _ => format!("{count} register{}", if count == 1 { "" } else { "s" }),
    }
}
