//! Changes a line of assembly as a person might: modifiers left out, reordered, borrowed and at their limits.

use fastrand::Rng;

/// The widths of the fields that hold a modifier's number.
const WIDTHS: [u32; 15] = [1, 2, 3, 4, 5, 7, 8, 11, 12, 13, 16, 20, 21, 23, 24];
const CONSTANTS: [&str; 14] = [
    "0",
    "64",
    "65",
    "-16",
    "-17",
    "0.5",
    "-4.0",
    "0.1",
    "0x3c00",
    "0xffff",
    "0xffffffff",
    "lit(1)",
    "lit(-1)",
    "-|2.0|",
];

/// A line as a disassembler prints it, in pieces.
#[derive(Clone)]
struct Pieces {
    mnemonic: String,
    operands: Vec<String>,
    modifiers: Vec<String>,
}

impl Pieces {
    fn of(line: &str) -> Self {
        let mut depth = 0;
        let is_gap = |letter| {
            depth += i32::from("[({".contains(letter)) - i32::from("])}".contains(letter));
            letter == ' ' && depth == 0
        };
        let mut words = line.split(is_gap).map(String::from);
        let mnemonic = words.next().unwrap_or_default();
        let mut operands: Vec<_> = words.collect();
        let count = operands.iter().position(|word| !word.ends_with(',')).map_or(0, |last| last + 1);
        let modifiers = operands.split_off(count);
        operands.iter_mut().for_each(|operand| operand.truncate(operand.trim_end_matches(',').len()));
        Self { mnemonic, operands, modifiers }
    }

    fn line(&self) -> String {
        format!("{} {} {}", self.mnemonic, self.operands.join(", "), self.modifiers.join(" ")).trim_end().into()
    }
}

/// The line with a modifier before all its others, and with it after them.
pub fn with_modifier(line: &str, modifier: &str) -> impl Iterator<Item = String> + use<> {
    let mut pieces = Pieces::of(line);
    let has_others = !pieces.modifiers.is_empty() && !line.contains("::");
    pieces.modifiers.insert(0, modifier.into());
    has_others.then(|| pieces.line()).into_iter().chain([format!("{line} {modifier}")])
}

/// One change to a line, which may borrow from another. `None` if the line has nothing of the kind that was drawn.
pub fn mutate(line: &str, other: &str, random: &mut Rng) -> Option<String> {
    if let Some((x, y)) = line.split_once(" :: ") {
        let other = other.split(" :: ").next()?;
        return Some(match random.bool() {
            true => format!("{} :: {y}", mutate(x, other, random)?),
            false => format!("{x} :: {}", mutate(y, other, random)?),
        });
    }
    let (mut own, other) = (Pieces::of(line), Pieces::of(other.split(" :: ").next()?));
    let (modifier, operand) = (random.choice(0..own.modifiers.len()), random.choice(0..own.operands.len()));
    match random.u8(..9) {
        0 => drop(own.modifiers.remove(modifier?)),
        1 => own.modifiers.clear(),
        2 => {
            let place = random.usize(..=modifier?);
            own.modifiers.swap(modifier?, place);
        }
        3 => {
            let (name, _) = own.modifiers[modifier?].split_once(':')?;
            own.modifiers[modifier?] = format!("{name}:{}", limit(random));
        }
        4 => own.modifiers.insert(random.usize(..=own.modifiers.len()), random.choice(other.modifiers)?),
        5 => own.operands[operand?] = random.choice(other.operands)?,
        6 => own.operands[operand?] = if random.bool() { limit(random) } else { random.choice(CONSTANTS)?.into() },
        7 => drop(own.operands.remove(operand?)),
        _ => {
            let suffixes = ["_e64_dpp", "_e32", "_e64", "_dpp", "_sdwa", ""];
            let name = suffixes.iter().find_map(|suffix| own.mnemonic.strip_suffix(suffix))?;
            own.mnemonic = format!("{name}{}", if random.bool() { "" } else { random.choice(suffixes)? });
        }
    }
    Some(own.line())
}

/// A number just inside or outside a signed or an unsigned field.
fn limit(random: &mut Rng) -> String {
    let count = 1i64 << WIDTHS[random.usize(..WIDTHS.len())];
    [0, count - 1, count, -count / 2, -count / 2 - 1][random.usize(..5)].to_string()
}
