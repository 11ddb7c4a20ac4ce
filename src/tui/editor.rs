//! The bit editor: an instruction whose fields, bits and text can each be changed, while the others follow.

use super::cycle;
use super::prompt::Prompt;
use crate::amd::{Dialect, Encoded, Invalid, Words};
use crate::bits::FieldValue;
use crate::input::Item;
use crate::page::{Context, MachineCode, Page};
use crate::settings::{Action, Key};

pub struct Editor {
    dialect: Dialect,
    words: Words,
    /// The cursor.
    pub bit: u8,
    pub typing: Option<Typing>,
}

pub struct Typing {
    pub label: &'static str,
    pub prompt: Prompt,
    /// Why what has been typed so far changes nothing.
    pub problem: Option<String>,
    /// What Esc goes back to.
    before: Words,
    /// The field that takes the value; `None` for the whole line.
    field: Option<FieldValue>,
}

impl Editor {
    /// Starts on the first operand. `None` unless the bits are AMD's.
    pub fn new(bits: &MachineCode) -> Option<Self> {
        let mut editor = Self { dialect: bits.dialect?, words: Words::at(&bits.words), bit: 31, typing: None };
        let first = editor.fields().into_iter().filter(|field| field.piece.is_some()).min_by_key(|field| field.piece);
        editor.bit = first.map_or(31, |field| field.low);
        Some(editor)
    }

    fn decoded(&self) -> Result<Encoded, Invalid> {
        self.dialect.decode(&self.words.0)
    }

    /// As they are read on screen: word by word, each from its highest bit.
    fn fields(&self) -> Vec<FieldValue> {
        let mut fields = self.decoded().map_or_else(|invalid| invalid.fields(), |instruction| instruction.fields());
        fields.sort_by_key(|field| reading_place(field.low));
        fields
    }

    /// The field under the cursor.
    pub fn field(&self) -> FieldValue {
        let mut fields = self.fields();
        let place = fields.iter().position(|field| (field.low..=field.high()).contains(&self.bit));
        fields.swap_remove(place.unwrap_or(0))
    }

    pub fn page(&self, context: Context) -> Page {
        let item = match self.decoded() {
            Ok(instruction) => Item::Valid { address: 0, instruction },
            Err(invalid) => Item::Invalid { address: 0, invalid, words: invalid.words().into() },
        };
        Page::item(&item, None, context)
    }

    /// Whether the action is one of the editor's.
    pub fn act(&mut self, action: Action) -> bool {
        let (fields, field) = (self.fields(), self.field());
        match action {
            Action::NextField | Action::PreviousField => {
                let place = fields.iter().position(|other| other.low == field.low).unwrap_or(0);
                self.bit = fields[cycle(place, fields.len(), action == Action::NextField)].low;
            }
            Action::NextBit | Action::PreviousBit => {
                let count = fields.iter().map(|field| usize::from(field.width())).sum();
                self.bit = reading_place(cycle(reading_place(self.bit).into(), count, action == Action::NextBit) as u8);
            }
            Action::Increase => self.words.set_field(field.low, field.width(), field.value.wrapping_add(1)),
            Action::Decrease => self.words.set_field(field.low, field.width(), field.value.wrapping_sub(1)),
            Action::Flip => self.words.set_field(self.bit, 1, !self.words.field(self.bit, 1)),
            Action::TypeValue => {
                self.start_typing(if field.name.is_empty() { "bits" } else { field.name }, "", Some(field))
            }
            Action::EditText => self.start_typing(
                "assembly",
                &self.decoded().map(|instruction| instruction.text()).unwrap_or_default(),
                None,
            ),
            _ => return false,
        }
        self.keep_cursor_inside();
        true
    }

    fn start_typing(&mut self, label: &'static str, text: &str, field: Option<FieldValue>) {
        self.typing = Some(Typing { label, prompt: Prompt::new(text), problem: None, before: self.words, field });
    }

    pub fn stop_typing(&mut self, keep: bool) {
        if let Some(typing) = self.typing.take().filter(|_| !keep) {
            self.words = typing.before;
        }
        self.keep_cursor_inside();
    }

    /// A key that is bound to nothing: text for the prompt, or a digit that opens it.
    pub fn press(&mut self, key: Key) {
        if self.typing.is_none() && key.code.as_char().is_some_and(|digit| digit.is_ascii_digit()) {
            self.act(Action::TypeValue);
        }
        self.edit(|prompt| _ = prompt.press(key));
    }

    /// A paste replaces the line, unless something is being typed.
    pub fn paste(&mut self, text: &str) {
        if self.typing.is_none() {
            self.start_typing("assembly", "", None);
        }
        self.edit(|prompt| prompt.paste(text));
    }

    fn edit(&mut self, change: impl FnOnce(&mut Prompt)) {
        let Some(mut typing) = self.typing.take() else { return };
        change(&mut typing.prompt);
        let words = match &typing.field {
            Some(field) => self.with_value(typing.before, field, typing.prompt.text().trim()),
            None => self.assemble(typing.prompt.text()),
        };
        typing.problem = words.map(|words| self.words = words).err();
        self.typing = Some(typing);
        self.keep_cursor_inside();
    }

    fn assemble(&self, line: &str) -> Result<Words, String> {
        let instruction = self.dialect.encode(line).map_err(|refusal| match &line[refusal.place.clone()] {
            "" => refusal.message,
            culprit => format!("{culprit}: {}", refusal.message),
        })?;
        Ok(Words::at(instruction.words()))
    }

    /// A number is the field's raw value. Anything else takes the place of the field's operand in the text.
    fn with_value(&self, mut words: Words, field: &FieldValue, text: &str) -> Result<Words, String> {
        let radix = [("0x", 16), ("0b", 2), ("", 10)]
            .into_iter()
            .find_map(|(prefix, radix)| u64::from_str_radix(text.strip_prefix(prefix)?, radix).ok());
        match (radix, field.piece.zip(self.dialect.decode(&words.0).ok())) {
            _ if text.is_empty() => Ok(words),
            (Some(value), _) if value >> field.width() != 0 => {
                Err(format!("the field has only {} bits", field.width()))
            }
            (Some(value), _) => {
                words.set_field(field.low, field.width(), value as u32);
                Ok(words)
            }
            (None, Some((piece, instruction))) => {
                let (mut line, pieces) = instruction.pieces();
                line.replace_range(pieces[piece].place.clone(), &format!(" {text}"));
                self.assemble(&line)
            }
            (None, None) => Err("expected a number".into()),
        }
    }

    /// The instruction can get shorter under the cursor.
    fn keep_cursor_inside(&mut self) {
        let field = self.field();
        if !(field.low..=field.high()).contains(&self.bit) {
            self.bit = field.low;
        }
    }
}

/// A bit's place in reading order, and the other way round.
fn reading_place(bit: u8) -> u8 {
    bit ^ 31
}
