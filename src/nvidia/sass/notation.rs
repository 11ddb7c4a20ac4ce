//! The columns in which assemblers and Triton write an instruction's control bits.

use super::Control;

/// Triton and maxas both write `wait:read:write:yield:stall`, and mean different numbers by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum ControlNotation {
    #[strum(to_string = "Triton's notation (scoreboards from 0, a decimal mask)")]
    Triton,
    #[strum(to_string = "maxas's notation (scoreboards from 1, a hex mask)")]
    Maxas,
}

impl ControlNotation {
    /// Whether a word is a column of control bits in any notation.
    pub fn is_column(word: &str) -> bool {
        [Self::Triton, Self::Maxas].iter().any(|notation| notation.read(word).is_some())
    }

    /// The notation of a column that only one of them can have written.
    pub fn shown_by(column: &str) -> Option<Self> {
        match [Self::Triton, Self::Maxas].map(|notation| notation.read(column)) {
            [Some(_), None] => Some(Self::Triton),
            [None, Some(_)] => Some(Self::Maxas),
            _ => None,
        }
    }

    /// Whether the two notations give the column different meanings.
    pub fn matters_for(column: &str) -> bool {
        Self::Triton.read(column) != Self::Maxas.read(column)
    }

    /// Also takes CuAssembler's `[B0-----:R-:W2:Y:S04]`. No notation gives the reuse flags here, so they are 0.
    pub fn read(self, column: &str) -> Option<Control> {
        let mut fields = column.trim_matches(['[', ']']).rsplit(':');
        let [stall, hint, write, read, wait] = [(); 5].map(|()| fields.next());
        let (stall, write, read, wait) = (stall?, write?, read?, wait?);
        let yield_bit =
            ["Y", "-"].iter().position(|sign| hint.is_some_and(|hint| hint.eq_ignore_ascii_case(sign)))? as u8;
        let (stall, wait_mask, first, [write, read]) = match wait.strip_prefix('B') {
            Some(waits) if waits.len() == 6 => {
                let mask = waits.bytes().rev().fold(0, |mask, sign| mask << 1 | u8::from(sign != b'-'));
                (stall.strip_prefix('S')?.parse().ok()?, mask, 0, [write.strip_prefix('W')?, read.strip_prefix('R')?])
            }
            _ if wait.len() == 2 && fields.next().is_none() => {
                let (radix, first) = if self == Self::Triton { (10, 0) } else { (16, 1) };
                let mask = if wait == "--" { 0 } else { u8::from_str_radix(wait, radix).ok()? };
                (u8::from_str_radix(stall, 16).ok()?, mask, first, [write, read])
            }
            _ => return None,
        };
        let barrier = |text: &str| match text {
            "-" => Some(None),
            _ => text.parse::<u8>().ok()?.checked_sub(first).filter(|&number| number < 6).map(Some),
        };
        let (write_barrier, read_barrier) = (barrier(write)?, barrier(read)?);
        (stall < 16 && wait_mask < 64).then_some(Control {
            stall,
            yield_bit,
            write_barrier,
            read_barrier,
            wait_mask,
            reuse: 0,
        })
    }
}
