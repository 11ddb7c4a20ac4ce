//! An instruction as the rules see it: its classes, and its uses of registers.

use crate::amd::{Encoded, Words};
use crate::db::hazards::{ClassSet, LineTest, RegisterUse, Selector, TestSubject};
use crate::db::operand::{Access, Syntax};
use crate::db::{EntryId, Form, TargetId, db};
use crate::instruction::{RegisterHalf, Registers};
use crate::program::{Operation, Touch};
use rustc_hash::FxHashMap;

/// The file of the registers that `hwreg()` names.
pub(super) const HWREG: &str = "hwreg";

/// Registers of one file, counted in halves. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Halves {
    file: u16,
    start: u16,
    end: u16,
}

#[derive(Default)]
pub(super) struct Profile {
    pub classes: ClassSet,
    pub entry: Option<EntryId>,
    pub wait_states: u8,
    /// Each run of registers, with a bit for each use that it is.
    touches: Vec<(u64, Halves)>,
}

/// Makes the profiles of one routine, and numbers its register files.
pub(super) struct Profiler {
    target: TargetId,
    files: Vec<String>,
    /// The uses that each file, operand and access can be.
    known: FxHashMap<(u16, &'static str, u8), u64>,
    /// The uses that are of one register only, each with its number.
    numbered: Vec<(usize, u32)>,
}

impl Halves {
    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    pub fn shared_with(self, other: Self) -> Self {
        let end = if self.file == other.file { self.end.min(other.end) } else { 0 };
        Self { start: self.start.max(other.start), end, ..self }
    }

    pub fn overlaps(self, other: Self) -> bool {
        !self.shared_with(other).is_empty()
    }

    /// Takes overlapping registers off either end. Those in the middle stay.
    pub fn without(self, other: Self) -> Self {
        let start = if other.start <= self.start { other.end } else { self.start };
        Self { start, end: if other.end >= self.end { other.start } else { self.end }, ..self }
    }

    /// Both as one run, if nothing lies between them.
    pub fn joined_with(self, other: Self) -> Option<Self> {
        let touches = self.file == other.file && self.start <= other.end && other.start <= self.end;
        touches.then(|| Self { start: self.start.min(other.start), end: self.end.max(other.end), ..self })
    }

    pub fn in_whole_pairs(self) -> Self {
        Self { start: self.start / 4 * 4, end: self.end.next_multiple_of(4), ..self }
    }
}

impl Profile {
    pub fn of_classes(classes: ClassSet) -> Self {
        Self { classes, ..Self::default() }
    }

    pub fn is(&self, selector: &Selector) -> bool {
        let required = selector.required.to_native();
        self.classes & (required | selector.forbidden.to_native()) == required
    }

    pub fn registers(&self, register_use: u8) -> impl Iterator<Item = Halves> + Clone {
        self.touches.iter().filter(move |(uses, _)| uses >> register_use & 1 == 1).map(|(_, halves)| *halves)
    }
}

impl Profiler {
    pub fn new(target: TargetId) -> Self {
        let uses = db().hazards.uses.iter().enumerate();
        let numbered = uses.filter_map(|(index, one)| Some((index, one.number.as_ref()?.to_native().into()))).collect();
        Self { target, files: Vec::new(), known: FxHashMap::default(), numbered }
    }

    pub fn profile(&mut self, operation: &Operation) -> Option<Profile> {
        let (encoded, tables) = (operation.encoded?, &db().hazards);
        // A filler with an operand of unknown value is taken to do the least that it can.
        let is_known = !hides_length(operation);
        let forms = [Some(encoded.form), encoded.second].into_iter().flatten();
        let classes = forms
            .flat_map(|form| tables.memberships[usize::from(form.encoding.to_native())].iter())
            .filter(|member| member.targets.contains(self.target))
            .filter(|member| member.tests.iter().all(|test| is_known && passes(test, operation, &encoded)))
            .fold(0, |classes, member| classes | 1 << member.class);
        let mut wait_states = 1;
        if is_known && classes & tables.nop.to_native() != 0 {
            wait_states += (operation.immediate().unwrap_or(0) % u64::from(longest_nop(self.target))) as u8;
        }
        let hwreg = hwreg(&encoded).map(|bits| Touch {
            registers: Registers::new(HWREG, bits & 63, 1),
            access: Access::InOut,
            operand: "",
        });
        let touches = operation.may_touch().chain(&hwreg).map(|touch| self.touch(touch, encoded.form)).collect();
        Some(Profile { classes, entry: Some(operation.instruction.entry), wait_states, touches })
    }

