//! The bit editor: an instruction whose fields, bits and text can each be changed, while the others follow.

use super::canvas::Canvas;
use super::prompt::{Prompt, Typed};
use super::selection::cycle;
use crate::amd::{Dialect, Encoded, Invalid, Words};
use crate::bits::FieldValue;
use crate::page::{Anchor, Context, MachineCode, Page, Role};
use crate::settings::{Action, KeyPlace};
use ratatui::layout::{Position, Rect};
use ratatui::style::Modifier;

pub struct Editor {
    dialect: Dialect,
    words: Words,
    /// The cursor.
    pub bit: u8,
    typing: Option<Typing>,
}

struct Typing {
    label: &'static str,
    prompt: Prompt,
    /// Why what has been typed so far changes nothing.
    problem: Option<String>,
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
    fn field(&self) -> FieldValue {
        let mut fields = self.fields();
        let place = fields.iter().position(|field| (field.low..=field.high()).contains(&self.bit));
        fields.swap_remove(place.unwrap_or(0))
    }

    pub fn page(&self, context: Context) -> Page {
        Page::words(&self.dialect, &self.words.0, context)
    }

    pub fn place(&self) -> KeyPlace {
        if self.typing.is_some() { KeyPlace::Prompt } else { KeyPlace::Editor }
    }

    /// Why what has been typed so far changes nothing.
    pub fn problem(&self) -> Option<&str> {
        self.typing.as_ref()?.problem.as_deref()
    }

    /// Whether the action is one of the editor's.
    pub fn act(&mut self, action: Action) -> bool {
        if self.typing.is_some() {
            match action {
                Action::Confirm if self.problem().is_some() => {}
                Action::Confirm | Action::Cancel => self.stop_typing(action == Action::Confirm),
                _ => return false,
            }
            return true;
        }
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
            Action::TypeValue | Action::TypeDigit => {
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

    fn stop_typing(&mut self, keep: bool) {
        if let Some(typing) = self.typing.take().filter(|_| !keep) {
            self.words = typing.before;
        }
        self.keep_cursor_inside();
    }

    /// A paste replaces the line, unless something is being typed.
    pub fn write(&mut self, typed: Typed) {
        if self.typing.is_none() && matches!(typed, Typed::Paste(_)) {
            self.start_typing("assembly", "", None);
        }
        let Some(mut typing) = self.typing.take() else { return };
        typing.prompt.write(typed);
        let words = match &typing.field {
            Some(field) => self.with_value(typing.before, field, typing.prompt.text().trim()),
            None => self.assemble(typing.prompt.text()),
        };
        typing.problem = words.map(|words| self.words = words).err();
        self.typing = Some(typing);
        self.keep_cursor_inside();
    }

    fn assemble(&self, line: &str) -> Result<Words, String> {
        let instruction = self.dialect.encode(line).map_err(|refusal| refusal.message)?;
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

    /// Draws the field under the cursor, or what is being typed. Gives the place of the text cursor.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect) -> Option<Position> {
        if let Some(typing) = &self.typing {
            return typing.prompt.draw(canvas, area, &format!("{} = ", typing.label));
        }
        let FieldValue { name, value, meaning, .. } = self.field();
        let name = if name.is_empty() { "reserved bits" } else { name };
        let rest = canvas.write(area, &format!("Editing {name}"), Role::Heading);
        canvas.write(rest, &format!(" = {value} ({value:#x}), at bit {}   {meaning}", self.bit), Role::Plain);
        None
    }

    /// How the diagram marks the cursor and its field.
    pub fn emphasis(&self) -> impl Fn(Anchor) -> Modifier + use<> {
        let (bit, field) = (self.bit, self.field());
        move |anchor| match anchor {
            Anchor::Bit(at) if at == bit => Modifier::REVERSED,
            Anchor::Bit(at) if (field.low..=field.high()).contains(&at) => Modifier::UNDERLINED | Modifier::BOLD,
            Anchor::Field(low) if low == field.low => Modifier::REVERSED,
            _ => Modifier::empty(),
        }
    }
}

/// A bit's place in reading order, and the other way round.
fn reading_place(bit: u8) -> u8 {
    bit ^ 31
}