    fn touch(&mut self, touch: &Touch, form: &'static Form) -> (u64, Halves) {
        let Registers { file: name, numbers, half } = &touch.registers;
        let file = self.files.iter().position(|known| known == name).unwrap_or_else(|| {
            self.files.push(name.to_string());
            self.files.len() - 1
        }) as u16;
        let mut uses = *self.known.entry((file, touch.operand, touch.access as u8)).or_insert_with(|| {
            let kind = if name.starts_with(['%', '$']) { likely_file(form, touch.operand) } else { name };
            let all = db().hazards.uses.iter().enumerate();
            let fitting = all.filter(|(_, one)| one.fits(touch.operand, touch.access) && one.has_file(kind));
            fitting.fold(0, |uses, (index, _)| uses | 1 << index)
        });
        for (index, _) in self.numbered.iter().filter(|(_, number)| !numbers.contains(number)) {
            uses &= !(1 << index);
        }
        let start = 2 * numbers.start as u16 + u16::from(*half == Some(RegisterHalf::High));
        let end = 2 * numbers.end as u16 - u16::from(*half == Some(RegisterHalf::Low));
        (uses, Halves { file, start, end })
    }

    pub fn name(&self, Halves { file, start, end }: Halves) -> String {
        let file = &self.files[usize::from(file)];
        let half = (end - start == 1).then_some(if start % 2 == 0 { RegisterHalf::Low } else { RegisterHalf::High });
        let numbers = u32::from(start / 2)..u32::from(end.div_ceil(2));
        match file.as_str() {
            HWREG => format!("hwreg({})", numbers.start),
            "v" | "a" | "s" | "ttmp" => Registers { file: file.clone().into(), numbers, half }.to_string(),
            named => named.into(),
        }
    }
}

impl RegisterUse {
    pub(super) fn fits(&self, operand: &str, access: Access) -> bool {
        let has_access = (self.reads && access != Access::Out) || (self.writes && access != Access::In);
        let is_named = self.is_any_named_operand && !operand.is_empty();
        has_access && (is_named || self.operands.iter().any(|name| name == operand))
    }

    pub(super) fn has_file(&self, file: &str) -> bool {
        self.files.iter().any(|name| name == file)
    }
}

/// The file of an operand of inline assembly, which is taken to be a VGPR wherever it can be.
fn likely_file(form: &'static Form, name: &str) -> &'static str {
    match form.signature().operands().find(|operand| operand.name == name).map(|operand| operand.syntax) {
        Some(Syntax::Register(register)) if !register.accepts.vgpr && !register.accepts.agpr => "s",
        _ => "v",
    }
}

/// Whether it is a filler, such as `s_nop N`, whose operand has no known value.
pub fn hides_length(operation: &Operation) -> bool {
    operation.instruction.words.is_empty() && operation.encoded.as_ref().is_some_and(is_filler)
}

pub fn is_filler(encoded: &Encoded) -> bool {
    let members = &db().hazards.memberships[usize::from(encoded.form.encoding.to_native())];
    members.iter().any(|member| db().hazards.filler.to_native() >> member.class & 1 == 1)
}

pub(super) fn longest_nop(target: TargetId) -> u8 {
    db().hazards.longest_nops.iter().find(|row| row.0.contains(target)).map_or(1, |row| row.1)
}

pub(super) fn field_value(encoded: &Encoded, name: &str) -> Option<u32> {
    let field = encoded.form.encoding().layout().fields.iter().find(|field| field.name == name)?;
    Some(Words::at(encoded.words()).field(field.low, field.width))
}

/// The bits of its `hwreg()`: the register's number, the offset and the size less one.
fn hwreg(encoded: &Encoded) -> Option<u32> {
    let operand = encoded.form.signature().operands().find(|operand| operand.syntax == Syntax::HardwareRegister)?;
    encoded.stored(&operand.name)
}

fn passes(test: &LineTest, operation: &Operation, encoded: &Encoded) -> bool {
    let value = match &test.subject {
        TestSubject::Field(name) => field_value(encoded, name).unwrap_or(0),
        TestSubject::Size(name) => {
            let named = operation.touches.iter().filter(|touch| name == touch.operand);
            named.map(|touch| touch.registers.numbers.len() as u32).sum()
        }
        TestSubject::Wave => encoded.dialect.wave as u32,
        TestSubject::HwregBits => hwreg(encoded).map_or(0, |bits| u32::MAX >> (31 - (bits >> 11)) << (bits >> 6 & 31)),
        TestSubject::Reused => {
            let sources = || operation.touches.iter().filter(|touch| touch.access == Access::In);
            operation.writes().filter(|result| sources().any(|one| one.registers.overlaps(&result.registers))).count()
                as u32
        }
    };
    test.passes[((value & test.mask.to_native()).cmp(&test.value.to_native()) as isize + 1) as usize]
}
